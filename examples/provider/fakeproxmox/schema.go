package fakeproxmox

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func oneOf(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

const (
	booleanKeys = "onboot numa kvm acpi tablet protection template allow-ksm localtime ciupgrade"
	integerKeys = "sockets cores vcpus cpuunits balloon shares"
	stringKeys  = `name description tags memory cpulimit affinity arch ostype bios scsihw hotplug vmgenid hookscript lock hugepages
		keyboard bootdisk citype ciuser cipassword sshkeys nameserver searchdomain`
	nicModels = "virtio e1000 e1000e rtl8139 vmxnet3"
	driveKeys = `file media size format cache aio discard iothread ssd ro queues product vendor backup replicate shared snapshot
		detect_zeroes serial wwn werror rerror mbps mbps_rd mbps_wr mbps_max iops iops_rd iops_wr iops_max import-from`
)

// format is a property string's schema.
type format struct{ bare, keys string }

var formats = map[string]format{
	"scsi": {"file", driveKeys}, "virtio": {"file", driveKeys}, "sata": {"file", driveKeys}, "ide": {"file", driveKeys},
	"efidisk":  {"file", "file size format efitype pre-enrolled-keys"},
	"tpmstate": {"file", "file size format version"},
	"unused":   {"file", "file"},
	"net":      {"model", "model macaddr bridge tag trunks rate firewall link_down mtu queues"},
	"ipconfig": {"", "ip gw ip6 gw6"},
	"hostpci":  {"host", "host mapping pcie rombar"},
	"usb":      {"host", "host mapping usb3"},
	"numa":     {"", "cpus memory hostnodes policy"},
	"smbios":   {"", "uuid serial product base64"},
	"cpu":      {"cputype", "cputype flags hidden"},
	"boot":     {"legacy", "legacy order"},
	"agent":    {"enabled", "enabled fstrim_cloned_disks freeze-fs-on-backup type"},
	"machine":  {"type", "type viommu"},
	"vga":      {"type", "type memory"},
}

// family is a key without its number.
func family(key string) string { return strings.TrimRight(key, "0123456789") }

func isDrive(key string) bool { return oneOf(family(key), "scsi virtio sata ide efidisk tpmstate") }

func exists(key string) bool {
	_, isString := formats[family(key)]
	return isString || oneOf(key, booleanKeys+" "+integerKeys+" "+stringKeys)
}

// props are texts by their keys, such as the parts of a property string.
type props map[string]string

func (p props) has(key string) bool { return p[key] != "" }

func (p props) isCD() bool { return p["media"] == "cdrom" }

func (p props) isCloudInit() bool { return strings.Contains(p["file"], "cloudinit") }

func parse(key, text string) (props, error) {
	f, p := formats[family(key)], props{}
	for part := range strings.SplitSeq(text, ",") {
		name, value, hasName := strings.Cut(part, "=")
		switch {
		case strings.TrimSpace(part) == "":
			continue
		case !hasName:
			name, value = f.bare, part
		case family(key) == "net" && oneOf(name, nicModels) && !p.has("model"):
			p["model"], name = name, "macaddr"
		}
		if !oneOf(name, f.keys) || value == "" || p.has(name) {
			return nil, parameterError{key, "invalid format: unknown, empty or repeated property '" + name + "'"}
		}
		if oneOf(name, "iothread ssd ro backup replicate shared snapshot detect_zeroes firewall link_down") {
			value = cmp.Or(booleanWords[strings.ToLower(value)], value)
		}
		p[name] = value
	}
	if p.contradicts() || oneOf(f.bare, "file model cputype") && !p.has(f.bare) {
		return nil, parameterError{key, "invalid format: a property is missing, or two exclude each other"}
	}
	return p, nil
}

func (p props) contradicts() bool {
	both := func(a, b string) bool { return p.has(a) && p.has(b) }
	needs := func(a, b string) bool { return p.has(a) && !p.has(b) }
	return both("mbps", "mbps_rd") || both("mbps", "mbps_wr") || both("iops", "iops_rd") || both("iops", "iops_wr") ||
		needs("mbps_max", "mbps") || needs("gw", "ip") || needs("gw6", "ip6") || p.has("gw") && p["ip"] == "dhcp" ||
		both("host", "mapping") || p.isCD() && (p.has("format") || p["snapshot"] == "1")
}

// stored parses a value that passed validation once, or is absent.
func stored(key, text string) props {
	p, _ := parse(key, text)
	return p
}

func fileOf(key, text string) string { return stored(key, text)["file"] }

// print writes the bare value first, and the rest in order of their keys.
func (p props) print(key string) string {
	rest, bare := maps.Clone(p), formats[family(key)].bare
	parts := []string{p[bare]}
	if delete(rest, bare); family(key) == "net" {
		parts[0] += "=" + p["macaddr"]
		delete(rest, "macaddr")
	}
	for _, name := range sorted(rest) {
		parts = append(parts, name+"="+rest[name])
	}
	return strings.Join(parts, ",")
}

var (
	booleanWords    = map[string]string{"on": "1", "yes": "1", "true": "1", "off": "0", "no": "0", "false": "0"}
	digits          = regexp.MustCompile(`^\d+$`)
	hotplugFeatures = regexp.MustCompile(`^([01]|((network|disk|cpu|memory|usb|cloudinit)[,; ]*)+)$`)
)

// parameterError is the failure of a call whose form does not fit the API's schema.
type parameterError struct{ key, reason string }

func (e parameterError) Error() string { return e.key + ": " + e.reason }

// validate is the API's check of one parameter.
func validate(key, text string) (err error) {
	_, isString := formats[family(key)]
	switch {
	case key != "description" && strings.ContainsAny(text, "\r\n"):
		err = parameterError{key, "property contains a line feed"}
	case oneOf(key, booleanKeys+" start force unique ha-managed") && !oneOf(text, "0 1"): // Only a property string takes a word.
		err = parameterError{key, "type check ('boolean') failed"}
	case oneOf(key, integerKeys) && !digits.MatchString(text):
		err = parameterError{key, "type check ('integer') failed"}
	case oneOf(key, "sockets cores vcpus cpuunits") && text == "0":
		err = parameterError{key, "value must have a minimum value of 1"}
	case key == "hotplug" && !hotplugFeatures.MatchString(text):
		err = parameterError{key, "invalid hotplug feature"}
	case key == "sshkeys" && strings.ContainsAny(text, " +/=@"):
		err = parameterError{key, "invalid urlencoded string"}
	case isString && key != "numa":
		_, err = parse(key, text)
	}
	return err
}

func list(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(",; ", r) })
}

// number is 0 for a text that is none.
func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func sorted[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
