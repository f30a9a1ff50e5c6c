package fakeproxmox

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// The files that a new node has.
const (
	ISO       = "local:iso/a.iso"
	OtherISO  = "local:iso/b.iso"
	Image     = "local:import/cloud.qcow2"         // of 2 GiB
	Appliance = "local:import/cloud.ova/disk.vmdk" // of 2 GiB, and needs a working storage
	Spare     = "ceph:vm-999-disk-0"               // of 4 GiB, for a guest to attach by name

	Archive       = "local:backup/vzdump-qemu-900.vma.zst" // a guest with 2 cores, a NIC and an 8 GiB disk at scsi0
	BrokenArchive = "local:backup/vzdump-qemu-901.vma.zst" // whose restore fails half way
)

// Volume is a disk image.
type Volume struct {
	Name  string
	Bytes int64
	// Data tells whose contents it holds: a copy has that of its source.
	Data int
	// Stale says that the guest has since written to another copy.
	Stale bool
}

var newDisk = regexp.MustCompile(`^([^/:\s]+):(\d+)$`)

// allocate makes a volume. Unless it is named, it takes the first free number.
func (g *guest) allocate(storage, name, format string, bytes int64) (*Volume, error) {
	pattern := storage + ":vm-" + g.id + "-%s"
	switch {
	case storage == "local":
		pattern = "local:" + g.id + "/vm-" + g.id + "-%s." + cmp.Or(format, "raw")
	case !oneOf(storage, "local-lvm ceph"):
		return nil, fmt.Errorf("storage '%s' does not exist", storage)
	case cmp.Or(format, "raw") != "raw":
		return nil, fmt.Errorf("unsupported format '%s'", format)
	}
	volume := &Volume{Name: fmt.Sprintf(pattern, name), Bytes: bytes}
	if name == "" {
		for n := 0; n == 0 || g.volumes[volume.Name] != nil; n++ {
			volume.Name = fmt.Sprintf(pattern, "disk-"+strconv.Itoa(n))
		}
		volume.Data = g.next()
	} else if g.volumes[volume.Name] != nil {
		return nil, fmt.Errorf("volume '%s' already exists", volume.Name)
	}
	g.volumes[volume.Name] = volume
	return volume, nil
}

// checkDrive is what the server asks of a drive before it changes anything.
func checkDrive(key string, drive props, form url.Values) error {
	if oneOf(drive["file"], "none cdrom") && !drive.has("media") {
		drive["media"] = "cdrom"
	}
	switch match := newDisk.FindStringSubmatch(drive["file"]); {
	case drive.has("import-from") && (match == nil || match[2] != "0"):
		return fmt.Errorf("%s: 'import-from' needs <storage ID>:0", key)
	case drive["import-from"] == Appliance && !form.Has("import-working-storage"):
		return parameterError{key, "import working storage does not support 'images' content type"}
	case strings.Contains(drive["file"], ":iso/") && !drive.isCD():
		return fmt.Errorf("%s: explicit 'media=cdrom' is required for iso images", key)
	}
	return nil
}

// provide makes or finds a drive's volume, and returns the text to store.
func (g *guest) provide(key, text string) (string, error) {
	drive := stored(key, text)
	file := drive["file"]
	if oneOf(file, "none cdrom") {
		delete(drive, "size")
		return drive.print(key), nil
	}
	if drive.isCloudInit() && g.hasDrive(func(at string, other props) bool { return at != key && other.isCloudInit() }) {
		return "", fmt.Errorf("%s: cloud-init drive is already attached", key)
	}
	var err error
	volume := g.volumes[file]
	if storage, isNew := strings.CutSuffix(file, ":cloudinit"); isNew {
		volume, err = g.allocate(storage, "cloudinit", cmp.Or(drive["format"], props{"local": "qcow2"}[storage]), 4<<20)
		drive["media"] = "cdrom"
	} else if match := newDisk.FindStringSubmatch(file); match != nil {
		volume, err = g.allocateDisk(key, drive, match[1], match[2])
	} else if volume == nil {
		err = fmt.Errorf("volume %s does not exist", file)
	} else if drive.has("format") && drive["format"] != formatOf(file) {
		err = fmt.Errorf("drive '%s': its format differs from that of the volume", key)
	}
	if err != nil {
		return "", err
	}
	if volume.Name != file {
		delete(drive, "format")
	}
	delete(drive, "import-from")
	drive["file"], drive["size"] = volume.Name, printSize(volume.Bytes)
	return drive.print(key), nil
}

