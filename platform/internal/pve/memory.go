package pve

import (
	"cmp"
	"fmt"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// DecodeMemory returns the memory in bytes, or 0 if the config does not say.
func (c Config) DecodeMemory() (int64, error) {
	parts, err := c.parts("memory", "current")
	if err != nil || len(parts) == 0 {
		return 0, err
	}
	bytes, err := preset.MiB.Parse(c.path("memory"), parts.Get("current"))
	if err := cmp.Or(err, c.checkMinimum(bytes)); err != nil {
		return 0, err
	}
	return bytes, nil
}

// EncodeMemory returns Doc with the memory set.
func (c Config) EncodeMemory(bytes int64) (computeattr.Blob, error) {
	path := c.path("memory")
	_, partsErr := c.parts("memory", "current")
	mib, err := preset.MiB.Count(path, bytes)
	if err := cmp.Or(partsErr, err, c.checkMinimum(bytes)); err != nil {
		return computeattr.Blob{}, err
	}
	if others := Rewrite(c.Text("memory"), "current", func(p Parts) Parts { return p.Without("current") }); others != "" {
		return c.Doc.With(path, fmt.Sprint(mib, ",", others))
	}
	return c.Doc.With(path, mib)
}

func (c Config) checkMinimum(bytes int64) error {
	if bytes < 16<<20 {
		return preset.ErrorAt(c.path("memory"), "the minimum is 16 MiB")
	}
	return nil
}
