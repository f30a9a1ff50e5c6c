package preset

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/internal/decimal"
	"github.com/computekit/computekit/internal/properties"
)

// These functions read the values of APIs that grew out of web forms, where 2 and
// "2" are one value and "" is none.

// ErrorAt returns a [*computeattr.Error] at a path.
func ErrorAt(path, format string, args ...any) error {
	return &computeattr.Error{Path: path, Err: fmt.Errorf(format, args...)}
}

// Document is a [computeattr.Blob], or a Value or an Editor of one.
type Document interface {
	Get(pointer string) (computeattr.Value, bool)
}

// At returns the value at a path, which may be absent.
func At(doc Document, path string) computeattr.Value {
	value, _ := doc.Get(path)
	return value
}

// Has reports whether there is a value at a path.
func Has(doc Document, path string) bool { return At(doc, path).Kind() != computeattr.Absent }

// Get returns the value at a path, and whether it is not blank.
func Get(doc Document, path string) (computeattr.Value, bool) {
	value := At(doc, path)
	return value, !IsBlank(value)
}

// IsContainer reports whether a value is an object or an array.
func IsContainer(value computeattr.Value) bool {
	return value.Kind() == computeattr.Object || value.Kind() == computeattr.Array
}

// IsBlank reports whether a value is absent, or a form field left empty.
func IsBlank(value computeattr.Value) bool { return strings.TrimSpace(value.Text()) == "" }

// IsAmong reports whether a word is in a list of words that blanks separate.
func IsAmong(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

// Bool reads 1, on, yes, true and their opposites, in any case.
func Bool(text string) (value, ok bool) { return properties.Bool(text) }

// Whole reads a whole number, also one written as 4096.0 or 4.096e3.
func Whole(text string) (int64, bool) {
	text = strings.TrimSpace(text)
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return n, true
	}
	if !decimal.IsNumber(text) {
		return 0, false
	}
	amount, err := quantity.Binary.Parse(text)
	if err != nil {
		return 0, false
	}
	return amount.Int64()
}

// Count returns the positive whole number at a path, or nil if there is none.
func Count(doc computeattr.Blob, path string) (*int, error) {
	value := At(doc, path)
	switch n, ok := Whole(value.Text()); {
	case IsBlank(value):
		return nil, nil
	case !ok || n > math.MaxInt32:
		return nil, ErrorAt(path, "not a count: it must be a whole number below 2^31")
	case n < 1:
		return nil, ErrorAt(path, "the minimum is 1; leave the key out, or delete it, for the default")
	default:
		return new(int(n)), nil
	}
}

// Text returns the string at a path, or "" if there is none.
func Text(doc Document, path string) (string, error) {
	value := At(doc, path)
	if !IsBlank(value) && value.Kind() != computeattr.String && value.Kind() != computeattr.Number {
		return "", ErrorAt(path, "must be a string, not a JSON %v", value.Kind())
	}
	return strings.TrimSpace(value.Text()), nil
}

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
