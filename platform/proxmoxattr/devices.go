package proxmoxattr

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/internal/scalar"
)

// MACs returns the address of each NIC of a config, by its key, such as "net0".
func MACs(config computeattr.Blob) map[string]string {
	addresses := map[string]string{}
	for key, value := range config.Members() {
		nic := pve.Split(expandNIC(value.Text()), "model")
		if address := cmp.Or(nic.Get("macaddr"), nic.Get("hwaddr")); address != "" && strings.HasPrefix(key, "net") {
			addresses[key] = address
		}
	}
	return addresses
}

// Volumes returns the volume of each disk of a config, by its key, such as "scsi0"
// or "unused0". It leaves out CDs, cloud-init drives and host devices.
func Volumes(config computeattr.Blob) map[string]string {
	volumes := map[string]string{}
	for key, value := range config.Members() {
		b, isDisk := busOf(key)
		if d := b.parse(value.Text()); (isDisk || strings.HasPrefix(key, "unused")) && d.isImage() && !d.isCD() {
			volumes[key] = d.volume
		}
	}
	return volumes
}

// Warnings names each disk that a plan takes from the guest, by dropping its key or
// by putting something else there.
func Warnings(plan computeattr.Plan) []string {
	settings, _ := pve.Changed(plan, "") // such a plan is never sent
	var warnings []string
	for _, s := range settings {
		b, isDisk := busOf(s.Key)
		if held := b.parse(s.Before); isDisk && held.isImage() && !held.isCD() && (s.After == "" || !b.parse(s.After).keeps(held)) {
			warnings = append(warnings, s.Key+" will be detached. Its volume, "+held.volume+", stays as an unused disk until the guest is destroyed.")
		}
	}
	return warnings
}

// Pending returns the keys whose value the guest gets only at its next power
// cycle. It needs a config that was read from GET pending; see [Parse].
func Pending(config computeattr.Blob) []string {
	current, _ := config.Get("/" + pve.Current)
	var keys []string
	for key := range current.Members() {
		keys = append(keys, key)
	}
	slices.Sort(keys)
	return keys
}

func knowsPending(config computeattr.Blob) bool {
	current, _ := config.Get("/" + pve.Current)
	return current.Kind() == computeattr.Object
}

// driveKeys are all the places for a CD.
var driveKeys = sync.OnceValue(func() (keys []string) {
	for name, count := range map[string]int{"ide": 4, "sata": 6, "scsi": 31} {
		for i := range count {
			keys = append(keys, name+strconv.Itoa(i))
		}
	}
	return keys
})

func isCloudInit(drive string) bool {
	return cloudInit.MatchString(pve.Split(drive, "file").Get("file"))
}

func textOf(doc computeattr.Blob, keys ...string) string {
	value, _ := doc.Get(computeattr.Pointer(keys...))
	return pve.FormValue(value)
}

func isOn(text string) bool {
	on, _ := scalar.Bool(text)
	return on
}
