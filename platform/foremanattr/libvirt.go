package foremanattr

import (
	"encoding/json"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/preset"
)

const libvirtCannotUpdate = ignores + "its libvirt compute resource cannot update a VM; undo the change, or make a new VM with -replace"

// libvirtUnread are the keys whose answer says nothing about the VM. Memory follows
// the balloon, and the rest come back as fog's defaults, whatever the domain has.
const libvirtUnread = "memory memory_size cpu domain_type hugepages guest_agent video virtio_rng firmware_features persistent"

// libvirtRules lists the paths that ask for a replacement one by one: under /**,
// a key that Foreman never reads back would destroy the VM on every apply.
func libvirtRules() []rule {
	const replace, nics = computeattr.Replace, "nics_attributes interfaces_attributes"
	return []rule{
		preparing(listSkippedVolumes, nameFirmware),
		// No update adds a disk, so an item that the user adds describes the one at its position.
		{Path: volumes, Ordered: true, Implied: true},
		// Nothing can be removed, and dropping a key must not cost the VM.
		{Path: "/*", Forget: true, Effect: computeattr.Refused, Advice: libvirtCannotUpdate},
		{Path: inVolume + "capacity", Quantity: quantity.Binary, Unit: "G", Effect: replace},
		// A mode and a model are alternatives, so the loss of one is a change.
		{Path: "/cpu", Default: json.RawMessage(`{"mode":"host-passthrough"}`), Off: []string{"forget"}},
		{Path: "/cpu/model/fallback", Default: json.RawMessage(`"allow"`)},
		{Path: "cpus" + inVolume + "pool_name", Equal: anyIf(""), Effect: replace},
		{Path: "cpus firmware display/type" + inVolume + "pool_name format_type", Default: blank},
		madeFrom("image_id", replace),
		// Foreman overwrites the first four, and the last grows as the guest writes.
		{Path: "name arch boot_order" + inVolume + "name allocation", Ignore: true},
		{Path: libvirtUnread, WriteOnly: true, Effect: replace, Refuse: checkFirstSeen},
		{Path: "memory memory_size", EffectOf: replaceUnlessHeld},
		pve.For("hugepages", preset.Flag(false)),
		pve.For("guest_agent persistent", preset.Flag(true)),
		// Not every version of fog reports these.
		{Path: "display/type" + inVolume + "format_type", Equal: preset.OrChosen(preset.SameFolded), ReadsAs: isUnreported, Effect: replace},
		{Path: "/secure_boot", Equal: preset.SameBool, ReadsAs: isUnreported, Effect: replace},
		firmware(replace),
		{Path: "/firmware", ReadsAs: func(config, remote computeattr.Value) bool {
			return isUnreported(config, remote) || readsAsEFI(config, remote)
		}},
		// NICs come back under another name, and the port as the one that libvirt chose.
		pve.For(nics, preset.CreateOnly(replace)),
		pve.For(nics, preset.Unreported(sameNICs, replace)),
		pve.For("display: port password", preset.CreateOnly(computeattr.Refused)),
	}
}

// listSkippedVolumes lists in Remote the volumes that Foreman passes over when it
// makes a VM, as if it had made them, so that they are no change.
func listSkippedVolumes(in *computeattr.Input) (err error) {
	var listed []computeattr.Value
	for _, volume := range itemsAt(in.Remote, volumes) {
		if !isSkipped(volume) {
			listed = append(listed, volume.fields)
		}
	}
	made := len(listed)
	for rank, volume := range itemsAt(in.Config, volumes) {
		if isSkipped(volume) {
			listed = slices.Insert(listed, min(rank, len(listed)), volume.fields)
		}
	}
	if len(listed) > made && preset.Has(in.Remote, volumes) {
		in.Remote, err = in.Remote.With(volumes, listed)
	}
	return err
}

func isSkipped(volume item) bool { return volume.text("_delete") == "1" && volume.text("id") == "" }

// replaceUnlessHeld spares a VM whose memory was changed outside to what the user now writes.
func replaceUnlessHeld(t computeattr.Transition) computeattr.Effect {
	if preset.Has(t.Input.Remote, "/max_memory_size") && hasMemory(t.Input) {
		return computeattr.Live
	}
	return computeattr.Replace
}

// checkFirstSeen takes a write-only value on trust after an import, unless the
// VM shows otherwise. One that is added later is not what the VM was made with.
func checkFirstSeen(t computeattr.Transition) error {
	path, in := top(t.Path), t.Input
	isTrusted := in.Previous.IsEmpty() || preset.Has(in.Previous, path)
	if path == "/memory" || path == "/memory_size" {
		isShown := preset.Has(in.Remote, "/max_memory_size")
		isTrusted = hasMemory(in) || isTrusted && !isShown
	}
	if isTrusted {
		return nil
	}
	return refusal(libvirtCannotUpdate)
}

// hasMemory reports whether the VM was made with Config's memory.
func hasMemory(in computeattr.Input) bool {
	wanted, wantedErr := decodeLibvirtMemory(in.Config)
	stored, storedErr := decodeLibvirtMemory(in.Remote)
	return wantedErr == nil && storedErr == nil && wanted == stored
}

// sameNICs compares two collections that the user wrote, in either spelling. A
// field that is dropped, or left blank as in a form, asks for nothing.
func sameNICs(config, previous computeattr.Value) bool {
	return slices.EqualFunc(itemsOf(config), itemsOf(previous), func(now, before item) bool {
		for key, value := range now.fields.Members() {
			isKept := key == "_delete" && value.Text() == "0"
			if !isKept && !preset.OrChosen(preset.SameScalar)(value, before.get(key)) {
				return false
			}
		}
		return true
	})
}
