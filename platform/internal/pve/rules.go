package pve

import (
	"encoding/json"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/preset"
	"github.com/computekit/computekit/platform/internal/same"
)

type rule = computeattr.Rule

// Rules returns the rules for a config at the pointer root, but for its disks
// and NICs, which Foreman spells in its own way. They go with [Prepare].
func Rules(root string) []computeattr.Rule {
	return slices.Concat(
		[]rule{
			{Path: root, Echo: true, KeepDrift: true},
			{Path: root + "/**", Loose: true},
			{Path: root + "/*", Reset: json.RawMessage(`""`), TrimSpace: true},
		},
		effectRules(root),
		settingRules(root),
		stringRules(root),
	)
}

func settingRules(root string) []rule {
	return slices.Concat(
		preset.Each(root, "onboot autostart numa tdf template protection freeze keephugepages", preset.Flag(false)),
		preset.Each(root, "reboot acpi kvm tablet ciupgrade allow-ksm", preset.Flag(true)),
		preset.Each(root, "cpulimit migrate_speed", rule{Equal: same.Number, Default: json.RawMessage(`0`)}),
		preset.Each(root, "nameserver searchdomain", rule{Embedded: computeattr.List}),
		preset.Each(root, "cipassword password", rule{WriteOnly: true, Off: []string{"trim_space"}}),
		preset.Each("/**", "cipassword password", rule{Sensitive: true}), // also in a document of the wrong shape
		preset.Each(root, "unused* vmstate", rule{Forget: true}),
		preset.Each(root, "sockets cores smp", rule{Default: json.RawMessage(`1`)}),
		[]rule{
			{Path: root + "/vcpus", Reset: json.RawMessage(`0`), Default: json.RawMessage(`""`)}, // both ask for all vCPUs
			{Path: root + "/cpuunits", Equal: same.Number, ReadsAs: isClamped},
			{Path: root + "/affinity", Equal: sameAffinity},
			{Path: root + "/memory", Equal: sameMemory, Default: json.RawMessage(`512`)},
			{Path: root + "/shares", Default: json.RawMessage(`1000`)},
			{Path: root + "/migrate_downtime", Equal: same.Number, Default: json.RawMessage(`0.1`)},
			{Path: root + "/localtime", Equal: same.Bool},
			{Path: root + "/bios", Default: json.RawMessage(`"seabios"`)},
			{Path: root + "/ostype", Default: json.RawMessage(`"other"`)},
			{Path: root + "/scsihw", Default: json.RawMessage(`"lsi"`)},
			{Path: root + "/hotplug", Equal: sameHotplug, Default: json.RawMessage(`"1"`)},
			{Path: root + "/tags", Embedded: computeattr.List, Unordered: true},
			{Path: root + "/tags/*", FoldCase: true},
			{Path: root + "/sshkeys", Equal: sameSSHKeys},
			{Path: root + "/vmgenid", FoldCase: true, ReadsAs: isGenerated, Forget: true},
		},
	)
}

// stringRules describe the property strings.
func stringRules(root string) []rule {
	var rules []rule
	for _, s := range []struct{ key, defaultKey string }{
		{"cpu", "cputype"}, {"boot", "legacy"}, {"startup", "order"}, {"vga", "type"},
		{"machine", "type"}, {"watchdog", "model"}, {"amd-sev", "type"}, {"intel-tdx", "type"}, {"hostpci*", "host"},
		{"usb*", "host"}, {"rng*", "source"}, {"virtiofs*", "dirid"}, {"ipconfig*", ""}, {"numa*", ""}, {"audio*", ""},
		{"smbios1", ""}, {"cicustom", ""}, {"ivshmem", ""}, {"spice_enhancements", ""}, {"features", ""},
	} {
		rules = append(rules, rule{Path: root + "/" + s.key, Embedded: computeattr.Properties, DefaultKey: s.defaultKey})
	}
	return slices.Concat(rules,
		preset.Each(root, `cpu/hidden agent/enabled agent/fstrim_cloned_disks hostpci*/pcie hostpci*/x-vga usb*/usb3
			smbios1/base64 spice_enhancements/foldersharing features/nesting features/keyctl features/fuse`, preset.Flag(false)),
		preset.Each(root, "agent/freeze-fs-on-backup hostpci*/rombar", preset.Flag(true)),
		preset.Each(root, "ipconfig*/ip6 ipconfig*/gw6 smbios1/uuid", rule{FoldCase: true}),
		preset.Each(root, "cpu/flags numa*/cpus numa*/hostnodes", rule{Embedded: computeattr.List, Unordered: true}),
		preset.Each(root, "hostpci* usb*", rule{OneOf: []string{"host", "mapping"}}),
		preset.Each(root, "machine machine/type", rule{ReadsAs: isPinned}),
		[]rule{
			{Path: root + "/numa", Off: []string{"embedded"}},
			{Path: root + "/cpu", Default: json.RawMessage(`"kvm64"`)},
			{Path: root + "/cpu/cputype", Forget: true}, // the other parts cannot stand alone
			{Path: root + "/vga", Default: json.RawMessage(`"std"`)},
			{Path: root + "/machine", Default: json.RawMessage(`"pc"`)},
			{Path: root + "/agent", Embedded: computeattr.Properties, DefaultKey: "enabled", Expand: expandAgent, Default: json.RawMessage(`"0"`)},
			{Path: root + "/agent/type", Default: json.RawMessage(`"virtio"`)},
			// The server edits the boot order when a device comes or goes, which is no spelling of it.
			// Without one, the guest would not start from its disk.
			{Path: root + "/boot", OneOf: []string{"legacy", "order"}, Forget: true, Off: []string{"echo"}},
			{Path: root + "/boot/order", Equal: sameOrder},
			{Path: root + "/smbios1", ReadsAs: isBareUUID, Off: []string{"reset"}},
			{Path: root + "/smbios1/uuid", Forget: true},
		},
	)
}

// expandAgent gives an option the one of its names that every release takes.
func expandAgent(text string) string {
	return Rewrite(text, "enabled", func(p Parts) Parts {
		return p.Renamed("freeze-fs", "freeze-fs-on-backup").Renamed("guest-fsfreeze", "freeze-fs-on-backup")
	})
}
