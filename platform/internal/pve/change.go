package pve

import (
	"cmp"
	"errors"
	"fmt"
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
	return Change{t, names[0], names[1], Config{t.Input.Previous, root}, Config{t.Input.Config, root}, Config{t.Input.Remote, root}}
}

// After returns a key's text once the plan is carried out: the user's if they have
// or had one, and else the server's.
func (c Change) After(key string) string {
	if !c.Wanted.has(key) && c.Owned.Text(key) == "" {
		return c.Held.Text(key)
	}
	return c.Wanted.Text(key)
}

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

// RefuseIf returns the rules that refuse a change of some keys where no request
// could carry the value, or where one of the reasons gives a text.
func RefuseIf(root, keys string, reasons ...func(Change) string) []computeattr.Rule {
	return preset.Each(root, keys, rule{Refuse: func(t computeattr.Transition) error {
		c := changeOf(root, t)
		if c.isTooLong() {
			return fmt.Errorf("a property string is limited to %d bytes", maxString)
		}
		why := c.malformed()
		for _, reason := range reasons {
			why = cmp.Or(why, reason(c))
		}
		if why == "" {
			return nil
		}
		return errors.New(why)
	}})
}

// Always returns a reason for [RefuseIf] that holds for every change.
func Always(reason string) func(Change) string { return func(Change) string { return reason } }

// maxString bounds a property string, which is read again for each part that changes.
const maxString = 4096

func (c Change) isTooLong() bool {
	return c.Part != "" && max(len(c.Owned.Text(c.Key)), len(c.Wanted.Text(c.Key)), len(c.Held.Text(c.Key))) > maxString
}

func (c Change) malformed() string {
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
	return ""
}
