package proxmoxattr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/preset"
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
	sent := map[string]string{}
	for _, s := range settings {
		sent[s.Key] = s.After
	}
	var warnings []string
	for _, s := range settings {
		b, isDisk := busOf(s.Key)
		held := b.parse(s.Before)
		if !isDisk || !held.isImage() || held.isCD() || s.After != "" && b.parse(s.After).keeps(held) {
			continue
		}
		if key := keyOf(held, s.Key, func(key string) string { return sent[key] }); key != "" {
			warnings = append(warnings, s.Key+" will be detached, and its volume, "+held.volume+", attached as "+key+".")
		} else {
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

func textOf(doc computeattr.Blob, key string) string { return pve.Config{Doc: doc}.Text(key) }

func isOn(text string) bool {
	on, _ := preset.Bool(text)
	return on
}
