package libvirtattr

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/computeattr/quantity"
)

const kib = 1024

// DecodeMemory returns the size at boot, rounded up to KiB as libvirt stores it,
// or 0 if the domain does not say. Where there are NUMA cells, their sum and the
// memory modules are the size, and the QEMU driver overwrites <memory> with it.
func DecodeMemory(domain *libvirtxml.Domain) (bytes int64, err error) {
	domain = cmp.Or(domain, &libvirtxml.Domain{})
	if domain.Memory != nil {
		if bytes, err = size("memory", domain.Memory.Value, domain.Memory.Unit); err != nil {
			return 0, err
		}
	}
	balloon, ceiling := valueOf(domain.CurrentMemory), valueOf(domain.MaximumMemory)
	_, balloonErr := size("currentMemory", balloon.Value, balloon.Unit)
	_, ceilingErr := size("maxMemory", ceiling.Value, ceiling.Unit)
	cells, cellsErr := cellBytes(domain)
	switch err := errors.Join(balloonErr, ceilingErr, cellsErr); {
	case err != nil:
		return 0, err
	case cells > 0:
		modules, err := moduleBytes(domain)
		if err != nil {
			return 0, err
		}
		return add(cells, modules)
	case domain.Memory != nil && bytes == 0:
		return 0, errors.New("<memory> must be above 0")
	}
	return bytes, nil
}

// EncodeMemory returns a copy of base with this size at boot, which must be a
// whole number of KiB.
//
// <currentMemory> follows, unless the balloon had been set lower. NUMA cells of
// one size share the memory equally; cells of several sizes are an error,
// since libvirt would keep their sum.
func EncodeMemory(base *libvirtxml.Domain, bytes int64) (*libvirtxml.Domain, error) {
	if bytes < 1 || bytes%kib != 0 {
		return nil, fmt.Errorf("<memory>: %d bytes is not a positive whole number of KiB", bytes)
	}
	domain := clone(base)
	if err := writeMemory(domain, bytes); err != nil {
		return nil, err
	}
	return domain, nil
}

func writeMemory(domain *libvirtxml.Domain, bytes int64) error {
	if ceiling := domain.MaximumMemory; ceiling != nil {
		most, err := size("maxMemory", ceiling.Value, ceiling.Unit)
		if err != nil {
			return err
		}
		if bytes > most {
			return fmt.Errorf("<memory>: %d KiB exceeds <maxMemory>, which is %d KiB", bytes/kib, most/kib)
		}
	}
	if balloon := domain.CurrentMemory; balloon != nil {
		current, err := size("currentMemory", balloon.Value, balloon.Unit)
		if err != nil {
			return err
		}
		// An old size that cannot be read is being replaced anyway.
		if old, err := DecodeMemory(domain); err != nil || current >= min(old, bytes) {
			balloon.Value, balloon.Unit = uint(bytes/kib), "KiB"
		}
	}
	if err := resizeCells(domain, bytes); err != nil {
		return err
	}
	memory := ensure(&domain.Memory)
	memory.Value, memory.Unit = uint(bytes/kib), "KiB"
	return nil
}

func resizeCells(domain *libvirtxml.Domain, bytes int64) error {
	modules, err := moduleBytes(domain)
	if err != nil {
		return err
	}
	if bytes -= modules; bytes <= 0 {
		return fmt.Errorf("<memory> must exceed the %d KiB of the domain's memory modules", modules/kib)
	}
	cells := cellsIn(domain)
	present, err := cellBytes(domain)
	if err != nil || len(cells) == 0 || present == bytes {
		return err
	}
	count := int64(len(cells))
	if bytes/kib%count != 0 {
		return fmt.Errorf("<memory>: %d KiB cannot be shared equally by %d NUMA cells", bytes/kib, count)
	}
	for i, cell := range cells {
		if each, err := size("cell", cell.Memory, cell.Unit); err != nil || each != present/count {
			return errors.New("<memory>: the NUMA cells differ in size, so set each <cell memory> instead")
		}
		cells[i].Memory, cells[i].Unit = uint(bytes/kib/count), "KiB"
	}
	return nil
}

func cellBytes(domain *libvirtxml.Domain) (int64, error) {
	return sum("cell", cellsIn(domain), func(cell libvirtxml.DomainCell) (uint, string) { return cell.Memory, cell.Unit })
}

func moduleBytes(domain *libvirtxml.Domain) (int64, error) {
	return sum("size", valueOf(domain.Devices).Memorydevs, func(module libvirtxml.DomainMemorydev) (uint, string) {
		size := valueOf(valueOf(module.Target).Size)
		return size.Value, size.Unit
	})
}

func sum[T any](element string, items []T, sizeOf func(T) (uint, string)) (total int64, err error) {
	for _, item := range items {
		value, unit := sizeOf(item)
		bytes, err := size(element, value, unit)
		if err != nil {
			return 0, err
		}
		if total, err = add(total, bytes); err != nil {
			return 0, err
		}
	}
	return total, nil
}

func add(a, b int64) (int64, error) {
	if a > math.MaxInt64-b {
		return 0, errors.New("the memory must add up to less than 8 EiB")
	}
	return a + b, nil
}

func size(element string, value uint, unit string) (int64, error) {
	amount, err := quantity.Libvirt.ParseIn(strconv.FormatUint(uint64(value), 10), cmp.Or(unit, "KiB"))
	if err != nil {
		return 0, fmt.Errorf("<%s unit=%.16q>: %w", element, unit, err)
	}
	bytes, ok := amount.RoundUp(kib).Int64()
	if !ok {
		return 0, fmt.Errorf("<%s> must be below 8 EiB", element)
	}
	return bytes, nil
}
