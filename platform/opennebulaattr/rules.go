package opennebulaattr

import (
	"encoding/json"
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

var compiled = preset.Lazy(func() []computeattr.Rule {
	const powerCycle, replace = computeattr.PowerCycle, computeattr.Replace
	empty := json.RawMessage(`""`)
	rules := []computeattr.Rule{
		{Path: "/**", FoldKeys: true, Loose: true, Aliases: map[string]string{"true": "YES", "false": "NO"}},

		{Path: "/CPU", Equal: sameShare, Forget: true, Effect: powerCycle},
		{Path: "/VCPU", Equal: same.Number, Forget: true, Effect: powerCycle},
		{Path: "/MEMORY", Equal: same.Number, Forget: true, Effect: powerCycle},
		{Path: "/VCPU_MAX", Equal: same.Number, Reset: empty, Effect: replace},
		{Path: "/MEMORY_MAX", Equal: same.Number, Reset: empty, Effect: replace},
		{Path: "/MEMORY_SLOTS", Equal: same.Number, Reset: empty, Effect: replace},
		{Path: "/MEMORY_RESIZE_MODE", FoldCase: true, Default: json.RawMessage(`"BALLOONING"`), Reset: empty, Effect: replace},

		{Path: "/CPU_MODEL/MODEL", Reset: empty},
		{Path: "/CPU_MODEL/FEATURES", Embedded: computeattr.List, Unordered: true, Reset: empty},

		{Path: "/TOPOLOGY/*", Equal: same.Number, Reset: empty, Effect: replace},
		{Path: "/TOPOLOGY/SOCKETS", Default: json.RawMessage(`"1"`)},
		{Path: "/TOPOLOGY/THREADS", Default: json.RawMessage(`"1"`)},
		{Path: "/TOPOLOGY/CORES", Effect: powerCycle}, // a resize recomputes it
		{Path: "/TOPOLOGY/PIN_POLICY", Equal: samePinPolicy, Default: json.RawMessage(`"NONE"`), Off: []string{"reset"}},
		{Path: "/TOPOLOGY/MEMORY_ACCESS", FoldCase: true, Off: []string{"equal"}},

		// The server deletes the nodes of an unpinned VM, so a new VM would lack them
		// too, for ever. The default lets only a change to a node replace the VM.
		{Path: "/NUMA_NODE", Effect: powerCycle},
		{Path: "/NUMA_NODE/*/TOTAL_CPUS", Equal: sameIfPresent(same.Number), Default: empty, Effect: replace},
		{Path: "/NUMA_NODE/*/MEMORY", Equal: sameIfPresent(sameNodeMemory), Default: empty, Effect: replace},

		{Path: "/CONTEXT/*", Equal: sameText},
		{Path: "/CONTEXT/PASSWORD", WriteOnly: true}, // echoed encrypted
		{Path: "/NIC*/*/SECURITY_GROUPS", Embedded: computeattr.List, Unordered: true},
	}
	add := func(rule computeattr.Rule, paths ...string) {
		for _, rule.Path = range paths {
			rules = append(rules, rule)
		}
	}
	for _, name := range listSections {
		add(computeattr.Rule{Indexed: true}, "/"+name)
	}
	add(computeattr.Rule{Effect: powerCycle}, "/CPU_MODEL", "/FEATURES", "/GRAPHICS", "/INPUT", "/OS", "/RAW", "/VIDEO")
	add(computeattr.Rule{Forget: true}, "/TOPOLOGY", "/NUMA_NODE", "/VCPU_MAX", "/MEMORY_MAX", "/MEMORY_SLOTS", "/MEMORY_RESIZE_MODE")
	add(computeattr.Rule{Equal: same.OrChosen(same.Number), Off: []string{"reset"}}, "/TOPOLOGY/SOCKETS", "/TOPOLOGY/CORES", "/TOPOLOGY/THREADS")
	add(computeattr.Rule{Equal: same.OrChosen(same.Folded), Default: empty}, "/NIC*/*/IP", "/NIC*/*/MAC", "/DISK/*/TARGET")
	add(computeattr.Rule{Default: empty}, "/OS/*", "/GRAPHICS/*", "/FEATURES/*")
	add(computeattr.Rule{FoldCase: true},
		"/FEATURES/*", "/GRAPHICS/TYPE", "/GRAPHICS/RANDOM_PASSWD", "/OS/FIRMWARE_SECURE", "/OS/UUID", "/RAW/TYPE", "/RAW/VALIDATE",
		"/DISK/*/TYPE", "/DISK/*/READONLY", "/DISK/*/PERSISTENT", "/NIC*/*/NETWORK_MODE")
	add(computeattr.Rule{Sensitive: true},
		"/CONTEXT/PASSWORD*", "/CONTEXT/CRYPTED_PASSWORD*", "/CONTEXT/USER_DATA", "/GRAPHICS/PASSWD", "/ONE_PASSWORD")
	return rules
})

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

func sameIfPresent(same func(config, remote computeattr.Value) bool) func(config, remote computeattr.Value) bool {
	return func(config, remote computeattr.Value) bool { return scalar.IsBlank(remote) || same(config, remote) }
}

// sameText is for values that reach the guest, to which "true" is not "YES".
func sameText(config, remote computeattr.Value) bool {
	if config.Kind() == computeattr.Bool {
		return strings.EqualFold(textOf(config), textOf(remote))
	}
	return textOf(config) == textOf(remote) || config.Text() == remote.Text()
}
