package pve

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

type rule = computeattr.Rule

// Rules returns the rules for a config at the pointer root, but for its disks and
// NICs, which Foreman spells in its own way. They go with [Prepare] and [ChangeRule].
func Rules(root string) []computeattr.Rule {
	return slices.Concat(
		[]rule{
			{Path: root, Echo: true, KeepDrift: true},
			{Path: root + "/**", Loose: true},
			{Path: root + "/*", Reset: json.RawMessage(`""`), TrimSpace: true},
		},
		settingRules(root),
		stringRules(root),
	)
}

// The keys that are booleans, by their default.
const (
	offByDefault = "onboot autostart numa tdf template protection freeze keephugepages unprivileged debug ha-managed"
	onByDefault  = "reboot acpi kvm tablet ciupgrade allow-ksm console"
	switchKeys   = offByDefault + " " + onByDefault + " localtime hotplug start force unique live-restore restore ignore-unpack-errors"
)

// Defaults returns the rules for the values, by their paths beneath parent, that the server leaves out.
func Defaults(parent string, values map[string]string) []computeattr.Rule {
	var rules []rule
	for _, path := range slices.Sorted(maps.Keys(values)) {
		rules = append(rules, rule{Path: parent + "/" + path, Default: json.RawMessage(strconv.Quote(values[path]))})
	}
	return rules
}

func settingRules(root string) []rule {
	return slices.Concat(
		preset.Each(root, offByDefault, preset.Flag(false)),
		preset.Each(root, onByDefault, preset.Flag(true)),
		preset.Each(root, "localtime machine/enable-s3 machine/enable-s4 intel-tdx/attestation", rule{Equal: preset.SameBool}),
		preset.Each(root, "cpulimit cpuunits migrate_speed migrate_downtime", rule{Equal: preset.SameNumber}),
		preset.Each(root, "nameserver searchdomain", rule{Embedded: computeattr.List}),
		preset.Each(root, "cipassword password", rule{WriteOnly: true, Off: []string{"trim_space"}}),
		preset.Each("/**", "cipassword password", rule{Sensitive: true}), // also in a document of the wrong shape
		preset.Each(root, "unused* vmstate", rule{Forget: true}),
		preset.Each(root, "sockets cores smp", rule{Default: json.RawMessage(`1`)}),
		Defaults(root, map[string]string{
			"arch": "x86_64", "bios": "seabios", "cpulimit": "0", "hotplug": "1", "memory": "512", "migrate_downtime": "0.1",
			"migrate_speed": "0", "ostype": "other", "scsihw": "lsi", "shares": "1000", "startdate": "now",
		}),
		[]rule{
			{Path: root + "/vcpus", Reset: json.RawMessage(`0`), Default: json.RawMessage(`""`)}, // both ask for all vCPUs
			{Path: root + "/affinity", Equal: sameAffinity},
			{Path: root + "/memory", Embedded: computeattr.Properties, DefaultKey: "current", Equal: sameMemory},
			{Path: root + "/hotplug", Equal: sameHotplug},
			{Path: root + "/tags", Embedded: computeattr.List, Unordered: true, ReadsAs: isLowerCased},
			{Path: root + "/sshkeys", Equal: sameSSHKeys},
			{Path: root + "/vmgenid", FoldCase: true, ReadsAs: isGenerated, Forget: true},
		},
	)
}

