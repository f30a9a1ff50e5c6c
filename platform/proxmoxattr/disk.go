package proxmoxattr

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/internal/pve"
)

// bus is a family of disk keys, such as scsi0 to scsi30.
type bus struct {
	name      string
	slots     int // 0 for a key without a number
	hotplug   bool
	fixedSize bool // the server chooses the size, whatever is asked for
	container bool
}

var buses = []bus{
	{name: "scsi", slots: 31, hotplug: true}, {name: "virtio", slots: 16, hotplug: true},
	{name: "ide", slots: 4}, {name: "sata", slots: 6}, {name: "cdrom"},
	{name: "efidisk", slots: 1, fixedSize: true}, {name: "tpmstate", slots: 1, fixedSize: true},
	{name: "rootfs", container: true}, {name: "mp", slots: 256, container: true},
}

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

// keyOf returns the key, other than except, at which a config has the same volume
// or host device as d, or "". A CD or a container's host folder may be shared.
func keyOf(d disk, except string, config func(key string) string) string {
	isExclusive := d.isImage() || strings.HasPrefix(d.Get("file"), "/")
	if !isExclusive || d.isCD() || d.allocates() {
		return ""
	}
	for _, key := range diskKeys() {
		if b, _ := busOf(key); key != except && b.parse(config(key)).volume == d.volume {
			return key
		}
	}
	return ""
}

func busOf(key string) (bus, bool) {
	name := strings.TrimRight(key, "0123456789")
	at := slices.IndexFunc(buses, func(b bus) bool { return b.name == name })
	if at < 0 {
		return bus{}, false
	}
	return buses[at], true
}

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
	volume string
}

func (b bus) parse(text string) disk {
	parts := pve.Split(b.expand(text), b.volumeKey())
	return disk{parts, parts.Get(b.volumeKey())}
}

func (d disk) isCD() bool { return d.Get("media") == "cdrom" }

// isImage reports whether the disk is a volume on a storage, which can move and grow.
func (d disk) isImage() bool { return isVolume(":*", d.volume) }

// bytes is 0 if the disk has no size that makes sense.
func (d disk) bytes() int64 { return bytesOf(d.Get("size")) }

func bytesOf(size string) int64 {
	amount, _ := quantity.Binary.Parse(size)
	bytes, _ := amount.RoundUp(1).Int64()
	return bytes
}

// keeps reports whether d asks for held's data, perhaps on another storage.
func (d disk) keeps(held disk) bool {
	return held.volume != "" && (d.volume == "" || d.allocates() || isVolume(d.volume, held.volume))
}

func (d disk) allocates() bool {
	_, _, ok := volumePattern(d.volume)
	return ok
}

// takesBack reports whether d is the disk that a running guest has, and is about to lose.
func (d disk) takesBack(running disk) bool {
	return d.keeps(running) && d.volume != "" && (running.isImage() || cloudInit.MatchString(d.volume))
}

func (d disk) moves(held disk) bool { return d.allocates() && !isVolume(d.volume, held.volume) }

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
		volume, extension := p.Get(b.volumeKey()), ""
		if format := p.Get("format"); format != "" {
			extension = "." + format
		}
		if strings.HasSuffix(volume, ":cloudinit") {
			p = p.With(b.volumeKey(), volume+extension).Without("format")
		} else if match := allocation.FindStringSubmatch(volume); match != nil {
			p = b.withSize(p.With(b.volumeKey(), match[1]+":*"+extension).Without("format"), match[2]+"G")
		}
		if volume == "" || b.container || b.fixedSize {
			return p
		}
		if b.name == "cdrom" || isCD(volume) {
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
	case b.fixedSize || strings.Trim(allocated, "0.G") == "": // 0 takes the size of what is imported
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

var cloudInit = regexp.MustCompile(`^([^/:]+):(?:(?:.*/)?vm-\d+-)?cloudinit(\.\w+)?$`)

func isCloudInit(drive string) bool {
	return cloudInit.MatchString(pve.Split(drive, "file").Get("file"))
}

func isCD(volume string) bool {
	return volume == "none" || volume == "cdrom" || strings.Contains(volume, ":iso/") || path.Ext(volume) == ".iso" || cloudInit.MatchString(volume)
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
	storage, name, managed := strings.Cut(stored, ":")
	if wanted == stored || !managed || strings.Contains(storage, "/") || strings.HasPrefix(name, "iso/") {
		return wanted == stored
	}
	extension := cmp.Or(path.Ext(name), ".raw")
	if cloudInit.MatchString(stored) {
		return wanted == storage+":cloudinit" || wanted == storage+":cloudinit"+extension
	}
	wantedStorage, format, ok := volumePattern(wanted)
	return ok && cmp.Or(wantedStorage, storage) == storage && (format == "" || "."+format == extension)
}
