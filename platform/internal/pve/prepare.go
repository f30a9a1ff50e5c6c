package pve

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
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
	for _, alias := range []string{"cdrom", "smp"} {
		if in, err = useOneName(in, root+"/"+alias, root+"/"+aliases[alias]); err != nil {
			return in, err
		}
	}
	for _, doc := range []*computeattr.Blob{&in.Remote, &in.Echo} {
		for _, d := range otherDefaults(root, *doc) {
			if path := root + "/" + d.key; err == nil && isSet(in.Config, path) && !has(*doc, path) {
				*doc, err = doc.With(path, d.value)
			}
		}
	}
	return in, err
}

// useOneName renames a key, in all documents but Config, to the name that the user has for it.
func useOneName(in computeattr.Input, alias, stored string) (_ computeattr.Input, err error) {
	name, other := stored, alias
	// A change of either is then refused. It is no error, since what the user owns
	// after a rename that failed half way has both.
	hasBoth := isSet(in.Config, alias) && isSet(in.Config, stored)
	dropsAlias := !has(in.Config, stored) && (has(in.Config, alias) || has(in.Previous, alias))
	switch {
	case isSet(in.Config, alias), dropsAlias:
		name, other = alias, stored
	case !has(in.Config, stored):
		return in, nil
	}
	for _, doc := range []*computeattr.Blob{&in.Previous, &in.Applied, &in.Remote, &in.Echo} {
		value, found := doc.Get(other)
		if !found {
			continue
		}
		e := doc.Edit()
		if !hasBoth {
			e.Remove(other)
		}
		switch {
		case isSet(*doc, name):
		case doc == &in.Remote && path.Base(name) == "cdrom" && !strings.Contains(value.Text(), "media="):
			e.Set(name, value.Text()+",media=disk") // under this name it would pass for a CD
		default:
			e.Set(name, value)
		}
		if *doc, err = e.Blob(); err != nil {
			break
		}
	}
	return in, err
}

func has(doc computeattr.Blob, path string) bool {
	_, found := doc.Get(path)
	return found
}

func isSet(doc computeattr.Blob, path string) bool {
	_, found := scalar.Get(doc, path)
	return found
}

type setting struct{ key, value string }

// otherDefaults returns the defaults of a guest that is no modern x86 VM under KVM.
// Of two for one key, the first holds.
func otherDefaults(root string, doc computeattr.Blob) (defaults []setting) {
	text := func(key string) string {
		value, _ := doc.Get(root + "/" + key)
		return value.Text()
	}
	kvm, isBool := scalar.Bool(text("kvm"))
	isEmulated, isARM := isBool && !kvm, text("arch") == "aarch64"
	add := func(applies bool, settings ...setting) {
		if applies {
			defaults = append(defaults, settings...)
		}
	}
	add(isARM && isEmulated, setting{"cpu", "max"})
	add(isARM, setting{"cpu", "host"}, setting{"machine", "virt"}, setting{"vga", "virtio"})
	add(isEmulated, setting{"cpu", "qemu64"})
	add(slices.Contains(strings.Fields("wxp w2k w2k3"), text("ostype")), setting{"vga", "cirrus"})
	add(text("rootfs") != "", setting{"arch", "amd64"}, setting{"cores", ""}) // a container has all of the host's cores
	return defaults
}
