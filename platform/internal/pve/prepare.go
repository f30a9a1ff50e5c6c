package pve

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/fault"
	"github.com/computekit/computekit/platform/internal/scalar"
)

// aliases are the keys that the server stores under another name. Sent by itself,
// smp would also make it delete cores.
var aliases = map[string]string{"cdrom": "ide2", "smp": "sockets"}

// StoredKey returns the name that the server stores a key under.
func StoredKey(key string) string { return cmp.Or(aliases[key], key) }

// Prepare is for [computeattr.Rule.Prepare]. In the config at the pointer root, it
// gives each key the name that the user has for it, and spells out in Remote the
// defaults that are not those of [Rules].
func Prepare(root string, in computeattr.Input) (_ computeattr.Input, err error) {
	has := func(doc computeattr.Blob, key string) bool {
		_, found := doc.Get(root + "/" + key)
		return found
	}
	for _, alias := range []string{"cdrom", "smp"} {
		name, other := aliases[alias], alias
		switch {
		case has(in.Config, alias) && has(in.Config, name):
			return in, fault.At(root+"/"+alias, "this is another name for %s: set only one of them", name)
		case has(in.Config, alias), !has(in.Config, name) && has(in.Previous, alias):
			name, other = other, name
		case !has(in.Config, name):
			continue
		}
		for _, doc := range []*computeattr.Blob{&in.Previous, &in.Applied, &in.Remote, &in.Echo} {
			if value, found := doc.Get(root + "/" + other); found {
				e := doc.Edit()
				if e.Remove(root + "/" + other); other != alias || !has(*doc, name) {
					e.Set(root+"/"+name, value)
				}
				if *doc, err = e.Blob(); err != nil {
					return in, err
				}
			}
		}
	}
	for _, doc := range []*computeattr.Blob{&in.Remote, &in.Echo} {
		for _, d := range otherDefaults(root, *doc) {
			if err == nil && has(in.Config, d.key) && !has(*doc, d.key) && !isBlankAt(in.Config, root+"/"+d.key) {
				*doc, err = doc.With(root+"/"+d.key, d.value)
			}
		}
	}
	return in, err
}

func isBlankAt(doc computeattr.Blob, path string) bool {
	_, isSet := scalar.Get(doc, path)
	return !isSet
}

type setting struct{ key, value string }

// otherDefaults returns the defaults of a guest that is no modern x86 VM under KVM.
// Of two for one key, the first holds.
func otherDefaults(root string, doc computeattr.Blob) (defaults []setting) {
	text := func(key string) string {
		value, _ := doc.Get(root + "/" + key)
		return value.Text()
	}
	kvm, isSet := scalar.Bool(text("kvm"))
	isEmulated, isARM := isSet && !kvm, text("arch") == "aarch64"
	add := func(applies bool, settings ...setting) {
		if applies {
			defaults = append(defaults, settings...)
		}
	}
	add(isARM && isEmulated, setting{"cpu", "max"})
	add(isARM, setting{"cpu", "host"}, setting{"machine", "virt"}, setting{"vga", "virtio"})
	add(isEmulated, setting{"cpu", "qemu64"})
	add(slices.Contains(strings.Fields("wxp w2k w2k3"), text("ostype")), setting{"vga", "cirrus"})
	add(text("rootfs") != "", setting{"cores", ""}) // a container has all of the host's
	return defaults
}
