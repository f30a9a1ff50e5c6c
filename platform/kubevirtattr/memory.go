package kubevirtattr

import (
	"math"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
)

// minMemory is the least that KubeVirt accepts.
const minMemory = 1_000_000

// minHarvesterGuest is the least that Harvester's webhook leaves a guest.
const minHarvesterGuest = 10 << 20

// DecodeMemory returns the bytes that the guest sees: memory.guest, or else the
// request or the limit. It returns 0 if doc has none of them.
func (f Flavor) DecodeMemory(doc computeattr.Blob) (bytes int64, err error) {
	d := newDocument(doc)
	if bytes = f.decodeMemory(d); d.Err() != nil {
		return 0, d.Err()
	}
	return bytes, nil
}

func (f Flavor) decodeMemory(d document) (bytes int64) {
	d.checkParents(f.memoryPaths()...)
	for _, path := range f.memoryPaths() {
		amount := d.bytes(path)
		if amount != 0 && amount < minMemory {
			d.fail(path, "must be at least 1M; a bare number is bytes, and m is thousandths of a byte")
		}
		if bytes == 0 {
			bytes = amount
			if f == Harvester && amount != 0 && amount < minHarvesterGuest {
				d.fail(path, "Harvester needs at least 10Mi for the guest")
			}
		}
	}
	if f != Harvester { // whose webhook rewrites the request
		d.checkWithinLimit(memoryRequestPath)
	}
	return bytes
}

// memoryPaths are the places that give the guest's size, the strongest first.
func (f Flavor) memoryPaths() []string {
	if f == Harvester {
		return []string{guestPath, memoryLimitPath, memoryRequestPath}
	}
	return []string{guestPath, memoryRequestPath, memoryLimitPath}
}

// EncodeMemory returns base with the guest's size set. It goes wherever base
// has the old size, or else to memory.guest.
//
// Harvester derives the size from the limit, so there the limit is set too, and
// keeps the reserve that base shows above memory.guest.
func (f Flavor) EncodeMemory(base computeattr.Blob, bytes int64) (computeattr.Blob, error) {
	d := newDocument(base)
	if bytes < minMemory {
		d.fail(guestPath, "%d bytes is below the minimum of 1M", bytes)
	}
	var was int64
	for _, path := range f.memoryPaths() {
		if was == 0 {
			was = d.bytes(path)
		}
	}
	reserve := max(d.bytes(memoryLimitPath)-was, 0)
	for _, path := range f.memoryPaths() {
		if was != 0 && d.bytes(path) == was {
			d.setBytes(path, bytes)
		}
	}
	switch {
	case f == Harvester && bytes > math.MaxInt64-reserve:
		d.fail(memoryLimitPath, "with the reserve it must be below 8Ei")
	case f == Harvester:
		d.setBytes(memoryLimitPath, bytes+reserve)
	case was == 0:
		d.setBytes(guestPath, bytes)
	}
	d.checkWithinLimit(guestPath)
	f.decodeMemory(d) // what stays of base must allow the size
	return d.Blob()
}

func (d document) setBytes(path string, bytes int64) {
	d.Set(path, quantity.Kubernetes.Format(quantity.FromInt(bytes)))
}

func (d document) checkWithinLimit(path string) {
	if limit := d.bytes(memoryLimitPath); limit != 0 && d.bytes(path) > limit {
		d.fail(path, "exceeds the memory limit")
	}
}
