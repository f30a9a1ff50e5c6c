package opennebulaattr

import (
	"strconv"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/scalar"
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
		return 0, scalar.Fault(path, "must be a whole number of MiB, in digits alone and with no suffix")
	}
	return scalar.MiB.Parse(path, value.Text())
}

// EncodeMemory returns base with MEMORY set. The amount must be whole MiB.
func EncodeMemory(base computeattr.Blob, bytes int64) (computeattr.Blob, error) {
	path := locate(base, "MEMORY")
	mebibytes, err := scalar.MiB.Count(path, bytes)
	if err != nil {
		return computeattr.Blob{}, err
	}
	return base.With(path, strconv.FormatInt(mebibytes, 10))
}
