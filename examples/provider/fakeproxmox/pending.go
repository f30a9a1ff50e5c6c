package fakeproxmox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// tidyPending forgets what would change nothing.
func (g *guest) tidyPending() {
	maps.DeleteFunc(g.pending, func(key, text string) bool { return g.conf[key] == text })
	maps.DeleteFunc(g.doomed, func(key string, _ bool) bool { return g.conf[key] == "" })
}

// applyPending is for a guest that is off.
func (g *guest) applyPending() {
	for _, key := range sorted(g.doomed) {
		g.commitRemoval(key)
	}
	for _, key := range sorted(g.pending) {
		g.commit(key)
	}
	g.write()
}

func (g *guest) commitRemoval(key string) {
	if drive := stored(key, g.conf[key]); isDrive(key) && g.doomed[key] && !drive.isCD() {
		delete(g.volumes, drive["file"])
	} else if isDrive(key) {
		g.release(drive)
	}
	delete(g.conf, key)
	delete(g.doomed, key)
}

func (g *guest) commit(key string) {
	if old := stored(key, g.conf[key]); isDrive(key) && old["file"] != fileOf(key, g.pending[key]) {
		g.release(old)
	}
	g.conf[key] = g.pending[key]
	delete(g.pending, key)
}

var errWaits = errors.New("it waits for a power cycle")

// hotplugPending applies to a running guest what it can of the modified keys. One
// that fails stays pending.
func (g *guest) hotplugPending(modified []string) error {
	var errs []error
	try := func(key string, commit func(string)) {
		if !slices.Contains(modified, key) {
			return
		}
		switch err := g.hotplug(key, g.conf[key], g.pending[key]); {
		case err == nil:
			commit(key)
		case !errors.Is(err, errWaits):
			errs = append(errs, fmt.Errorf("%s: hotplug problem - %w", key, err))
		}
	}
	// The features from before the request decide, so their own change comes last.
	for _, key := range sorted(g.doomed) {
		if key != "hotplug" {
			try(key, g.commitRemoval)
		}
	}
	for _, key := range sorted(g.pending) {
		if key != "hotplug" {
			try(key, g.commit)
		}
	}
	if both := g.conf["hotplug"] + g.pending["hotplug"]; !strings.Contains(both, "cpu") && !strings.Contains(both, "memory") {
		if _, removed := g.doomed["hotplug"]; removed {
			g.commitRemoval("hotplug")
		} else if g.pending["hotplug"] != "" {
			g.commit("hotplug")
		}
	}
	return errors.Join(errs...)
}

func (g *guest) hotplugs(feature string) bool {
	features := cmp.Or(g.conf["hotplug"], "1")
	if features == "1" {
		features = "network,disk,usb"
	}
	return slices.Contains(list(features), feature)
}

func waitUnless(possible bool) error {
	if !possible {
		return errWaits
	}
	return nil
}

func differ(a, b props, keys string) bool {
	return slices.ContainsFunc(strings.Fields(keys), func(key string) bool { return a[key] != b[key] })
}

// hotplug says whether a key can go from old to text, of which "" is none, at once.
func (g *guest) hotplug(key, old, text string) error {
	before, after := stored(key, old), stored(key, text)
	switch {
	case oneOf(key, "description hookscript lock name onboot protection shares tags cpuunits cpulimit ciuser cipassword ciupgrade sshkeys nameserver searchdomain"):
		return nil
	case key == "tablet":
		return waitUnless(g.hotplugs("usb"))
	case family(key) == "usb":
		return waitUnless(g.hotplugs("usb") && oneOf(g.conf["ostype"], "l26 win8 win10 win11"))
	case key == "memory":
		return waitUnless(g.hotplugs("memory"))
	case key == "vcpus":
		if g.hotplugs("cpu") && number(text) > g.count("sockets")*g.count("cores") {
			return errors.New("you can't add more vcpus than maxcpus")
		}
		return waitUnless(g.hotplugs("cpu"))
	case key == "balloon":
		return waitUnless((old == "0") == (text == "0"))
	case key == "agent":
		return waitUnless(old != "" && text != "" && !differ(before, after, "enabled freeze-fs type"))
	case family(key) == "net":
		replugs := differ(before, after, "model macaddr queues mtu") || !before.has("bridge") || !after.has("bridge")
		return waitUnless(!replugs || g.hotplugs("network"))
	case oneOf(family(key), "scsi virtio sata ide"):
		return g.hotplugDrive(key, before, after)
	}
	return errWaits
}

func (g *guest) hotplugDrive(key string, before, after props) error {
	if before != nil && after != nil {
		switch {
		case before.isCD() != after.isCD():
			return errors.New("unable to change media type")
		case before.isCD():
			return nil
		case before["file"] == after["file"]:
			return waitUnless(!differ(before, after, "aio discard iothread queues product cache ssd vendor ro"))
		}
	}
	switch {
	case !g.hotplugs("disk") || oneOf(family(key), "ide sata"):
		return errWaits
	case before != nil && slices.Contains(g.bootOrder(), key):
		return fmt.Errorf("can't unplug bootdisk '%s'", key)
	}
	return nil
}
