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
		in, _, err := prepare(compiled, in)
		return in, err
	}
	return computeattr.MustRules(slices.Concat(
		[]computeattr.Rule{{Path: "", Prepare: prepared, Effect: computeattr.PowerCycle, Echo: true, KeepDrift: true}},
		each("/name /uuid", computeattr.Rule{Effect: computeattr.Replace}),
		listRules(), spellingRules, amountRules(), defaultRules(), liveRules(),
		each("/devices/video/model/@ram /devices/video/model/@vram", computeattr.Rule{Equal: roundsUpTo}),

		// A password stays secret under a misspelt name too.
		preset.Each("/**", "@passwd @password passwd cookies", computeattr.Rule{Sensitive: true}),
		// People pass keys and Ignition files to a guest in these.
		each("/sysinfo/oemStrings /sysinfo/entry /qemu:commandline", computeattr.Rule{Sensitive: true}),

		each(forgotten, computeattr.Rule{Forget: true}),
		// libvirt takes an address or refuses it, but for zeros it chooses one.
		preset.Each("/devices", "*/address */*/address", computeattr.Rule{Forget: true, ServerDecides: true}),
		// It numbers consoles by their order, and drops the others where the mode or the menu has no use for them.
		each("/devices/console/target/@port /cpu/@match /os/bootmenu/@timeout", computeattr.Rule{ServerDecides: true}),
		// These are in the XML of a running domain, and mean nothing in a definition.
		each(`/@id /devices/disk/mirror /devices/disk/source/@index /devices/disk/**/backingStore/@index
			/devices/interface/source/@portid /devices/channel/target/@state /devices/memory/target/current`, computeattr.Rule{Ignore: true}),
		[]computeattr.Rule{
			{Path: "/os/type/@machine", ReadsAs: machineAlias},
			{Path: "/devices/disk/*/source", OneOf: []string{"@file", "@dev", "@dir", "@volume", "@protocol"}},
			{Path: "/devices/**/secret", OneOf: []string{"@uuid", "@usage"}},
			{Path: "/**/" + orderKey, Ignore: true},
			// An application's metadata is a document of its own, which libvirt stores as it is.
			{Path: "/metadata/*", Atomic: true},
			{Path: "/metadata/*/**", Off: []string{"equal"}},
			{Path: "/metadata/*/**/" + orderKey, Off: []string{"ignore"}},
		},
	)...)
})

// forgotten are what libvirt would choose anew, so that the guest would find
// other hardware. Dropped from the configuration, they stay as they are, as
// does the address of any device.
const forgotten = `/@type /name /uuid /os/type
	/devices/emulator /devices/interface/mac /devices/disk/target/@bus /devices/controller/@index`

var deviceAddress = regexp.MustCompile(`^/devices/[^/]+/address(/|$)`)

func isForgotten(path string) bool {
	holdsPath := func(above string) bool { return isWithin(path, above) }
	return deviceAddress.MatchString(path) || slices.ContainsFunc(strings.Fields(forgotten), holdsPath)
}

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
