package pve

import (
	"encoding/json"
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
	rules := []rule{
		{Path: root, Echo: true, KeepDrift: true},
		{Path: "**: cipassword password", Sensitive: true}, // also in a document of the wrong shape
	}
	for _, r := range slices.Concat(settingRules(), stringRules(), Defaults(defaults)) {
		rules = append(rules, preset.Each(root, r.Path, r)...)
	}
	return rules
}

// For gives a ready-made rule its paths, in a table for [preset.Lazy].
func For(paths string, r computeattr.Rule) computeattr.Rule {
	r.Path = paths
	return r
}

// The keys that are booleans, by their default.
const (
	offByDefault = "onboot autostart numa tdf template protection freeze keephugepages unprivileged debug ha-managed"
	onByDefault  = "reboot acpi kvm tablet ciupgrade allow-ksm console"
	switchKeys   = offByDefault + " " + onByDefault + " localtime hotplug start force unique live-restore restore ignore-unpack-errors"
)

const defaults = `arch=x86_64 bios=seabios cpulimit=0 hotplug=1 memory=512 migrate_downtime=0.1 migrate_speed=0 ostype=other
	scsihw=lsi shares=1000 startdate=now agent=0 agent/type=virtio audio*/driver=spice cpu=kvm64 hostpci*/driver=vfio
	intel-tdx/vsock-cid=2 intel-tdx/vsock-port=4050 machine=pc rng*/max_bytes=1024 rng*/period=1000
	spice_enhancements/videostreaming=off vga=std`

// Defaults returns the rules for values that the server leaves out, given as blank-separated path=value.
func Defaults(values string) (rules []computeattr.Rule) {
	for pair := range strings.FieldsSeq(values) {
		path, value, _ := strings.Cut(pair, "=")
		rules = append(rules, rule{Path: path, Default: json.RawMessage(strconv.Quote(value))})
	}
	return rules
}

func settingRules() []rule {
	return []rule{
		{Path: "**", Loose: true},
		{Path: "*", Reset: json.RawMessage(`""`), TrimSpace: true},
		For(offByDefault, preset.Flag(false)),
		For(onByDefault, preset.Flag(true)),
		{Path: "localtime machine/enable-s3 machine/enable-s4 intel-tdx/attestation", Equal: preset.SameBool},
		{Path: "cpulimit cpuunits migrate_speed migrate_downtime", Equal: preset.SameNumber},
		{Path: "nameserver searchdomain", Embedded: computeattr.List},
		{Path: "cipassword password", WriteOnly: true, Off: []string{"trim_space"}},
		{Path: "unused* vmstate", Forget: true},
		{Path: "sockets cores smp", Default: json.RawMessage(`1`)},
		{Path: "vcpus", Reset: json.RawMessage(`0`), Default: json.RawMessage(`""`)}, // both ask for all vCPUs
		{Path: "affinity", Equal: sameAffinity},
		{Path: "hotplug", Equal: sameBy(hotplugFeatures)},
		{Path: "tags", Embedded: computeattr.List, Unordered: true, ReadsAs: isLowerCased},
		{Path: "sshkeys", Equal: sameBy(sshKeys)},
		{Path: "vmgenid", FoldCase: true, ReadsAs: isGenerated, Forget: true},
	}
}

func stringRules() []rule {
	bare := func(defaultKey, keys string) rule {
		return rule{Path: keys, Embedded: computeattr.Properties, DefaultKey: defaultKey}
	}
	return []rule{
		bare("", "ipconfig* numa* audio* smbios1 cicustom ivshmem spice_enhancements features"),
		bare("type", "vga machine amd-sev intel-tdx"), bare("host", "hostpci* usb*"),
		bare("cputype", "cpu"), bare("legacy", "boot"), bare("order", "startup"), bare("model", "watchdog"),
		bare("source", "rng*"), bare("dirid", "virtiofs*"), bare("path", "dev*"), bare("current", "memory"),
		For(`cpu/hidden agent/enabled agent/fstrim_cloned_disks hostpci*/pcie hostpci*/x-vga usb*/usb3
			smbios1/base64 spice_enhancements/foldersharing features/nesting features/keyctl features/fuse
			features/mknod features/force_rw_sys dev*/deny-write hostpci*/legacy-igd amd-sev/kernel-hashes amd-sev/no-debug
			amd-sev/no-key-sharing virtiofs*/direct-io virtiofs*/expose-acl virtiofs*/expose-xattr`, preset.Flag(false)),
		For("agent/freeze-fs-on-backup hostpci*/rombar amd-sev/allow-smt", preset.Flag(true)),
		{Path: "ipconfig*/ip6 ipconfig*/gw6 smbios1/uuid", FoldCase: true},
		{Path: "cpu/flags numa*/cpus numa*/hostnodes", Embedded: computeattr.List, Unordered: true},
		{Path: "hostpci* usb*", OneOf: []string{"host", "mapping"}},
		{Path: "machine machine/type", ReadsAs: isPinned},
		{Path: "memory", Equal: sameMemory},
		{Path: "numa", Off: []string{"embedded"}},
		{Path: "cpu/cputype", Forget: true}, // the other parts cannot stand alone
		{Path: "agent", Embedded: computeattr.Properties, DefaultKey: "enabled", Expand: expandAgent},
		// The server edits the boot order when a device comes or goes, which is no spelling of it.
		// Without one, the guest would not start from its disk.
		{Path: "boot", OneOf: []string{"legacy", "order"}, Forget: true, Off: []string{"echo"}},
		{Path: "boot/order", Equal: sameBy(Words)},
		{Path: "smbios1", ReadsAs: isBareUUID, Off: []string{"reset"}},
		{Path: "smbios1/uuid", Forget: true},
	}
}

// expandAgent gives an option the one of its names that every release takes.
func expandAgent(text string) string {
	return Rewrite(text, "enabled", func(p Parts) Parts {
		return p.Renamed("freeze-fs", "freeze-fs-on-backup").Renamed("guest-fsfreeze", "freeze-fs-on-backup")
	})
}

// sameBy compares two texts by the words that they stand for.
func sameBy(words func(string) []string) preset.Equal {
	return func(a, b computeattr.Value) bool { return slices.Equal(words(a.Text()), words(b.Text())) }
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
