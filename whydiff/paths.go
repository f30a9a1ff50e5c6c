package whydiff

import (
	"slices"
	"strings"
)

const digits = "0123456789"

var unescape = strings.NewReplacer("~0", "~", "~1", "/", "~2", "*").Replace

// literally returns the rule path that matches just this JSON Pointer.
func literally(path string) string { return strings.ReplaceAll(path, "*", "~2") }

func isPosition(key string) bool { return key != "" && strings.Trim(key, digits) == "" }

func parent(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

func lastKey(path string) string { return unescape(path[strings.LastIndexByte(path, '/')+1:]) }

// anyItem puts a star in place of each position.
func anyItem(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if isPosition(segment) {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

// place is a JSON Pointer into a resource.
type place struct {
	in   *resource
	path string
}

func (p place) parent() place { return place{p.in, parent(p.path)} }

// places is a set that also knows what lies above its members.
type places map[place]bool // true for a member, false for an ancestor of one

func (s places) add(p place) {
	for s[p] = true; p.path != "" && !s.within(p.parent()); p = p.parent() {
		s[p.parent()] = false
	}
}

// within reports whether a member is at or beneath p.
func (s places) within(p place) bool {
	_, found := s[p]
	return found
}

// touches reports whether a member is at, beneath or above p.
func (s places) touches(p place) bool {
	for above := p; above.path != ""; {
		if above = above.parent(); s[above] {
			return true
		}
	}
	return s.within(p)
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}
