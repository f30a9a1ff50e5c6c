package proxmoxattr

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/internal/preset"
	"github.com/computekit/computekit/platform/internal/same"
)

// bus is a family of disk keys, such as scsi0 to scsi30.
type bus struct {
	name      string
	volumeKey string // the key of the bare value
	hotplug   bool
	fixedSize bool // the server chooses the size, whatever is asked for
	container bool
}

var buses = []bus{
	{name: "scsi", volumeKey: "file", hotplug: true},
	{name: "virtio", volumeKey: "file", hotplug: true},
	{name: "ide", volumeKey: "file"},
	{name: "sata", volumeKey: "file"},
	{name: "efidisk", volumeKey: "file", fixedSize: true},
	{name: "tpmstate", volumeKey: "file", fixedSize: true},
	{name: "rootfs", volumeKey: "volume", container: true},
	{name: "mp", volumeKey: "volume", container: true},
}

func busOf(key string) (bus, bool) {
	name := strings.TrimRight(key, "0123456789")
	at := slices.IndexFunc(buses, func(b bus) bool { return b.name == name })
	if at < 0 {
		return bus{}, false
	}
	return buses[at], true
}

func diskRules() []rule {
	var rules []rule
	for _, b := range buses {
		rules = slices.Concat(rules, b.rules(), b.refusals())
	}
	return append(rules,
		rule{Path: "/efidisk*/efitype", EffectOf: fixedByVolume, Advice: fixedAdvice, Default: json.RawMessage(`"2m"`)},
		rule{Path: "/efidisk*/pre-enrolled-keys", EffectOf: fixedByVolume, Advice: fixedAdvice, Equal: same.Bool, Default: json.RawMessage(`"0"`)},
		rule{Path: "/tpmstate*/version", EffectOf: fixedByVolume, Advice: fixedAdvice, Default: json.RawMessage(`"v1.2"`)},
		// Deleting an unused disk destroys its data.
		rule{Path: "/unused*", Forget: true, Off: []string{"effect", "reset"}},
		// These only begin like disks.
		rule{Path: "/virtiofs*/*", Effect: computeattr.PowerCycle},
		rule{Path: "/scsihw", Effect: computeattr.PowerCycle, Off: []string{"embedded", "default_key", "expand"}},
		rule{Path: "/virtiofs*", Effect: computeattr.PowerCycle, Embedded: computeattr.Properties, DefaultKey: "dirid", Off: []string{"expand"}},
		rule{Path: "/virtiofs*/cache", Default: json.RawMessage(`"auto"`)},
	)
}

func (b bus) rules() []rule {
	disk := "/" + b.name + "*"
	rules := slices.Concat(
		[]rule{
			{Path: disk, Embedded: computeattr.Properties, DefaultKey: b.volumeKey, Expand: b.expand},
			{Path: disk + "/" + b.volumeKey, Equal: func(config, remote computeattr.Value) bool {
				return isVolume(config.Text(), remote.Text())
			}},
			{Path: disk + "/size", Quantity: quantity.Binary, Forget: true, Ignore: b.fixedSize},
			{Path: disk + "/import-from", Ignore: true},
			{Path: disk + "/media", Default: json.RawMessage(`"disk"`), Forget: true},
			{Path: disk + "/cache", Default: json.RawMessage(`"none"`)},
			{Path: disk + "/discard", Default: json.RawMessage(`"ignore"`)},
			{Path: disk + "/mbps*", Equal: same.Number},
		},
		preset.Each(disk, "iothread ssd ro snapshot shared scsiblock", preset.Flag(false)),
		preset.Each(disk, "replicate", preset.Flag(true)),
		preset.Each(disk, "backup", preset.Flag(b.name != "mp")),
	)
	switch {
	case b.hotplug:
		return slices.Concat(rules, preset.Each("", b.name+"*", preset.Live()), preset.Each(disk,
			"aio cache discard iothread product queues ro ssd vendor", rule{Effect: computeattr.PowerCycle}))
	case b.container:
		return append(rules, preset.Each(disk, "backup replicate", preset.Live())...)
	case !b.fixedSize: // the drive is cold, but its CD can be changed
		return append(rules, preset.Each(disk, "backup replicate mbps* iops* bps*", preset.Live())...)
	}
	return rules
}

