// Package text turns the bytes of a saved file into UTF-8.
package text

import (
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a copy of data in UTF-8, without its byte order mark. Bad
// UTF-8 passes through, so that the caller's parser can say where it is.
func Decode(data []byte) ([]byte, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return decoded, err
}
