package foremanattr

import (
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/fault"
	"github.com/computekit/computekit/platform/internal/preset"
	"github.com/computekit/computekit/platform/internal/scalar"
)

// UpdateRequest returns host.compute_attributes for PUT /api/hosts/:id, for a
// plan made with [Flavor.Rules]. It is empty when there is nothing to send, and
// holds secrets as they are.
//
// Only what changes is sent. Collections are in the {"0": …} form, and a changed
// item carries the id that Foreman gave it.
//
// A change that Foreman would accept and ignore gives a [*computeattr.Error]
// with its path. If your Foreman does apply one, extend the rules to switch its
// effect off: a live change is always sent, and its removal is sent as null.
func (f Flavor) UpdateRequest(plan computeattr.Plan) (computeattr.Blob, error) {
	if plan.IsEmpty() {
		return computeattr.Blob{}, nil
	}
	// With Config's write-only values, Remote differs from Merged only by the changes.
	remote, err := f.Rules().Unmask(plan.Input().Config, plan.Input().Remote)
	if err != nil {
		return computeattr.Blob{}, err
	}
	u := update{plan: plan, remote: remote, merged: plan.Merged(), body: hash{}}
	switch f {
	case VSphere:
		err = u.vsphere()
	case Libvirt:
		err = u.libvirt()
	case Proxmox:
		err = u.proxmox()
	default:
		err = u.generic()
	}
	if err != nil {
		return computeattr.Blob{}, err
	}
	return computeattr.From(u.body)
}

// EditRequest returns the request that turns base, a document as the server has
// it, into edited: the result of [Flavor.ApplyCPU] or [Flavor.EncodeMemory], say. It sends and
// refuses as [Flavor.UpdateRequest] does.
func (f Flavor) EditRequest(base, edited computeattr.Blob) (computeattr.Blob, error) {
	plan, err := preset.PlanEdit(f.Rules(), base, edited)
	if err != nil {
		return computeattr.Blob{}, err
	}
	if f == Libvirt && !plan.IsEmpty() { // in an edit there is nothing to take on trust
		return computeattr.Blob{}, ignored(plan.Changes()[0].Path, libvirtCannotUpdate)
	}
	return f.UpdateRequest(plan)
}

func ignored(path, why string) error {
	return fault.At(path, "Foreman would accept this change and ignore it: %s", why)
}

// hash is a JSON object on its way into a request.
type hash map[string]any

// update builds the request for one plan.
type update struct {
	plan           computeattr.Plan
	remote, merged computeattr.Blob
	body           hash
}

// top returns the first segment of a path, as a path.
func top(path string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return "/" + first
}

// changedPaths returns the top-level members that change.
func (u *update) changedPaths() []string {
	var paths []string
	for _, change := range u.plan.Changes() {
		paths = append(paths, top(change.Path))
	}
	return slices.Compact(paths)
}

// refuseIgnored fails at the first change that is neither live nor applied.
func (u *update) refuseIgnored(applied func(computeattr.Change) bool, why string) error {
	for _, change := range u.plan.Changes() {
		if change.Effect != computeattr.Live && !applied(change) {
			return ignored(change.Path, why)
		}
	}
	return nil
}

// send copies the top-level members at paths from the merged document.
func (u *update) send(paths ...string) {
	wanted := map[string]bool{}
	for _, path := range paths {
		wanted[path] = true
	}
	// A member that only these have is removed, and goes as null.
	for _, doc := range []computeattr.Blob{u.plan.Input().Previous, u.remote} {
		for key := range doc.Members() {
			if wanted[computeattr.Pointer(key)] {
				u.body[key] = nil
			}
		}
	}
	for key, value := range u.merged.Members() {
		if wanted[computeattr.Pointer(key)] {
			u.body[key] = value
		}
	}
}

func isCollection(path string) bool { return slices.Contains(strings.Fields(collections), path[1:]) }

// sendChanged sends every changed member. Of a collection it sends the changed
// items that check lets pass, since some resources add an item sent twice.
func (u *update) sendChanged(check func(itemChange) error) error {
	paths := u.changedPaths()
	for _, path := range paths {
		if !isCollection(path) {
			continue
		}
		for _, change := range changedItems(u.remote, u.merged, path) {
			if err := check(change); err != nil {
				return err
			}
			if change.after.exists() {
				u.object(path)[change.key()] = change.after.fields
			} else {
				u.object(path)[change.key()] = hash{"id": change.before.get("id"), "_delete": "1"}
			}
		}
	}
	u.send(slices.DeleteFunc(paths, isCollection)...)
	return nil
}

// object returns the request's top-level object at path, which it makes on demand.
func (u *update) object(path string) hash {
	object, ok := u.body[path[1:]].(hash)
	if !ok {
		object = hash{}
		u.body[path[1:]] = object
	}
	return object
}

func (u *update) generic() error {
	isNoRemoval := func(change computeattr.Change) bool { return change.Op != computeattr.OpRemove }
	if err := u.refuseIgnored(isNoRemoval, "what an update leaves out keeps its value, so write the value that you want"); err != nil {
		return err
	}
	return u.sendChanged(func(change itemChange) error {
		if top(change.path) == volumes && change.before.exists() && change.before.text("id") == "" {
			return fault.At(change.path, "Foreman gave this disk no id, and would add another or ignore it")
		}
		return nil
	})
}

const libvirtCannotUpdate = "its libvirt compute resource cannot update a VM, so the change needs a new one"

// libvirt sends nothing. It lets pass only the write-only values that a plan
// sees for the first time, as after an import, and has no reason to doubt.
func (u *update) libvirt() error {
	in := u.plan.Input()
	for _, change := range u.plan.Changes() {
		trusted := in.Previous.IsEmpty() || change.Op == computeattr.OpRemove // of what is the default anyway
		if change.Path == "/memory" || change.Path == "/memory_size" {
			trusted = hasMemory(in.Remote, in.Config)
		}
		if change.Effect != computeattr.Live || !trusted {
			return ignored(change.Path, libvirtCannotUpdate)
		}
	}
	return nil
}

// hasMemory reports whether a libvirt VM was made with config's memory.
func hasMemory(remote, config computeattr.Blob) bool {
	wanted, wantedErr := Libvirt.DecodeMemory(config)
	stored, storedErr := Libvirt.DecodeMemory(remote)
	return wantedErr == nil && storedErr == nil && wanted/scalar.KiB.Bytes == stored/scalar.KiB.Bytes
}
