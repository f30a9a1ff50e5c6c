package opennebulaattr

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// Request holds the templates for the two calls that update a VM. An empty one
// means that its call is not needed. They hold secrets as they are.
// [Request.Calls] says in which order to send them.
type Request struct {
	// Resize is for one.vm.resize. It has only what changes.
	Resize string
	// UpdateConf is for one.vm.updateconf in replace mode (type 0). That mode
	// erases the sections left out, so the unchanged ones are sent back.
	UpdateConf string
}

// Call is one call of a [Request].
type Call struct {
	// Method is one.vm.resize, or one.vm.updateconf, whose type must be 0.
	Method string
	// Template is the argument that follows the VM's id.
	Template string
	// WaitWhile is the LCM_STATE that one.vm.info shows while a running VM carries
	// out the call. Until it has left that state, the server fails the next call.
	WaitWhile int
}

// Calls returns the calls that are needed, in the order in which to make them.
// Your own calls for an [UnsentError] go before them, since OS/BOOT may name a
// new disk, and CONTEXT may read a new attribute.
func (r Request) Calls() []Call {
	const hotplug, hotplugResize = 17, 66
	calls := []Call{{"one.vm.resize", r.Resize, hotplugResize}, {"one.vm.updateconf", r.UpdateConf, hotplug}}
	return slices.DeleteFunc(calls, func(c Call) bool { return c.Template == "" })
}

// UnsentError lists the changes that neither call of a [Request] can carry,
// such as those of a disk, a NIC or a user attribute.
type UnsentError struct {
	Changes []computeattr.Change
}

// Error names each change by its path, with the advice for one that is refused.
func (e *UnsentError) Error() string {
	described := make([]string, len(e.Changes))
	for i, change := range e.Changes {
		described[i] = string(change.Op) + " " + change.Path
		if change.Effect == computeattr.Replace {
			described[i] += " (needs a new VM)"
		} else if change.Advice != "" {
			described[i] += " (" + change.Advice + ")"
		}
	}
	return "neither one.vm.resize nor one.vm.updateconf can carry: " + strings.Join(described, ", ")
}

// UpdateRequest returns the calls that carry out a plan made with [Rules]
// against the whole of the VM's template.
//
// If some changes need another call or a new VM, or are refused, the error is an
// [*UnsentError], and the Request is valid for the other changes. A section
// goes with all its changes or with none. A provider that attaches disks or NICs
// itself checks [computeattr.Plan.Refusal] first, and finds its own changes with
// [errors.As].
func UpdateRequest(plan computeattr.Plan) (Request, error) {
	changes, heldBack := plan.Changes(), names{}
	for _, change := range changes {
		name, _ := namesOf(change.Path)
		if change.Effect == computeattr.Refused && isAmong(name, resizedNames) {
			return Request{}, preset.ErrorAt(change.Path, "%s", change.Advice)
		}
		heldBack[name] = heldBack[name] || change.Effect == computeattr.Refused || change.Effect == computeattr.Replace
	}
	var sizes template
	var unsent []computeattr.Change
	changed, resizes := map[string]names{}, changesAny(plan, resizedNames)
	for _, change := range changes {
		switch name, key := namesOf(change.Path); {
		case heldBack[name]:
			unsent = append(unsent, change)
		case isAmong(name, resizedNames):
			sizes = append(sizes, attribute{name: name, text: textOf(lookup(plan.Input().Config, name))})
		case isAmong(name, confNames):
			if changed[name] == nil {
				changed[name] = names{}
			}
			changed[name][key] = true
		case resizes && isAmong(name, "TOPOLOGY NUMA_NODE"): // The server works these out again.
		default:
			unsent = append(unsent, change)
		}
	}
	resize, resizeErr := sizes.forRequest()
	conf, confErr := confTemplate(plan, changed)
	if err := errors.Join(resizeErr, confErr); err != nil {
		return Request{}, err
	}
	request := Request{Resize: resize, UpdateConf: conf}
	if unsent != nil {
		return request, &UnsentError{Changes: unsent}
	}
	return request, nil
}

// EditRequest returns the request that turns base, a document as the server has
// it, into edited: the result of [ApplyCPU] or [EncodeMemory], say. It sends and
// refuses as [UpdateRequest] does.
func EditRequest(base, edited computeattr.Blob) (Request, error) {
	plan, err := preset.PlanEdit(Rules(), base, edited)
	if err != nil {
		return Request{}, err
	}
	return UpdateRequest(plan)
}

func changesAny(plan computeattr.Plan, list string) bool {
	return slices.ContainsFunc(plan.Changes(), func(change computeattr.Change) bool {
		name, _ := namesOf(change.Path)
		return isAmong(name, list)
	})
}

// confTemplate returns the template for one.vm.updateconf. changed has the keys
// that change in each section, where "" stands for all of them.
func confTemplate(plan computeattr.Plan, changed map[string]names) (string, error) {
	if len(changed) == 0 {
		return "", nil
	}
	var sections template
	for name := range strings.FieldsSeq(confNames) {
		if changed[name] == nil && !isAmong(name, erasedNames) {
			continue
		}
		section, err := changedSection(plan, name, changed[name])
		if err != nil {
			return "", err
		}
		if len(section.keys) > 0 || name == "CONTEXT" {
			sections = append(sections, section)
		}
	}
	if sections == nil { // All is to be erased, but "" would mean no call.
		sections = template{{name: "CPU_MODEL", isSection: true}}
	}
	return sections.forRequest()
}

// changedSection returns the server's own section with the changes made. The
// merged one would lack an encrypted password that the user does not set.
func changedSection(plan computeattr.Plan, name string, keys names) (attribute, error) {
	in := plan.Input()
	section, err := sectionOf(in.Remote, name)
	if err != nil || keys == nil {
		return section, err
	}
	if name == "CONTEXT" {
		addKeysWithVariables(keys, in)
	}
	isChanged := func(key attribute) bool { return keys[""] || keys[key.name] }
	merged, err := sectionOf(plan.Merged(), name)
	merged.keys = slices.DeleteFunc(merged.keys, func(key attribute) bool { return !isChanged(key) })
	err = cmp.Or(err, merged.spell(in))
	section.keys = append(slices.DeleteFunc(section.keys, isChanged), merged.keys...)

	// The calls for NICs go first, and outdate the ETHn keys. Under NETWORK the server writes them again.
	if name == "CONTEXT" && changesAny(plan, "NIC NIC_ALIAS") && isOn(valueAfter(in, name, "NETWORK")) {
		section.keys = slices.DeleteFunc(section.keys, func(key attribute) bool { return nicKey.MatchString(key.name) })
	}
	return section, err
}

// addKeysWithVariables has such values sent as the user wrote them, since the server may not
// read its own expansion. It takes an ETHn key only as it has it, though.
func addKeysWithVariables(keys names, in computeattr.Input) {
	for key, value := range lookup(in.Config, "CONTEXT").Members() {
		key = strings.ToUpper(key)
		if variablesIn(value.Text()) != nil && checkContextText(key, value.Text(), in) == nil && !nicKey.MatchString(key) {
			keys[key] = true
		}
	}
}

// sectionOf returns the first section of a name, which is the one that updateconf reads.
func sectionOf(doc computeattr.Blob, name string) (attribute, error) {
	if value := lookup(doc, name); value.Kind() == computeattr.Object {
		return attributeOf(name, locate(doc, name), value)
	}
	return attribute{name: name, isSection: true}, nil
}
