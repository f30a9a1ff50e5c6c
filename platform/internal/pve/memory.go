package pve

import (
	"slices"
	"strconv"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/properties"
	"github.com/computekit/computekit/platform/internal/fault"
	"github.com/computekit/computekit/platform/internal/scalar"
)

const minMemoryMiB = 16

func isCurrent(part properties.Part) bool { return part.Key == "current" }

// memoryParts reads the memory key, which is 4096 or current=4096.
func (c Config) memoryParts() (path string, parts []properties.Part, err error) {
	path = c.Root + "/memory"
	text, err := scalar.Text(c.Doc, path)
	if err != nil {
		return path, nil, err
	}
	if parts, err = properties.Parse(text, "current"); err != nil {
		return path, nil, &computeattr.Error{Path: path, Err: err}
	}
	return path, parts, nil
}

// DecodeMemory returns the memory in bytes, or 0 if the config does not say.
func (c Config) DecodeMemory() (int64, error) {
	path, parts, err := c.memoryParts()
	if err != nil || len(parts) == 0 {
		return 0, err
	}
	at := slices.IndexFunc(parts, isCurrent)
	if at < 0 {
		return 0, fault.At(path, "has no current amount of MiB")
	}
	bytes, err := scalar.MiB.Parse(path, parts[at].Value)
	if err == nil && bytes < minMemoryMiB*scalar.MiB.Bytes {
		return 0, fault.At(path, "the minimum is %d MiB", minMemoryMiB)
	}
	return bytes, err
}

// EncodeMemory returns Doc with the memory set.
func (c Config) EncodeMemory(bytes int64) (computeattr.Blob, error) {
	path, parts, err := c.memoryParts()
	if err != nil {
		return computeattr.Blob{}, err
	}
	mib, err := scalar.MiB.Count(path, bytes)
	if err != nil {
		return computeattr.Blob{}, err
	}
	if mib < minMemoryMiB {
		return computeattr.Blob{}, fault.At(path, "the minimum is %d MiB", minMemoryMiB)
	}
	if parts = slices.DeleteFunc(parts, isCurrent); len(parts) == 0 {
		return c.Doc.With(path, mib)
	}
	current := properties.Part{Key: "current", Value: strconv.FormatInt(mib, 10), Bare: true}
	text, err := properties.Format(slices.Insert(parts, 0, current))
	if err != nil {
		return computeattr.Blob{}, &computeattr.Error{Path: path, Err: err}
	}
	return c.Doc.With(path, text)
}
