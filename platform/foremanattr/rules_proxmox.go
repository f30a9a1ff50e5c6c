package foremanattr

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/internal/preset"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/internal/same"
	"github.com/computekit/computekit/platform/internal/scalar"
)

const pluginIgnores = ignores + "its Proxmox plugin uses this only when it makes the VM; undo the change, or make a new VM with -replace"

func proxmoxRules() []rule {
	return append(proxmoxGuestRules(), rule{Path: "/node_id", Refuse: checkMigration})
}

var proxmoxGuestPreset = Proxmox.compile(proxmoxGuestRules)

func proxmoxGuestRules() []rule {
	const volume, nic = volumes + "/*", interfaces + "/*"
	// The plugin's forms post "" for what is not set.
	field := rule{Default: json.RawMessage(`""`), Forget: true}
	return slices.Concat(
		[]rule{{Path: "/*", Effect: computeattr.Refused, Advice: pluginIgnores}},
		preset.Each("", "config_attributes volumes_attributes", rule{Effect: computeattr.PowerCycle}),
		[]rule{{Path: proxmoxConfig, Refuse: checkConfigIsObject}},
		pve.Rules(proxmoxConfig),
		[]rule{
			{Path: proxmoxConfig + "/balloon", Equal: sameBalloon},
			{Path: proxmoxConfig + "/cpu_type", WriteOnly: true}, // with the flags, it comes back inside cpu
			{Path: "/node_id", Forget: true, Off: []string{"effect"}},
			{Path: "/pool", WriteOnly: true, Forget: true, Default: json.RawMessage(`""`), Off: []string{"effect"}},
			{Path: "/vmid", Equal: anyIf("", "0")},
			{Path: "/type", Equal: anyIf("")},
		},
		preset.Each(proxmoxConfig, strings.Join(flagKeys(), " "), rule{WriteOnly: true, Default: json.RawMessage(`"0"`)}),
		preset.Each("", "name start_after_create", rule{Ignore: true}),
		preset.Each("", "vmid type", rule{Forget: true, Effect: computeattr.Replace}),
		preset.Each("", "image_id ostemplate ostemplate_storage ostemplate_file", preset.CreateOnly(computeattr.Replace)),
		preset.Each("", "templated full_clone efidisk_attributes", preset.CreateOnly(computeattr.Refused)),

		preset.Each("", "volumes_attributes interfaces_attributes", rule{Off: []string{"ranked"}}), // see alignBySlot
		preset.Each(volume, "*", field),
		preset.Each(volume, "size", rule{Quantity: quantity.Binary, Unit: "G"}),
		preset.Each(volume, "volid", rule{Equal: anyIf(""), ReadFrom: volume + "/cdrom"}),
		preset.Each(volume, "cache", rule{Default: json.RawMessage(`"none"`), Equal: sameCache}),
		preset.Each(volume, "cdrom", rule{Equal: sameCD}),
		preset.Each(volume, "backup", preset.Flag(true)),
		preset.Each(volume, "_delete", rule{Default: json.RawMessage(`"0"`)}),
		preset.Each(volume, "id storage", preset.Unreported(anyIf(""), computeattr.Live)), // a CD drive has neither
		preset.Each(volume, "controller device storage_type", preset.CreateOnly(computeattr.PowerCycle)),
		preset.Each(volume, "size storage backup cdrom", preset.Live()),

		// A VM is made with the host's own NICs, and the next update must set these.
		preset.Each("", "interfaces_attributes", rule{Off: []string{"effect", "echo"}}),
		preset.Each(nic, "id", rule{Forget: true}),
		preset.Each(nic, "mac", rule{Equal: same.OrChosen(same.Folded), Forget: true}),
		preset.Each(nic, "mac ip ip6", rule{Default: json.RawMessage(`""`)}),
		preset.Each(nic, "compute_attributes/*", rule{Default: json.RawMessage(`""`)}),
		preset.Each(nic+"/compute_attributes", "firewall link_down dhcp dhcp6", preset.Flag(false)),
		// On an update the plugin reads these only under compute_attributes.
		preset.Each(nic, nicOptions, preset.CreateOnly(computeattr.PowerCycle)),

		preset.Each(proxmoxConfig, "cpu_type "+strings.Join(flagKeys(), " "), rule{Refuse: checkCPUKeys}),
		preset.Each(proxmoxConfig, "scsi* sata* virtio* ide* mp* rootfs", rule{Refuse: checkNoDisk}),
		preset.Each("", "volumes_attributes", rule{Refuse: itemChecks{checkNewVolume, checkVolumeEdit, checkDetach}.refuse}),
		preset.Each("", "interfaces_attributes", rule{Refuse: itemChecks{checkNewNIC, checkNICEdit, checkDetach}.refuse}),
	)
}

func checkConfigIsObject(t computeattr.Transition) error {
	if kind := t.New.Kind(); t.Path == proxmoxConfig && kind != computeattr.Absent && kind != computeattr.Object {
		return fmt.Errorf("must be an object, not a JSON %v", kind)
	}
	return nil
}

func checkNoDisk(t computeattr.Transition) error {
	if isDiskKey(strings.Split(t.Path, "/")[2]) {
		return refusal(ignores + "in an update, its Proxmox plugin takes a disk only under volumes_attributes")
	}
	return nil
}

func checkCPUKeys(t computeattr.Transition) error {
	_, err := withPluginKeys(pve.CPUString{}, t.Input.Config)
	return err
}

// checkMigration refuses a new node beside any other change.
func checkMigration(t computeattr.Transition) (err error) {
	in := t.Input
	if t.Path != "/node_id" || t.New.Kind() > computeattr.String || scalar.IsBlank(t.New) {
		return errors.New("must be the name of a node")
	}
	if in.Config, err = in.Config.Without("/node_id"); err != nil {
		return err
	}
	rest, err := proxmoxGuestPreset().Plan(in)
	if err == nil && !rest.IsEmpty() && has(in.Remote, "/node_id") {
		return errors.New("the plugin applies nothing else when it migrates a VM: change the node in an apply of its own")
	}
	return err
}

// sameBalloon knows that the plugin takes a large number as bytes.
func sameBalloon(config, remote computeattr.Value) bool {
	sent, _ := scalar.Whole(config.Text())
	stored, _ := scalar.Whole(remote.Text())
	return same.Number(config, remote) || sent >= scalar.MiB.Bytes && sent/scalar.MiB.Bytes == stored
}

func sameCache(config, remote computeattr.Value) bool {
	isNone := func(cache computeattr.Value) bool { return scalar.IsBlank(cache) || cache.Text() == "none" }
	return config.Equal(remote) || isNone(config) && isNone(remote)
}

// sameCD knows that "image" comes back as the image's volume.
func sameCD(config, remote computeattr.Value) bool {
	return config.Equal(remote) || config.Text() == "image" && strings.Contains(remote.Text(), ":")
}
