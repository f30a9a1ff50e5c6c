package nodeinfo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/cpu"
)

// ordinaryVCPUs is a count that KVM's usual machine types all allow. Above it,
// only domain capabilities can tell.
const ordinaryVCPUs = 240

// Check says whether a guest with this CPU can run on the host. It looks only
// at the fields that the spec sets: to include a platform's defaults, pass the
// result of [cpu.Platform.Effective]. No findings means that every one of those
// checks passed. The findings come gravest first.
func (i Info) Check(spec cpu.Spec) []Finding {
	guest, err := newGuestCPU(spec)
	if err != nil {
		return invalid(err)
	}
	return newChecker(i.withSortedFlags(), guest).check()
}

// guestCPU is a valid spec with what follows from it on any host.
type guestCPU struct {
	spec cpu.Spec
	// maximum and online count its vCPUs. They are 0 if the spec sets no count.
	maximum, online int
}

func newGuestCPU(spec cpu.Spec) (guestCPU, error) {
	counts, err := cpu.Platform{}.Effective(spec)
	if err != nil {
		return guestCPU{}, err
	}
	guest := guestCPU{spec: spec.Normalize()}
	if cmp.Or(spec.VCPUs, spec.Online, spec.Sockets, spec.Dies, spec.Clusters, spec.Cores, spec.Threads) != nil {
		guest.maximum, guest.online = *counts.VCPUs, *counts.Online
	}
	return guest, nil
}

// invalid returns a finding for each problem that err joins.
func invalid(err error) (findings []Finding) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			findings = append(findings, invalid(each)...)
		}
		return findings
	}
	var field cpu.Field
	if fieldErr, ok := errors.AsType[*cpu.FieldError](err); ok {
		field, err = fieldErr.Field, fieldErr.Err
	}
	return []Finding{{SeverityError, CodeInvalidSpec, field, err.Error()}}
}

// checker collects the findings about one guest on one host.
type checker struct {
	guestCPU
	host *Info
	arch string // the guest's
	// isNative says that the guest shares the host's models and flags.
	isNative, isX86 bool
	// hypervisor is zero unless the host has domain capabilities for the guest's kind of CPU.
	hypervisor Hypervisor
	findings   []Finding
}

func newChecker(host *Info, guest guestCPU) *checker {
	hypervisor := orZero(host.Hypervisor)
	arch := cmp.Or(orZero(guest.spec.Arch), hypervisor.Arch, host.Arch)
	c := &checker{guestCPU: guest, host: host, arch: arch, isX86: family(arch) == "x86"}
	c.isNative = host.Arch == "" || family(arch) == family(host.Arch)
	if family(hypervisor.Arch) == family(arch) {
		c.hypervisor = hypervisor
	}
	return c
}

func (c *checker) check() []Finding {
	// Models and flags mean nothing on a host that cannot run the architecture.
	if c.checkArch(); !hasError(c.findings) {
		c.checkModel()
		c.checkFeatures()
	}
	c.checkVCPUs()
	c.checkHostCPUs()
	order := []Severity{SeverityError, SeverityWarning, SeverityUnverified}
	sortBy(c.findings, func(f Finding) int { return slices.Index(order, f.Severity) })
	return c.findings
}

func hasError(gravestFirst []Finding) bool {
	return len(gravestFirst) > 0 && gravestFirst[0].Severity == SeverityError
}

func (c *checker) report(severity Severity, code Code, field cpu.Field, format string, args ...any) {
	c.findings = append(c.findings, Finding{severity, code, field, fmt.Sprintf(format, args...)})
}

// archSupport reports whether the host lists a way to run the guest's architecture,
// and whether every such way is emulation.
func (c *checker) archSupport() (listed, emulated bool) {
	if h := c.hypervisor; h.Arch != "" && h.Arch == c.arch {
		return true, h.Type == emulation
	}
	guests := c.host.guestsOf(c.arch)
	var types []string
	for _, guest := range guests {
		types = append(types, guest.DomainTypes...)
	}
	return len(guests) > 0, slices.Equal(slices.Compact(types), []string{emulation})
}

