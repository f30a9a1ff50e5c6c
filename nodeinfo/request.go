package nodeinfo

import (
	"errors"
	"fmt"
	"slices"

	"github.com/computekit/computekit/cpu"
)

// Request is what a guest asks of a host. VCPUs and MemoryBytes are required.
type Request struct {
	// Name is what errors call the guest.
	Name        string `json:"name,omitempty"`
	VCPUs       int    `json:"vcpus"`
	MemoryBytes int64  `json:"memory_bytes"`
	// HugePageBytes is the size of the huge pages that hold the memory, or 0 for none.
	HugePageBytes int64 `json:"huge_page_bytes,omitempty"`
	// NoSiblings gives each vCPU a core of its own, whose other threads stay idle.
	NoSiblings bool `json:"no_siblings,omitempty"`
	// NearCell is the cell to be in or nearest to, such as that of the guest's GPU.
	NearCell *int `json:"near_cell,omitempty"`

	// Arch, Model and Features are as in a [cpu.Spec], and must pass [Info.Check].
	Arch     string                `json:"arch,omitempty"`
	Model    string                `json:"model,omitempty"`
	Features map[string]cpu.Policy `json:"features,omitempty"`

	// Host is the name of the host that the guest is on now, for [Choose].
	Host string `json:"host,omitempty"`
}

// smallestHugePage is ARM's, in bytes.
const smallestHugePage = 64 << 10

// ErrDoesNotFit is in the error for a valid [Request] that a host cannot meet.
var ErrDoesNotFit = errors.New("does not fit")

func (r Request) validate(hosts ...*Placer) (checker, error) {
	if slices.ContainsFunc(hosts, func(p *Placer) bool { return p == nil || p.host == nil }) {
		return checker{}, errors.New("a Placer has no host; make it with NewPlacer")
	}
	guest, err := newChecker(cpu.Spec{VCPUs: &r.VCPUs, Arch: known(r.Arch), Model: known(r.Model), Features: r.Features})
	isPageSize := r.HugePageBytes >= smallestHugePage && r.HugePageBytes&(r.HugePageBytes-1) == 0
	switch {
	case err != nil:
	case r.MemoryBytes <= 0:
		err = fmt.Errorf("memory_bytes: must be above 0, not %d", r.MemoryBytes)
	case r.HugePageBytes != 0 && !isPageSize:
		err = fmt.Errorf("huge_page_bytes: %d is not the size of a huge page in bytes, as 2097152 is for 2 MiB", r.HugePageBytes)
	case r.HugePageBytes != 0 && r.MemoryBytes%r.HugePageBytes != 0:
		err = fmt.Errorf("memory_bytes: %d is not a whole number of %s pages", r.MemoryBytes, formatBytes(r.HugePageBytes))
	case r.NearCell != nil && *r.NearCell < 0:
		err = fmt.Errorf("near_cell: must be 0 or more, not %d", *r.NearCell)
	}
	if err != nil {
		return checker{}, fmt.Errorf("%s: %w", r.label(), err)
	}
	return guest, nil
}

func (r Request) label() string {
	if r.Name == "" {
		return "the guest"
	}
	return fmt.Sprintf("guest %.64q", r.Name)
}

func (r Request) doesNotFit(format string, args ...any) error {
	return fmt.Errorf("%s %w: %s", r.label(), ErrDoesNotFit, fmt.Sprintf(format, args...))
}

// vcpusOn returns how many of the guest's vCPUs these cores can carry.
func (r Request) vcpusOn(cores ...core) (total int) {
	if r.NoSiblings {
		return len(cores)
	}
	for _, c := range cores {
		total += len(c.cpus)
	}
	return total
}

// memoryUnit is the step in which the memory is divided between nodes: a huge
// page, or else the MiB that hypervisors count in, if the amount allows that.
func (r Request) memoryUnit() int64 {
	if r.HugePageBytes != 0 {
		return r.HugePageBytes
	}
	return gcd(r.MemoryBytes, 1<<20)
}
