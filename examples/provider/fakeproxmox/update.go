package fakeproxmox

import (
	"cmp"
	"errors"
	"fmt"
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
		if oneOf(key, others) {
			if err := validateBoolean(key, text); err != nil && oneOf(key, "start force unique ha-managed") {
				return nil, err
			}
			continue
		}
		if key == "cdrom" {
			if key = "ide2"; !strings.Contains(text, "media=") {
				text += ",media=cdrom"
			}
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
		params[key] = g.respell(key, text)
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
	params, err := g.parameters(form, "delete revert digest force import-working-storage")
	if err := cmp.Or(err, g.checkWritable(form), g.checkBalloon(params)); err != nil {
		return err
	}
	deletes := list(strings.ReplaceAll(form.Get("delete"), "cdrom", "ide2"))
	reverts := list(form.Get("revert"))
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
		} else if g.pending[key] != "" {
			deletes = append(deletes, key)
		}
	}

	defer g.write()
	u := update{guest: g, params: params, deletes: deletes, modified: named, bootOrder: g.bootOrder()}
	for _, key := range deletes {
		if err := u.remove(key, form.Get("force") == "1"); err != nil {
			return err
		}
	}
	for _, key := range sorted(params) { // the server's order is random; this one lets a CD undo a new boot order
		if err := u.set(key, params[key]); err != nil {
			return err
		}
	}
	g.tidyPending()
	if g.running {
		return g.hotplugPending(append(u.modified, "boot"))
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
	params                       map[string]string
	deletes, modified, bootOrder []string
}

func (g *guest) bootOrder() []string { return list(stored("boot", g.conf["boot"])["order"]) }

func (u *update) remove(key string, force bool) error {
	text, waited := cmp.Or(u.conf[key], u.pending[key]), u.pending[key] != ""
	switch {
	case text == "":
		return nil
	case u.conf["protection"] == "1" && (isDrive(key) || family(key) == "unused"):
		return fmt.Errorf("can't remove drive '%s' - protection mode enabled", key)
	}
	delete(u.pending, key)
	if at := slices.Index(u.bootOrder, key); at >= 0 {
		u.bootOrder = slices.Delete(u.bootOrder, at, at+1)
		u.pending["boot"] = printBootOrder(u.bootOrder)
	}
	if family(key) == "unused" {
		delete(u.volumes, text)
		delete(u.conf, key)
		return nil
	}
	if isDrive(key) && waited {
		u.release(stored(key, text))
	}
	u.doomed[key] = force
	return nil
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
	case key == "ostype" && u.pending["machine"] == "" && !slices.Contains(u.modified, "machine"):
		if machine := pinned(u.conf["machine"], text); machine != "" {
			u.pending["machine"] = machine
		}
	}
	if err == nil {
		u.pending[key] = text
		delete(u.doomed, key)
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
	text, err := u.provide(key, text, "")
	if err == nil && len(u.bootOrder) > 0 && drive.isCD() && !drive.isCloudInit() && !slices.Contains(u.bootOrder, key) {
		u.bootOrder = append(u.bootOrder, key)
		u.pending["boot"] = printBootOrder(u.bootOrder)
	}
	return text, err
}
