package kubevirtattr

import (
	"cmp"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/preset"
)

// UpdateRequest returns a plan as a JSON merge patch of the VirtualMachine, to
// send as application/merge-patch+json. It is empty if the plan is, and holds
// secrets as they are.
//
// A merge patch replaces a list whole, so a changed list includes the items that
// the user does not own. To have the API refuse the patch if those changed
// after the read, add /metadata/resourceVersion with [computeattr.Blob.With].
func (f Flavor) UpdateRequest(plan computeattr.Plan) (computeattr.Blob, error) {
	if err := plan.Refusal(); err != nil || plan.IsEmpty() {
		return computeattr.Blob{}, err
	}
	changes, err := computeattr.Parse(plan.MergePatch())
	merged, patch := newDocument(plan.Merged()), document{changes.Edit()}
	if f == Harvester {
		mendForHarvester(patch, plan.Input().Remote, merged)
	}
	patch.Fail(cmp.Or(err, merged.Err()))
	if changes, err = patch.Blob(); err != nil {
		return computeattr.Blob{}, err
	}
	return computeattr.Blob{}.With(specPath, changes)
}

// EditRequest returns the request that turns base, a document as the server has
// it, into edited: the result of [Flavor.ApplyCPU] or [Flavor.EncodeMemory], say. It sends and
// refuses as [Flavor.UpdateRequest] does.
func (f Flavor) EditRequest(base, edited computeattr.Blob) (computeattr.Blob, error) {
	plan, err := preset.PlanEdit(f.Rules(), base, edited)
	if err != nil {
		return computeattr.Blob{}, err
	}
	return f.UpdateRequest(plan)
}
