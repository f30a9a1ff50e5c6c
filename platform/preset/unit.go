package preset

import (
	"math"

	"github.com/computekit/computekit/computeattr"
)

// Unit is a unit that a platform counts memory in.
type Unit struct {
	Name  string
	Bytes int64
}

// The units.
var (
	Byte = Unit{"bytes", 1}
	KiB  = Unit{"KiB", 1 << 10}
	MiB  = Unit{"MiB", 1 << 20}
)

// Parse returns the bytes in text, a bare count of the unit found at path.
func (u Unit) Parse(path, text string) (int64, error) {
	n, ok := Whole(text)
	if !ok || n < 1 || n > math.MaxInt64/u.Bytes {
		return 0, ErrorAt(path, "must be a positive whole number of %s, with no suffix and below 8 EiB", u.Name)
	}
	return n * u.Bytes, nil
}

// Read returns the bytes at a path, or 0 if there is no value.
func (u Unit) Read(doc computeattr.Blob, path string) (int64, error) {
	value, ok := Get(doc, path)
	if !ok {
		return 0, nil
	}
	return u.Parse(path, value.Text())
}

// Count returns bytes in the unit, to be written at path. It never rounds.
func (u Unit) Count(path string, bytes int64) (int64, error) {
	if bytes < 1 || bytes%u.Bytes != 0 {
		return 0, ErrorAt(path, "%d bytes is not a positive whole number of %s", bytes, u.Name)
	}
	return bytes / u.Bytes, nil
}
