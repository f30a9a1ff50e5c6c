package foremanattr

import (
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/fault"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/internal/scalar"
)

// proxmoxUpdate builds a request for the plugin.
type proxmoxUpdate struct {
	*update
	// deletes are keys of the guest's config. The plugin drops empty values, but
	// hands Proxmox the keys that it does not know, and so also its delete.
	deletes []string
}

func (u *update) proxmox() error {
	if err := u.refuseIgnored(appliedByPlugin, "its Proxmox plugin uses this only when it makes the VM"); err != nil {
		return err
	}
	if _, ok := scalar.Get(u.merged, "/node_id"); !ok {
		return fault.At("/node_id", "the remote document names no node, and without one the plugin tries to migrate the VM")
	}
	paths := u.changedPaths()
	if slices.Contains(paths, "/node_id") && len(paths) > 1 {
		return fault.At("/node_id", "the plugin applies nothing else when it migrates a VM: change the node in an apply of its own")
	}
	u.send(slices.DeleteFunc(append(paths, "/node_id"), func(path string) bool {
		return path == proxmoxConfig || isCollection(path)
	})...)

	p := proxmoxUpdate{update: u}
	for _, step := range []func() error{p.sendConfig, p.sendVolumes, p.sendNICs} {
		if err := step(); err != nil {
			return err
		}
	}
	// It is always there: without it the plugin takes the whole hash for the config.
	config := u.object(proxmoxConfig)
	if len(p.deletes) > 0 {
		config["delete"] = strings.Join(p.deletes, ",")
	}
	return nil
}

// appliedByPlugin lets pass the config and whole items, and of a volume's fields
// those that volumeRequest goes on to check.
func appliedByPlugin(change computeattr.Change) bool {
	names := strings.Split(change.Path, "/")
	switch top(change.Path) {
	case proxmoxConfig:
		return true
	case volumes:
		return len(names) < 4 || slices.Contains([]string{"id", "volid", "cache", "mp", "_delete"}, names[3])
	case interfaces:
		return len(names) < 4
	}
	return false
}

func (p *proxmoxUpdate) sendConfig() error {
	settings, err := pve.Changed(p.plan, proxmoxConfig)
	if err != nil {
		return err
	}
	var cpuSettings []pve.Setting
	for _, s := range settings {
		switch {
		case isCPUKey(s.Key):
			cpuSettings = append(cpuSettings, s)
		case s.After == "":
			p.deletes = append(p.deletes, s.Key)
		default:
			p.object(proxmoxConfig)[s.Key] = s.After
		}
	}
	if len(cpuSettings) == 0 {
		return nil
	}
	return p.sendCPU(cpuSettings)
}

// sendCPU sends the model and all flags, since the plugin builds the cpu string
// from nothing but the request.
func (p *proxmoxUpdate) sendCPU(changed []pve.Setting) error {
	value, err := pve.ReadCPUString(p.merged, proxmoxConfig+"/cpu")
	if err != nil {
		return err
	}
	for _, s := range changed {
		if s.After == "" && s.Key == "cpu_type" {
			value.Type = ""
		} else if s.After == "" {
			delete(value.Flags, pluginFlags[s.Key])
		}
	}
	if value, err = withPluginKeys(value, p.merged); err != nil {
		return err
	}
	if value.Type == "" && len(value.Flags)+len(value.Other) == 0 {
		p.deletes = append(p.deletes, "cpu")
		return nil
	}
	if value.Type == "" {
		value.Type = *Proxmox.CPU().Defaults.Model
	}
	keys, err := pluginKeys(value)
	for key, text := range keys {
		p.object(proxmoxConfig)[key] = text
	}
	return err
}

func (p *proxmoxUpdate) sendNICs() error {
	for _, change := range changedItems(p.remote, p.merged, interfaces) {
		id, stored := change.after.text("id"), change.before.text("id")
		switch {
		case !change.after.exists():
			if err := p.detach(change); err != nil {
				return err
			}
		case id == "" || change.before.exists() && id != stored:
			return fault.At(change.path+"/id", "must be the NIC's key, such as net0, and in the order in which Foreman lists them")
		default:
			p.object(interfaces)[change.key()] = change.after.fields
		}
	}
	return nil
}

// detach removes a volume or NIC by its key. Unlike the plugin's _delete, that
// keeps a disk's data.
func (p *proxmoxUpdate) detach(change itemChange) error {
	id := change.before.text("id")
	names := func(i item) bool { return slotOf(i) == id }
	in, collection := p.plan.Input(), top(change.path)
	if !deviceKey.MatchString(id) || !slices.ContainsFunc(itemsAt(in.Previous, collection), names) ||
		slices.ContainsFunc(itemsAt(in.Config, collection), names) {
		return fault.At(change.path, "a position does not tell which device is to go: give each item its id, and key the list by it")
	}
	p.deletes = append(p.deletes, id)
	return nil
}
