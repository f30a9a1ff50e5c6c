// Package fault makes the errors that name a place in a document.
package fault

import (
	"fmt"

	"github.com/computekit/computekit/computeattr"
)

// At returns a [*computeattr.Error] at a path.
func At(path, format string, args ...any) error {
	return &computeattr.Error{Path: path, Err: fmt.Errorf(format, args...)}
}
