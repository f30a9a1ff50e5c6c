package libvirtattr

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"path"

	"github.com/computekit/computekit/computeattr"
)

const kib = 1024

// The sizes that make up a domain's memory.
const (
	bootSize    = "memory/#text"
	balloonSize = "currentMemory/#text"
	ceilingSize = "maxMemory/#text"
	cellSizes   = "cpu/numa/cell/@memory"
	moduleSizes = "devices/memory/target/size/#text"
)

// DecodeMemory returns the size at boot, rounded up to KiB as libvirt stores it,
// or 0 if the domain does not say. Where there are NUMA cells, their sum and the
// memory modules are the size, and the QEMU driver overwrites <memory> with it.
func DecodeMemory(domain computeattr.Blob) (bytes int64, err error) {
	root := treeOf(domain)
	if err := checkForm(root); err != nil {
		return 0, err
	}
	return decodeMemory(root)
}

func decodeMemory(domain *node) (int64, error) {
	if err := checkSizes(domain, bootSize, balloonSize, ceilingSize, cellSizes); err != nil {
		return 0, err
	}
	bytes := bytesAt(domain, bootSize)
	switch {
	case bytesAt(domain, cellSizes) > 0:
		return sumOf(domain, cellSizes, moduleSizes)
	case bytes == 0 && domain.has("memory"):
		return 0, errors.New("<memory> must be above 0")
	}
	return bytes, nil
}

// EncodeMemory returns base with this size at boot, which must be a whole number of KiB.
//
// <currentMemory> follows, unless the balloon had been set lower. NUMA cells of
// one size share the memory equally; cells of several sizes are an error,
// since libvirt would keep their sum.
func EncodeMemory(base computeattr.Blob, bytes int64) (computeattr.Blob, error) {
	return editDomain(base, func(domain *node) error { return encodeMemory(domain, bytes) })
}

func encodeMemory(domain *node, bytes int64) error {
	if bytes < 1 || bytes%kib != 0 {
		return fmt.Errorf("<memory>: %d bytes is not a positive whole number of KiB", bytes)
	}
	if err := cmp.Or(checkSingle(domain, bootSize), checkSizes(domain, balloonSize, ceilingSize, cellSizes, moduleSizes)); err != nil {
		return err
	}
	if ceiling := bytesAt(domain, ceilingSize); domain.has("maxMemory") && bytes > ceiling {
		return fmt.Errorf("<memory>: %d KiB exceeds <maxMemory>, which is %d KiB", bytes/kib, ceiling/kib)
	}
	old, _ := decodeMemory(domain) // An old size that cannot be read is being replaced anyway.
	if domain.has("currentMemory") && bytesAt(domain, balloonSize) >= min(old, bytes) {
		setSize(domain, balloonSize, bytes)
	}
	setSize(domain, bootSize, bytes)
	modules := bytesAt(domain, moduleSizes)
	if bytes <= modules {
		return fmt.Errorf("<memory> must exceed the %d KiB of the domain's memory modules", modules/kib)
	}
	return resizeCells(domain, bytes-modules)
}

func resizeCells(domain *node, bytes int64) error {
	cells, present := cellsIn(domain), bytesAt(domain, cellSizes)
	count := int64(len(cells))
	if count == 0 || present == bytes {
		return nil
	}
	if bytes/kib%count != 0 {
		return fmt.Errorf("<memory>: %d KiB cannot be shared equally by %d NUMA cells", bytes/kib, count)
	}
	for _, cell := range cells {
		if bytesAt(cell, "@memory") != present/count {
			return errors.New("<memory>: the NUMA cells differ in size, so set each <cell memory> instead")
		}
		setSize(cell, "@memory", bytes/count)
	}
	return nil
}

// setSize writes a size in KiB at a path, with its unit beside it.
func setSize(element *node, size string, bytes int64) {
	element.set(path.Join(path.Dir(size), "@unit"), "KiB")
	element.set(size, decimal(bytes/kib))
}

func checkSizes(domain *node, sizes ...string) (first error) {
	for _, size := range sizes {
		_, err := sumOf(domain, size)
		first = cmp.Or(first, checkSingle(domain, size), err)
	}
	return first
}

// sumOf adds up the sizes at these paths, which may lead through lists.
func sumOf(element *node, sizes ...string) (total int64, err error) {
	for _, size := range sizes {
		for _, holder := range element.find(path.Dir(size)) {
			bytes, err := kibibytes.in(holder, path.Base(size))
			if err != nil {
				return 0, fmt.Errorf("<%s unit=%.16q>: %w", path.Base(path.Dir(size)), holder.get("@unit"), err)
			}
			if total > math.MaxInt64-bytes {
				return 0, errors.New("the memory must add up to less than 8 EiB")
			}
			total += bytes
		}
	}
	return total, nil
}

// bytesAt is sumOf where a size that cannot be read may count as 0.
func bytesAt(element *node, size string) int64 {
	bytes, _ := sumOf(element, size)
	return bytes
}