const fixedAdvice = "it is fixed when the volume is made; remove the disk, then add it again"

func (b bus) refusals() []rule {
	disk := "/" + b.name + "*/"
	return []rule{
		{Path: disk + "size", Advice: "Proxmox cannot shrink a disk, nor grow one to 8 EiB", EffectOf: func(t computeattr.Transition) computeattr.Effect {
			stored, wanted := b.volumes(t)
			_, _, allocates := volumePattern(wanted)
			return b.refusedIf(t, (allocates || wanted == stored) && t.New.Text() != "" && bytesOf(t.New.Text()) < bytesOf(t.Old.Text()))
		}},
		{Path: disk + b.volumeKey, Advice: "it holds a CD, a cloud-init drive or a host device; remove that before a disk is allocated there", EffectOf: func(t computeattr.Transition) computeattr.Effect {
			_, _, allocates := volumePattern(t.New.Text())
			return b.refusedIf(t, allocates && t.Old.Text() != "" && !isVolume(":*", t.Old.Text()))
		}},
	}
}

func (b bus) refusedIf(t computeattr.Transition, refused bool) computeattr.Effect {
	switch {
	case refused:
		return computeattr.Refused
	case b.fixedSize || !b.hotplug && t.Old.Text() == "" || b.container && !strings.HasSuffix(t.Path, "/size"):
		return computeattr.PowerCycle
	}
	return computeattr.Live
}

func fixedByVolume(t computeattr.Transition) computeattr.Effect {
	b, _ := busOf("efidisk0")
	stored, wanted := b.volumes(t)
	_, _, allocates := volumePattern(wanted)
	return b.refusedIf(t, stored != "" && (allocates || wanted == stored))
}

// volumes returns the volume that a disk has, and the one that Config asks for.
func (b bus) volumes(t computeattr.Transition) (stored, wanted string) {
	volume := func(doc computeattr.Blob) string {
		disk, _ := doc.Get("/" + strings.Split(t.Path, "/")[1])
		parsed, _ := b.parse(t.Path, disk.Text()) // the planner reports a malformed one
		return parsed.get(b.volumeKey)
	}
	return volume(t.Input.Remote), volume(t.Input.Config)
}

// allocation is STORAGE:GiB, which makes a new volume each time it is sent.
var allocation = regexp.MustCompile(`^(?:([^/:\s]+):)?(\d+(?:\.\d+)?)$`)

// expand turns an allocation into what will be true of the disk afterwards:
// "local:32,format=qcow2" becomes "local:*.qcow2,size=32G". Nothing turns it
// back, so a merged document can never allocate over an existing disk.
func (b bus) expand(text string) string {
	return rewrite(text, b.volumeKey, func(p parts) parts {
		if at := p.index("volume"); at >= 0 {
			p[at].Key = b.volumeKey
		}
		match := allocation.FindStringSubmatch(p.get(b.volumeKey))
		if match == nil {
			return p
		}
		storage, gib := match[1], match[2]
		pattern := storage + ":*"
		if format := p.get("format"); format != "" {
			pattern += "." + format
		}
		p = p.with(b.volumeKey, pattern).without("format")
		if b.fixedSize || strings.Trim(gib, "0.") == "" { // 0 takes the size of what is imported
			return p
		}
		return p.with("size", gib+"G")
	})
}

// volumePattern takes apart what expand makes of an allocation.
func volumePattern(volume string) (storage, format string, ok bool) {
	storage, name, _ := strings.Cut(volume, ":")
	format, hasFormat := strings.CutPrefix(name, "*.")
	if !hasFormat {
		return storage, "", name == "*"
	}
	return storage, format, true
}

// isVolume reports whether stored is the volume that wanted asks for.
func isVolume(wanted, stored string) bool {
	if wanted == stored {
		return true
	}
	storage, name, managed := strings.Cut(stored, ":")
	if !managed || strings.Contains(storage, "/") || strings.HasPrefix(name, "iso/") {
		return false
	}
	extension := path.Ext(name)
	if strings.HasSuffix(strings.TrimSuffix(name, extension), "-cloudinit") {
		return wanted == storage+":cloudinit"
	}
	wantedStorage, format, ok := volumePattern(wanted)
	return ok && cmp.Or(wantedStorage, storage) == storage && (format == "" || "."+format == cmp.Or(extension, ".raw"))
}
