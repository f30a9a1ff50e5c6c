package kubevirtattr

import (
	"cmp"
	"math"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
)

// minMemory is the least that KubeVirt accepts.
const minMemory = 1_000_000

// minHarvesterGuest is the least that Harvester's webhook leaves a guest.
const minHarvesterGuest = 10 << 20

// DecodeMemory returns the bytes that the guest sees: memory.guest, or else the
// request, the limit or one huge page. It returns 0 if doc has none of them.
// A document that the cluster would refuse is an error, and so is an instancetype.
func (f Flavor) DecodeMemory(doc computeattr.Blob) (bytes int64, err error) {
	d := f.sizedDocument(doc)
	if bytes = f.decodeMemory(d); d.Err() != nil {
		return 0, d.Err()
	}
	return bytes, nil
}

func (f Flavor) decodeMemory(d document) int64 {
	d.checkParents(f.memoryPaths()...)
	for _, path := range f.memoryPaths() {
		if amount := d.bytes(path); amount != 0 && amount < minMemory {
			d.fail(path, "must be at least 1M; a bare number is bytes, and m is thousandths of a byte")
		}
	}
	path, bytes := d.firstAmount(f.memoryPaths()...)
	if f == Harvester && bytes != 0 && bytes < minHarvesterGuest {
		d.fail(path, "Harvester needs at least 10Mi for the guest")
	}
	if f != Harvester { // Harvester's webhook rewrites the request.
		d.checkWithinLimit(memoryRequestPath)
	}
	d.checkMemoryFits()
	return cmp.Or(bytes, d.pageSize())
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
// keeps the reserve that base shows above memory.guest. On a Harvester VM with
// hotplug only memory.guest is set, since a new limit would need a restart.
func (f Flavor) EncodeMemory(base computeattr.Blob, bytes int64) (computeattr.Blob, error) {
	d := f.sizedDocument(base)
	if bytes < minMemory {
		d.fail(guestPath, "%d bytes is below the minimum of 1M", bytes)
	}
	d.checkWholePages(guestPath, bytes)
	if f == Harvester && d.hasHarvesterHotplug() {
		d.setBytes(guestPath, bytes)
	} else {
		f.resize(d, bytes)
	}
	f.decodeMemory(d) // What stays of base must allow the size.
	return d.Blob()
}

func (f Flavor) resize(d document, bytes int64) {
	_, was := d.firstAmount(f.memoryPaths()...)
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
}

// firstAmount returns the first of the paths that holds some bytes.
func (d document) firstAmount(paths ...string) (path string, bytes int64) {
	for _, path := range paths {
		if bytes := d.bytes(path); bytes != 0 {
			return path, bytes
		}
	}
	return "", 0
}

func (d document) setBytes(path string, bytes int64) {
	d.Set(path, quantity.Kubernetes.Format(quantity.FromInt(bytes)))
}

func (d document) pageSize() int64 {
	if d.value(pageSizePath).Text() == "" {
		return 0
	}
	return d.bytes(pageSizePath)
}

func (d document) checkWithinLimit(path string) {
	if limit := d.bytes(memoryLimitPath); limit != 0 && d.bytes(path) > limit {
		d.fail(path, "exceeds the memory limit")
	}
}

// checkMemoryFits repeats KubeVirt's checks of the hotplug ceiling and the huge pages.
func (d document) checkMemoryFits() {
	if ceiling := d.bytes(maxGuestPath); ceiling != 0 && d.bytes(guestPath) > ceiling {
		d.fail(guestPath, "exceeds maxGuest; raise that too, which needs a restart")
	}
	d.checkWholePages(d.firstAmount(memoryRequestPath, guestPath, memoryLimitPath))
}

func (d document) checkWholePages(path string, bytes int64) {
	if page := d.pageSize(); page != 0 && bytes%page != 0 {
		d.fail(path, "must be a multiple of hugepages.pageSize")
	}
}
