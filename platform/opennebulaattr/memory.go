package opennebulaattr

import (
	"strconv"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// DecodeMemory returns MEMORY in bytes, or 0 if the template has none.
// OpenNebula calls its unit MB, but it is MiB.
func DecodeMemory(doc computeattr.Blob) (bytes int64, err error) {
	path := locate(doc, "MEMORY")
	value, ok := doc.Get(path)
	if !ok {
		return 0, nil
	}
	if _, err := strconv.ParseInt(textOf(value), 10, 64); err != nil {
		return 0, preset.ErrorAt(path, "must be a whole number of MiB, in digits alone and with no suffix")
	}
	if bytes, err = preset.MiB.Parse(path, value.Text()); err != nil {
		return 0, err
	}
	// Nodes are sent in MiB, and come back in KiB.
	if nodes, total := numaNodes(doc, "MEMORY"); isPinned(doc) && nodes != nil && total != bytes>>20 && total != bytes>>10 {
		return 0, preset.ErrorAt(path, "is %d, but the MEMORY of the NUMA_NODEs sums to %d", bytes>>20, total)
	}
	return bytes, nil
}

// EncodeMemory returns base with MEMORY set. The amount must be whole MiB.
func EncodeMemory(base computeattr.Blob, bytes int64) (computeattr.Blob, error) {
	path := locate(base, "MEMORY")
	mebibytes, err := preset.MiB.Count(path, bytes)
	if err != nil {
		return computeattr.Blob{}, err
	}
	w := writer{base.Edit()}
	if whole(base, "MEMORY") != mebibytes {
		w.dropAutomaticNodes()
	}
	w.set(strconv.FormatInt(mebibytes, 10), "MEMORY")
	if doc, err := w.Blob(); err == nil {
		_, err = DecodeMemory(doc) // the nodes that stay must agree
		w.Fail(err)
	}
	return w.Blob()
}
