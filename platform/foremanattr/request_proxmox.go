package foremanattr

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/fault"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/internal/scalar"
)

// proxmox builds a request for the plugin.
func (u update) proxmox() {
	if _, ok := scalar.Get(u.merged, "/node_id"); !ok {
		u.body.Fail(fault.At("/node_id", "the remote document names no node, and without one the plugin tries to migrate the VM"))
	}
	u.send(slices.DeleteFunc(append(u.changedPaths(), "/node_id"), func(path string) bool {
		return path == proxmoxConfig || path == volumes || path == interfaces
	}))
	// It is always there: without it the plugin takes the whole hash for the config.
	u.body.Set(proxmoxConfig, computeattr.Blob{})
	// The plugin drops empty values, but hands Proxmox the keys that it does not
	// know, and so also its delete. Unlike _delete, that keeps a disk's data.
	isContainer := valueAt(u.merged, "/type").Text() == "lxc"
	deletes := slices.Concat(u.sendConfig(), u.sendDevices(volumes, u.sendVolume),
		u.sendDevices(interfaces, func(change itemChange) { u.sendNIC(change, isContainer) }))
	if len(deletes) > 0 {
		u.body.Set(proxmoxConfig+"/delete", strings.Join(deletes, ","))
	}
}

func (u update) sendConfig() (deletes []string) {
	settings, err := pve.Changed(u.plan, proxmoxConfig)
	u.body.Fail(err)
	var cpuSettings []pve.Setting
	for _, s := range settings {
		switch {
		case isCPUKey(s.Key):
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
	value, err := pve.ReadCPUString(u.merged, proxmoxConfig+"/cpu")
	u.body.Fail(err)
	for _, s := range changed {
		if s.After == "" && s.Key == "cpu_type" {
			value.Type = ""
		} else if s.After == "" {
			delete(value.Flags, pluginFlags[s.Key])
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

// sendDevices sends a collection's new and changed items, and returns the keys of those that go.
func (u update) sendDevices(path string, send func(itemChange)) (deletes []string) {
	configured, taken := map[string]bool{}, map[string]int{}
	for _, device := range itemsAt(u.plan.Input().Config, path) {
		configured[slotOf(device)] = true
	}
	for _, device := range itemsAt(u.merged, path) {
		taken[identityOf(device)]++
	}
	for _, change := range changedItems(u.remote, u.merged, path) {
		switch id := change.before.text("id"); {
		case change.after.exists() && taken[identityOf(change.after)] > 1 && identityOf(change.after) != "":
			u.body.Fail(fault.At(change.path, "a new item names this device's slot, so it would be displaced: give that item this position"))
		case change.after.exists():
			send(change)
		case configured[id] || !deviceKey.MatchString(id):
			u.body.Fail(fault.At(change.path, unnamed))
		default:
			deletes = append(deletes, id)
		}
	}
	return deletes
}

// sendNIC also sends the addresses under the names that the plugin reads, which are
// not those that it shows. Without them the NIC would get a new MAC, and lose its IP.
func (u update) sendNIC(change itemChange, isContainer bool) {
	nic, macKey := change.after, "/macaddr"
	u.body.Set(change.path, nic.fields)
	options := change.path
	if nic.get("compute_attributes").Kind() == computeattr.Object {
		options += "/compute_attributes"
	}
	for _, key := range []string{"firewall", "link_down"} {
		if value, _ := u.body.Get(options + "/" + key); value.Kind() == computeattr.Bool {
			u.body.Set(options+"/"+key, pve.FormValue(value))
		}
	}
	if isContainer {
		macKey = "/hwaddr"
		for _, key := range []string{"ip", "ip6"} {
			if nic.text(key) != "" {
				u.body.Set(options+"/"+key, nic.get(key))
			}
		}
	}
	if isMAC(nic.text("mac")) {
		u.body.Set(change.path+macKey, nic.get("mac"))
	}
}

// sendVolume sends an item as the plugin's own form would post it: all text.
func (u update) sendVolume(change itemChange) {
	before, after := change.before, change.after
	fields := map[string]string{"cache": "", "backup": ""} // the plugin fails on their absence
	for key, value := range after.fields.Members() {
		fields[key] = pve.FormValue(value)
	}
	if gib, isWhole := gibOf(after); isWhole && !after.get("size").Equal(before.get("size")) {
		fields["size"] = strconv.FormatInt(gib, 10)
	}
	switch slot := deviceKey.FindStringSubmatch(slotOf(after)); {
	case fields["cdrom"] != "":
		// Foreman reports the image's volume, but takes the word image.
		if strings.Contains(fields["cdrom"], ":") {
			fields["volid"], fields["cdrom"] = cmp.Or(fields["volid"], fields["cdrom"]), "image"
		}
		if fields["cdrom"] == "image" {
			fields["storage"], _, _ = strings.Cut(fields["volid"], ":")
		}
		fields["id"], fields["storage_type"] = cmp.Or(slotOf(after), "ide2"), "cdrom"
	case !before.exists() && slot != nil:
		fields["id"], fields["controller"], fields["device"] = slot[0], slot[1], slot[2]
		fields["storage_type"] = cmp.Or(fields["storage_type"], "hard_disk")
	case before.text("id") == "" || before.text("volid") == "":
		u.body.Fail(fault.At(change.path, "the remote document lacks this volume's id or volid, so the plugin would attach a new disk"))
	}
	u.setTexts(change.path, fields)
}