// stringRules describe the property strings.
func stringRules(root string) []rule {
	withBare := func(defaultKey, keys string) []rule {
		return preset.Each(root, keys, rule{Embedded: computeattr.Properties, DefaultKey: defaultKey})
	}
	return slices.Concat(
		withBare("", "ipconfig* numa* audio* smbios1 cicustom ivshmem spice_enhancements features"),
		withBare("type", "vga machine amd-sev intel-tdx"), withBare("host", "hostpci* usb*"),
		withBare("cputype", "cpu"), withBare("legacy", "boot"), withBare("order", "startup"), withBare("model", "watchdog"),
		withBare("source", "rng*"), withBare("dirid", "virtiofs*"), withBare("path", "dev*"),
		preset.Each(root, `cpu/hidden agent/enabled agent/fstrim_cloned_disks hostpci*/pcie hostpci*/x-vga usb*/usb3
			smbios1/base64 spice_enhancements/foldersharing features/nesting features/keyctl features/fuse
			features/mknod features/force_rw_sys dev*/deny-write hostpci*/legacy-igd amd-sev/kernel-hashes amd-sev/no-debug
			amd-sev/no-key-sharing virtiofs*/direct-io virtiofs*/expose-acl virtiofs*/expose-xattr`, preset.Flag(false)),
		preset.Each(root, "agent/freeze-fs-on-backup hostpci*/rombar amd-sev/allow-smt", preset.Flag(true)),
		Defaults(root, map[string]string{
			"agent": "0", "agent/type": "virtio", "audio*/driver": "spice", "cpu": "kvm64", "hostpci*/driver": "vfio",
			"intel-tdx/vsock-cid": "2", "intel-tdx/vsock-port": "4050", "machine": "pc", "rng*/max_bytes": "1024", "rng*/period": "1000",
			"spice_enhancements/videostreaming": "off", "vga": "std",
		}),
		preset.Each(root, "ipconfig*/ip6 ipconfig*/gw6 smbios1/uuid", rule{FoldCase: true}),
		preset.Each(root, "cpu/flags numa*/cpus numa*/hostnodes", rule{Embedded: computeattr.List, Unordered: true}),
		preset.Each(root, "hostpci* usb*", rule{OneOf: []string{"host", "mapping"}}),
		preset.Each(root, "machine machine/type", rule{ReadsAs: isPinned}),
		[]rule{
			{Path: root + "/numa", Off: []string{"embedded"}},
			{Path: root + "/cpu/cputype", Forget: true}, // the other parts cannot stand alone
			{Path: root + "/agent", Embedded: computeattr.Properties, DefaultKey: "enabled", Expand: expandAgent},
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

func sameOrder(config, remote computeattr.Value) bool {
	return slices.Equal(Words(config.Text()), Words(remote.Text()))
}

func sameHotplug(config, remote computeattr.Value) bool {
	return slices.Equal(hotplugFeatures(config.Text()), hotplugFeatures(remote.Text()))
}

func sameAffinity(config, remote computeattr.Value) bool {
	a, aErr := parseAffinity(config.Text())
	b, bErr := parseAffinity(remote.Text())
	return aErr == nil && bErr == nil && a.Equal(b) || config.Text() == remote.Text()
}

func sameMemory(config, remote computeattr.Value) bool {
	a, b := Split(config.Text(), "current"), Split(remote.Text(), "current")
	mib := number(a.Get("current"))
	areAmounts := len(a) == 1 && len(b) == 1 && mib > 0
	return areAmounts && mib == number(b.Get("current")) || config.Text() == remote.Text()
}

func sameWords(a, b computeattr.Value) bool {
	return slices.Equal(wordSet(a.Text()), wordSet(b.Text()))
}

// isLowerCased knows that tags are stored in lower case, unless the datacenter says otherwise.
func isLowerCased(config, remote computeattr.Value) bool {
	return slices.Equal(wordSet(strings.ToLower(config.Text())), wordSet(remote.Text()))
}

// isPinned knows that Proxmox pins a Windows guest to the version of the day.
func isPinned(config, remote computeattr.Value) bool {
	pinned, isFamily := map[string]string{"q35": "pc-q35-", "pc": "pc-i440fx-", "virt": "virt-"}[config.Text()]
	return isFamily && strings.HasPrefix(remote.Text(), pinned)
}

// isGenerated knows that a vmgenid of 1 asks the server to make one, and 0 for none.
func isGenerated(config, remote computeattr.Value) bool {
	return FormValue(config) == "1" && !preset.IsBlank(remote) && remote.Text() != "0"
}

// isBareUUID knows what a cleared smbios1 keeps.
func isBareUUID(config, remote computeattr.Value) bool {
	return preset.IsBlank(config) && len(Split(remote.Text(), "").Without("uuid")) == 0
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
