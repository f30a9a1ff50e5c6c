package computeattr

import (
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// Pointer returns the JSON Pointer (RFC 6901) that is made of these keys.
func Pointer(keys ...string) string {
	var pointer strings.Builder
	pointer.Grow(16 * len(keys))
	for _, key := range keys {
		pointer.WriteByte('/')
		pointer.WriteString(jsontree.EscapeSegment(key))
	}
	return pointer.String()
}

// SplitPointer returns the keys that a JSON Pointer is made of, such as those of
// a [Change]'s path.
func SplitPointer(pointer string) ([]string, error) { return jsontree.AppendKeys(nil, pointer) }
