package opennebulaattr

import (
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
	changes, heldBack, resizes := plan.Changes(), names{}, false
	for _, change := range changes {
		name, _ := namesOf(change.Path)
		if change.Effect == computeattr.Refused && isAmong(name, resizedNames) {
			return Request{}, preset.ErrorAt(change.Path, "%s", change.Advice)
		}
		resizes = resizes || isAmong(name, resizedNames)
		heldBack[name] = heldBack[name] || change.Effect == computeattr.Refused || change.Effect == computeattr.Replace
	}
	var sizes template
	var unsent []computeattr.Change
	changed := map[string]names{}
	for _, change := range changes {
		switch name, key := namesOf(change.Path); {
		case heldBack[name]:
			unsent = append(unsent, change)
		case isAmong(name, resizedNames):
			sizes = append(sizes, attribute{pair: pair{name, textOf(lookup(plan.Input().Config, name))}})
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
	resize, resizeErr := sizes.text()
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
