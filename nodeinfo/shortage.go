package nodeinfo

import (
	"strconv"
	"strings"
)

// shortage says, with figures, why there is no room for a guest.
func (p *Placer) shortage(r Request) string {
	missingMemory := r.MemoryBytes
	for _, cell := range p.cells {
		missingMemory -= min(cell.bytes[r.HugePageBytes], missingMemory)
	}
	noun, vcpusEach := p.countCoresIn(r)
	neededCores := plural(int64((r.VCPUs+vcpusEach-1)/vcpusEach), noun)
	freeCores := func(cell *freeCell) int64 { return int64(r.vcpusOn(cell.cores...) / vcpusEach) }
	neededMemory := formatBytes(r.MemoryBytes) + " of memory"
	freeMemory := func(cell *freeCell) string { return formatBytes(cell.bytes[0]) }
	if size := r.HugePageBytes; size != 0 {
		neededMemory = plural(r.MemoryBytes/size, "huge page") + " of " + formatBytes(size)
		freeMemory = func(cell *freeCell) string { return plural(cell.bytes[size]/size, "page") }
	}

	switch {
	case r.vcpusOn(p.cores...) < r.VCPUs:
		return p.needs(neededCores, func(cell *freeCell) string { return strconv.FormatInt(freeCores(cell), 10) })
	case missingMemory > 0:
		return p.needs(neededMemory, freeMemory)
	}
	return p.needs(neededCores+" with "+neededMemory+" in the same cells", func(cell *freeCell) string {
		return plural(freeCores(cell), noun) + " and " + freeMemory(cell)
	})
}

// countCoresIn returns what to count for a guest, and the vCPUs that each carries.
// That is cores, unless they differ in size.
func (p *Placer) countCoresIn(r Request) (noun string, vcpusEach int) {
	switch {
	case r.NoSiblings:
		return "core", 1
	case len(p.coreSizes) > 1:
		return "CPU", 1
	}
	return "core", p.coreSizes[0]
}

func (p *Placer) needs(what string, free func(*freeCell) string) string {
	cells := make([]string, len(p.cells))
	for n, cell := range p.cells {
		cells[n] = "cell " + strconv.Itoa(cell.id) + " has " + free(cell) + " free"
	}
	text := "needs " + what + ", and " + strings.Join(cells, ", ")
	if p.cellsShareCores {
		text += "; some of those cores are the same"
	}
	return text
}

func plural(count int64, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return strconv.FormatInt(count, 10) + " " + noun
}

// formatBytes is exact, so that a need never reads the same as what falls short of it.
func formatBytes(bytes int64) string {
	units := []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for bytes != 0 && bytes%1024 == 0 && len(units) > 1 {
		bytes, units = bytes/1024, units[1:]
	}
	return strconv.FormatInt(bytes, 10) + " " + units[0]
}
