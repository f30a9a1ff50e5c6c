package fakeproxmox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// parameters validates a form, and spells its settings as they will be stored.
func (g *guest) parameters(form url.Values, others string) (map[string]string, error) {
	params := map[string]string{}
	for _, key := range sorted(form) {
		text := form.Get(key)
		if !exists(key) && !oneOf(key, others) {
			return nil, parameterError{key, "property is not defined in schema"}
		}
		if err := validate(key, text); err != nil {
			return nil, err
		}
		if isDrive(key) {
			drive := stored(key, text)
			if err := checkDrive(key, drive, form); err != nil {
				return nil, err
			}
			text = drive.print(key)
		}
		if exists(key) {
			params[key] = g.respell(key, text)
		}
	}
	return params, nil
}

func (g *guest) respell(key, text string) string {
	switch {
	case family(key) == "net":
		nic, n := stored(key, text), g.next()
		nic["macaddr"] = cmp.Or(nic["macaddr"], fmt.Sprintf("BC:24:11:%02X:%02X:%02X", byte(n>>16), byte(n>>8), byte(n)))
		return nic.print(key)
	case key == "vmgenid" && text == "1":
		return g.uuid()
	case key == "cpuunits":
		return strconv.Itoa(min(number(text), 10000))
	case key == "tags":
		if !g.CaseSensitiveTags {
			text = strings.ToLower(text)
		}
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(list(text)))), ";")
	case key == "description":
		return strings.TrimRight(text, "\n") + "\n"
	}
	return text
}

// update writes every change to the pending section, and then applies what it can.
// Like the server, it keeps what it had written before an error.
func (g *guest) update(form url.Values) error {
	params, err := g.parameters(form, "delete revert digest import-working-storage")
	if err := cmp.Or(err, g.checkWritable(form), g.checkBalloon(params)); err != nil {
		return err
	}
	deletes, reverts := list(form.Get("delete")), list(form.Get("revert"))
	named := slices.Concat(deletes, reverts, sorted(params))
	switch slices.Sort(named); {
	case len(named) == 0:
		return errors.New("no options specified")
	case slices.ContainsFunc(named, func(key string) bool { return !exists(key) }):
		return errors.New("unknown option to delete or revert")
	case len(slices.Compact(slices.Clone(named))) < len(named):
		return errors.New("you can't set, delete or revert one option at the same time")
	}
	for _, key := range reverts {
		if g.conf[key] != "" {
			params[key] = g.conf[key]
		} else {
			deletes = append(deletes, key)
		}
	}

	defer g.write()
	u := update{g, params, deletes, g.bootOrder()}
	for _, key := range deletes {
		if g.conf["protection"] == "1" && g.conf[key] != "" && (isDrive(key) || family(key) == "unused") {
			return fmt.Errorf("can't remove drive '%s' - protection mode enabled", key)
		}
		u.remove(key)
	}
	for _, key := range sorted(params) { // The server's order is random. This one lets a CD undo a new boot order.
		if err := u.set(key, params[key]); err != nil {
			return err
		}
	}
	maps.DeleteFunc(g.pending, func(key, text string) bool { return g.conf[key] == text })
	if g.running {
		return g.hotplugPending(named)
	}
	g.applyPending()
	return nil
}

// checkBalloon compares the memory with the balloon as it is before any removal.
// A pending balloon of 0 does not count.
func (g *guest) checkBalloon(params map[string]string) error {
	balloon := cmp.Or(number(g.pending["balloon"]), number(g.conf["balloon"]))
	if params["balloon"] != "" {
		balloon = number(params["balloon"])
	}
	memory := number(cmp.Or(params["memory"], g.pending["memory"], g.conf["memory"], defaultMemory))
	if params["memory"]+params["balloon"] != "" && balloon > memory {
		return errors.New("balloon value too large (must be smaller than assigned memory)")
	}
	return nil
}

type update struct {
	*guest
	params             map[string]string
	deletes, bootOrder []string
}

func (g *guest) bootOrder() []string { return list(stored("boot", g.conf["boot"])["order"]) }

func (u *update) remove(key string) {
	text := cmp.Or(u.conf[key], u.pending[key])
	if at := slices.Index(u.bootOrder, key); at >= 0 && text != "" {
		u.bootOrder = slices.Delete(u.bootOrder, at, at+1)
		u.pending["boot"] = printBootOrder(u.bootOrder)
	}
	if family(key) == "unused" {
		delete(u.volumes, text)
		delete(u.conf, key)
	} else if isDrive(key) && u.pending[key] != "" {
		u.release(stored(key, text))
	}
	u.pending[key] = ""
}

