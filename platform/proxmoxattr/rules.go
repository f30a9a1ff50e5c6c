package proxmoxattr

import (
	"cmp"
	"slices"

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

var compiled = preset.Lazy(func() []computeattr.Rule {
	return slices.Concat([]rule{{Prepare: prepare}}, pve.Rules(""), nicRules(), diskRules(), creationRules(), guestRules())
})

func prepare(in computeattr.Input) (_ computeattr.Input, err error) {
	if err = cmp.Or(checkConfig(in.Remote), checkConfig(in.Config)); err != nil {
		return in, err
	}
	if in, err = pve.Prepare("", in); err != nil {
		return in, err
	}
	remote, previous := in.Remote.Edit(), in.Previous.Edit()
	recallCreation(in, remote, previous)
	markUnknownCaches(in, remote)
	markBlankResolvers(in, remote)
	var remoteErr error
	in.Remote, remoteErr = remote.Blob()
	in.Previous, err = previous.Blob()
	return in, cmp.Or(remoteErr, err)
}

// markBlankResolvers tells a stored blank from no value where the user asks for none.
// A container takes the host's resolver only if the key is absent.
func markBlankResolvers(in computeattr.Input, remote *computeattr.Editor) {
	for _, path := range []string{"/nameserver", "/searchdomain"} {
		held, isHeld := in.Remote.Get(path)
		wanted, isWanted := in.Config.Get(path)
		if isHeld && isWanted && preset.IsBlank(held) && wanted.String() == `""` {
			remote.Set(path, "(blank)")
		}
	}
}

func guestRules() []rule {
	return slices.Concat(
		pve.StartRules(),
		pve.RefuseIf("", "lock", pve.Always("a locked guest takes no update, not even the removal of the lock: use protection to guard it, and unlock it on its node")),
		pve.RefuseIf("", "template", onceMade("an update sets only the flag, and leaves the volumes as they are: take the edit back, and convert or clone the guest yourself")),
		pve.RefuseIf("", "unprivileged", onceMade(fixedAtCreation)),
		pve.Defaults("", map[string]string{"swap": "512", "tty": "2", "cmode": "tty", "entrypoint": "/sbin/init"}),
		[]rule{{Path: "/unprivileged", Forget: true}},
	)
}
