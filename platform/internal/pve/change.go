package pve

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// Change is a change of a config's Key, or of one Part of its property string.
type Change struct {
	computeattr.Transition
	Key, Part string
	// Owned is the user's previous configuration, Wanted the present one, and Held the server's.
	Owned, Wanted, Held Config
}

func changeOf(root string, t computeattr.Transition) Change {
	names, _ := computeattr.SplitPointer(strings.TrimPrefix(t.Path, root))
	names = append(names, "", "")
	in := t.Input
	return Change{t, names[0], names[1], Config{in.Previous, root}, Config{in.Config, root}, Config{in.Remote, root}}
}

// ChangeRule returns the rule that judges each change of the config at the pointer root. A
// change needs a power cycle unless it isLive, and is refused if refusal gives a reason.
func ChangeRule(root string, isLive func(Change) bool, refusal func(Change) string) computeattr.Rule {
	return rule{
		Path: root + "/*",
		EffectOf: func(t computeattr.Transition) computeattr.Effect {
			if c := changeOf(root, t); !c.isTooLong() && isLive(c) {
				return computeattr.Live
			}
			return computeattr.PowerCycle
		},
		Refuse: func(t computeattr.Transition) error {
			c := changeOf(root, t)
			if c.isTooLong() {
				return fmt.Errorf("a property string is limited to %d bytes", maxString)
			}
			if why := refusal(c); why != "" {
				return errors.New(why)
			}
			return nil
		},
	}
}

// maxString bounds a property string, which is read again for each part that changes.
const maxString = 4096

func (c Change) isTooLong() bool {
	return c.Part != "" && max(len(c.Owned.Text(c.Key)), len(c.Wanted.Text(c.Key)), len(c.Held.Text(c.Key))) > maxString
}

// After returns a key's text once the plan is carried out: the user's if they have
// or had one, and else the server's.
func (c Change) After(key string) string {
	if !c.Wanted.has(key) && c.Owned.Text(key) == "" {
		return c.Held.Text(key)
	}
	return c.Wanted.Text(key)
}

// IsLive reports whether a running guest takes the change at once. It knows no disk or NIC.
func (c Change) IsLive() bool {
	guest := c.Held
	running, wanted := guest.Running(c.Key), c.Wanted.Text(c.Key)
	switch Family(c.Key) {
	case "name", "hostname", "description", "tags", "onboot", "startup", "protection", "hookscript", "vmstatestorage",
		"migrate_speed", "migrate_downtime", "cpulimit", "cpuunits", "shares":
		return true
	case "balloon":
		return isZero(running) == isZero(wanted)
	case "memory":
		return guest.Hotplugs("memory") || guest.isContainer()
	case "cores", "swap":
		return guest.isContainer()
	case "vcpus":
		return guest.Hotplugs("cpu") && guest.Running("arch") != "aarch64"
	case "tablet":
		return guest.Hotplugs("usb")
	case "usb":
		return guest.Hotplugs("usb") && IsOneOf(guest.Running("ostype"), "l26 win8 win10 win11")
	case "hotplug":
		return !slices.ContainsFunc(Words(running+" "+wanted), func(feature string) bool { return IsOneOf(feature, "cpu memory") })
	case "agent":
		return c.Part == "fstrim_cloned_disks" && running != "" && !isZero(running) && wanted != ""
	}
	return false
}

func isZero(text string) bool {
	n, ok := preset.Whole(text)
	return ok && n == 0
}

// Refusal says why no update of a config makes the change, or "". It knows no disk or NIC.
func (c Change) Refusal() string {
	if why := unsendable(c.Key, c.Wanted.value(c.Key)); why != "" {
		return why
	}
	if c.Part != "" && c.New.String() == `""` {
		return "Proxmox takes no part without a value: give it one, or drop it"
	}
	for alias, key := range aliases {
		if storedKey(c.Key) == key && c.Wanted.isSet(alias) && c.Wanted.isSet(key) {
			return alias + " is another name for " + key + ": set only one of them"
		}
	}
	switch Family(c.Key) {
	case "sockets", "smp", "cores", "vcpus":
		return c.tooManyOnline()
	case "ipconfig":
		return Conflict(c.Part, Split(c.Held.Text(c.Key), ""), Split(c.Owned.Text(c.Key), ""), Split(c.Wanted.Text(c.Key), ""))
	case "unused", "vmstate":
		return "this is the server's record of a volume, and to clear it would destroy the data: drop the key from the configuration"
	}
	return ""
}
