package opennebulaattr

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// Rules returns the preset for a VM's template, as [Parse] gives it. Add your
// own rules with [computeattr.Rules.Extend].
//
// Names ignore case, and a number or boolean equals its text. Disks and NICs match
// by what they hold, their order counts, and those that are not the user's are left
// alone. An empty CPU_MODEL/MODEL resets the model. Dropping CPU, VCPU, MEMORY or
// what only a new VM could lose, such as TOPOLOGY, stops managing it.
//
// The echo explains what the server rewrites, such as $NAME in CONTEXT. Only the
// user's own edit asks for a new VM or is refused. A resize counts as a power
// cycle, since it is live only on a VM that was created for hotplug.
func Rules() computeattr.Rules { return compiled() }

type rule = computeattr.Rule

var compiled = preset.Lazy(func() []rule { return slices.Concat(valueRules(), secretRules(), effectRules()) })

func valueRules() []rule {
	empty := json.RawMessage(`""`)
	return slices.Concat(
		[]rule{
			{Path: "", Prepare: prepare, Echo: true},
			{Path: "/**", FoldKeys: true, Loose: true, TrimSpace: true, Aliases: map[string]string{"true": "YES", "false": "NO"}},
			// The server expands variables in CONTEXT, and turns a TIME such as +3600 into a date.
			{Path: "/CONTEXT/*", Equal: sameText, ServerDecides: true},
			{Path: "/SCHED_ACTION/*/TIME", ServerDecides: true},
		},
		preset.Each("", listNames, rule{Indexed: true}),
		preset.Each("", deviceNames, rule{Indexed: true, Ranked: true, Ordered: true}),
		preset.Each("", keptNames, rule{Forget: true}),
		preset.Each("", fixedNames+" CPU_MODEL/MODEL CPU_MODEL/FEATURES", rule{Reset: empty}),
		preset.Each("", "VCPU MEMORY VCPU_MAX MEMORY_MAX MEMORY_SLOTS TOPOLOGY/* NUMA_NODE/*/TOTAL_CPUS NUMA_NODE/*/MEMORY", rule{Equal: preset.SameNumber}),
		preset.Each("", "CPU_MODEL/FEATURES NIC*/*/SECURITY_GROUPS", rule{Embedded: computeattr.List, Unordered: true}),
		preset.Each("", "OS/* FEATURES/* INPUT/* GRAPHICS/* VIDEO/* RAW/* BACKUP_CONFIG/*", rule{Default: empty}), // updateconf drops an empty value
		preset.Each("", `FEATURES/* GRAPHICS/TYPE VIDEO/TYPE RAW/TYPE IOMMU/MODEL IOMMU/MODE DISK/*/TYPE NIC*/*/NETWORK_MODE
			BACKUP_CONFIG/FS_FREEZE BACKUP_CONFIG/MODE BACKUP_CONFIG/INCREMENT_MODE`, rule{FoldCase: true}),
		preset.Each("", switches, rule{Equal: sameSwitch, Off: []string{"server_decides"}}),
		preset.Each("", "NIC*/*/IP NIC*/*/MAC DISK/*/TARGET OS/UUID", rule{Equal: preset.OrChosen(sameFolded), Default: empty}),
		preset.Each("/TOPOLOGY", "SOCKETS CORES THREADS", rule{Equal: preset.OrChosen(preset.SameNumber), Off: []string{"reset"}}),
		preset.Each("/TOPOLOGY", "SOCKETS THREADS", rule{Default: json.RawMessage(`"1"`)}),
		[]rule{
			{Path: "/OS/BOOT", Ordered: true},
			{Path: "/SUBMIT_ON_HOLD", Ignore: true},
			{Path: "/CPU", Equal: sameShare},
			{Path: "/MEMORY_RESIZE_MODE", FoldCase: true, Default: json.RawMessage(`"BALLOONING"`)},
			{Path: "/TOPOLOGY/PIN_POLICY", Equal: samePinPolicy, Default: json.RawMessage(`"NONE"`), Off: []string{"reset"}},
			{Path: "/TOPOLOGY/MEMORY_ACCESS", FoldCase: true, Off: []string{"equal"}},
			{Path: "/NUMA_NODE/*/TOTAL_CPUS", ReadsAs: isUnreported},
			{Path: "/NUMA_NODE/*/MEMORY", ReadsAs: readsInKiB},
		},
	)
}

