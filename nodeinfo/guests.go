package nodeinfo

import (
	"slices"
	"strings"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/cpu"
)

// emulation is the domain type that runs a guest without the hardware's help.
const emulation = "qemu"

// Guest is a kind of guest that the host can run.
type Guest struct {
	// OSType is "hvm" for a virtual machine, "exe" for a container, or "xen".
	OSType string `json:"os_type"`
	Arch   string `json:"arch"`
	// DomainTypes are the ways to run it, such as "kvm", or "qemu" for emulation.
	DomainTypes []string  `json:"domain_types"`
	Machines    []Machine `json:"machines,omitempty"`
}

// Machine is a machine type.
type Machine struct {
	Name string `json:"name"`
	// Canonical is set on an alias: the versioned name that libvirt stores for it.
	Canonical  string `json:"canonical,omitempty"`
	MaxVCPUs   *int   `json:"max_vcpus,omitempty"`
	Deprecated bool   `json:"deprecated,omitempty"`
}

// MachineAliases maps each machine alias of a guest architecture to the name
// that this host stores for it: "q35" to "pc-q35-8.2". The result suits
// the Aliases field of a computeattr.Rule. An empty arch means the host's own.
func (i Info) MachineAliases(arch string) map[string]string {
	if arch == "" {
		arch = i.Arch
	}
	aliases := map[string]string{}
	for _, guest := range i.guestsOf(cpu.NormalizeArch(arch)) {
		for _, machine := range guest.Machines {
			if machine.Canonical != "" && aliases[machine.Name] == "" {
				aliases[machine.Name] = machine.Canonical
			}
		}
	}
	return aliases
}

func (i Info) guestsOf(arch string) []Guest {
	return slices.DeleteFunc(slices.Clone(i.Guests), func(guest Guest) bool { return guest.Arch != arch })
}

func readGuests(sources []libvirtxml.CapsGuest) []Guest {
	var guests []Guest
	for _, source := range sources {
		guest := Guest{OSType: strings.TrimSpace(source.OSType), Arch: cpu.NormalizeArch(source.Arch.Name)}
		// A domain type with an emulator of its own has its own machines, and
		// they are the ones that its guests get.
		var machines []libvirtxml.CapsGuestMachine
		for _, domain := range source.Arch.Domains {
			guest.DomainTypes = append(guest.DomainTypes, domain.Type)
			machines = append(machines, domain.Machines...)
		}
		guest.Machines = readMachines(append(machines, source.Arch.Machines...))
		guests = append(guests, guest)
	}
	return guests
}

// readMachines keeps the first machine of each name.
func readMachines(sources []libvirtxml.CapsGuestMachine) []Machine {
	var machines []Machine
	seen := map[string]bool{"": true}
	for _, source := range sources {
		name := strings.TrimSpace(source.Name)
		if seen[name] {
			continue
		}
		seen[name] = true
		machines = append(machines, Machine{
			Name: name, Canonical: source.Canonical,
			MaxVCPUs: known(max(source.MaxCPUs, 0)), Deprecated: source.Deprecated == "yes",
		})
	}
	return machines
}

// family groups the architectures that share CPU models and flags.
func family(arch string) string {
	switch arch {
	case "x86_64", "i686":
		return "x86"
	case "aarch64", "armv7l", "armv6l":
		return "arm"
	case "ppc64", "ppc64le", "ppc":
		return "ppc"
	case "s390x", "s390":
		return "s390"
	}
	return arch
}
