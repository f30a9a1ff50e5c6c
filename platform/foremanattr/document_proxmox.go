package foremanattr

import (
	"strconv"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/pve"
)

func prepareProxmox(in computeattr.Input) (_ computeattr.Input, err error) {
	if in.Remote.IsEmpty() { // A create has no changes to refuse.
		for _, volume := range itemsAt(in.Config, volumes) {
			if err := checkParts(volumes+"/"+strconv.Itoa(volume.position), volume.fields); err != nil {
				return in, err
			}
		}
	}
	if !in.Applied.IsEmpty() {
		in = alignBySlot(alignBySlot(in, volumes), interfaces)
	}
	return pve.Prepare(proxmoxConfig, in)
}

// withUncut restores in Remote a field that fog cut short, where the user has now written
// just that short text. An edit from /srv/my-data to /srv/my would look done otherwise.
func withUncut(collection, field string) func(computeattr.Input) (computeattr.Input, error) {
	return func(in computeattr.Input) (_ computeattr.Input, err error) {
		applied, wanted := itemsBySlot(in.Applied, collection), itemsBySlot(in.Config, collection)
		for slot, device := range itemsBySlot(in.Remote, collection) {
			shown, full := device.text(field), applied[slot].text(field)
			if err == nil && full != shown && cutByFog(full) == shown && wanted[slot].text(field) == shown {
				in.Remote, err = in.Remote.With(collection+"/"+strconv.Itoa(device.position)+"/"+field, full)
			}
		}
		return in, err
	}
}

func itemsBySlot(doc computeattr.Blob, collection string) map[string]item {
	bySlot := map[string]item{}
	for _, device := range itemsAt(doc, collection) {
		bySlot[slotOf(device)] = device
	}
	return bySlot
}

func identityOf(i item) string {
	switch {
	case isCloudInit(i):
		return "cloudinit"
	case isCD(i):
		return cdSlot
	}
	if slot := slotOf(i); isDiskSlot(slot) || len(slot) > 3 && busOf(slot) == "net" {
		return slot
	}
	return ""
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
