package foremanattr

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/pve"
)

func prepareProxmox(in computeattr.Input) (_ computeattr.Input, err error) {
	if in.Remote.IsEmpty() { // A create has no changes to refuse.
		for _, volume := range itemsAt(in.Config, volumes) {
			err = cmp.Or(err, checkParts(volume.pathIn(volumes), volume.fields))
		}
	}
	if err != nil {
		return in, err
	}
	return pve.Prepare(proxmoxConfig, in)
}

// device is one of the user's volumes or NICs, as three documents have it.
type device struct{ config, applied, remote item }

func proxmoxDevices(in computeattr.Input, collection string) (devices []device, err error) {
	lists, err := Proxmox.Rules().Items(in)
	config, applied, remote := byPosition(in.Config, collection), byPosition(in.Applied, collection), byPosition(in.Remote, collection)
	for _, at := range lists[collection] {
		devices = append(devices, device{config[at.Config], applied[at.Applied], remote[at.Remote]})
	}
	return devices, err
}

// withUncut restores in Remote a field that fog cut short, from the last apply. Otherwise
// an edit from /srv/my-data to /srv/my would look done, and /srv/my might pass for drift.
func withUncut(collection, field string) preparation {
	isCut := func(i item) bool { return cutByFog(i.text(field)) != i.text(field) }
	return func(in computeattr.Input) (computeattr.Input, error) {
		if !slices.ContainsFunc(itemsAt(in.Applied, collection), isCut) {
			return in, nil
		}
		devices, err := proxmoxDevices(in, collection)
		remote := in.Remote.Edit()
		remote.Fail(err)
		for _, d := range devices {
			shown, full := d.remote.text(field), d.applied.text(field)
			if shown != "" && cutByFog(full) == shown {
				remote.Set(d.remote.pathIn(collection)+"/"+field, full)
			}
		}
		in.Remote, err = remote.Blob()
		return in, err
	}
}
