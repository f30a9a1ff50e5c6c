package libvirtattr

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// Rules returns the preset for a whole domain, in the form of [ParseXML].
// Remote is the inactive definition, read with VIR_DOMAIN_XML_SECURE.
//
// A change needs a power cycle unless [UpdateRequest] has a call for it, and
// another name or UUID is another domain.
func Rules() computeattr.Rules { return rules() }

var rules = sync.OnceValue(func() (compiled computeattr.Rules) {
	// These rules pair the items for their own Prepare.
	prepared := func(in computeattr.Input) (computeattr.Input, error) {
		s, err := prepare(compiled, in)
		if err != nil {
			return in, err
		}
		return s.writtenOver(in)
	}
	return computeattr.MustRules(slices.Concat(
		[]computeattr.Rule{
			{Path: "", Prepare: prepared, Effect: computeattr.PowerCycle, Echo: true, KeepDrift: true},
			{Path: "/name", Effect: computeattr.Replace},
			{Path: "/uuid", Effect: computeattr.Replace},
			{Path: "/os/type/@machine", ReadsAs: machineAlias},
			{Path: "/**/" + orderKey, Ignore: true},
			{Path: "/devices/disk/*/source", OneOf: []string{"@file", "@dev", "@dir", "@volume", "@protocol"}},
			{Path: "/devices/**/secret", OneOf: []string{"@uuid", "@usage"}},
		},
		// A password stays secret under a misspelt name too.
		preset.Each("/**", "@passwd @password passwd cookies", computeattr.Rule{Sensitive: true}),
		// People pass keys and Ignition files to a guest in these.
		each(strings.Fields("/sysinfo/oemStrings /sysinfo/entry /qemu:commandline"), computeattr.Rule{Sensitive: true}),
		listRules(), spellingRules(), amountRules(), defaultRules(), liveRules(),
		each(forgotten, computeattr.Rule{Forget: true}),
		each(decidedByLibvirt, computeattr.Rule{ServerDecides: true}),
		each(runtimeOnly, computeattr.Rule{Ignore: true}),
		[]computeattr.Rule{
			{Path: "/devices/video/*/model/@ram", Equal: roundsUpTo},
			{Path: "/devices/video/*/model/@vram", Equal: roundsUpTo},
			// libvirt takes an address or refuses it, but for zeros it chooses one.
			{Path: "/devices/*/address", Forget: true, ServerDecides: true},
			{Path: "/devices/*/*/address", Forget: true, ServerDecides: true},
			{Path: "/devices/disk/*/**/backingStore/@index", Ignore: true},
			// An application's metadata is a document of its own, which libvirt stores as it is.
			{Path: "/metadata/*", Atomic: true},
			{Path: "/metadata/*/**", Off: []string{"equal"}},
			{Path: "/metadata/*/**/" + orderKey, Off: []string{"ignore"}},
		},
	)...)
})

func each(paths []string, rule computeattr.Rule) []computeattr.Rule {
	rules := make([]computeattr.Rule, len(paths))
	for i, path := range paths {
		rule.Path = rulePath(path)
		rules[i] = rule
	}
	return rules
}

// forgotten are what libvirt would choose anew, so that the guest would find
// other hardware. Dropped from the configuration, they stay as they are, as
// does the address of any device.
var forgotten = strings.Fields(`/@type /name /uuid /os/type /devices/emulator /devices/interface/mac
	/devices/disk/target/@bus /devices/controller/@index`)

func isForgotten(path string) bool {
	names := slices.DeleteFunc(strings.Split(path, "/"), isPosition)
	if len(names) > 3 && names[1] == "devices" && names[3] == "address" {
		return true
	}
	path = strings.Join(names, "/") + "/"
	return slices.ContainsFunc(forgotten, func(above string) bool { return strings.HasPrefix(path, above+"/") })
}

// decidedByLibvirt are the values on which it has the last word. It numbers consoles
// by their order, and drops the others where the mode or the menu has no use for them.
var decidedByLibvirt = strings.Fields(`/devices/console/target/@port /cpu/@match /os/bootmenu/@timeout`)

// runtimeOnly are in the XML of a running domain, and mean nothing in a definition.
var runtimeOnly = strings.Fields(`/@id /devices/disk/mirror /devices/disk/source/@index
	/devices/interface/source/@portid /devices/channel/target/@state /devices/memory/target/current`)

// machineFamilies are the aliases that do not start their versions' names.
var machineFamilies = map[string]string{"pc": "pc-i440fx", "q35": "pc-q35", "ubuntu": "pc-i440fx", "ubuntu-q35": "pc-q35"}

var releaseName = regexp.MustCompile(`^-((rhel)?\d+(\.\d+)+|[a-z]+)$`)

// machineAlias reports whether libvirt could have stored an alias, such as q35
// or virt, as this version.
func machineAlias(config, remote computeattr.Value) bool {
	family, ok := machineFamilies[config.Text()]
	if !ok {
		family = config.Text()
	}
	version, inFamily := strings.CutPrefix(remote.Text(), family)
	return inFamily && releaseName.MatchString(version) && (ok || machineVersion.MatchString(version))
}
