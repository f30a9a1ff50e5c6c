package kubevirtattr

import (
	"cmp"
	"math"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
)

// minMemory is the least that KubeVirt accepts.
const minMemory = 1_000_000

// DecodeMemory returns the bytes that the guest sees: memory.guest, or else the request, the limit, one huge
// page or 0. A document that the cluster would refuse is an error, and so is an instancetype.
func (f Flavor) DecodeMemory(doc computeattr.Blob) (bytes int64, err error) {
	g := f.guest(doc)
	if bytes = g.memory(); g.Err() != nil {
		return 0, g.Err()
	}
	return bytes, nil
}

func (g guest) memory() int64 {
	for _, path := range g.memoryPaths() {
		if amount := g.bytes(path); amount != 0 && amount < minMemory {
			g.fail(path, "must be at least 1M; a bare number is bytes, and m is thousandths of a byte")
		}
	}
	path, bytes := g.firstAmount(g.memoryPaths()...)
	if g.flavor != Harvester { // Harvester's webhook rewrites the request.
		g.checkWithinLimit(memoryRequestPath)
	} else if bytes != 0 && bytes < 10<<20 {
		g.fail(path, "Harvester needs at least 10Mi for the guest")
	}
	g.checkMemoryFits()
	return cmp.Or(bytes, g.pageSize())
}

// memoryPaths are the places that give the guest's size, the strongest first.
func (g guest) memoryPaths() []string {
	if g.flavor == Harvester {
		return []string{guestPath, memoryLimitPath, memoryRequestPath}
	}
	return []string{guestPath, memoryRequestPath, memoryLimitPath}
}

// EncodeMemory returns base with the guest's size set, wherever base has the old size, or else in memory.guest.
//
// Harvester derives the size from the limit, so that is set too, and keeps its reserve above memory.guest. With
// Harvester's hotplug only memory.guest is set, since a new limit would need a restart.
func (f Flavor) EncodeMemory(base computeattr.Blob, bytes int64) (computeattr.Blob, error) {
	g := f.guest(base)
	if bytes < minMemory {
		g.fail(guestPath, "%d bytes is below the minimum of 1M", bytes)
	}
	g.checkWholePages(guestPath, bytes)
	if f == Harvester && g.hasHarvesterHotplug() {
		g.setBytes(guestPath, bytes)
	} else {
		g.resize(bytes)
	}
	g.memory() // What stays of base must allow the size.
	return g.Blob()
}

func (g guest) resize(bytes int64) {
	_, was := g.firstAmount(g.memoryPaths()...)
	reserve := max(g.bytes(memoryLimitPath)-was, 0)
	for _, path := range g.memoryPaths() {
		if was != 0 && g.bytes(path) == was {
			g.setBytes(path, bytes)
		}
	}
	switch {
	case g.flavor == Harvester && bytes > math.MaxInt64-reserve:
		g.fail(memoryLimitPath, "with the reserve it must be below 8Ei")
	case g.flavor == Harvester:
		g.setBytes(memoryLimitPath, bytes+reserve)
	case was == 0:
		g.setBytes(guestPath, bytes)
	}
	g.checkWithinLimit(guestPath)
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