// effectRules say what each change needs, or why no call can make it. The request follows from them.
func effectRules() []rule {
	return slices.Concat(
		[]rule{{Path: "", KeepDrift: true}},
		preset.Each("", resizedNames, rule{Effect: computeattr.PowerCycle, Refuse: refuseResize}),
		preset.Each("", createOnlyNames, rule{
			Effect: computeattr.Refused, Advice: "OpenNebula reads this only when it creates a VM: undo the change, or replace the VM",
		}),
		preset.Each("", fixedNames, rule{Effect: computeattr.Replace}),
		preset.Each("", erasedNames, rule{Effect: computeattr.PowerCycle, Refuse: refuseSection}),
		preset.Each("", deviceNames, rule{Refuse: refuseDevice}),
		[]rule{
			{Path: "/BACKUP_CONFIG", Refuse: refuseSection},
			{Path: "/CONTEXT", Refuse: refuseContext, EffectOf: contextEffect},
			{Path: "/TOPOLOGY/CORES", Effect: computeattr.PowerCycle, Refuse: refuseCores},
			{Path: "/NUMA_NODE", EffectOf: nodeEffect,
				Advice: "no call adds or removes a NUMA node, and the server makes those of an unpinned VM: undo the change, or replace the VM"},
			{Path: "/DISK/*/SIZE", Refuse: refuseShrinking},
		},
	)
}

// secretKeys hold a secret at the top, where user inputs are kept, and in CONTEXT.
const secretKeys = `PASSWORD* CRYPTED_PASSWORD* ONE_PASSWORD ROOT_PASSWORD VROUTER_KEEPALIVED_PASSWORD SSH_PRIVATE_KEY
	USER_DATA USER_DATA_BASE64 USERDATA USERDATA_BASE64 ONEAPP_ONEKS_CLUSTER_SPEC`

func secretRules() []rule {
	return slices.Concat(
		preset.Each("", secretKeys+" GRAPHICS/PASSWD DISK/*/CEPH_KEY DISK/*/CEPH_SECRET DISK/*/LUKS_SECRET", rule{Sensitive: true}),
		preset.Each("/CONTEXT", secretKeys, rule{Sensitive: true}),
		preset.Each("", "CONTEXT/PASSWORD ONEAPP_ONEKS_CLUSTER_SPEC", rule{WriteOnly: true}), // they come back encrypted
	)
}

// sameShare allows for the server printing CPU again from a 32-bit float, with
// six digits.
func sameShare(config, remote computeattr.Value) bool {
	sent, sentErr := strconv.ParseFloat(config.Text(), 32)
	got, gotErr := strconv.ParseFloat(remote.Text(), 32)
	printed := func(share float64) string { return strconv.FormatFloat(share, 'g', 6, 64) }
	return preset.SameNumber(config, remote) || sentErr == nil && gotErr == nil && printed(sent) == printed(got)
}

func samePinPolicy(config, remote computeattr.Value) bool {
	return pinPolicyOf(config) == pinPolicyOf(remote)
}

func isUnreported(_, remote computeattr.Value) bool { return remote.Kind() == computeattr.Absent }

// readsInKiB allows for a VM echoing in KiB what was sent in MiB.
func readsInKiB(config, remote computeattr.Value) bool {
	sent, got := whole(config), whole(remote)
	return isUnreported(config, remote) || sent > 0 && got%1024 == 0 && got/1024 == sent
}

// sameSwitch takes any spelling, since a request has YES or NO. But a VM that
// holds "true" has the switch off, so YES is a change to it.
func sameSwitch(config, remote computeattr.Value) bool {
	return sameFolded(config, remote) || preset.SameBool(config, remote) && !strings.EqualFold(config.Text(), "YES")
}

// sameText is for values that reach the guest, to which "true" is not "YES".
func sameText(config, remote computeattr.Value) bool {
	if config.Kind() == computeattr.Bool {
		return strings.EqualFold(trimmed(config), trimmed(remote))
	}
	return trimmed(config) == trimmed(remote) || config.Text() == remote.Text()
}

func sameFolded(config, remote computeattr.Value) bool {
	return strings.EqualFold(trimmed(config), trimmed(remote))
}

// trimmed returns a value as the server stores it, which is without white space around it.
func trimmed(value computeattr.Value) string { return strings.TrimSpace(textOf(value)) }
