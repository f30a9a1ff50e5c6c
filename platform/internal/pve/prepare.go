package pve

import (
	"cmp"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// aliases are the keys that the server stores under another name. Sent by itself,
// smp would also make it delete cores.
var aliases = map[string]string{"cdrom": "ide2", "smp": "sockets"}

func storedKey(key string) string { return cmp.Or(aliases[key], key) }

// Prepare is for [computeattr.Rule.Prepare]. In the config at the pointer root, it
// gives each key the name that the user has for it, and spells out in Remote the
// defaults that are not those of [Rules].
func Prepare(root string, in *computeattr.Input) error {
	err := cmp.Or(useOneName(root, in, "cdrom"), useOneName(root, in, "smp"))
	if err == nil && editsCaseOfTags(root, *in) {
		in.Remote, err = in.Remote.Without(root + "/tags")
	}
	wanted := Config{in.Config, root}
	for _, doc := range []*computeattr.Blob{&in.Remote, &in.Echo} {
		read := Config{*doc, root}
		for _, part := range Split(read.otherDefaults(), "") {
			if err == nil && wanted.isSet(part.Key) && !read.has(part.Key) {
				*doc, err = doc.With(root+"/"+part.Key, part.Value)
			}
		}
	}
	return err
}

// editsCaseOfTags reports an edit from web to Web that only Previous shows. The planner would
// take it for the server's spelling, but a datacenter may keep the case, so the tags are sent anew.
func editsCaseOfTags(root string, in computeattr.Input) bool {
	tags := func(doc computeattr.Blob) computeattr.Value { return Config{doc, root}.value("tags") }
	owned, wanted, held, sameWords := tags(in.Previous), tags(in.Config), tags(in.Remote), sameBy(wordSet)
	isEdited := in.Applied.IsEmpty() && sameWords(owned, held) && !sameWords(owned, wanted)
	return isEdited && isLowerCased(wanted, held)
}

// useOneName renames a key, in all documents but Config, to the name that the user has for it.
func useOneName(root string, in *computeattr.Input, alias string) (err error) {
	wanted, stored := Config{in.Config, root}, aliases[alias]
	name, other := stored, alias
	// A change of either is then refused. It is no error, since what the user owns
	// after a rename that failed half way has both.
	hasBoth := wanted.isSet(alias) && wanted.isSet(stored)
	dropsAlias := !wanted.has(stored) && (wanted.has(alias) || Config{in.Previous, root}.has(alias))
	switch {
	case wanted.isSet(alias), dropsAlias:
		name, other = alias, stored
	case !wanted.has(stored):
		return nil
	}
	for _, doc := range []*computeattr.Blob{&in.Previous, &in.Applied, &in.Remote, &in.Echo} {
		config, e := Config{*doc, root}, doc.Edit()
		if !config.has(other) {
			continue
		}
		if !hasBoth {
			e.Remove(root + "/" + other)
		}
		wouldPassForCD := doc == &in.Remote && name == "cdrom" && !strings.Contains(config.Text(other), "media=")
		switch {
		case config.isSet(name):
		case wouldPassForCD:
			e.Set(root+"/"+name, config.Text(other)+",media=disk")
		default:
			e.Set(root+"/"+name, config.value(other))
		}
		if *doc, err = e.Blob(); err != nil {
			return err
		}
	}
	return nil
}

// otherDefaults returns, as a property string, the defaults of a guest that is no modern x86 VM under KVM.
func (c Config) otherDefaults() (parts string) {
	kvm, isBool := preset.Bool(c.Text("kvm"))
	isEmulated, isARM := isBool && !kvm, c.Text("arch") == "aarch64"
	switch {
	case c.isContainer():
		return "arch=amd64,cores=" // A container has all of the host's cores.
	case isARM && isEmulated:
		return "cpu=max,machine=virt,vga=virtio"
	case isARM:
		return "cpu=host,machine=virt,vga=virtio"
	case isEmulated:
		parts = "cpu=qemu64"
	}
	if IsOneOf(c.Text("ostype"), "wxp w2k w2k3") {
		parts += ",vga=cirrus"
	}
	return parts
}