func (u *update) set(key, text string) (err error) {
	if u.pending[key] == text {
		return nil
	}
	switch {
	case isDrive(key):
		text, err = u.setDrive(key, text)
	case key == "boot":
		for _, device := range list(stored(key, text)["order"]) {
			if u.conf[device]+u.pending[device]+u.params[device] == "" || slices.Contains(u.deletes, device) {
				err = fmt.Errorf("invalid bootorder: device '%s' does not exist", device)
			}
		}
	case key == "ostype" && u.pending["machine"] == "" && !slices.Contains(u.deletes, "machine"):
		if machine := pinned(u.conf["machine"], text); machine != "" {
			u.pending["machine"] = machine
		}
	}
	if err == nil {
		u.pending[key] = text
	}
	return err
}

func (u *update) setDrive(key, text string) (string, error) {
	old, drive := stored(key, u.conf[key]), stored(key, text)
	if old["file"] == drive["file"] && cmp.Or(old["version"], "v1.2") != cmp.Or(drive["version"], "v1.2") {
		return "", errors.New("cannot change TPM state version after creation")
	}
	if waiting := u.pending[key]; waiting != "" {
		u.release(stored(key, waiting))
	}
	text, err := u.provide(key, text)
	if err == nil && len(u.bootOrder) > 0 && drive.isCD() && !drive.isCloudInit() && !slices.Contains(u.bootOrder, key) {
		u.bootOrder = append(u.bootOrder, key)
		u.pending["boot"] = printBootOrder(u.bootOrder)
	}
	return text, err
}

// applyPending is for a guest that is off.
func (g *guest) applyPending() {
	for _, key := range sorted(g.pending) {
		g.commit(key)
	}
	g.write()
}

func (g *guest) commit(key string) {
	if old := stored(key, g.conf[key]); isDrive(key) && old["file"] != fileOf(key, g.pending[key]) {
		g.release(old)
	}
	if g.conf[key] = g.pending[key]; g.conf[key] == "" {
		delete(g.conf, key)
	}
	delete(g.pending, key)
}

// hotplugPending applies to a running guest what it can of the keys that a request
// names. One that fails stays pending. The config from before the request decides.
func (g *guest) hotplugPending(named []string) (errs error) {
	var live []string
	for _, key := range named {
		if text, waits := g.pending[key]; waits {
			isLive, err := g.hotplug(key, g.conf[key], text)
			if err != nil {
				errs = errors.Join(errs, fmt.Errorf("%s: hotplug problem - %w", key, err))
			} else if isLive {
				live = append(live, key)
			}
		}
	}
	for _, key := range live {
		g.commit(key)
	}
	return errs
}

func (g *guest) hotplugs(feature string) bool {
	features := g.conf["hotplug"]
	if features == "" || features == "1" {
		features = "network,disk,usb"
	}
	return slices.Contains(list(features), feature)
}

func differ(a, b props, keys string) bool {
	return slices.ContainsFunc(strings.Fields(keys), func(key string) bool { return a[key] != b[key] })
}

// hotplug says whether a key can go from old to text, of which "" is none, at once.
func (g *guest) hotplug(key, old, text string) (bool, error) {
	before, after := stored(key, old), stored(key, text)
	switch family(key) {
	case "hotplug":
		return !strings.Contains(old+text, "cpu") && !strings.Contains(old+text, "memory"), nil
	case "memory":
		return g.hotplugs("memory"), nil
	case "vcpus":
		if g.hotplugs("cpu") && number(text) > g.count("sockets")*g.count("cores") {
			return false, errors.New("you can't add more vcpus than maxcpus")
		}
		return g.hotplugs("cpu"), nil
	case "balloon":
		return (old == "0") == (text == "0"), nil
	case "net":
		replugs := differ(before, after, "model macaddr queues mtu") || !before.has("bridge") || !after.has("bridge")
		return !replugs || g.hotplugs("network"), nil
	case "scsi", "virtio", "sata", "ide":
		return g.hotplugDrive(key, before, after)
	}
	return oneOf(key, `description hookscript lock name onboot protection shares tags cpuunits cpulimit
		ciuser cipassword ciupgrade sshkeys nameserver searchdomain`), nil
}

func (g *guest) hotplugDrive(key string, before, after props) (bool, error) {
	stays := before != nil && after != nil
	switch {
	case stays && before.isCD() != after.isCD():
		return false, errors.New("unable to change media type")
	case stays && before.isCD():
		return true, nil
	case stays && before["file"] == after["file"]:
		return !differ(before, after, "aio discard iothread queues product cache ssd vendor ro"), nil
	case !g.hotplugs("disk") || oneOf(family(key), "ide sata"):
		return false, nil
	case before != nil && slices.Contains(g.bootOrder(), key):
		return false, fmt.Errorf("can't unplug bootdisk '%s'", key)
	}
	return true, nil
}
