package foremanattr

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/internal/fault"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/internal/scalar"
)

var deviceKey = regexp.MustCompile(`^([a-z]+)(\d*)$`)

// slotOf returns the config key, such as scsi0, that an item names.
func slotOf(i item) string { return cmp.Or(i.text("id"), i.text("controller")+i.text("device")) }

func (p *proxmoxUpdate) sendVolumes() error {
	if err := p.checkVolumeIdentity(); err != nil {
		return err
	}
	for _, change := range changedItems(p.remote, p.merged, volumes) {
		if !change.after.exists() {
			if err := p.detach(change); err != nil {
				return err
			}
			continue
		}
		fields, err := volumeRequest(change)
		if err != nil {
			return err
		}
		p.object(volumes)[change.key()] = fields
	}
	return nil
}

const wrongVolume = "this is another volume than the one that Foreman lists at this position: reorder the list, or key it by id"

// checkVolumeIdentity stops a plan that has matched one volume with another.
func (p *proxmoxUpdate) checkVolumeIdentity() error {
	for _, change := range p.plan.Changes() {
		isIdentity := strings.HasSuffix(change.Path, "/id") || strings.HasSuffix(change.Path, "/volid")
		if top(change.Path) == volumes && isIdentity && change.Op == computeattr.OpReplace {
			return fault.At(change.Path, wrongVolume)
		}
	}
	return nil
}

// volumeRequest returns an item as the plugin's own form would post it: all text.
func volumeRequest(change itemChange) (map[string]string, error) {
	before, after := change.before, change.after
	fields := map[string]string{"cache": "", "backup": ""} // the plugin fails on their absence
	for key, value := range after.fields.Members() {
		fields[key] = pve.FormValue(value)
	}
	if deleted, _ := scalar.Bool(fields["_delete"]); deleted {
		return nil, fault.At(change.path+"/_delete", "would destroy whichever disk is at this position, on every apply: drop the item instead")
	}
	if fields["cdrom"] != "" {
		return cdRequest(change, fields)
	}
	if fields["size"] != "" {
		size, err := quantity.Binary.ParseIn(fields["size"], "G")
		bytes, fits := size.Int64()
		if err != nil || !fits || bytes%(1<<30) != 0 && !after.get("size").Equal(before.get("size")) {
			return nil, fault.At(change.path+"/size", "must be a whole number of GiB")
		}
		if !after.get("size").Equal(before.get("size")) {
			fields["size"] = strconv.FormatInt(bytes>>30, 10)
		}
	}
	if before.exists() {
		return fields, checkVolumeUpdate(change, fields)
	}

	slot := deviceKey.FindStringSubmatch(slotOf(after))
	if slot == nil || fields["storage"] == "" {
		return nil, fault.At(change.path, "a new volume needs a storage, and an id such as scsi1 or a controller and a device")
	}
	fields["id"], fields["controller"], fields["device"] = slot[0], slot[1], slot[2]
	fields["storage_type"] = cmp.Or(fields["storage_type"], "hard_disk")
	return fields, nil
}

// cdRequest turns the volume that Foreman reports into the form that it takes.
func cdRequest(change itemChange, fields map[string]string) (map[string]string, error) {
	if fields["size"] != "" || change.before.exists() && change.before.text("cdrom") == "" {
		return nil, fault.At(change.path, wrongVolume)
	}
	if strings.Contains(fields["cdrom"], ":") {
		fields["volid"] = cmp.Or(fields["volid"], fields["cdrom"])
		fields["storage"], _, _ = strings.Cut(fields["volid"], ":")
		fields["cdrom"] = "image"
	}
	fields["id"], fields["storage_type"] = cmp.Or(slotOf(change.after), "ide2"), "cdrom"
	return fields, nil
}

func checkVolumeUpdate(change itemChange, fields map[string]string) error {
	before := change.before
	differs := func(field string) bool { return !before.get(field).Equal(change.after.get(field)) }
	steps := []bool{differs("size"), differs("storage"), differs("cache") || differs("backup") || differs("mp")}
	from, fromIsGiB := scalar.Whole(before.text("size"))
	to, _ := scalar.Whole(fields["size"])
	slot := fields["controller"] + fields["device"]
	switch {
	case before.text("id") == "" || before.text("volid") == "":
		return fault.At(change.path, "the remote document lacks this volume's id or volid, so the plugin would attach a new disk")
	case fields["controller"] != "" && fields["device"] != "" && slot != before.text("id"):
		return fault.At(change.path, wrongVolume)
	case len(slices.DeleteFunc(steps, func(changes bool) bool { return !changes })) > 1:
		return fault.At(change.path, "the plugin changes only one of a disk's size, storage and options in an update: apply them in turn")
	case differs("size") && !fromIsGiB:
		return fault.At(change.path+"/size", "the plugin reads the present size without its suffix, and would grow the disk by the wrong amount: resize it in Proxmox")
	case differs("size") && to < from:
		return fault.At(change.path+"/size", "Proxmox cannot shrink a disk")
	}
	return nil
}
