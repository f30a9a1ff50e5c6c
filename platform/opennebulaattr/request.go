package opennebulaattr

import (
	"errors"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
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

// Error names each change by its path.
func (e *UnsentError) Error() string {
	described := make([]string, len(e.Changes))
	for i, change := range e.Changes {
		described[i] = string(change.Op) + " " + change.Path
		if change.Effect == computeattr.Replace {
			described[i] += " (needs a new VM)"
		}
	}
	return "neither one.vm.resize nor one.vm.updateconf can carry: " + strings.Join(described, ", ")
}

// UpdateRequest returns the calls that carry out a plan made with [Rules]
// against the whole of the VM's template.
//
// If some changes need another call, or a new VM, the error is an
// [*UnsentError], and the Request is valid for the other changes. A provider
// that attaches disks or NICs itself finds those changes with [errors.As].
func UpdateRequest(plan computeattr.Plan) (Request, error) {
	u := update{merged: plan.Merged(), remote: plan.Input().Remote, removedFromContext: names{}}
	var unsent []computeattr.Change
	for _, change := range plan.Changes() {
		if !u.take(change) {
			unsent = append(unsent, change)
		}
	}
	resize, resizeErr := u.resizeTemplate()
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

// update sorts a plan's changes into the two calls.
type update struct {
	merged, remote computeattr.Blob

	resized            []string
	reconfigured       bool
	contextChanged     bool
	removedFromContext names
}

// take reports whether the request will bring about a change.
func (u *update) take(change computeattr.Change) bool {
	switch name, key := namesOf(change.Path); {
	case change.Effect == computeattr.Refused || change.Effect == computeattr.Replace:
		return false
	case slices.Contains(strings.Fields(resizedNames), name) && change.Op != computeattr.OpRemove:
		u.resized = append(u.resized, name)
	case name == contextSection:
		u.reconfigured, u.contextChanged = true, true
		u.removedFromContext[key] = change.Op == computeattr.OpRemove
	case updatableKeys[name] != "":
		u.reconfigured = true
	default:
		return name == "TOPOLOGY" || name == "NUMA_NODE" // these follow the resize
	}
	return true
}
