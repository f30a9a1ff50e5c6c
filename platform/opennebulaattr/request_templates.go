package opennebulaattr

import (
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// update sorts a plan's changes into the two calls.
type update struct {
	in     computeattr.Input
	merged computeattr.Blob

	resizes bool
	resize  template
	changed map[string]names // the keys of each section; "" is all of them
}

// take reports whether one of the two calls makes a change at this name and key.
func (u *update) take(name, key string) bool {
	switch {
	case isResizedName(name):
		u.resize = append(u.resize, attribute{pair: pair{name, textOf(lookup(u.merged, name))}})
	case name == contextSection || updatableKeys[name] != nil:
		if u.changed[name] == nil {
			u.changed[name] = names{}
		}
		u.changed[name][key] = true
	default:
		return u.resizes && (name == "TOPOLOGY" || name == "NUMA_NODE") // the server works these out again
	}
	return true
}

func (u *update) confTemplate() (string, error) {
	if len(u.changed) == 0 {
		return "", nil
	}
	var attributes template
	for _, name := range slices.Concat(erasedSections, []string{backupSection, contextSection}) {
		if u.changed[name] == nil && !slices.Contains(erasedSections, name) {
			continue
		}
		section, err := u.section(name)
		if err != nil {
			return "", err
		}
		if len(section.pairs) > 0 || name == contextSection {
			attributes = append(attributes, section)
		}
	}
	if attributes == nil { // all is to be erased, but "" would mean no call
		attributes = template{{pair: pair{name: "CPU_MODEL"}, isSection: true}}
	}
	// A value that was stored through XML may be one that text cannot quote.
	if slices.ContainsFunc(attributes, func(a attribute) bool { return slices.ContainsFunc(a.leaves(), pair.needsXML) }) {
		return attributes.xml()
	}
	return attributes.text()
}

// section returns the server's own section with the changes made. The merged
// one would lack an encrypted password that the user does not set.
func (u *update) section(name string) (attribute, error) {
	isChanged := func(p pair) bool { return u.changed[name][""] || u.changed[name][p.name] }
	section, err := sectionOf(u.in.Remote, name)
	if err != nil || u.changed[name] == nil {
		return section, err
	}
	merged, err := sectionOf(u.merged, name)
	if err != nil {
		return section, err
	}
	merged.pairs = slices.DeleteFunc(merged.pairs, func(p pair) bool { return !isChanged(p) })
	err = merged.spell(u.in.Config, u.in.Remote)
	section.pairs = append(slices.DeleteFunc(section.pairs, isChanged), merged.pairs...)
	return section, err
}

// sectionOf returns the first section of a name, which is the one that updateconf reads.
func sectionOf(doc computeattr.Blob, name string) (attribute, error) {
	if value := lookup(doc, name); value.Kind() == computeattr.Object {
		return attributeOf(name, locate(doc, name), value)
	}
	return attribute{pair: pair{name: name}, isSection: true}, nil
}
