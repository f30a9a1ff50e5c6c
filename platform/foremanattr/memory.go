package foremanattr

import (
	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// DecodeMemory returns a hash's memory in bytes, or 0 if it does not say. No
// flavor takes a suffix: Foreman would read "2 GB" as 2.
//
// Of a hash read from libvirt it returns the maximum, since memory there follows
// the balloon. Bytes are rounded down to KiB, as Foreman does.
func (f Flavor) DecodeMemory(doc computeattr.Blob) (bytes int64, err error) {
	switch f {
	case VSphere:
		return preset.MiB.Read(doc, "/memory_mb")
	case Libvirt:
		return decodeLibvirtMemory(doc)
	case Proxmox:
		return configOf(doc).DecodeMemory()
	}
	return 0, errNoFlavor
}

func decodeLibvirtMemory(doc computeattr.Blob) (int64, error) {
	bytes, err := preset.Byte.Read(doc, "/memory")
	if err != nil {
		return 0, err
	}
	if 0 < bytes && bytes < 1024 {
		return 0, preset.ErrorAt("/memory", "counts bytes, and %d bytes round down to 0 KiB", bytes)
	}
	bytes -= bytes % 1024 // as Foreman does
	if most, err := preset.KiB.Read(doc, "/max_memory_size"); err != nil || most > 0 {
		return max(most, bytes), err
	}
	if bytes == 0 {
		return preset.KiB.Read(doc, "/memory_size")
	}
	return bytes, nil
}

// EncodeMemory returns base with its memory set. The amount must be a whole
// number of MiB, or of KiB for [Libvirt].
func (f Flavor) EncodeMemory(base computeattr.Blob, bytes int64) (computeattr.Blob, error) {
	switch f {
	case VSphere:
		mib, err := preset.MiB.Count("/memory_mb", bytes)
		if err != nil {
			return computeattr.Blob{}, err
		}
		return base.With("/memory_mb", mib)
	case Libvirt:
		return encodeLibvirtMemory(base, bytes)
	case Proxmox:
		return configOf(base).EncodeMemory(bytes)
	}
	return computeattr.Blob{}, errNoFlavor
}

func encodeLibvirtMemory(base computeattr.Blob, bytes int64) (computeattr.Blob, error) {
	kib, err := preset.KiB.Count("/memory", bytes)
	e := base.Edit()
	e.Fail(err)
	// Where base has fog's own keys too, they must not contradict it.
	for _, path := range []string{"/memory_size", "/max_memory_size"} {
		if preset.Has(base, path) {
			e.Set(path, kib)
		}
	}
	e.Set("/memory", bytes)
	return e.Blob()
}
