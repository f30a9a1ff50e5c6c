package main

import (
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

const mostItems, longestPath = 100_000, 4096

// sketch is as much of a value as the errors tell. What they do not print is the same on both sides.
type sketch struct {
	path string
	// room is how many more values all sketches may have. It is negative past a limit.
	room *int

	values  [2]json.RawMessage
	lacks   [2]bool
	members map[string]*sketch
	items   []*sketch
}

// child takes a step of Terraform's path: .name, ["key"] or [2].
func (s *sketch) child(step string) *sketch {
	newChild := func(key string) *sketch {
		if *s.room--; len(s.path) > longestPath {
			*s.room = -1
		}
		return &sketch{path: s.path + computeattr.Pointer(key), room: s.room}
	}
	key := strings.TrimSuffix(step[1:], "]")
	if position, err := strconv.Atoi(key); err == nil && step[0] == '[' {
		for len(s.items) <= position && *s.room >= 0 {
			s.items = append(s.items, newChild(strconv.Itoa(len(s.items))))
		}
		if position < len(s.items) {
			return s.items[position]
		}
	}
	if *s.room < 0 {
		return s
	}
	if unquoted, err := strconv.Unquote(key); err == nil {
		key = unquoted
	}
	if s.members == nil {
		s.members = map[string]*sketch{}
	}
	if s.members[key] == nil {
		s.members[key] = newChild(key)
	}
	return s.members[key]
}

// value returns one side, for encoding/json.
func (s *sketch) value(side int) any {
	switch {
	case s.values[side] != nil:
		return s.values[side]
	case s.lacks[side]:
		return nil
	case s.items != nil:
		return s.list(side)
	case s.members == nil && s.path != "":
		return unprinted
	}
	object := map[string]any{}
	for key, member := range s.members {
		object[key] = member.value(side)
	}
	return object
}

func (s *sketch) list(side int) []any {
	list := []any{}
	for i, item := range s.items {
		name := "unprinted" + strconv.Itoa(i)
		switch v := item.value(side).(type) {
		case nil:
		case string:
			list = append(list, name)
		case map[string]any:
			// Two disks that show only each other's size have kept their names, and one is too small.
			if !item.hasText() {
				v[unprinted] = map[string]string{"name": name}
			}
			list = append(list, v)
		default:
			list = append(list, v)
		}
	}
	return list
}

var amountOrSwitch = regexp.MustCompile(`^"?(-?[\d.]+ ?[A-Za-z]{0,3}|true|false|yes|no|on|off|null|)"?$`)

func (s *sketch) hasText() bool {
	inside := append(slices.Collect(maps.Values(s.members)), s.items...)
	return !amountOrSwitch.Match(s.values[planned]) || slices.ContainsFunc(inside, (*sketch).hasText)
}
