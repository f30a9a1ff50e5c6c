package opennebulaattr

import (
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// confTemplate returns the template for one.vm.updateconf. changed has the keys
// that change in each section, where "" stands for all of them.
func confTemplate(plan computeattr.Plan, changed map[string]names) (string, error) {
	if len(changed) == 0 {
		return "", nil
	}
	in, merged := plan.Input(), plan.Merged()
	var attributes template
	for name := range strings.FieldsSeq(confNames) {
		if changed[name] == nil && !isAmong(name, erasedNames) {
			continue
		}
		section, err := changedSection(in, merged, name, changed[name])
		if err != nil {
			return "", err
		}
		if name == "CONTEXT" {
			attributes = append(attributes, withoutStaleNICKeys(plan, section))
		} else if len(section.pairs) > 0 {
			attributes = append(attributes, section)
		}
	}
	if attributes == nil { // All is to be erased, but "" would mean no call.
		attributes = template{{pair: pair{name: "CPU_MODEL"}, isSection: true}}
	}
	// A value that was stored through XML may be one that text cannot quote.
	if slices.ContainsFunc(attributes, func(a attribute) bool { return slices.ContainsFunc(a.pairs, pair.needsXML) }) {
		return attributes.xml()
	}
	return attributes.text()
}

// changedSection returns the server's own section with the changes made. The
// merged one would lack an encrypted password that the user does not set.
func changedSection(in computeattr.Input, merged computeattr.Blob, name string, keys names) (attribute, error) {
	section, err := sectionOf(in.Remote, name)
	if err != nil || keys == nil {
		return section, err
	}
	changes, err := sectionOf(merged, name)
	if err != nil {
		return section, err
	}
	if name == "CONTEXT" {
		addKeysWithVariables(keys, in)
	}
	isChanged := func(p pair) bool { return keys[""] || keys[p.name] }
	changes.pairs = slices.DeleteFunc(changes.pairs, func(p pair) bool { return !isChanged(p) })
	err = changes.spell(in)
	section.pairs = append(slices.DeleteFunc(section.pairs, isChanged), changes.pairs...)
	return section, err
}

// addKeysWithVariables has such values sent as the user wrote them, since the server
// may not read its own expansion. It takes an ETHn key only as it has it, though.
func addKeysWithVariables(keys names, in computeattr.Input) {
	for key, value := range lookup(in.Config, "CONTEXT").Members() {
		p := pair{strings.ToUpper(key), value.Text()}
		if variablesIn(p.text) != nil && checkContextText(p, in) == nil && !nicKey.MatchString(p.name) {
			keys[p.name] = true
		}
	}
}

// sectionOf returns the first section of a name, which is the one that updateconf reads.
func sectionOf(doc computeattr.Blob, name string) (attribute, error) {
	if value := lookup(doc, name); value.Kind() == computeattr.Object {
		return attributeOf(name, locate(doc, name), value)
	}
	return attribute{pair: pair{name: name}, isSection: true}, nil
}

// withoutStaleNICKeys takes out the ETHn keys that the calls for NICs, which go
// first, will have outdated. Under NETWORK the server writes them again.
func withoutStaleNICKeys(plan computeattr.Plan, context attribute) attribute {
	changesNICs := slices.ContainsFunc(plan.Changes(), func(change computeattr.Change) bool {
		name, _ := namesOf(change.Path)
		return name == "NIC" || name == "NIC_ALIAS"
	})
	if changesNICs && isOn(valueAfter(plan.Input(), "CONTEXT", "NETWORK")) {
		context.pairs = slices.DeleteFunc(context.pairs, func(p pair) bool { return nicKey.MatchString(p.name) })
	}
	return context
}
