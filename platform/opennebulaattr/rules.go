package opennebulaattr

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// Rules returns the preset for a VM's template, as [Parse] gives it. A resize counts as a power cycle,
// since it is live only on a VM that was created for hotplug.
func Rules() computeattr.Rules { return compiled() }

var compiled = preset.Lazy(func() []computeattr.Rule { return append(valueRules(), effectRules()...) })

// secretKeys hold a secret at the top, where user inputs are kept, and in CONTEXT.
const secretKeys = `PASSWORD* CRYPTED_PASSWORD* ONE_PASSWORD ROOT_PASSWORD VROUTER_KEEPALIVED_PASSWORD SSH_PRIVATE_KEY
	USER_DATA USER_DATA_BASE64 USERDATA USERDATA_BASE64 ONEAPP_ONEKS_CLUSTER_SPEC`

func valueRules() []computeattr.Rule {
	empty, noReset := json.RawMessage(`""`), []string{"reset"}
	return []computeattr.Rule{
		{Path: "", Prepare: prepare, Echo: true},
		{Path: "/**", FoldKeys: true, Loose: true, TrimSpace: true, Aliases: map[string]string{"true": "YES", "false": "NO"}},
		// The server expands variables in CONTEXT, and turns a TIME such as +3600 into a date.
		{Path: "/CONTEXT/*", Equal: sameText, ServerDecides: true},
		{Path: "/SCHED_ACTION/*/TIME", ServerDecides: true},
		{Path: listNames, Indexed: true},
		{Path: deviceNames, Indexed: true, Ranked: true, Ordered: true},
		{Path: keptNames, Forget: true},
		{Path: fixedNames + " CPU_MODEL: MODEL FEATURES", Reset: empty},
		{Path: "VCPU MEMORY VCPU_MAX MEMORY_MAX MEMORY_SLOTS TOPOLOGY/* NUMA_NODE/*: TOTAL_CPUS MEMORY", Equal: preset.SameNumber},
		{Path: "CPU_MODEL/FEATURES NIC*/*/SECURITY_GROUPS", Embedded: computeattr.List, Unordered: true},
		{Path: "OS/* FEATURES/* INPUT/* GRAPHICS/* VIDEO/* RAW/* BACKUP_CONFIG/*", Default: empty}, // updateconf drops "".
		{FoldCase: true, Path: `FEATURES/* GRAPHICS/TYPE VIDEO/TYPE RAW/TYPE DISK/*/TYPE NIC*/*/NETWORK_MODE
			IOMMU: MODEL MODE   BACKUP_CONFIG: FS_FREEZE MODE INCREMENT_MODE`},
		{Path: switchPaths, Equal: sameSwitch, Off: []string{"server_decides"}},
		{Path: "NIC*/*/IP NIC*/*/MAC DISK/*/TARGET OS/UUID", Equal: preset.OrChosen(sameFolded), Default: empty},
		{Path: "TOPOLOGY: SOCKETS CORES THREADS", Equal: preset.OrChosen(preset.SameNumber), Off: noReset},
		{Path: "TOPOLOGY: SOCKETS THREADS", Default: json.RawMessage(`"1"`)},
		{Path: "/TOPOLOGY/PIN_POLICY", Equal: samePinPolicy, Default: json.RawMessage(`"NONE"`), Off: noReset},
		{Path: "/TOPOLOGY/MEMORY_ACCESS", FoldCase: true, Off: []string{"equal"}},
		{Path: "/OS/BOOT", Ordered: true},
		{Path: "/SUBMIT_ON_HOLD", Ignore: true},
		{Path: "/CPU", Equal: sameShare},
		{Path: "/MEMORY_RESIZE_MODE", FoldCase: true, Default: json.RawMessage(`"BALLOONING"`)},
		{Path: "/NUMA_NODE/*/TOTAL_CPUS", ReadsAs: func(_, remote computeattr.Value) bool { return !has(remote) }},
		{Path: "/NUMA_NODE/*/MEMORY", ReadsAs: readsInKiB},
	}
}

// effectRules say what each change needs, or why no call can make it, and what is secret.
func effectRules() []computeattr.Rule {
	return []computeattr.Rule{
		{Path: "", KeepDrift: true},
		{Path: resizedNames, Effect: computeattr.PowerCycle, Refuse: refuseResize},
		{Path: createOnlyNames, Effect: computeattr.Refused, Advice: "OpenNebula reads this only when it creates a VM" + undo},
		{Path: fixedNames, Effect: computeattr.Replace},
		{Path: erasedNames, Effect: computeattr.PowerCycle, Refuse: refuseSection},
		{Path: deviceNames, Refuse: refuseDevice},
		{Path: "/BACKUP_CONFIG", Refuse: refuseSection},
		{Path: "/CONTEXT", Refuse: refuseContext, EffectOf: contextEffect},
		{Path: "/TOPOLOGY/CORES", Effect: computeattr.PowerCycle, Refuse: refuseCores},
		{Path: "/NUMA_NODE", EffectOf: nodeEffect, Advice: "no call adds or removes a node, or edits an unpinned VM's" + undo},
		{Path: "/DISK/*/SIZE", Refuse: refuseShrinking},

		{Path: secretKeys + " GRAPHICS/PASSWD DISK/*: CEPH_KEY CEPH_SECRET LUKS_SECRET CONTEXT: " + secretKeys, Sensitive: true},
		{Path: "CONTEXT/PASSWORD ONEAPP_ONEKS_CLUSTER_SPEC", WriteOnly: true}, // They come back encrypted.
	}
}

const undo = ": undo the change, or replace the VM"

// sameShare allows for the server printing CPU again from a 32-bit float, with six digits.
func sameShare(config, remote computeattr.Value) bool {
	printed := func(value computeattr.Value) string { return fmt.Sprintf("%.6g", float32(shareOf(value))) }
	return preset.SameNumber(config, remote) || shareOf(config) > 0 && printed(config) == printed(remote)
}

func samePinPolicy(config, remote computeattr.Value) bool {
	return pinPolicy(config) == pinPolicy(remote)
}

// readsInKiB allows for a VM echoing in KiB what was sent in MiB, or not at all.
func readsInKiB(config, remote computeattr.Value) bool {
	sent, got := whole(config), whole(remote)
	return !has(remote) || sent > 0 && got%1024 == 0 && got/1024 == sent
}

// sameSwitch takes any spelling, since a request has YES or NO. But a VM that holds "true" has the switch
// off, so YES is a change to it.
func sameSwitch(config, remote computeattr.Value) bool {
	return sameFolded(config, remote) || preset.SameBool(config, remote) && !strings.EqualFold(config.Text(), "YES")
}

// sameText is for values that reach the guest, to which "true" is not "YES".
func sameText(config, remote computeattr.Value) bool {
	if config.Kind() == computeattr.Bool {
		return sameFolded(config, remote)
	}
	return trimmed(config) == trimmed(remote) || config.Text() == remote.Text()
}

func sameFolded(config, remote computeattr.Value) bool {
	return strings.EqualFold(trimmed(config), trimmed(remote))
}
