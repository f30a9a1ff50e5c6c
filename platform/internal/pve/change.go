package pve

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/preset"
	"github.com/computekit/computekit/platform/internal/scalar"
)

// Current is the member of a config that holds what the running guest has in
// place of each pending value; "" is none. Without it, nobody knows what is pending.
const Current = "current"

// Change is a change of a config's Key, or of one Part of its property string.
type Change struct {
	computeattr.Transition
	Key, Part string
	root      string
}

// maxString bounds a property string, which is read again for each part that changes.
const maxString = 4096

func changeOf(root string, t computeattr.Transition) Change {
	names, _ := computeattr.SplitPointer(strings.TrimPrefix(t.Path, root))
	names = append(names, "", "")
	return Change{Transition: t, Key: names[0], Part: names[1], root: root}
}

func (c Change) isTooLong() bool {
	return c.Part != "" && max(len(c.Owned(c.Key)), len(c.Wanted(c.Key)), len(c.Held(c.Key))) > maxString
}

// Always returns a reason for [RefuseIf] that holds for every change.
func Always(reason string) func(Change) string { return func(Change) string { return reason } }

// LiveIf returns the rules by which a change of some keys, of the config at the
// pointer root, needs a power cycle unless live says otherwise.
func LiveIf(root, keys string, live func(Change) bool) []computeattr.Rule {
	return preset.Each(root, keys, rule{EffectOf: func(t computeattr.Transition) computeattr.Effect {
		if c := changeOf(root, t); !c.isTooLong() && live(c) {
			return computeattr.Live
		}
		return computeattr.PowerCycle
	}})
}

// RefuseIf returns the rules that refuse a change of some keys where reason gives
// one, and also where no request could carry the value.
func RefuseIf(root, keys string, reason func(Change) string) []computeattr.Rule {
	return preset.Each(root, keys, rule{Refuse: func(t computeattr.Transition) error {
		c := changeOf(root, t)
		wanted := c.value(t.Input.Config, c.Key)
		if c.isTooLong() {
			return fmt.Errorf("a property string is limited to %d bytes", maxString)
		}
		if why := unsendable(c.Key, wanted); why != "" {
			return errors.New(why)
		}
		if c.Part != "" && c.New.String() == `""` {
			return errors.New("Proxmox takes no part without a value: give it one, or drop it") //nolint:staticcheck // a name
		}
		for alias, key := range aliases {
			if StoredKey(c.Key) == key && isSet(t.Input.Config, root+"/"+alias) && isSet(t.Input.Config, root+"/"+key) {
				return errors.New(alias + " is another name for " + key + ": set only one of them")
			}
		}
		if why := reason(c); why != "" {
			return errors.New(why)
		}
		return nil
	}})
}

func (c Change) value(doc computeattr.Blob, keys ...string) computeattr.Value {
	value, _ := doc.Get(c.root + computeattr.Pointer(keys...))
	return value
}

// Held returns a key's text in Remote, which shows pending values.
func (c Change) Held(key string) string { return FormValue(c.value(c.Input.Remote, key)) }

// Wanted returns a key's text in Config.
func (c Change) Wanted(key string) string { return FormValue(c.value(c.Input.Config, key)) }

// Owned returns a key's text in Previous.
func (c Change) Owned(key string) string { return FormValue(c.value(c.Input.Previous, key)) }

// After returns a key's text once the plan is carried out: the user's if they have
// or had one, and else the server's.
func (c Change) After(key string) string {
	if c.value(c.Input.Config, key).Kind() == computeattr.Absent && c.Owned(key) == "" {
		return c.Held(key)
	}
	return c.Wanted(key)
}

// Running returns the text that the guest runs with, as far as Remote tells.
func (c Change) Running(key string) string {
	if value := c.value(c.Input.Remote, Current, StoredKey(key)); value.Kind() != computeattr.Absent {
		return FormValue(value)
	}
	return c.Held(key)
}

// IsContainer reports whether the guest is a container.
func (c Change) IsContainer() bool { return c.Held("rootfs") != "" }

// Hotplugs reports whether the guest's hotplug setting lists a feature.
func (c Change) Hotplugs(feature string) bool {
	return slices.Contains(HotplugFeatures(c.Running("hotplug")), feature)
}

// HotplugFeatures reads the hotplug key.
func HotplugFeatures(text string) []string {
	switch on, isBool := scalar.Bool(text); {
	case on || text == "":
		return []string{"disk", "network", "usb"}
	case isBool:
		return nil
	}
	return slices.Compact(slices.Sorted(slices.Values(Words(text))))
}

// Words splits a list as Proxmox does.
func Words(text string) []string {
	return strings.Fields(strings.NewReplacer(",", " ", ";", " ").Replace(text))
}
