package opennebulaattr

import (
	"errors"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/fault"
	"github.com/computekit/computekit/platform/internal/preset"
)

// Request holds the templates for the two calls that update a VM. An empty one
// means that its call is not needed. They hold secrets as they are.
type Request struct {
	// Resize is for one.vm.resize. It has only what changes.
	Resize string
	// UpdateConf is for one.vm.updateconf in replace mode (type 0). That mode
	// erases the sections left out, so the unchanged ones are sent back.
	UpdateConf string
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
	u := update{in: plan.Input(), merged: plan.Merged(), changed: map[string]names{}}
	changes, heldBack := plan.Changes(), names{}
	for _, change := range changes {
		name, _ := namesOf(change.Path)
		if change.Effect == computeattr.Refused && isResizedName(name) {
			return Request{}, fault.At(change.Path, "%s", change.Advice)
		}
		u.resizes = u.resizes || isResizedName(name)
		heldBack[name] = heldBack[name] || change.Effect == computeattr.Refused || change.Effect == computeattr.Replace
	}
	var unsent []computeattr.Change
	for _, change := range changes {
		if name, key := namesOf(change.Path); heldBack[name] || !u.take(name, key) {
			unsent = append(unsent, change)
		}
	}
	resize, resizeErr := u.resize.text()
	conf, confErr := u.confTemplate()
	if err := errors.Join(resizeErr, confErr); err != nil {
		return Request{}, err
	}
	request := Request{Resize: resize, UpdateConf: conf}
	if unsent != nil {
		return request, &UnsentError{Changes: unsent}
	}
	return request, nil
}

func isResizedName(name string) bool { return slices.Contains(strings.Fields(resizedNames), name) }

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
