package proxmoxattr

import (
	"cmp"
	"path"
	"regexp"
	"strings"
)

// volume is the bare value of a disk, such as local:100/vm-100-disk-0.qcow2, /dev/sdb or none.
// It may be a pattern: local:*.qcow2 is any image of that format on that storage.
type volume string

// anyImage is the pattern that names neither a storage nor a format.
const anyImage = ":*"

func (v volume) storage() string {
	storage, _, _ := strings.Cut(string(v), ":")
	return storage
}

func (v volume) name() string {
	_, name, _ := strings.Cut(string(v), ":")
	return name
}

// format is "" for a plain block device, and for a pattern that leaves it open.
func (v volume) format() string { return strings.TrimPrefix(path.Ext(v.name()), ".") }

func (v volume) isPattern() bool { return v.name() == "*" || strings.HasPrefix(v.name(), "*.") }

var cloudInitVolume = regexp.MustCompile(`^[^/:]+:((.*/)?vm-\d+-)?cloudinit(\.\w+)?$`)

func (v volume) isCloudInit() bool { return cloudInitVolume.MatchString(string(v)) }

// isMedium reports whether only a CD drive can hold the volume.
func (v volume) isMedium() bool {
	isISO := strings.HasPrefix(v.name(), "iso/") || path.Ext(string(v)) == ".iso"
	return v == "none" || v == "cdrom" || isISO || v.isCloudInit()
}

// isImage reports whether the volume is a disk on a storage, which can move and grow.
func (v volume) isImage() bool {
	isOnStorage := strings.Contains(string(v), ":") && !strings.Contains(v.storage(), "/")
	return isOnStorage && !strings.HasPrefix(v.name(), "iso/") && !v.isCloudInit()
}

// matches reports whether stored is the volume that v asks for.
func (v volume) matches(stored volume) bool {
	hasStorage := v.storage() == "" || v.storage() == stored.storage()
	hasFormat := v.format() == "" || v.format() == cmp.Or(stored.format(), "raw")
	isAnyImage := v.isPattern() && stored.isImage()
	isAnyCloudInit := v.isCloudInit() && strings.HasPrefix(v.name(), "cloudinit") && stored.isCloudInit()
	return v == stored || (isAnyImage || isAnyCloudInit) && hasStorage && hasFormat
}