func (c *checker) checkArch() {
	if c.spec.Arch == nil || c.arch == c.host.Arch {
		return
	}
	listed, emulated := c.archSupport()
	listsNoGuests := len(c.host.Guests) == 0
	is32On64 := c.host.Arch == "x86_64" && c.arch == "i686"
	switch {
	case emulated:
		c.report(SeverityWarning, CodeArchEmulated, cpu.FieldArch,
			"this host runs %s guests only by emulation, which is many times slower; for speed, use a host of that architecture", c.arch)
	case listed, listsNoGuests && is32On64:
	case listsNoGuests && c.isNative:
		c.report(SeverityUnverified, CodeArchUnverified, cpu.FieldArch,
			"the host's data does not say whether it runs %s guests; check that on the host", c.arch)
	default:
		c.report(SeverityError, CodeArchUnsupported, cpu.FieldArch,
			"this host is %s and lists no way to run %s guests; change the architecture, or use another host",
			cmp.Or(c.host.Arch, "of another architecture"), c.arch)
	}
}

func (c *checker) checkVCPUs() {
	maximum, online := c.maximum, c.online
	if maximum == 0 {
		return
	}
	onlineField := cpu.FieldVCPUs
	if c.spec.Online != nil {
		onlineField = cpu.FieldOnline
	}

	limit := cmp.Or(c.hypervisor.MaxVCPUs, c.largestMachine())
	if limit != nil && maximum > *limit {
		c.report(SeverityError, CodeVCPUsOverLimit, cpu.FieldVCPUs,
			"%d vCPUs are more than the hypervisor's limit of %d; use at most that many", maximum, *limit)
		return
	}
	if c.hypervisor.MaxVCPUs == nil && maximum > ordinaryVCPUs {
		c.report(SeverityUnverified, CodeVCPUsUnverified, cpu.FieldVCPUs,
			"%d vCPUs may be more than the machine type allows; supply the host's domain capabilities to check", maximum)
	}

	switch logical := c.host.LogicalCPUs; {
	case logical == nil:
		c.report(SeverityUnverified, CodeVCPUsUnverified, onlineField,
			"the host's data does not say how many CPUs it has; check that it has at least %d", online)
	case online > *logical && orZero(c.spec.Dedicated):
		c.report(SeverityError, CodeVCPUsOverHost, onlineField,
			"%d dedicated vCPUs do not fit on the host's %d logical CPUs; use fewer, or a larger host", online, *logical)
	case online > *logical:
		c.report(SeverityWarning, CodeVCPUsOverHost, onlineField,
			"%d vCPUs are more than the host's %d logical CPUs, which is slow and which some platforms refuse; use fewer, or a larger host",
			online, *logical)
	case maximum > *logical:
		c.report(SeverityWarning, CodeVCPUsOverHost, cpu.FieldVCPUs,
			"a maximum of %d vCPUs is more than the host's %d logical CPUs, which some platforms refuse; lower it, or use a larger host",
			maximum, *logical)
	}
}

// largestMachine returns the most vCPUs that any machine type allows, if all say.
func (c *checker) largestMachine() *int {
	var largest int
	for _, guest := range c.host.guestsOf(c.arch) {
		for _, machine := range guest.Machines {
			if machine.MaxVCPUs == nil {
				return nil
			}
			largest = max(largest, *machine.MaxVCPUs)
		}
	}
	return known(largest)
}

// some lists the first few items, so that a message stays readable.
func some[T int | string](items []T) string {
	const most = 12
	var words []string
	for _, item := range items[:min(len(items), most)] {
		words = append(words, fmt.Sprint(item))
	}
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(words, ", "), len(items)-most)
	}
	return strings.Join(words, ", ")
}
