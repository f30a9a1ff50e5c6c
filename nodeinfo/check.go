package nodeinfo

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/computekit/computekit/cpu"
)

// ordinaryVCPUs is a count that KVM's usual machine types all allow.
const ordinaryVCPUs = 240

// Check says whether a guest with this CPU can run on the host, with the gravest
// finding first. It looks only at the fields that the spec sets: to include a
// platform's defaults, pass the result of [cpu.Platform.Effective].
func (i Info) Check(spec cpu.Spec) []Finding {
	c, err := newChecker(spec)
	if err != nil {
		return invalid(err)
	}
	return c.on(i.withSortedFlags()).check()
}

func invalid(err error) (findings []Finding) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			findings = append(findings, invalid(each)...)
		}
		return findings
	}
	fault, _ := errors.AsType[*cpu.FieldError](err)
	fault = cmp.Or(fault, &cpu.FieldError{Err: err})
	return []Finding{{SeverityError, CodeInvalidSpec, fault.Field, fault.Err.Error()}}
}

// checker compares one valid guest with a host.
type checker struct {
	spec            cpu.Spec
	maximum, online int // vCPUs, or 0 if the spec sets no count

	host     *Info
	arch     string // the guest's
	isNative bool   // the guest shares the host's models and flags
	// hypervisor is zero unless the host has domain capabilities for the guest's kind of CPU.
	hypervisor Hypervisor
}

func newChecker(spec cpu.Spec) (checker, error) {
	counts, err := cpu.Platform{}.Effective(spec)
	c := checker{spec: spec.Normalize()}
	if err == nil && cmp.Or(spec.VCPUs, spec.Online, spec.Sockets, spec.Dies, spec.Clusters, spec.Cores, spec.Threads) != nil {
		c.maximum, c.online = *counts.VCPUs, *counts.Online
	}
	return c, err
}

// on returns a copy for one host, so that a guest is validated only once for many.
func (c checker) on(host *Info) checker {
	hypervisor := orZero(host.Hypervisor)
	c.host, c.arch = host, cmp.Or(orZero(c.spec.Arch), hypervisor.Arch, host.Arch)
	c.isNative = host.Arch == "" || family(c.arch) == family(host.Arch)
	if family(hypervisor.Arch) == family(c.arch) {
		c.hypervisor = hypervisor
	}
	return c
}

func (c checker) isX86() bool { return family(c.arch) == x86 }

func (c checker) check() (findings []Finding) {
	add := func(field cpu.Field, found Finding) (canRun bool) {
		if found != passed {
			found.Field = field
			findings = append(findings, found)
		}
		return found.Severity != SeverityError
	}
	// Models and flags mean nothing on a host that cannot run the architecture.
	if add(cpu.FieldArch, c.checkArch()) {
		add(cpu.FieldModel, c.checkModel())
		for _, flag := range slices.Sorted(maps.Keys(c.spec.Features)) {
			add(cpu.FieldFeatures, c.checkFlag(flag))
		}
		add(cpu.FieldThreads, c.checkThreads())
	}
	if c.maximum > 0 && add(cpu.FieldVCPUs, c.checkLimit()) {
		add(c.checkHostSize())
	}
	for _, found := range c.checkHostCPUs(orZero(c.spec.Affinity), nil) {
		add(cpu.FieldAffinity, found)
	}
	for _, found := range c.checkHostCPUs(allPinned(c.spec), c.spec.Pins) {
		add(cpu.FieldPins, found)
	}
	order := []Severity{SeverityError, SeverityWarning, SeverityUnverified}
	sortBy(findings, func(f Finding) int { return slices.Index(order, f.Severity) })
	return findings
}

// isEmulated reports whether emulation is the only listed way to run the guest.
func (c checker) isEmulated() bool {
	if c.arch != "" && c.arch == c.hypervisor.Arch {
		return c.hypervisor.Type == emulation
	}
	var types []string
	for _, guest := range c.host.guestsOf(c.arch) {
		types = append(types, guest.DomainTypes...)
	}
	return slices.Equal(slices.Compact(types), []string{emulation})
}

func (c checker) checkArch() Finding {
	isListed := c.arch == c.hypervisor.Arch || c.host.guestsOf(c.arch) != nil
	listsNoGuests := len(c.host.Guests) == 0
	is32On64 := c.host.Arch == "x86_64" && c.arch == "i686"
	switch {
	case c.spec.Arch == nil, c.arch == c.host.Arch:
	case c.isEmulated():
		return warn(CodeArchEmulated, "this host only emulates %s guests, which is slow; use a host of that architecture", c.arch)
	case isListed, listsNoGuests && is32On64:
	case listsNoGuests && c.isNative:
		return doubt(CodeArchUnverified, "whether it runs %s guests; check that on the host", c.arch)
	default:
		return fail(CodeArchUnsupported, "this host lists no way to run %s guests; change the architecture or the host", c.arch)
	}
	return passed
}

func (c checker) checkLimit() Finding {
	switch limit := cmp.Or(c.hypervisor.MaxVCPUs, c.largestMachine()); {
	case limit != nil && c.maximum > *limit:
		return fail(CodeVCPUsOverLimit, "%d vCPUs are more than the hypervisor's limit of %d; use fewer", c.maximum, *limit)
	case c.hypervisor.MaxVCPUs == nil && c.maximum > ordinaryVCPUs:
		return doubt(CodeVCPUsUnverified, "whether the machine type allows %d vCPUs; supply its domain capabilities", c.maximum)
	}
	return passed
}

// largestMachine returns the most vCPUs that any machine type allows, if all say.
func (c checker) largestMachine() *int {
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

func (c checker) checkHostSize() (cpu.Field, Finding) {
	const tooMany = "%d vCPUs are more than the host's %d logical CPUs, which is slow and which some platforms refuse; use fewer"
	field := cpu.FieldVCPUs
	if c.spec.Online != nil {
		field = cpu.FieldOnline
	}
	switch logical := c.host.LogicalCPUs; {
	case logical == nil:
		return field, doubt(CodeVCPUsUnverified, "how many CPUs it has; check that it has at least %d", c.online)
	case c.online > *logical && orZero(c.spec.Dedicated):
		return field, fail(CodeVCPUsOverHost, "%d dedicated vCPUs do not fit on %d logical CPUs; use fewer", c.online, *logical)
	case c.online > *logical:
		return field, warn(CodeVCPUsOverHost, tooMany, c.online, *logical)
	case c.maximum > *logical:
		return cpu.FieldVCPUs, warn(CodeVCPUsOverHost, tooMany, c.maximum, *logical)
	}
	return field, passed
}
