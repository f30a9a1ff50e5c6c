package foremanattr

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/internal/pve"
	"github.com/computekit/computekit/internal/scalar"
)

func proxmoxRules() []rule {
	const volume, nic = volumes + "/*", interfaces + "/*"
	// The plugin's forms post "" for what is not set.
	field := rule{Default: json.RawMessage(`""`), Forget: true}
	return slices.Concat(
		pve.Rules(proxmoxConfig),
		[]rule{
			{Path: proxmoxConfig + "/balloon", Equal: sameBalloon},
			{Path: proxmoxConfig + "/cpu_type", WriteOnly: true}, // with the flags, it comes back inside cpu
			{Path: "/node_id", Forget: true, Off: []string{"effect"}},
			{Path: "/pool", WriteOnly: true, Forget: true, Default: json.RawMessage(`""`), Off: []string{"effect"}},
			{Path: "/vmid", Equal: anyIf("", "0")},
			{Path: "/type", Equal: anyIf("")},
		},
		scalar.Each(proxmoxConfig, strings.Join(flagKeys(), " "), rule{WriteOnly: true, Default: json.RawMessage(`"0"`)}),
		scalar.Each("", "name start_after_create", rule{Ignore: true}),
		scalar.Each("", "vmid type", rule{Forget: true, Effect: computeattr.Replace}),
		scalar.Each("", "image_id ostemplate ostemplate_storage ostemplate_file", scalar.CreateOnly(computeattr.Replace)),
		scalar.Each("", "templated full_clone efidisk_attributes", scalar.CreateOnly(computeattr.PowerCycle)),

		scalar.Each(volume, "*", field),
		scalar.Each(volume, "size", rule{Quantity: quantity.Binary, Unit: "G"}),
		scalar.Each(volume, "volid", rule{Equal: anyIf("")}),
		scalar.Each(volume, "cache", rule{Default: json.RawMessage(`"none"`), Equal: sameCache}),
		scalar.Each(volume, "cdrom", rule{Equal: sameCD}),
		scalar.Each(volume, "backup", scalar.Flag(true)),
		scalar.Each(volume, "_delete", rule{Default: json.RawMessage(`"0"`)}),
		scalar.Each(volume, "id storage", scalar.Unreported(anyIf(""), computeattr.Live)), // a CD drive has neither
		scalar.Each(volume, "controller device storage_type", scalar.CreateOnly(computeattr.PowerCycle)),
		scalar.Each(volume, "size storage backup cdrom", scalar.Live()),

		scalar.Each("", "interfaces_attributes", scalar.Live()),
		scalar.Each(nic, "mac", rule{Equal: scalar.OrChosen(scalar.SameFolded), Forget: true}),
		scalar.Each(nic, "mac ip ip6", rule{Default: json.RawMessage(`""`)}),
		scalar.Each(nic, "compute_attributes/*", rule{Default: json.RawMessage(`""`)}),
		scalar.Each(nic+"/compute_attributes", "firewall link_down dhcp dhcp6", scalar.Flag(false)),
		// On an update the plugin reads these only under compute_attributes.
		scalar.Each(nic, "model bridge tag rate queues firewall link_down", scalar.CreateOnly(computeattr.PowerCycle)),
	)
}

// sameBalloon knows that the plugin takes a large number as bytes.
func sameBalloon(config, remote computeattr.Value) bool {
	sent, _ := scalar.Whole(config.Text())
	stored, _ := scalar.Whole(remote.Text())
	return scalar.SameNumber(config, remote) || sent >= scalar.MiB.Bytes && sent/scalar.MiB.Bytes == stored
}

func sameCache(config, remote computeattr.Value) bool {
	isNone := func(cache computeattr.Value) bool { return scalar.IsBlank(cache) || cache.Text() == "none" }
	return config.Equal(remote) || isNone(config) && isNone(remote)
}

// sameCD knows that "image" comes back as the image's volume.
func sameCD(config, remote computeattr.Value) bool {
	return config.Equal(remote) || config.Text() == "image" && strings.Contains(remote.Text(), ":")
}
