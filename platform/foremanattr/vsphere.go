package foremanattr

import (
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/preset"
)

const (
	hotAdd         = "cpuHotAddEnabled memoryHotAddEnabled"
	vsphereIgnores = ignores +
		"on vSphere it updates only the name, CPUs, memory, hot-add and the size of an existing disk; make the change in vSphere"
)

func vsphereRules() []rule {
	const powerCycle = computeattr.PowerCycle
	return append(readNested("type"), []rule{
		// No update adds a device, so an item that the user adds describes one that the VM has.
		{Path: deviceLists, Ordered: true, Implied: true, Refuse: refuseAdditions(vsphereIgnores)},
		preparing(forgetIfDropped(volumes), forgetIfDropped(interfaces), nameFirmware),
		{Path: "/*", Effect: computeattr.Refused, Advice: vsphereIgnores},
		{Path: "/corespersocket", Default: json.RawMessage(`1`)},
		{Path: "/nvme_controllers", Default: json.RawMessage(`[]`)},
		{Path: "/annotation", Default: blank, TrimSpace: true},
		firmware(computeattr.Refused),
		{Path: "/hardware_version", Equal: anyIf("", "Default")},
		{Path: "/path", Equal: sameFolder},
		{Path: "/boot_order", Equal: sameBootOrder},
		{Path: inVolume + "size_gb", Equal: sameGiB, EffectOf: liveIfResized, Refuse: checkVSphereSize},
		{Path: inVolume + "datastore", Equal: anyIf("")}, // blank beside a storage pod
		{Path: inVolume + "name", Ignore: true},          // vSphere labels its disks itself
		// A network's name comes back as its id, and a clone has its image's guest id.
		{Path: "guest_id" + inNICOptions + "network", ServerDecides: true},
		{Path: "cluster resource_pool", Equal: anyIf(""), ReadsAs: isLastName},
		pve.For(hotAdd+" secure_boot virtual_tpm"+inVolume+"thin eager_zero", preset.Flag(false)),
		{Path: inNIC + "type", Equal: anyIf(""), Default: blank, ReadsAs: isUnreported},
		pve.For("scsi_controller_type"+inVolume+"storage_pod"+inNIC+"network", preset.CreateOnly(computeattr.Live)),
		pve.For("name", preset.Live()),
		{Path: "cpus corespersocket", Effect: powerCycle, Refuse: checkVSphereCPUs},
		{Path: "/memory_mb", Effect: powerCycle, Refuse: checkVSphereMemory},
		{Path: hotAdd, Effect: powerCycle, Refuse: checkBoolean},
		{Path: "cpus corespersocket memory_mb guest_id", Equal: anyIf("")},
		// Not guest_id or firmware: a clone has its image's, and so would every replacement.
		madeFrom("image_id", computeattr.Replace),
		// A VM cannot be without these, and Foreman has no way to reset them.
		{Path: `name cpus memory_mb guest_id firmware secure_boot virtual_tpm hardware_version annotation datacenter
			cluster resource_pool path boot_order scsi_controllers nvme_controllers` + inVolume + "*" + inNIC + "*", Forget: true},
	}...)
}

func liveIfResized(t computeattr.Transition) computeattr.Effect {
	if disk := t.Parent(); disk.Old.Kind() == computeattr.Object && disk.New.Kind() == computeattr.Object {
		return computeattr.Live
	}
	return computeattr.Refused
}

func checkVSphereSize(t computeattr.Transition) error {
	from, _ := wholeGiB(t.Old)
	disk := t.Parent()
	isNewToUser := !t.Input.Applied.IsEmpty() && disk.Previous.Kind() == computeattr.Absent
	switch to, isSize := wholeGiB(t.New); {
	case t.New.Kind() == computeattr.Absent:
	case !isSize:
		return errors.New("must be a number of GiB")
	case to < from:
		return errors.New("vSphere cannot shrink a disk: write its present size, or a larger one")
	case isNewToUser && disk.Old.Kind() != computeattr.Absent:
		return errors.New("no update adds a disk, and this one is not yours yet: to grow it, apply its present size first")
	}
	return nil
}

// checkVSphereCPUs judges the two counts that the VM would have.
func checkVSphereCPUs(t computeattr.Transition) error {
	in, counts := t.Input, new(computeattr.Editor)
	for _, path := range []string{"/cpus", "/corespersocket"} {
		if value, isSet := preset.Get(in.Config, path); isSet {
			counts.Set(path, value)
		} else if path == "/cpus" || preset.Has(in.Config, path) || !preset.Has(in.Previous, path) {
			counts.Set(path, preset.At(in.Remote, path))
		}
	}
	doc, err := counts.Blob()
	if err == nil {
		_, err = decodeVSphere(doc)
	}
	return err
}

func checkVSphereMemory(t computeattr.Transition) error {
	_, err := VSphere.DecodeMemory(t.Input.Config)
	return err
}

func checkBoolean(t computeattr.Transition) error {
	value, isSet := preset.Get(t.Input.Config, top(t.Path))
	if _, ok := preset.Bool(value.Text()); isSet && !ok {
		return errors.New("must be a boolean")
	}
	return nil
}

// wholeGiB reads a size as Foreman does, which cuts it at the first non-digit.
func wholeGiB(size computeattr.Value) (int64, bool) {
	text := strings.TrimSpace(size.Text())
	if n, ok := preset.Whole(text); ok {
		return n, true
	}
	return preset.Whole(strings.TrimSuffix(text, strings.TrimLeft(text, "0123456789")))
}

func sameGiB(config, remote computeattr.Value) bool {
	a, aOK := wholeGiB(config)
	b, bOK := wholeGiB(remote)
	return aOK && bOK && a == b || config.Equal(remote)
}

// isLastName knows that an object given by its path comes back by its name.
func isLastName(config, remote computeattr.Value) bool {
	return path.Base(config.Text()) == remote.Text()
}

// sameFolder skips the first segment, which is in the language of the vCenter.
func sameFolder(config, remote computeattr.Value) bool {
	belowRoot := func(folder computeattr.Value) string {
		text := strings.TrimSuffix(folder.Text(), "/")
		if _, rest, ok := strings.Cut(strings.TrimPrefix(text, "/"), "/"); ok && strings.HasPrefix(text, "/") {
			return rest
		}
		return text
	}
	return preset.IsBlank(config) || belowRoot(config) == belowRoot(remote)
}

// sameBootOrder knows that the order comes back without repeats.
func sameBootOrder(config, remote computeattr.Value) bool {
	var wanted, stored []string
	seen := map[string]bool{}
	for _, device := range config.Items() {
		if !seen[device.Text()] {
			seen[device.Text()], wanted = true, append(wanted, device.Text())
		}
	}
	for _, device := range remote.Items() {
		stored = append(stored, device.Text())
	}
	return len(wanted) > 0 && slices.Equal(wanted, stored) || config.Equal(remote)
}
