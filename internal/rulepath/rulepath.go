// Package rulepath turns JSON Pointers into the paths of rules, for package whydiff
// and its command.
package rulepath

import "strings"

// Literal returns the rule path that matches just this JSON Pointer.
func Literal(pointer string) string { return strings.ReplaceAll(pointer, "*", "~2") }

// IsPosition reports whether a segment is a position in a list.
func IsPosition(segment string) bool {
	return segment != "" && strings.Trim(segment, "0123456789") == ""
}

// Parent returns a path without its last segment.
func Parent(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

// AnyItem puts a star in place of each position.
func AnyItem(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if IsPosition(segment) {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}