func (g *guest) allocateDisk(key string, drive props, storage, gib string) (*Volume, error) {
	bytes := int64(number(gib)) << 30
	switch source := g.volumes[drive["import-from"]]; {
	case oneOf(key, "efidisk0 tpmstate0"):
		bytes = 4 << 20
	case source != nil:
		bytes = source.Bytes
	case drive.has("import-from"):
		return nil, fmt.Errorf("cannot import from '%s'", drive["import-from"])
	}
	return g.allocate(storage, "", drive["format"], bytes)
}

func formatOf(volume string) string { return cmp.Or(strings.TrimPrefix(path.Ext(volume), "."), "raw") }

func printSize(bytes int64) string {
	suffix := ""
	for _, next := range []string{"K", "M", "G", "T"} {
		if bytes == 0 || bytes%1024 != 0 {
			break
		}
		bytes, suffix = bytes/1024, next
	}
	return strconv.FormatInt(bytes, 10) + suffix
}

// release keeps a drive's volume as an unused disk. A cloud-init drive is freed.
func (g *guest) release(drive props) {
	if drive.isCloudInit() {
		delete(g.volumes, drive["file"])
	}
	if drive.isCD() || !strings.Contains(drive["file"], "vm-"+g.id+"-") {
		return
	}
	free := ""
	for n := 255; n >= 0; n-- {
		switch key := "unused" + strconv.Itoa(n); g.conf[key] {
		case drive["file"]:
			return
		case "":
			free = key
		}
	}
	g.conf[free] = drive["file"]
}

// attached returns the disk that a move or a resize works on. Neither looks at
// what is pending.
func (g *guest) attached(form url.Values) (props, *Volume, error) {
	key := form.Get("disk")
	drive := stored(key, g.conf[key])
	switch err := g.checkWritable(form); {
	case err != nil:
		return nil, nil, err
	case !isDrive(key) || drive == nil:
		return nil, nil, fmt.Errorf("disk '%s' does not exist", key)
	case drive.isCD():
		return nil, nil, errors.New("you can't move or resize a cdrom")
	}
	return drive, g.volumes[drive["file"]], nil
}

func (g *guest) move(form url.Values) error {
	drive, source, err := g.attached(form)
	if err != nil {
		return err
	}
	if g.running && form.Get("disk") == "tpmstate0" {
		return errors.New("cannot move TPM state while VM is running")
	}
	storage, format := form.Get("storage"), cmp.Or(form.Get("format"), formatOf(source.Name))
	if strings.HasPrefix(source.Name, storage+":") && format == formatOf(source.Name) {
		return errors.New("you can't move to the same storage with same format")
	}
	if storage != "local" {
		format = "raw" // it is only a hint
	}
	copied, err := g.allocate(storage, "", format, source.Bytes)
	if err != nil {
		return err
	}
	copied.Data, copied.Stale = source.Data, source.Stale
	g.release(drive)
	delete(drive, "format")
	drive["file"], drive["size"] = copied.Name, printSize(copied.Bytes)
	g.conf[form.Get("disk")] = drive.print(form.Get("disk"))
	g.write()
	return nil
}

var newSize = regexp.MustCompile(`^(\+?)(\d+)([KMGT]?)$`)

func (g *guest) resize(form url.Values) error {
	drive, volume, err := g.attached(form)
	match := newSize.FindStringSubmatch(form.Get("size"))
	if err != nil || match == nil {
		return cmp.Or(err, errors.New("size: value does not match the pattern"))
	}
	bytes := int64(number(match[2])) << map[string]int{"K": 10, "M": 20, "G": 30, "T": 40}[match[3]]
	if match[1] == "+" {
		bytes += volume.Bytes
	}
	switch {
	case bytes < volume.Bytes:
		return errors.New("shrinking disks is not supported")
	case bytes > volume.Bytes:
		volume.Bytes, drive["size"] = bytes, printSize(bytes)
		g.conf[form.Get("disk")] = drive.print(form.Get("disk"))
	}
	return nil
}
