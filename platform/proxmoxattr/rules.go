package proxmoxattr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/preset"
)

type rule = computeattr.Rule

// Rules returns the preset for a guest's config. Add your own with
// [computeattr.Rules.Extend].
//
// Changes continue inside property strings. A NIC has the parts model and
// macaddr however it is spelled, and a disk has file and size: "local-lvm:32" is
// any volume on local-lvm, of 32 GiB. An empty string asks for removal.
//
// Effects follow the guest's own hotplug setting. What no update can do, such as
// shrinking a disk, is [computeattr.Refused], unless it is only drift.
func Rules() computeattr.Rules { return compiled() }

var compiled = preset.Lazy(func() []rule {
	return slices.Concat(
		[]rule{{Prepare: prepare}, pve.ChangeRule("", isLive, refusal)},
		pve.Rules(""), nicRules(), diskRules(), creationRules(),
		pve.Defaults("swap=512 tty=2 cmode=tty entrypoint=/sbin/init"),
	)
})

func isLive(c pve.Change) bool {
	switch {
	case isDiskKey(c.Key):
		return diskChangeOf(c).isLive()
	case isNICKey(c.Key):
		return isLiveNIC(c)
	}
	return c.IsLive()
}

func refusal(c pve.Change) string {
	if why := c.Refusal(); why != "" {
		return why
	}
	switch key, exists := c.Key, !c.Input.Remote.IsEmpty(); {
	case isDiskKey(key):
		return diskChangeOf(c).refusal()
	case isNICKey(key):
		return unreadable(c, "model")
	case key == "lock":
		return "a locked guest takes no update, not even to unlock it: use protection instead, and unlock it on its node"
	case key == "template" && exists:
		return "an update sets only the flag, and converts no volume: take the edit back, and convert or clone the guest yourself"
	case key == "password", key == "ssh-public-keys", key == "unprivileged" && exists:
		return "a guest takes this only when it is made: put the old value back, or replace the guest"
	case key == "node", key == "pool", key == "ha-managed":
		return "only the create call takes this: make the change in Proxmox, and drop the key"
	case key == "vmid" && c.Owned.Text(key) == "":
		return "the guest has its id already, and no config shows it: drop the key"
	}
	return c.LayoutRefusal()
}

func prepare(in computeattr.Input) (computeattr.Input, error) {
	if err := cmp.Or(checkConfig(in.Remote), checkConfig(in.Config), pve.Prepare("", &in)); err != nil {
		return in, err
	}
	remote, previous := in.Remote.Edit(), in.Previous.Edit()
	recallCreation(in, remote, previous)
	markFalseDefaults(in, remote)
	var remoteErr, previousErr error
	in.Remote, remoteErr = remote.Blob()
	in.Previous, previousErr = previous.Blob()
	return in, cmp.Or(remoteErr, previousErr)
}

// markFalseDefaults spells out in Remote what would pass for the default that the user asks for, and is not.
func markFalseDefaults(in computeattr.Input, remote *computeattr.Editor) {
	for key, wanted := range in.Config.Members() {
		path := computeattr.Pointer(key)
		switch {
		case isDiskKey(key) && strings.Contains(wanted.Text(), "cache=none"):
			if held := textOf(in.Remote, key); diskAt(key, held).hasUnknownCache() {
				remote.Set(path, held+",cache="+unknownCache)
			}
		case pve.IsOneOf(key, "nameserver searchdomain") && wanted.Text() == "":
			// A container takes the host's resolver only if the key is absent.
			if held, isHeld := in.Remote.Get(path); isHeld && preset.IsBlank(held) {
				remote.Set(path, "(blank)")
			}
		}
	}
}
