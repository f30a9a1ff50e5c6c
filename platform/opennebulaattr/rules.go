package opennebulaattr

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/preset"
	"github.com/computekit/computekit/platform/internal/same"
	"github.com/computekit/computekit/platform/internal/scalar"
)

// Rules returns the preset for a VM's template, as [Parse] gives it. Add your
// own rules with [computeattr.Rules.Extend].
//
// Names ignore case, and a number or boolean equals its text. Disks, NICs and
// other repeated sections match by position, and those beyond the user's are
// left alone. An empty CPU_MODEL/MODEL resets the model. Dropping CPU, VCPU,
// MEMORY or what only a new VM could lose, such as TOPOLOGY, stops managing it.
//
// Only what no call can change asks for a new VM. A resize counts as a power
// cycle, since it is live only on a VM that was created for hotplug.
func Rules() computeattr.Rules { return compiled() }

type rule = computeattr.Rule

var compiled = preset.Lazy(func() []rule { return slices.Concat(valueRules(), secretRules(), effectRules()) })

// fixedNames are the attributes that only a new VM could change or lose.
const fixedNames = "VCPU_MAX MEMORY_MAX MEMORY_SLOTS MEMORY_RESIZE_MODE TOPOLOGY/*"

func valueRules() []rule {
	empty := json.RawMessage(`""`)
	return slices.Concat(
		[]rule{{Path: "/**", FoldKeys: true, Loose: true, Aliases: map[string]string{"true": "YES", "false": "NO"}}},
		preset.Each("", strings.Join(listSections, " "), rule{Indexed: true}),
		preset.Each("", resizedNames+" "+fixedNames+" TOPOLOGY NUMA_NODE", rule{Forget: true}),
		preset.Each("", fixedNames+" CPU_MODEL/MODEL CPU_MODEL/FEATURES", rule{Reset: empty}),
		preset.Each("", "VCPU MEMORY VCPU_MAX MEMORY_MAX MEMORY_SLOTS TOPOLOGY/* NUMA_NODE/*/TOTAL_CPUS", rule{Equal: same.Number}),
		preset.Each("", "CPU_MODEL/FEATURES NIC*/*/SECURITY_GROUPS", rule{Embedded: computeattr.List, Unordered: true}),
		preset.Each("", "OS/* GRAPHICS/* FEATURES/*", rule{Default: empty}),
		preset.Each("", `FEATURES/* GRAPHICS/TYPE GRAPHICS/RANDOM_PASSWD OS/FIRMWARE_SECURE OS/UUID RAW/TYPE RAW/VALIDATE
			DISK/*/TYPE DISK/*/READONLY DISK/*/PERSISTENT NIC*/*/NETWORK_MODE`, rule{FoldCase: true}),
		preset.Each("", "NIC*/*/IP NIC*/*/MAC DISK/*/TARGET", rule{Equal: same.OrChosen(same.Folded), Default: empty}),
		preset.Each("/TOPOLOGY", "SOCKETS CORES THREADS", rule{Equal: same.OrChosen(same.Number), Off: []string{"reset"}}),
		preset.Each("/TOPOLOGY", "SOCKETS THREADS", rule{Default: json.RawMessage(`"1"`)}),
		[]rule{
			{Path: "/CPU", Equal: sameShare},
			{Path: "/MEMORY_RESIZE_MODE", FoldCase: true, Default: json.RawMessage(`"BALLOONING"`)},
			{Path: "/TOPOLOGY/PIN_POLICY", Equal: samePinPolicy, Default: json.RawMessage(`"NONE"`), Off: []string{"reset"}},
			{Path: "/TOPOLOGY/MEMORY_ACCESS", FoldCase: true, Off: []string{"equal"}},
			{Path: "/NUMA_NODE/*/MEMORY", Equal: sameNodeMemory},
			{Path: "/CONTEXT/*", Equal: sameText},
		},
	)
}

func secretRules() []rule {
	return append(
		preset.Each("", "CONTEXT/PASSWORD* CONTEXT/CRYPTED_PASSWORD* CONTEXT/USER_DATA GRAPHICS/PASSWD ONE_PASSWORD", rule{Sensitive: true}),
		rule{Path: "/CONTEXT/PASSWORD", WriteOnly: true}, // it comes back encrypted
	)
}

// sameShare allows for the server printing CPU again from a 32-bit float, with
// six digits.
func sameShare(config, remote computeattr.Value) bool {
	sent, sentErr := strconv.ParseFloat(config.Text(), 32)
	got, gotErr := strconv.ParseFloat(remote.Text(), 32)
	printed := func(share float64) string { return strconv.FormatFloat(share, 'g', 6, 64) }
	return same.Number(config, remote) || sentErr == nil && gotErr == nil && printed(sent) == printed(got)
}

func samePinPolicy(config, remote computeattr.Value) bool {
	return pinPolicyOf(config) == pinPolicyOf(remote)
}

// sameNodeMemory allows for a VM echoing in KiB what was sent in MiB.
func sameNodeMemory(config, remote computeattr.Value) bool {
	sent, sentOK := scalar.Whole(config.Text())
	got, gotOK := scalar.Whole(remote.Text())
	return same.Number(config, remote) || sentOK && gotOK && got%1024 == 0 && got/1024 == sent
}

// sameText is for values that reach the guest, to which "true" is not "YES".
func sameText(config, remote computeattr.Value) bool {
	if config.Kind() == computeattr.Bool {
		return strings.EqualFold(textOf(config), textOf(remote))
	}
	return textOf(config) == textOf(remote) || config.Text() == remote.Text()
}
