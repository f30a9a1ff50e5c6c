package whydiff

import (
	"slices"
	"strings"

	"github.com/computekit/computekit/internal/rulepath"
)

const digits = "0123456789"

var unescape = strings.NewReplacer("~0", "~", "~1", "/", "~2", "*").Replace

func lastKey(path string) string { return unescape(path[strings.LastIndexByte(path, '/')+1:]) }

// place is a JSON Pointer into a resource.
type place struct {
	in   *resource
	path string
}

func (p place) parent() place { return place{p.in, rulepath.Parent(p.path)} }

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
