package foremanattr

import (
	"cmp"
	"maps"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// UpdateRequest returns host.compute_attributes for PUT /api/hosts/:id, for a
// plan made with [Flavor.Rules]. It is empty when there is nothing to send, and
// holds secrets as they are.
//
// Only what changes is sent. Collections are in the {"0": …} form, and a changed
// item carries the id that Foreman gave it.
//
// A change that is refused, or needs a new VM, gives a [*computeattr.Error] with
// its path. If your Foreman does apply one, extend the rules to switch its effect
// off: it is then sent, and its removal is sent as null.
func (f Flavor) UpdateRequest(plan computeattr.Plan) (computeattr.Blob, error) {
	for _, change := range plan.Changes() {
		if change.Effect == computeattr.Replace {
			return computeattr.Blob{}, preset.ErrorAt(change.Path, ignores+"it needs a new VM")
		}
	}
	if err := plan.Refusal(); err != nil || plan.IsEmpty() {
		return computeattr.Blob{}, err
	}
	patch, err := computeattr.Parse(plan.MergePatch())
	u := update{plan: plan, remote: plan.Input().Remote, merged: plan.Merged(), patch: patch, body: new(computeattr.Editor)}
	switch u.body.Fail(err); f {
	case VSphere:
		u.vsphere()
	case Libvirt: // The preset takes these keys on trust, so they need no request.
		u.send(slices.DeleteFunc(u.changedPaths(), func(path string) bool { return preset.IsAmong(path[1:], libvirtUnread+" firmware") }))
	case Proxmox:
		u.proxmox()
	case Generic:
		u.send(u.changedPaths())
	default:
		u.body.Fail(f.unknown())
	}
	return u.body.Blob()
}

// EditRequest returns the request that turns base, a document as the server has
// it, into edited: the result of [Flavor.ApplyCPU] or [Flavor.EncodeMemory], say. It sends and
// refuses as [Flavor.UpdateRequest] does.
func (f Flavor) EditRequest(base, edited computeattr.Blob) (computeattr.Blob, error) {
	plan, err := preset.PlanEdit(f.Rules(), base, edited)
	if err != nil {
		return computeattr.Blob{}, err
	}
	if f == Libvirt && !plan.IsEmpty() { // In an edit there is nothing to take on trust.
		return computeattr.Blob{}, preset.ErrorAt(plan.Changes()[0].Path, libvirtCannotUpdate)
	}
	return f.UpdateRequest(plan)
}

type update struct {
	plan                  computeattr.Plan
	remote, merged, patch computeattr.Blob
	body                  *computeattr.Editor
}

// itemUpdate is an item before and after an update, and the fields that change.
type itemUpdate struct {
	before, after, edits item
	// path has Foreman's own number for the item, since it looks for a change only there.
	path string
}

// changedItems returns the items of a collection that the plan adds, edits or removes.
// The merged document and the patch both number them as Remote does.
func (u update) changedItems(path string) (updates []itemUpdate) {
	stored, merged, patch := byPosition(u.remote, path), byPosition(u.merged, path), byPosition(u.patch, path)
	either := maps.Clone(stored)
	maps.Copy(either, merged)
	for _, position := range slices.Sorted(maps.Keys(either)) {
		change := itemUpdate{stored[position], merged[position], patch[position], either[position].pathIn(path)}
		if id := change.before.text("id"); id != "" && cmp.Or(change.after.text("id"), id) != id {
			u.body.Fail(preset.ErrorAt(change.path, `another item would take this one's number: the remote document must list them as {"0": …}`))
		}
		// Where the patch lacks an item, it can differ only by the user's text for what the server respelt.
		isEdited := change.edits.exists() && !change.edits.fields.Equal(change.before.fields)
		if isEdited || change.before.exists() && !change.after.exists() {
			updates = append(updates, change)
		}
	}
	return updates
}

func (u update) changedPaths() []string {
	var paths []string
	for _, change := range u.plan.Changes() {
		paths = append(paths, top(change.Path))
	}
	return slices.Compact(paths)
}

// send copies top-level members from the merged document, and one that is removed
// as null. Of a collection it sends the changed items, since some compute
// resources add an item that is sent twice.
func (u update) send(paths []string) {
	merged := map[string]computeattr.Value{}
	for key, value := range u.merged.Members() {
		merged[computeattr.Pointer(key)] = value
	}
	for _, path := range paths {
		if !isCollection(path) {
			u.body.Set(path, merged[path])
			continue
		}
		for _, change := range u.changedItems(path) {
			if change.after.exists() && !change.after.isDeleted() {
				u.body.Set(change.path, change.after.fields)
			} else {
				u.body.Set(change.path+"/id", change.before.get("id"))
				u.body.Set(change.path+"/_delete", "1")
			}
		}
	}
}

// vsphere sends a removed setting as its default, since a missing key would keep its value.
func (u update) vsphere() {
	paths := u.changedPaths()
	u.send(paths)
	for _, path := range paths {
		switch path {
		case "/cpuHotAddEnabled", "/memoryHotAddEnabled":
			enabled, _ := preset.Bool(preset.At(u.merged, path).Text())
			u.body.Set(path, enabled)
		case "/cpus", "/corespersocket":
			if !preset.Has(u.merged, path) {
				u.body.Set(path, 1)
			}
		case volumes:
			for _, change := range u.changedItems(path) {
				if change.before.exists() && change.before.text("id") == "" {
					u.body.Fail(preset.ErrorAt(change.path, "Foreman resizes a disk only by its id, which the remote document lacks"))
				}
			}
		}
	}
}
