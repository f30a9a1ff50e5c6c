package nodeinfo

import (
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr/quantity"
)

// shortage says, with figures, why there is no room for the guest.
func (s *search) shortage() error {
	noun, vcpusEach := "core", s.threads
	if s.NoSiblings {
		vcpusEach = 1
	} else if s.isHybrid {
		noun, vcpusEach = "CPU", 1 // Cores that differ in size are no measure.
	}
	needs, memory := plural((s.VCPUs+vcpusEach-1)/vcpusEach, noun), "memory"
	if s.HugePageBytes != 0 {
		memory = formatBytes(s.HugePageBytes) + " pages"
	}
	hasCores := s.vcpusOn(s.cores...) >= s.VCPUs
	if hasCores {
		needs += " with " + formatBytes(s.MemoryBytes) + " of " + memory + " in the same cells"
	}
	cells := strings.Join(transform(s.cells, func(cell *freeCell) string {
		cores := s.vcpusOn(cell.cores...) / vcpusEach
		free := strconv.Itoa(cores)
		if hasCores {
			free = plural(cores, noun) + " and " + formatBytes(cell.bytes[s.HugePageBytes])
		}
		return "cell " + strconv.Itoa(cell.id) + " has " + free + " free"
	}), ", ")
	if s.cellsShareCores {
		cells += "; some of those cores are the same"
	}
	return s.doesNotFit("needs %s, and %s", needs, cells)
}

func plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return strconv.Itoa(count) + " " + noun
}

// formatBytes is exact, so that a need never reads the same as what falls short of it.
func formatBytes(bytes int64) string {
	return quantity.Kubernetes.Format(quantity.FromInt(bytes)) + "B"
}
