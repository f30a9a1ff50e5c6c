package jsontree

import (
	"errors"
	"strconv"
	"strings"
)

// Position reads a list index: digits, with no sign and no leading zero.
func Position(name string) (int, bool) {
	if name == "" || name[0] < '0' || name[0] > '9' || name[0] == '0' && len(name) > 1 {
		return 0, false
	}
	// One bit is kept spare, so that the next position always exists.
	position, err := strconv.ParseInt(name, 10, strconv.IntSize-1)
	return int(position), err == nil
}

var (
	segmentEscaper   = strings.NewReplacer("~", "~0", "/", "~1")
	segmentUnescaper = strings.NewReplacer("~0", "~", "~1", "/")
)

// EscapeSegment writes a key as one segment of a JSON Pointer.
func EscapeSegment(key string) string { return segmentEscaper.Replace(key) }

// AppendKeys appends the keys that a JSON Pointer (RFC 6901) is made of.
func AppendKeys(keys []string, pointer string) ([]string, error) {
	if pointer != "" && pointer[0] != '/' {
		return nil, errors.New("a JSON Pointer starts with /")
	}
	for more := pointer != ""; more; {
		var key string
		key, _, more = strings.Cut(pointer[1:], "/")
		pointer = pointer[1+len(key):]
		if escapes := strings.Count(key, "~"); escapes > 0 {
			if escapes != strings.Count(key, "~0")+strings.Count(key, "~1") {
				return nil, errors.New("in a JSON Pointer, ~ is written ~0")
			}
			key = segmentUnescaper.Replace(key)
		}
		keys = append(keys, key)
	}
	return keys, nil
}
