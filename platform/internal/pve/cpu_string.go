package pve

import (
	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/pvecpu"
	"github.com/computekit/computekit/platform/internal/scalar"
)

// CPUString is the value of a config's cpu key.
type CPUString = pvecpu.String

// ReadCPUString reads the cpu string at a path of a document.
func ReadCPUString(doc computeattr.Blob, path string) (CPUString, error) {
	text, err := scalar.Text(doc, path)
	if err != nil || text == "" {
		return CPUString{}, err
	}
	parsed, err := pvecpu.Parse(text)
	if err != nil {
		return CPUString{}, &computeattr.Error{Path: path, Err: err}
	}
	return parsed, nil
}
