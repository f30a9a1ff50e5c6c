package main

import (
	"cmp"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// The two sides of an error.
const (
	planned = iota
	actual
)

// unprinted stands for a value that no error gives.
const unprinted = "(not printed)"

// sketch is as much of a value as the errors tell. What they do not print is the same on both sides.
type sketch struct {
	path string
	// room is how many more bytes of paths all sketches may have.
	room *int

	values   [2]json.RawMessage
	lacks    [2]bool
	children map[string]*sketch
	length   int // of a list
}

// child takes a step of Terraform's path: .name, ["key"] or [2].
func (s *sketch) child(step string) *sketch {
	key := strings.TrimSuffix(step[1:], "]")
	if unquoted, err := strconv.Unquote(key); err == nil {
		key = unquoted
	} else if step[0] == '[' {
		for position, _ := strconv.Atoi(key); s.length <= position && *s.room >= 0; s.length++ {
			s.member(strconv.Itoa(s.length))
		}
	}
	return s.member(key)
}

func (s *sketch) member(key string) *sketch {
	if *s.room < 0 {
		return s
	}
	if s.children[key] == nil {
		s.children[key] = &sketch{path: s.path + computeattr.Pointer(key), room: s.room, children: map[string]*sketch{}}
		*s.room -= len(s.children[key].path)
	}
	return s.children[key]
}

// value returns one side, for encoding/json. label tells it from the other items of its list, if it is one.
func (s *sketch) value(side int, label string) any {
	switch {
	case s.values[side] != nil:
		return s.values[side]
	case s.lacks[side]:
		return nil
	case len(s.children) == 0 && s.path != "":
		return cmp.Or(label, unprinted)
	case s.length > 0:
		list := []any{}
		for i := range s.length {
			if item := s.children[strconv.Itoa(i)].value(side, "unprinted"+strconv.Itoa(i)); item != nil {
				list = append(list, item)
			}
		}
		return list
	}
	object := map[string]any{}
	for key, member := range s.children {
		object[key] = member.value(side, "")
	}
	// Two disks that show only each other's size have kept their names, and one is too small.
	if label != "" && !s.hasText() {
		object[unprinted] = map[string]string{"name": label}
	}
	return object
}

var amountOrSwitch = regexp.MustCompile(`^"?(-?[\d.]+ ?[A-Za-z]{0,3}|true|false|yes|no|on|off|null|)"?$`)

func (s *sketch) hasText() bool {
	return !amountOrSwitch.Match(s.values[planned]) || slices.ContainsFunc(slices.Collect(maps.Values(s.children)), (*sketch).hasText)
}
