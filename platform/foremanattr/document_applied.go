package foremanattr

import (
	"maps"
	"slices"
	"strconv"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/scalar"
)

// withFirmwareName gives Remote's efi the name that its secure_boot stands for,
// when the user changes to one of those. That tells whether the VM has it already.
func withFirmwareName(in computeattr.Input) (_ computeattr.Input, err error) {
	wanted := valueAt(in.Config, "/firmware")
	if in.Applied.IsEmpty() || !isUEFI(wanted) || wanted.Equal(valueAt(in.Applied, "/firmware")) {
		return in, nil
	}
	isSecure, isShown := scalar.Bool(valueAt(in.Remote, "/secure_boot").Text())
	if !isShown || valueAt(in.Remote, "/firmware").Text() != "efi" {
		return in, nil
	}
	name := "uefi"
	if isSecure && (wanted.Text() != name || !has(in.Config, "/secure_boot")) { // that key is compared by itself
		name = "uefi_secure_boot"
	}
	in.Remote, err = in.Remote.With("/firmware", name)
	return in, err
}

func isUEFI(name computeattr.Value) bool { return isOneOf(name.Text(), "uefi uefi_secure_boot") }

// isSkipped reports whether Foreman passes over an item when it makes a VM.
func (i item) isSkipped() bool { return i.text("_delete") == "1" && i.text("id") == "" }

// withSkippedVolumes lists in Remote and Echo the volumes that Foreman skipped,
// as if it had made them, so that they are no change. To mark a disk that exists is one.
func withSkippedVolumes(in computeattr.Input) (computeattr.Input, error) {
	configured, applied, skipped := itemsAt(in.Config, volumes), map[int]item{}, map[int]bool{}
	for _, volume := range itemsAt(in.Applied, volumes) {
		applied[volume.position], skipped[volume.position] = volume, volume.isSkipped()
	}
	isShorter := len(configured) < len(applied) // the rest may then have other numbers
	for _, volume := range configured {
		if old, isOld := applied[volume.position]; volume.isSkipped() && (!isOld || old.isSkipped()) {
			applied[volume.position], skipped[volume.position] = volume, true
		} else if !isShorter {
			skipped[volume.position] = false
		}
	}
	if in.Applied.IsEmpty() || !slices.Contains(slices.Collect(maps.Values(skipped)), true) {
		return in, nil
	}
	numbered := map[string]computeattr.Value{}
	for position, volume := range applied {
		numbered[strconv.Itoa(position)] = volume.fields
	}
	var err error
	if !valueAt(in.Config, volumes).Equal(valueAt(in.Applied, volumes)) {
		in.Applied, err = in.Applied.With(volumes, numbered)
	}
	for _, doc := range []*computeattr.Blob{&in.Remote, &in.Echo} {
		if err != nil || !has(*doc, volumes) {
			continue
		}
		made, listed := slices.DeleteFunc(itemsAt(*doc, volumes), item.isSkipped), map[string]computeattr.Value{}
		for _, position := range slices.Sorted(maps.Keys(applied)) {
			if skipped[position] {
				listed[strconv.Itoa(len(listed))] = applied[position].fields
			} else if len(made) > 0 {
				listed[strconv.Itoa(len(listed))], made = made[0].fields, made[1:]
			}
		}
		for _, volume := range made {
			listed[strconv.Itoa(len(listed))] = volume.fields
		}
		*doc, err = doc.With(volumes, listed)
	}
	return in, err
}
