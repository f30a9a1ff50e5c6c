package foremanattr

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/preset"
)

func (u update) proxmox() {
	if _, ok := preset.Get(u.merged, "/node_id"); !ok {
		u.body.Fail(preset.ErrorAt("/node_id", "the remote document names no node, and without one the plugin tries to migrate the VM"))
	}
	u.send(slices.DeleteFunc(append(u.changedPaths(), "/node_id"), func(path string) bool {
		return path == proxmoxConfig || path == volumes
	}))
	// It is always there: without it the plugin takes the whole hash for the config.
	u.body.Set(proxmoxConfig, computeattr.Blob{})
	// The plugin drops empty values, but hands Proxmox the keys that it does not
	// know, and so also its delete. Unlike _delete, that keeps a disk's data.
	if deletes := append(u.sendConfig(), u.sendVolumes()...); len(deletes) > 0 {
		u.body.Set(proxmoxConfig+"/delete", strings.Join(deletes, ","))
	}
	// Without its type, a container's NICs are written as a VM's. With "qemu", the plugin demands more keys.
	if isContainer(u.remote) {
		u.body.Set("/type", "lxc")
	}
	if disk := (item{fields: preset.At(u.remote, efiDisk)}); disk.exists() {
		u.keepEFIDisk(disk)
	}
}

// keepEFIDisk names the EFI disk, since the plugin detaches one that a request does not name.
func (u update) keepEFIDisk(disk item) {
	if disk.text("volid") == "" {
		u.body.Fail(preset.ErrorAt(efiDisk, "the remote document lacks the EFI disk's volid, so the plugin would detach it"))
	}
	u.setTexts("/efidisk_attributes", map[string]string{
		"id":                "0",
		"volid":             disk.text("volid"),
		"efitype":           cmp.Or(disk.text("efitype"), "2m"), // That is Proxmox's default, and the plugin's is 4m.
		"pre_enrolled_keys": cmp.Or(pve.FormValue(disk.get("pre_enrolled_keys")), "0"),
	})
}

func (u update) sendConfig() (deletes []string) {
	settings, err := pve.Changed(u.plan, proxmoxConfig)
	u.body.Fail(err)
	var cpuSettings []pve.Setting
	for _, s := range settings {
		switch {
		case preset.IsAmong(s.Key, cpuKeys):
			cpuSettings = append(cpuSettings, s)
		case s.After == "":
			deletes = append(deletes, s.Key)
		default:
			u.body.Set(proxmoxConfig+"/"+s.Key, s.After)
		}
	}
	if len(cpuSettings) > 0 && !u.sendCPU(cpuSettings) {
		deletes = append(deletes, "cpu")
	}
	return deletes
}

// sendCPU sends the model and all flags, since the plugin builds the cpu string
// from nothing but the request. It reports whether there are any.
func (u update) sendCPU(changed []pve.Setting) bool {
	value, err := configOf(u.merged).CPUString()
	u.body.Fail(err)
	for _, s := range changed {
		if s.After == "" && s.Key == "cpu_type" {
			value.Type = ""
		} else if s.After == "" {
			delete(value.Flags, flagOf(s.Key))
		}
	}
	value, err = withPluginKeys(value, u.merged)
	if u.body.Fail(err); value.Type == "" && len(value.Flags)+len(value.Other) == 0 {
		return false
	}
	value.Type = cmp.Or(value.Type, *Proxmox.CPU().Defaults.Model)
	keys, err := pluginKeys(value)
	u.body.Fail(err)
	u.setTexts(proxmoxConfig, keys)
	return true
}

func (u update) setTexts(path string, texts map[string]string) {
	for _, key := range slices.Sorted(maps.Keys(texts)) {
		u.body.Set(path+computeattr.Pointer(key), texts[key])
	}
}

// sendVolumes sends the new and changed volumes, and returns the slots of those that go.
func (u update) sendVolumes() (deletes []string) {
	devices, err := proxmoxDevices(u.plan.Input(), volumes)
	u.body.Fail(err)
	mountPaths := map[string]string{} // These are the user's, since Foreman may show one cut short.
	for _, d := range devices {
		mountPaths[cmp.Or(d.remote.text("id"), slotOf(d.config))] = d.config.text("mp")
	}
	for _, change := range u.changedItems(volumes) {
		switch slot := cmp.Or(change.before.text("id"), slotOf(change.after)); {
		case isCD(change.after):
			u.setTexts(change.path, cdFields(change.after))
		case change.after.exists():
			u.sendDisk(change, slot, mountPaths[slot])
		default:
			deletes = append(deletes, slot)
		}
	}
	return deletes
}

// cdFields returns a CD as the plugin's own form would post it.
func cdFields(cd item) map[string]string {
	fields := map[string]string{"id": cdSlot, "storage_type": "cdrom", "cdrom": cd.text("cdrom")}
	switch fields["cdrom"] {
	case "none":
	case "cdrom", "physical":
		fields["cdrom"] = "cdrom"
	default:
		fields["cdrom"], fields["volid"] = "image", imageOf(cd)
		fields["storage"], _, _ = strings.Cut(fields["volid"], ":")
	}
	return fields
}

// sendDisk sends the fields that the plugin reads, as text. It acts on each that differs
// from the disk's, so those that the plan leaves alone are Foreman's own.
func (u update) sendDisk(change itemUpdate, slot, mountPath string) {
	before := change.before
	fields := map[string]string{"id": slot}
	for _, key := range []string{"storage", "size", "cache", "backup"} {
		fields[key] = pve.FormValue(cmp.Or(change.edits.get(key), before.get(key)))
	}
	if gib, isWhole := gibOf(change.edits); isWhole {
		fields["size"] = strconv.FormatInt(gib, 10)
	}
	if mountPath != "" {
		fields["mp"] = mountPath
	}
	// Foreman never shows these, so with them a new path counts as a change even if it reads like the old one.
	if !before.exists() || change.edits.hasAny("mp") {
		bus := pve.Family(slot)
		fields["storage_type"], fields["controller"], fields["device"] = "hard_disk", bus, slot[len(bus):]
	}
	if before.exists() {
		if fields["volid"] = before.text("volid"); fields["volid"] == "" || before.text("id") == "" {
			u.body.Fail(preset.ErrorAt(change.path, "the remote document lacks this volume's id or volid, so the plugin would attach a new disk"))
		}
	}
	u.setTexts(change.path, fields)
}
