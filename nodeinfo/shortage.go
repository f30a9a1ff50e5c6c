package nodeinfo

import (
	"strconv"
	"strings"
)

// shortage says, with figures, why there is no room for the guest.
func (s *search) shortage() string {
	noun, vcpusEach := "core", s.coreSizes[0]
	if s.NoSiblings {
		vcpusEach = 1
	} else if len(s.coreSizes) > 1 {
		noun, vcpusEach = "CPU", 1 // Cores that differ in size are no measure.
	}
	cores := plural(int64((s.VCPUs+vcpusEach-1)/vcpusEach), noun)
	memory, amount := formatBytes(s.MemoryBytes)+" of memory", formatBytes
	if size := s.HugePageBytes; size != 0 {
		memory = plural(s.MemoryBytes/size, "huge page") + " of " + formatBytes(size)
		amount = func(bytes int64) string { return plural(bytes/size, "page") }
	}
	missingBytes := s.MemoryBytes
	for _, cell := range s.cells {
		missingBytes -= min(cell.bytes[s.HugePageBytes], missingBytes)
	}

	lacksCores := s.vcpusOn(s.cores...) < s.VCPUs
	var needs string
	var cells []string
	for _, cell := range s.cells {
		freeCores, freeBytes := s.vcpusOn(cell.cores...)/vcpusEach, cell.bytes[s.HugePageBytes]
		var free string
		switch {
		case lacksCores:
			needs, free = cores, strconv.Itoa(freeCores)
		case missingBytes > 0:
			needs, free = memory, amount(freeBytes)
		default:
			needs, free = cores+" with "+memory+" in the same cells", plural(int64(freeCores), noun)+" and "+amount(freeBytes)
		}
		cells = append(cells, "cell "+strconv.Itoa(cell.id)+" has "+free+" free")
	}
	text := "needs " + needs + ", and " + strings.Join(cells, ", ")
	if s.cellsShareCores {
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
