// Package rulepath works with JSON Pointers and with the paths of rules, for
// whydiff and the platforms' tests.
package rulepath

import (
	"iter"
	"strconv"
	"strings"
	"unicode"
)

// Digits are what a position is made of.
const Digits = "0123456789"

var (
	escaper   = strings.NewReplacer("~", "~0", "/", "~1")
	unescaper = strings.NewReplacer("~0", "~", "~1", "/", "~2", "*")
)

// Literal returns the rule path that matches just this JSON Pointer.
func Literal(pointer string) string { return strings.ReplaceAll(pointer, "*", "~2") }

// IsPosition reports whether a segment is a position in a list.
func IsPosition(segment string) bool { return segment != "" && strings.Trim(segment, Digits) == "" }

// Parent returns a path without its last segment.
func Parent(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

// LastKey returns the key that a path's last segment stands for.
func LastKey(path string) string { return unescaper.Replace(path[strings.LastIndexByte(path, '/')+1:]) }

// Overlaps reports whether one pointer is at or beneath the other.
func Overlaps(a, b string) bool {
	return strings.HasPrefix(a+"/", b+"/") || strings.HasPrefix(b, a+"/")
}

// AnyItem puts a star in place of each position.
func AnyItem(path string) string {
	if !strings.ContainsAny(path, Digits) {
		return path
	}
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if IsPosition(segment) {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

// Printable quotes a path, or any text of a document, that could steer a terminal.
func Printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// value is computeattr.Value, which a package of this layer cannot import.
type value[V any] interface {
	Members() iter.Seq2[string, V]
	Items() iter.Seq2[int, V]
}

// Walk visits the value at a path, and what is in it unless visit returns false.
func Walk[V value[V]](path string, v V, visit func(path string, v V) bool) {
	if !visit(path, v) {
		return
	}
	for key, member := range v.Members() {
		Walk(path+"/"+escaper.Replace(key), member, visit)
	}
	for i, item := range v.Items() {
		Walk(path+"/"+strconv.Itoa(i), item, visit)
	}
}
