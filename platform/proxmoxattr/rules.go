package proxmoxattr

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/preset"
	"github.com/computekit/computekit/platform/internal/pve"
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
	return slices.Concat([]rule{{Prepare: prepare}}, pve.Rules(""), nicRules(), diskRules(), requestRules(), containerRules())
})

func prepare(in computeattr.Input) (_ computeattr.Input, err error) {
	if err = cmp.Or(checkConfig(in.Remote), checkConfig(in.Config)); err != nil {
		return in, err
	}
	if in, err = pve.Prepare("", in); err != nil {
		return in, err
	}
	in.Remote, err = markUnknownCaches(in)
	return in, err
}

// originKeys say which guest is made, and from what.
const originKeys = "vmid archive ostemplate"

// requestRules are for the parameters that a config never shows.
func requestRules() []rule {
	return slices.Concat(
		preset.Each("", `start unique force storage bwlimit live-restore ha-managed import-working-storage
			restore ignore-unpack-errors skiplock background_delay digest meta`, rule{Ignore: true}),
		preset.Each("", "node pool", preset.CreateOnly(computeattr.Refused)),
		preset.Each("", "node pool", rule{Advice: "an update of the config cannot move a guest to another node or pool; move it there yourself, and drop the key"}),
		preset.Each("", originKeys, preset.CreateOnly(computeattr.Replace)),
	)
}

func containerRules() []rule {
	const fixed = "a container takes this only when it is made: put the old value back, or replace the container"
	return slices.Concat(
		preset.Each("", "password ssh-public-keys", preset.CreateOnly(computeattr.Refused)),
		preset.Each("", "password ssh-public-keys", rule{Advice: fixed}),
		preset.Each("", "unprivileged debug", preset.Flag(false)),
		preset.Each("", "console", preset.Flag(true)),
		pve.RefuseIf("", "unprivileged", func(c pve.Change) string { return map[bool]string{true: fixed}[c.IsContainer()] }),
		[]rule{
			{Path: "/unprivileged", Forget: true},
			{Path: "/swap", Default: json.RawMessage(`512`)},
			{Path: "/tty", Default: json.RawMessage(`2`)},
			{Path: "/cmode", Default: json.RawMessage(`"tty"`)},
		},
	)
}
