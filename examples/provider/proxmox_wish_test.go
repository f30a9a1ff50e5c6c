package main

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/examples/provider/fakeproxmox"
)

// wish is the guest that a user wants. It knows nothing of the library.
type wish struct {
	disks         map[string]wishedDisk
	nics, plain   map[string]string
	cd, cdKey     string
	cloudInitKey  string
	cores, online int               // 0 is not set
	spareKey      string            // where fakeproxmox.Spare is attached, if anywhere
	numaCPUs      int               // the vCPUs of the one NUMA node, or 0 for no node
	images        map[string]string // what the disk at a key is imported from, whenever there is one
}

type wishedDisk struct {
	storage, cold, live string
	gib                 int64
	isQcow2             bool
}

var (
	diskKeys    = []string{"scsi0", "scsi1", "virtio0", "sata0"}
	spareKeys   = []string{"scsi2", "virtio1", "sata1"}
	nicKeys     = []string{"net0", "net1"}
	storages    = []string{"local", "local-lvm", "ceph"}
	coldParts   = []string{"", "", "discard=on", "cache=writeback", "aio=threads", "detect_zeroes=off"}
	liveParts   = []string{"", "", "backup=0", "mbps=50", "mbps_rd=20"}
	nicWishes   = []string{"virtio,bridge=vmbr0", "virtio,bridge=vmbr1,tag=7", "e1000,bridge=vmbr0"}
	plainWishes = map[string][]string{
		"memory": {"2048", "4096"}, "balloon": {"0", "1024", "4096"}, "tags": {"db;web", "web", "Web"}, "onboot": {"true", "1"},
		"cipassword": {"sample-one", "sample-two"},
		"hotplug":    {"0", "disk,network,cpu"}, "smbios1": {"serial=YWJj,base64=1"}, "ipconfig0": {"ip=dhcp", "ip=192.0.2.5/24,gw=192.0.2.1"},
		"hostpci0": {"0000:01:00.0", "mapping=gpu"}, "boot": {"order=net0"}, "vmgenid": {"1"},
	}
)

func pick[T any](random *rand.Rand, items ...T) T { return items[random.IntN(len(items))] }

func newWish(random *rand.Rand) wish {
	w := wish{
		disks: map[string]wishedDisk{"scsi0": newDisk(random)}, nics: map[string]string{"net0": nicWishes[0]},
		plain: map[string]string{"memory": "2048", "vmgenid": "1"}, cdKey: "ide2", images: map[string]string{},
	}
	for _, key := range diskKeys {
		w.images[key] = pick(random, "", "", "", "", fakeproxmox.Image, fakeproxmox.Appliance)
	}
	for range 4 {
		w = w.edited(random)
	}
	delete(w.plain, "smbios1") // so that the server makes a UUID
	if w.numaCPUs > max(w.cores, 1) {
		w.numaCPUs = 0
	}
	return w
}

func newDisk(random *rand.Rand) wishedDisk {
	return wishedDisk{pick(random, storages...), pick(random, coldParts...), pick(random, liveParts...), 8, false}
}

// edited makes one change, most often to a disk.
func (w wish) edited(random *rand.Rand) wish {
	w.disks, w.nics, w.plain = maps.Clone(w.disks), maps.Clone(w.nics), maps.Clone(w.plain)
	switch n := random.IntN(15); {
	case n < 6:
		w.editDisk(random, pick(random, diskKeys...))
	case n == 6:
		if key := pick(random, nicKeys...); key != "net0" && random.IntN(2) == 0 {
			delete(w.nics, key)
		} else {
			w.nics[key] = pick(random, nicWishes...)
		}
	case n == 7:
		w.cd, w.cdKey = pick(random, "", w.cd, "none", fakeproxmox.ISO, fakeproxmox.OtherISO), pick(random, "ide2", "cdrom")
		w.cloudInitKey = pick(random, w.cloudInitKey, "", "ide0", "ide1")
	case n == 8:
		w.cores = pick(random, 2, 4, 8)
		w.online = pick(random, 0, 1, w.cores)
	case n == 9:
		w.spareKey = pick(random, append(spareKeys, "")...)
	case n == 10:
		w.numaCPUs = pick(random, 0, 1, 4)
	default:
		// An id is asked for anew if the key comes back.
		key := pick(random, slices.Sorted(maps.Keys(plainWishes))...)
		if random.IntN(3) == 0 && key != "memory" {
			delete(w.plain, key)
		} else if key != "vmgenid" {
			w.plain[key] = pick(random, plainWishes[key]...)
		}
		if w.plain["balloon"] > w.plain["memory"] { // both have four digits
			delete(w.plain, "balloon")
		}
	}
	return w
}

