package pve

import (
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/properties"
	"github.com/computekit/computekit/platform/internal/preset"
	"github.com/computekit/computekit/platform/internal/same"
	"github.com/computekit/computekit/platform/internal/scalar"
)

type rule = computeattr.Rule

// Rules returns the rules for a config at the pointer root, but for its disks
// and NICs, which Foreman spells in its own way.
func Rules(root string) []computeattr.Rule {
	return slices.Concat(
		[]rule{
			{Path: root + "/**", Loose: true},
			// Proxmox leaves pending whatever it does not know how to hotplug.
			{Path: root + "/*", Effect: computeattr.PowerCycle, Reset: json.RawMessage(`""`)},
		},
		preset.Each(root, `name description tags onboot startup protection lock hookscript vmstatestorage template
			migrate_speed migrate_downtime cpulimit cpuunits shares balloon tablet usb* agent/fstrim_cloned_disks`, preset.Live()),
		settingRules(root),
		stringRules(root),
	)
}

func settingRules(root string) []rule {
	return slices.Concat(
		preset.Each(root, "onboot autostart numa tdf template protection freeze keephugepages", preset.Flag(false)),
		preset.Each(root, "reboot acpi kvm tablet ciupgrade", preset.Flag(true)),
		preset.Each(root, "sockets cores smp", rule{Default: json.RawMessage(`1`)}),
		preset.Each(root, "cpulimit migrate_speed", rule{Equal: same.Number, Default: json.RawMessage(`0`)}),
		preset.Each(root, "nameserver searchdomain", rule{Embedded: computeattr.List}),
		preset.Each(root, "cipassword password", rule{WriteOnly: true, Sensitive: true}),
		[]rule{
			{Path: root + "/vcpus", Reset: json.RawMessage(`0`), Default: json.RawMessage(`""`)}, // both ask for all vCPUs
			{Path: root + "/cpuunits", Equal: sameWeight},
			{Path: root + "/affinity", Equal: sameAffinity},
			{Path: root + "/memory", Equal: sameMemory, Default: json.RawMessage(`512`)},
			{Path: root + "/shares", Default: json.RawMessage(`1000`)},
			{Path: root + "/migrate_downtime", Equal: same.Number, Default: json.RawMessage(`0.1`)},
			{Path: root + "/localtime", Equal: same.Bool},
			{Path: root + "/bios", Default: json.RawMessage(`"seabios"`)},
			{Path: root + "/ostype", Default: json.RawMessage(`"other"`)},
			{Path: root + "/scsihw", Default: json.RawMessage(`"lsi"`)},
			{Path: root + "/hotplug", Equal: sameHotplug, Default: json.RawMessage(`"1"`)},
			{Path: root + "/description", TrimSpace: true},
			{Path: root + "/tags", Embedded: computeattr.List, Unordered: true},
			{Path: root + "/tags/*", FoldCase: true},
			{Path: root + "/sshkeys", Equal: sameSSHKeys},
			{Path: root + "/vmgenid", Equal: sameGenerationID},
		},
	)
}

// stringRules describe the property strings.
func stringRules(root string) []rule {
	var rules []rule
	for _, s := range []struct{ key, defaultKey string }{
		{"cpu", "cputype"}, {"boot", "legacy"}, {"agent", "enabled"}, {"startup", "order"}, {"vga", "type"},
		{"machine", "type"}, {"watchdog", "model"}, {"amd-sev", "type"}, {"hostpci*", "host"}, {"usb*", "host"},
		{"rng*", "source"}, {"virtiofs*", "dirid"}, {"ipconfig*", ""}, {"numa*", ""}, {"audio*", ""}, {"smbios1", ""},
		{"cicustom", ""}, {"ivshmem", ""}, {"spice_enhancements", ""}, {"features", ""},
	} {
		rules = append(rules, rule{Path: root + "/" + s.key, Embedded: computeattr.Properties, DefaultKey: s.defaultKey})
	}
	return slices.Concat(rules,
		preset.Each(root, `cpu/hidden agent/enabled agent/fstrim_cloned_disks hostpci*/pcie hostpci*/x-vga usb*/usb3
			smbios1/base64 spice_enhancements/foldersharing features/nesting features/keyctl features/fuse`, preset.Flag(false)),
		preset.Each(root, "agent/freeze-fs-on-backup hostpci*/rombar", preset.Flag(true)),
		preset.Each(root, "ipconfig*/ip6 ipconfig*/gw6 smbios1/uuid", rule{FoldCase: true}),
		preset.Each(root, "cpu/flags numa*/cpus numa*/hostnodes", rule{Embedded: computeattr.List, Unordered: true}),
		[]rule{
			{Path: root + "/numa", Off: []string{"embedded"}},
			{Path: root + "/cpu", Default: json.RawMessage(`"kvm64"`)},
			{Path: root + "/agent", Default: json.RawMessage(`"0"`)},
			{Path: root + "/agent/type", Default: json.RawMessage(`"virtio"`)},
			{Path: root + "/vga", Default: json.RawMessage(`"std"`)},
			{Path: root + "/machine", Default: json.RawMessage(`"pc"`)},
			{Path: root + "/machine/type", Equal: sameMachine},
			{Path: root + "/boot/order", Equal: sameOrder},
			{Path: root + "/smbios1/uuid", Forget: true},
		},
	)
}

