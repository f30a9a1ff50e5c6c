package proxmoxattr

import (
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
// Effects assume the default hotplug setting, under which vcpus and memory need
// a power cycle.
func Rules() computeattr.Rules { return compiled() }

var compiled = preset.Lazy(func() []computeattr.Rule {
	return slices.Concat(pve.Rules(""), nicRules(), diskRules(), requestRules())
})

// originKeys say which guest is made, and from what.
const originKeys = "vmid archive ostemplate"

// requestRules are for the parameters that a config never shows.
func requestRules() []rule {
	return slices.Concat(
		preset.Each("", `start unique force storage bwlimit live-restore ha-managed import-working-storage
			skiplock background_delay digest meta`, rule{Ignore: true}),
		preset.Each("", "node pool", preset.CreateOnly(computeattr.Refused)),
		preset.Each("", "node pool", rule{Advice: "an update of the config cannot move a guest to another node or pool"}),
		preset.Each("", originKeys, preset.CreateOnly(computeattr.Replace)),
		[]rule{{Path: "/cdrom", WriteOnly: true, Off: []string{"effect"}}}, // it is stored as ide2
	)
}
