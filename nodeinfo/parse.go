package nodeinfo

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/xmldoc"
)

// capabilities is the part of libvirtxml.Caps that Info needs. The whole has
// numbers that overflow on real hosts in a 32-bit build.
type capabilities struct {
	UUID       string    `xml:"host>uuid"`
	Live       *struct{} `xml:"host>migration_features>live"`
	Transports []string  `xml:"host>migration_features>uri_transports>uri_transport"`
	Arch       string    `xml:"host>cpu>arch"`
	Model      string    `xml:"host>cpu>model"`
	Vendor     string    `xml:"host>cpu>vendor"`
	// The <features> block of Xen and the test driver has the hypervisor's modes, and not flags.
	Flags []feature `xml:"host>cpu>feature"`
	Cells []cellXML `xml:"host>topology>cells>cell"`

	Summary libvirtxml.CapsHostCPUTopology `xml:"host>cpu>topology"`
	Caches  []libvirtxml.CapsHostCacheBank `xml:"host>cache>bank"`
	Guests  []libvirtxml.CapsGuest         `xml:"guest"`
}

// Parse reads the output of "virsh capabilities", or of virConnectGetCapabilities.
func Parse(data []byte) (Info, error) {
	var caps capabilities
	if err := decode(data, "capabilities", "virsh capabilities", &caps); err != nil {
		return Info{}, err
	}
	info := Info{
		ID:     strings.TrimSpace(caps.UUID),
		Arch:   cpu.NormalizeArch(strings.TrimSpace(caps.Arch)),
		Model:  strings.TrimSpace(caps.Model),
		Vendor: strings.TrimSpace(caps.Vendor),

		LiveMigrationSupport:    new(caps.Live != nil),
		LiveMigrationTransports: strings.Fields(strings.Join(caps.Transports, " ")),
	}
	if info.Arch == "" && info.ID == "" && caps.Cells == nil {
		return Info{}, errors.New("the <capabilities> document describes no host: it has no <host><cpu><arch>")
	}
	info.setFeatures(caps.Flags)
	// Only on this architecture does libvirt list the flags outright.
	info.FeaturesComplete = info.Arch == "aarch64" && len(info.Features) > 0
	info.Guests = transform(caps.Guests, readGuest)
	if err := cmp.Or(info.readCells(caps.Cells), info.readCaches(caps.Caches)); err != nil {
		return Info{}, err
	}
	info.count(caps.Summary)
	return info, nil
}

// decode reads one of libvirt's documents. They are easy to mix up, so the
// error for the wrong kind names the command that prints the right one.
func decode[T any](data []byte, root, command string, document *T) error {
	err := xmldoc.Decode(data, root, document)
	if _, isWrongKind := errors.AsType[*xmldoc.RootError](err); isWrongKind {
		return fmt.Errorf("%w; use the output of %q", err, command)
	}
	return err
}

func readGuest(source libvirtxml.CapsGuest) Guest {
	guest := Guest{OSType: strings.TrimSpace(source.OSType), Arch: cpu.NormalizeArch(source.Arch.Name)}
	// A domain type with an emulator of its own has its own machines, and they
	// are the ones that its guests get. So they come first.
	var machines []libvirtxml.CapsGuestMachine
	for _, domain := range source.Arch.Domains {
		guest.DomainTypes = append(guest.DomainTypes, domain.Type)
		machines = append(machines, domain.Machines...)
	}
	for _, machine := range append(machines, source.Arch.Machines...) {
		if name := strings.TrimSpace(machine.Name); name != "" {
			guest.Machines = append(guest.Machines, Machine{
				Name: name, Canonical: machine.Canonical,
				MaxVCPUs: known(max(machine.MaxCPUs, 0)), Deprecated: machine.Deprecated == "yes",
			})
		}
	}
	guest.Machines = distinct(guest.Machines, func(m Machine) string { return m.Name })
	return guest
}

func (i *Info) readCaches(banks []libvirtxml.CapsHostCacheBank) error {
	for _, bank := range banks {
		size, sizeErr := toBytes(bank.Size, bank.Unit)
		cpus, cpusErr := optionalSet(bank.CPUs)
		if err := cmp.Or(sizeErr, cpusErr); err != nil {
			return fmt.Errorf("level %d cache bank %d: %w", bank.Level, bank.ID, err)
		}
		i.Caches = append(i.Caches, Cache{ID: int(bank.ID), Level: int(bank.Level), Type: bank.Type, SizeBytes: size, CPUs: cpus})
	}
	return nil
}

// toBytes converts one of libvirt's sizes, whose unit defaults to KiB.
func toBytes[N int | uint | uint64](size N, unit string) (int64, error) {
	amount, err := quantity.Libvirt.ParseIn(fmt.Sprint(size), cmp.Or(strings.TrimSpace(unit), "KiB"))
	bytes, ok := amount.Int64()
	if !ok || bytes < 0 {
		err = errors.New("out of range")
	}
	if err != nil {
		return 0, fmt.Errorf("size %d with unit %.20q: %w", size, unit, err)
	}
	return bytes, nil
}

func optionalSet(text string) (cpu.Set, error) {
	if strings.TrimSpace(text) == "" {
		return cpu.Set{}, nil
	}
	return cpu.ParseSet(text)
}
