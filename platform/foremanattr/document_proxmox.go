package foremanattr

import (
	"cmp"
	"maps"
	"strconv"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/pve"
)

func prepareProxmox(in computeattr.Input) (_ computeattr.Input, err error) {
	for _, path := range []string{volumes, interfaces} {
		if in.Remote.IsEmpty() { // a create has no changes to refuse
			for _, change := range wholeItems(computeattr.Transition{Path: path, New: valueAt(in.Config, path)}) {
				err = cmp.Or(err, checkParts(change.path, change.after.fields))
			}
		}
		if !in.Applied.IsEmpty() {
			in = alignBySlot(in, path)
		}
	}
	if err == nil {
		in.Remote, err = withUnreported(in.Remote, in.Applied)
	}
	if err != nil {
		return in, err
	}
	return pve.Prepare(proxmoxConfig, in)
}

// reportedSettings are the keys of a guest's config that fog reads back.
const reportedSettings = `agent arch balloon bios boot bootdisk bwlimit cicustom cipassword citype ciuser cmode console cores cpu
	cpulimit cpuunits description force hostname keyboard kvm lock memory name nameserver numa onboot ostype password pool scsihw
	searchdomain shares smbios1 sockets sshkeys startup storage swap template tty unprivileged vcpus vga`

// withUnreported gives remote the last applied value of each other key, such as
// tags. The plugin sends those, so they can be edited and dropped, but never shows them.
func withUnreported(remote, applied computeattr.Blob) (computeattr.Blob, error) {
	e, shown := remote.Edit(), maps.Collect(valueAt(remote, proxmoxConfig).Members())
	for key, value := range valueAt(applied, proxmoxConfig).Members() {
		if _, isShown := shown[key]; len(shown) > 0 && !isShown && !isCPUKey(key) && !isDiskKey(key) && !isOneOf(pve.StoredKey(key), reportedSettings) {
			e.Set(proxmoxConfig+computeattr.Pointer(key), value)
		}
	}
	return e.Blob()
}

// slotNumbers gives each of Proxmox's devices one number in all documents of a
// plan, so that positions pair items by slot. Foreman lists devices in an order of
// its own, and one that comes or goes shifts the rest.
type slotNumbers struct {
	bySlot map[string]int
	taken  map[int]bool
	next   int
}

// alignBySlot renumbers a collection after Config's, if each of its items names a slot of its own.
func alignBySlot(in computeattr.Input, path string) computeattr.Input {
	numbers := slotNumbers{bySlot: map[string]int{}, taken: map[int]bool{}}
	for _, device := range childrenOf(valueAt(in.Config, path)) {
		if _, isKnown := numbers.bySlot[identityOf(device)]; isKnown || identityOf(device) == "" {
			return alignByRank(in, path)
		}
		numbers.of(device)
	}
	aligned := in
	for _, doc := range []*computeattr.Blob{&aligned.Previous, &aligned.Applied, &aligned.Remote, &aligned.Echo} {
		var ok bool
		if *doc, ok = renumber(*doc, path, func(_ int, device item) int { return numbers.of(device) }); !ok {
			return in
		}
	}
	return aligned
}

// alignByRank gives Foreman's items the numbers of the last apply's, if they are as many.
func alignByRank(in computeattr.Input, path string) computeattr.Input {
	applied := itemsAt(in.Applied, path)
	for _, doc := range []*computeattr.Blob{&in.Remote, &in.Echo} {
		if stored := itemsAt(*doc, path); len(stored) == len(applied) {
			*doc, _ = renumber(*doc, path, func(rank int, _ item) int { return applied[rank].position })
		}
	}
	return in
}

// of returns a device's number: its slot's, or else its own position if that is free.
func (n *slotNumbers) of(device item) int {
	slot, number := identityOf(device), device.position
	if known, isKnown := n.bySlot[slot]; isKnown {
		return known
	}
	if slot == "" {
		return number
	}
	for ; n.taken[number]; n.next++ {
		number = n.next
	}
	n.bySlot[slot], n.taken[number] = number, true
	return number
}

// renumber fails, and returns doc as it is, where two items would get one number.
func renumber(doc computeattr.Blob, path string, numberOf func(rank int, device item) int) (computeattr.Blob, bool) {
	devices, renumbered, isMoved := itemsAt(doc, path), map[string]computeattr.Value{}, false
	for rank, device := range devices {
		number := numberOf(rank, device)
		renumbered[strconv.Itoa(number)], isMoved = device.fields, isMoved || number != device.position
	}
	if !isMoved {
		return doc, true
	}
	if moved, err := doc.With(path, renumbered); err == nil && len(renumbered) == len(devices) {
		return moved, true
	}
	return doc, false
}
