package nodeinfo

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/xmldoc"
)

// capabilities is libvirtxml.Caps without two numbers that Info does not need
// and that overflow on real hosts in a 32-bit build, and with stricter cells.
type capabilities struct {
	Host struct {
		libvirtxml.CapsHost
		CPU struct {
			libvirtxml.CapsHostCPU
			Microcode struct{} `xml:"microcode"`
			Counter   struct{} `xml:"counter"`
		} `xml:"cpu"`
		NUMA *numaTopology `xml:"topology"`
	} `xml:"host"`
	Guests []libvirtxml.CapsGuest `xml:"guest"`
}

// Parse reads a libvirt capabilities document: the output of
// "virsh capabilities", or of virConnectGetCapabilities.
func Parse(data []byte) (Info, error) {
	var caps capabilities
	if err := decode(data, "capabilities", "virsh capabilities", &caps); err != nil {
		return Info{}, err
	}
	host, processor := caps.Host.CapsHost, caps.Host.CPU.CapsHostCPU
	info := Info{
		ID:       strings.TrimSpace(host.UUID),
		Arch:     cpu.NormalizeArch(strings.TrimSpace(processor.Arch)),
		Model:    strings.TrimSpace(processor.Model),
		Vendor:   strings.TrimSpace(processor.Vendor),
		Features: hostFeatures(processor),
		Guests:   readGuests(caps.Guests),
	}
	if info.Arch == "" && info.ID == "" && caps.Host.NUMA == nil {
		return Info{}, errors.New("the <capabilities> document describes no host: it has no <host><cpu><arch>")
	}
	// Only on this architecture does libvirt list the flags outright.
	info.FeaturesComplete = info.Arch == "aarch64" && len(info.Features) > 0
	info.readMigration(host.MigrationFeatures)

	if err := info.readCells(caps.Host.NUMA); err != nil {
		return Info{}, err
	}
	if err := info.count(processor.Topology); err != nil {
		return Info{}, err
	}
	if err := info.readCaches(host.Cache); err != nil {
		return Info{}, err
	}
	return info, nil
}

// decode reads one of libvirt's documents. They are easy to mix up, so the
// error for the wrong kind names the command that prints the right one.
func decode[T any](data []byte, root, command string, document *T) error {
	err := xmldoc.Decode(data, root, document)
	if wrong, ok := errors.AsType[*xmldoc.RootError](err); ok {
		if wrong.Got == "domainCapabilities" {
			return fmt.Errorf("%w: these are domain capabilities; use the output of %q", err, command)
		}
		return fmt.Errorf("%w; use the output of %q", err, command)
	}
	return err
}

// hostFeatures leaves out the <features> block of Xen and the test driver,
// which describes the hypervisor's modes and not the CPU's flags.
func hostFeatures(processor libvirtxml.CapsHostCPU) []string {
	names := make([]string, len(processor.FeatureFlags))
	for n, flag := range processor.FeatureFlags {
		names[n] = flag.Name
	}
	return featureSet(names)
}

func (i *Info) readMigration(migration *libvirtxml.CapsHostMigrationFeatures) {
	i.LiveMigrationSupport = new(migration != nil && migration.Live != nil)
	i.LiveMigrationTransports = []string{}
	if migration == nil || migration.URITransports == nil {
		return
	}
	for _, transport := range migration.URITransports.URI {
		if transport = strings.TrimSpace(transport); transport != "" {
			i.LiveMigrationTransports = append(i.LiveMigrationTransports, transport)
		}
	}
}

func (i *Info) readCaches(cache *libvirtxml.CapsHostCache) error {
	if cache == nil {
		return nil
	}
	for _, bank := range cache.Banks {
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
	if err != nil {
		return 0, fmt.Errorf("size %d with unit %.20q: %w", size, unit, err)
	}
	bytes, ok := amount.Int64()
	if !ok || bytes < 0 {
		return 0, fmt.Errorf("size %d with unit %.20q is out of range", size, unit)
	}
	return bytes, nil
}

func optionalSet(text string) (cpu.Set, error) {
	if strings.TrimSpace(text) == "" {
		return cpu.Set{}, nil
	}
	return cpu.ParseSet(text)
}

// featureSet returns the names in libvirt's spelling, sorted, each once. It is never nil.
func featureSet(lists ...[]string) []string {
	names := []string{}
	for _, name := range slices.Concat(lists...) {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, cpu.NormalizeFeature(name))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
