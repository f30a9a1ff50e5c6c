package pve

import (
	"slices"
	"strconv"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/properties"
	"github.com/computekit/computekit/platform/preset"
)

const minMemoryMiB = 16

// DecodeMemory returns the memory in bytes, or 0 if the config does not say.
func (c Config) DecodeMemory() (int64, error) {
	path, parts, err := c.parts("memory", "current")
	if err != nil || len(parts) == 0 {
		return 0, err
	}
	bytes, err := preset.MiB.Parse(path, parts.Get("current"))
	if err == nil && bytes < minMemoryMiB<<20 {
		return 0, preset.ErrorAt(path, "the minimum is %d MiB", minMemoryMiB)
	}
	return bytes, err
}

// EncodeMemory returns Doc with the memory set.
func (c Config) EncodeMemory(bytes int64) (computeattr.Blob, error) {
	path, parts, err := c.parts("memory", "current")
	if err != nil {
		return computeattr.Blob{}, err
	}
	mib, err := preset.MiB.Count(path, bytes)
	if err != nil {
		return computeattr.Blob{}, err
	}
	if mib < minMemoryMiB {
		return computeattr.Blob{}, preset.ErrorAt(path, "the minimum is %d MiB", minMemoryMiB)
	}
	if parts = parts.Without("current"); len(parts) == 0 {
		return c.Doc.With(path, mib)
	}
	current := properties.Part{Key: "current", Value: strconv.FormatInt(mib, 10), Bare: true}
	text, err := properties.Format(slices.Insert(parts, 0, current))
	if err != nil {
		return computeattr.Blob{}, &computeattr.Error{Path: path, Err: err}
	}
	return c.Doc.With(path, text)
}
