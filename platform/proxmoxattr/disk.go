package proxmoxattr

import (
	"cmp"
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/preset"
)

// bus is a family of disk keys, such as scsi for scsi0 to scsi30.
type bus struct {
	name      string
	slots     int // It is 0 for a key without a number.
	hotplug   bool
	fixedSize bool // The server chooses the size, whatever is asked for.
	container bool
}

var buses = []bus{
	{name: "scsi", slots: 31, hotplug: true}, {name: "virtio", slots: 16, hotplug: true},
	{name: "ide", slots: 4}, {name: "sata", slots: 6}, {name: "cdrom"},
	{name: "efidisk", slots: 1, fixedSize: true}, {name: "tpmstate", slots: 1, fixedSize: true},
	{name: "rootfs", container: true}, {name: "mp", slots: 256, container: true},
}

// busOf returns the zero bus for a key that is no disk's.
func busOf(key string) bus {
	for _, b := range buses {
		if b.name == pve.Family(key) {
			return b
		}
	}
	return bus{}
}

func isDiskKey(key string) bool { return busOf(key) != bus{} }

// diskKeys are all the places for a disk.
var diskKeys = sync.OnceValue(func() (keys []string) {
	for _, b := range buses {
		if b.slots == 0 {
			keys = append(keys, b.name)
		}
		for i := range b.slots {
			keys = append(keys, b.name+strconv.Itoa(i))
		}
	}
	return keys
})

// volumeKey is the key of the bare value.
func (b bus) volumeKey() string {
	if b.container {
		return "volume"
	}
	return "file"
}

// disk is a disk's string, expanded. It has no parts where there is no disk.
type disk struct {
	pve.Parts
	volume
}

func diskAt(key, text string) disk {
	b := busOf(key)
	parts := pve.Split(b.expand(text), b.volumeKey())
	return disk{parts, volume(parts.Get(b.volumeKey()))}
}

func (d disk) isCD() bool { return d.Get("media") == "cdrom" }

// holdsData is false for a CD, a cloud-init drive and a host device.
func (d disk) holdsData() bool { return d.isImage() && !d.isCD() }

func (d disk) bytes() int64 { return bytesOf(d.Get("size")) }

// bytesOf is 0 for a size that makes no sense.
func bytesOf(size string) int64 {
	amount, _ := quantity.Binary.Parse(size)
	bytes, _ := amount.RoundUp(1).Int64()
	return bytes
}

// keeps reports whether d asks for held's data, perhaps on another storage.
func (d disk) keeps(held disk) bool {
	return held.volume != "" && (d.volume == "" || d.isPattern() || d.matches(held.volume))
}

// takesBack reports whether d is the disk that a running guest has, and is about to lose.
func (d disk) takesBack(running disk) bool {
	return d.keeps(running) && d.volume != "" && (running.isImage() || d.isCloudInit())
}

func (d disk) moves(held disk) bool { return d.isPattern() && !d.matches(held.volume) }

// otherKey returns the key, other than except, at which a config has the same volume
// or host device as d, or "". A CD or a container's host folder may be shared.
func (d disk) otherKey(except string, config func(key string) string) string {
	isExclusive := d.isImage() || path.IsAbs(d.Get("file"))
	if !isExclusive || d.isCD() || d.isPattern() {
		return ""
	}
	for _, key := range diskKeys() {
		if key != except && diskAt(key, config(key)).volume == d.volume {
			return key
		}
	}
	return ""
}

// allocation is STORAGE:GiB, which makes a new volume each time it is sent.
var allocation = regexp.MustCompile(`^(?:([^/:\s]+):)?(\d+(?:\.\d+)?)$`)

// secondSize is the part that holds an allocation's size where size= gives another.
const secondSize = "allocation"

// expand says what will be true of the disk afterwards: "local:32,format=qcow2"
// becomes "local:*.qcow2,size=32G,media=disk". Nothing turns an allocation back,
// so a merged document can never allocate over an existing disk.
func (b bus) expand(text string) string {
	return pve.Rewrite(text, b.volumeKey(), func(p pve.Parts) pve.Parts {
		p = b.respell(p)
		bare, extension := p.Get(b.volumeKey()), ""
		if format := p.Get("format"); format != "" {
			extension = "." + format
		}
		if strings.HasSuffix(bare, ":cloudinit") {
			p = p.With(b.volumeKey(), bare+extension).Without("format")
		} else if match := allocation.FindStringSubmatch(bare); match != nil {
			p = b.withSize(p.With(b.volumeKey(), match[1]+":*"+extension).Without("format"), match[2]+"G")
		}
		if bare == "" || b.container || b.fixedSize {
			return p
		}
		if b.name == "cdrom" || volume(bare).isMedium() {
			p = p.With("media", cmp.Or(p.Get("media"), "cdrom"))
		}
		if p.Get("media") == "cdrom" {
			return p.Without("size")
		}
		return p.With("media", cmp.Or(p.Get("media"), "disk"))
	})
}