// words splits a list as Proxmox does.
func words(value computeattr.Value) []string {
	return strings.Fields(strings.NewReplacer(",", " ", ";", " ").Replace(value.Text()))
}

func sameOrder(config, remote computeattr.Value) bool {
	return slices.Equal(words(config), words(remote))
}

func sameHotplug(config, remote computeattr.Value) bool {
	features := func(value computeattr.Value) []string {
		switch on, isBool := scalar.Bool(value.Text()); {
		case on:
			return []string{"disk", "network", "usb"}
		case isBool:
			return nil
		}
		return slices.Compact(slices.Sorted(slices.Values(words(value))))
	}
	return slices.Equal(features(config), features(remote))
}

// sameWeight knows that a host clamps cpuunits before storing it: cgroup v2 from
// above, and v1 from below.
func sameWeight(config, remote computeattr.Value) bool {
	sent, _ := scalar.Whole(config.Text())
	stored, _ := scalar.Whole(remote.Text())
	return same.Number(config, remote) || sent > maxWeightV2 && stored == maxWeightV2 || sent == 1 && stored == 2
}

func sameAffinity(config, remote computeattr.Value) bool {
	a, aErr := parseAffinity(config.Text())
	b, bErr := parseAffinity(remote.Text())
	return aErr == nil && bErr == nil && a.Equal(b) || config.Text() == remote.Text()
}

func sameMemory(config, remote computeattr.Value) bool {
	mib := func(value computeattr.Value) (int64, bool) {
		parts, err := properties.Parse(value.Text(), "current")
		if err != nil || len(parts) != 1 || !isCurrent(parts[0]) {
			return 0, false
		}
		return scalar.Whole(parts[0].Value)
	}
	a, aOK := mib(config)
	b, bOK := mib(remote)
	return aOK && bOK && a == b || config.Text() == remote.Text()
}

// sameMachine knows that Proxmox pins a Windows guest to the version of the day.
func sameMachine(config, remote computeattr.Value) bool {
	pinned, isFamily := map[string]string{"q35": "pc-q35-", "pc": "pc-i440fx-"}[config.Text()]
	return config.Text() == remote.Text() || isFamily && strings.HasPrefix(remote.Text(), pinned)
}

// sameGenerationID knows that 1 asks the server to make an id, and 0 for none.
func sameGenerationID(config, remote computeattr.Value) bool {
	return strings.EqualFold(config.Text(), remote.Text()) || config.Text() == "1" && remote.Text() != "0"
}

func sameSSHKeys(config, remote computeattr.Value) bool {
	return slices.Equal(sshKeys(config.Text()), sshKeys(remote.Text()))
}

// sshKeys returns the lines of an sshkeys value, URL-encoded or plain. A plain
// key always has a blank, and an encoded one never.
func sshKeys(text string) []string {
	text = strings.TrimSpace(text)
	if plain, err := url.PathUnescape(text); err == nil && !strings.Contains(text, " ") {
		text = plain
	}
	var keys []string
	for line := range strings.Lines(text) {
		if line = strings.TrimSpace(line); line != "" {
			keys = append(keys, line)
		}
	}
	return keys
}

// encodeSSHKeys returns an sshkeys value as the API demands it: URL-encoded in
// itself, with %20 and never + for a blank.
func encodeSSHKeys(text string) string {
	return strings.ReplaceAll(url.QueryEscape(strings.Join(sshKeys(text), "\n")), "+", "%20")
}