func (w wish) editDisk(random *rand.Rand, key string) {
	d, found := w.disks[key]
	switch n := random.IntN(10); {
	case !found:
		d = newDisk(random)
	case n == 0:
		delete(w.disks, key)
		return
	}
	for range 1 + random.IntN(2) {
		switch random.IntN(4) {
		case 0:
			d.storage = pick(random, storages...)
			d.isQcow2 = found && d.storage == "local" && random.IntN(2) == 0
		case 1:
			d.gib = max(d.gib+pick[int64](random, 4, 4, 4, -2), 4)
		case 2:
			d.cold = pick(random, coldParts...)
		case 3:
			d.live = pick(random, liveParts...)
		}
	}
	w.disks[key] = d
}

// config is the wish as the user writes it, without its CPU.
func (w wish) config() map[string]string {
	config := map[string]string{"vmid": vmid, "start": "true", "unique": "0", "import-working-storage": "local"}
	maps.Copy(config, w.plain)
	maps.Copy(config, w.nics)
	for key, d := range w.disks {
		parts := []string{fmt.Sprintf("%s:%d", d.storage, d.gib), d.cold, d.live}
		if w.images[key] != "" {
			parts = append(parts, "import-from="+w.images[key])
		}
		if d.isQcow2 {
			parts = append(parts, "format=qcow2")
		}
		config[key] = strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ",")
	}
	if w.spareKey != "" {
		config[w.spareKey] = fakeproxmox.Spare
		if config["boot"] != "" {
			config["boot"] += ";" + w.spareKey
		}
	}
	if w.numaCPUs != 0 {
		config["numa"], config["numa0"] = "1", fmt.Sprintf("cpus=0-%d,memory=%s", w.numaCPUs-1, w.plain["memory"])
	}
	if w.cd != "" {
		config[w.cdKey] = w.cd
	}
	if w.cloudInitKey != "" {
		config[w.cloudInitKey] = "local-lvm:cloudinit"
	}
	return config
}

func partsOf(text string) []string { return strings.Split(text, ",") }

// requireMet checks that the running guest has all of the wish, and none of what
// the user once had and dropped.
func (w wish) requireMet(t testing.TB, guest fakeproxmox.Guest) {
	has := guest.Config
	for _, key := range diskKeys {
		d, wanted := w.disks[key]
		require.Equal(t, wanted, has[key] != "", key)
		if wanted {
			require.Equal(t, d.gib<<30, guest.Disks[key].Bytes, key)
			require.Regexp(t, "^"+d.storage+":", has[key], key)
			require.True(t, !d.isQcow2 || strings.HasSuffix(guest.Disks[key].Name, ".qcow2"), key)
			want := slices.DeleteFunc([]string{guest.Disks[key].Name, fmt.Sprintf("size=%dG", d.gib), strings.Replace(d.cold, "=off", "=0", 1), d.live}, func(part string) bool { return part == "" })
			require.ElementsMatch(t, want, partsOf(has[key]), key)
		}
	}
	for _, key := range spareKeys {
		require.Equal(t, key == w.spareKey, has[key] != "", key)
	}
	require.Equal(t, w.config()["numa0"], has["numa0"])
	for _, key := range nicKeys {
		require.ElementsMatch(t, partsOf(w.nics[key]), partsOf(strings.Replace(has[key], "="+macOf(has[key]), "", 1)), key)
	}
	require.Equal(t, w.cd, partsOf(has["ide2"])[0], "the CD")
	for _, key := range []string{"ide0", "ide1"} {
		require.Equal(t, key == w.cloudInitKey, strings.Contains(has[key], "cloudinit"), key)
	}
	for key := range plainWishes {
		switch want, isSet := w.config()[key]; {
		case key == "vmgenid", key == "boot" && !isSet: // the server's own
		case key == "onboot":
			require.Equal(t, isSet, has[key] == "1", key)
		case key == "smbios1":
			require.Equal(t, isSet, strings.Contains(has[key], "serial=YWJj"), has[key])
		default:
			require.ElementsMatch(t, partsOf(want), partsOf(has[key]), key)
		}
	}
	count := func(text string) int { n, _ := strconv.Atoi(text); return n }
	require.Equal(t, max(w.cores, 1), max(count(has["cores"]), 1), "cores")
	require.Equal(t, cmp.Or(w.online, w.cores, 1), cmp.Or(count(has["vcpus"]), w.cores, 1), "vcpus")
}

func macOf(nic string) string {
	_, address, _ := strings.Cut(partsOf(nic)[0], "=")
	return address
}