func (b bus) withSize(p pve.Parts, allocated string) pve.Parts {
	switch size := p.Get("size"); {
	case b.fixedSize || strings.Trim(allocated, "0.G") == "": // 0 takes the size of what is imported.
		return p
	case size != "" && bytesOf(size) != bytesOf(allocated):
		return p.With(secondSize, allocated)
	}
	return p.With("size", allocated)
}

// collapse takes out what expand added and the server would not print or take.
func (b bus) collapse(text string) string {
	return pve.Rewrite(text, "file", func(p pve.Parts) pve.Parts {
		if p.Get("cache") == unknownCache {
			p = p.Without("cache")
		}
		if storage, format, ok := strings.Cut(p.Get("file"), ":cloudinit."); ok {
			return p.With("file", storage+":cloudinit").With("format", format).Without("media")
		}
		if p.Get("media") == "disk" && b.name != "cdrom" {
			return p.Without("media")
		}
		return p
	})
}

// respell gives each part the name that the server stores. A limit in bps must be
// converted here, since the server stores any as 0.
func (b bus) respell(p pve.Parts) pve.Parts {
	p = p.Renamed("volume", b.volumeKey())
	for _, limit := range []string{"bps_rd", "bps_wr", "iops_rd", "iops_wr"} {
		p = p.Renamed(limit+"_length", limit+"_max_length")
	}
	for _, limit := range []string{"bps", "bps_rd", "bps_wr"} {
		if bytes, err := strconv.ParseUint(p.Get(limit), 10, 63); err == nil {
			mbps := float64(bytes) / (1 << 20)
			if bytes > 0 {
				mbps = max(mbps, 0.001) // 0 is no limit
			}
			p = p.With(limit, strconv.FormatFloat(mbps, 'f', 3, 64)).Renamed(limit, "m"+limit)
		}
	}
	return p
}

func diskRules() (rules []rule) {
	for _, b := range buses {
		rules = append(rules, b.rules()...)
	}
	return slices.Concat(rules, []rule{
		pve.For("efidisk*/pre-enrolled-keys", preset.Flag(false)),
		{Path: "tpmstate*/version efidisk*: efitype pre-enrolled-keys ms-cert", Forget: true},
		// These only begin like disks.
		{Path: "/scsihw", Echo: true, Off: []string{"embedded", "default_key", "expand", "collapse"}},
		{Path: "/virtiofs*", Echo: true, Embedded: computeattr.Properties, DefaultKey: "dirid", Off: []string{"expand", "collapse"}},
	}, pve.Defaults("efidisk*/efitype=2m efidisk*/ms-cert=2011 tpmstate*/version=v1.2 virtiofs*/cache=auto"))
}

func (b bus) rules() []rule {
	part := b.name + "*: "
	return []rule{
		{
			Path: b.name + "*", Embedded: computeattr.Properties, DefaultKey: b.volumeKey(), Expand: b.expand, Collapse: b.collapse,
			Off: []string{"echo"}, // An echo would take a change that was left for later for the server's spelling.
		},
		{Path: part + b.volumeKey(), Equal: sameVolume, Forget: true},
		{Path: part + "size", Quantity: quantity.Binary, ReadsAs: isRoundedUp, Forget: true, Ignore: b.fixedSize},
		{Path: part + "media", Default: json.RawMessage(`"disk"`), Forget: true},
		{Path: part + "cache", Default: json.RawMessage(`"none"`)},
		{Path: part + "discard", Default: json.RawMessage(`"ignore"`)},
		{Path: part + "mbps*", Equal: preset.SameNumber},
		{Path: part + "acl", Equal: preset.SameBool},
		pve.For(part+"import-from", unshown),
		pve.For(part+"iothread ssd ro snapshot shared scsiblock quota keepattrs", preset.Flag(false)),
		pve.For(part+"replicate detect_zeroes", preset.Flag(true)),
		pve.For(part+"backup", preset.Flag(b.name != "mp")),
	}
}

// sameVolume also knows that the server turns the path of an ISO into its volume.
func sameVolume(config, remote computeattr.Value) bool {
	_, name, isISO := strings.Cut(remote.Text(), ":iso/")
	isItsPath := isISO && path.IsAbs(config.Text()) && strings.HasSuffix(config.Text(), "/iso/"+name)
	return isItsPath || volume(config.Text()).matches(volume(remote.Text()))
}

// isRoundedUp knows that a storage gives whole blocks, of at most LVM's 4 MiB.
func isRoundedUp(config, remote computeattr.Value) bool {
	const extent = 4 << 20
	asked, got := bytesOf(config.Text()), bytesOf(remote.Text())
	return asked > 0 && asked <= got && (asked-1)/extent == (got-1)/extent
}

// unknownCache stands in Remote for a cache mode that is not set, and may not be none.
const unknownCache = "default"

// hasUnknownCache is for a CD, and for btrfs, whose volumes are named like the raw
// files of a directory. There, a cache mode of none must be sent.
func (d disk) hasUnknownCache() bool {
	return d.Get("cache") == "" && (d.isCD() || d.format() == "raw")
}
