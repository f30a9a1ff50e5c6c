// Package text turns the bytes of a saved file into UTF-8.
package text

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns a copy of data in UTF-8, without its byte order mark. Bad
// UTF-8 passes through, so that the caller's parser can say where it is.
func Decode(data []byte) ([]byte, error) {
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return decoded, err
}

// Place returns the line and column, from 1, of the character that follows before.
func Place(before []byte) (line, column int) {
	return 1 + bytes.Count(before, []byte("\n")), 1 + utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:])
}
