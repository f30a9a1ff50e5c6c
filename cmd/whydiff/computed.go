package main

import (
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
)

// members tells which members of a list's items the user wrote. A planned state
// does not say: it has the computed ones too, copied from the state's item at the
// same position. The keys are paths with a star for each position, since the
// items of a set are not in the configuration's order.
type members map[string]*member

type member struct {
	// paths are where the planned state has it.
	paths []string
	// constants and expressions count how the configuration writes it. A plan's
	// configuration leaves out dynamic blocks, and an expression may give null.
	constants, expressions int
	// differsFromState proves that it is no copy.
	differsFromState bool
	// holdsBlocks says that it may be a dynamic block.
	holdsBlocks bool
}

func membersOf(planned, state, expressions value) members {
	m := members{}
	rulepath.Walk("", planned, func(path string, v value) bool {
		it, text := m.at(path), v.String()
		it.paths, it.holdsBlocks = append(it.paths, path), it.holdsBlocks || strings.HasPrefix(strings.TrimPrefix(text, "["), "{")
		it.differsFromState = it.differsFromState || get(state, path).String() != text
		return true
	})
	rulepath.Walk("", expressions, func(path string, v value) bool {
		constant, isConstant := v.Get("/constant_value")
		switch {
		case isConstant:
			rulepath.Walk(path, constant, func(path string, _ value) bool {
				m.at(path).constants++
				return true
			})
		case v.String() == "{}" || get(v, "/references").Kind() == computeattr.Array:
			m.at(path).expressions++
		case v.String() != `{"constant_value":null}`: // It is a block, or a list of them.
			m.at(path).constants++
			return true
		}
		return false
	})
	return m
}

func (m members) at(path string) *member {
	pattern := rulepath.AnyItem(path)
	if m[pattern] == nil {
		m[pattern] = &member{}
	}
	return m[pattern]
}

// isSpeltOut reports whether the configuration shows each object that holds the member.
func (m members) isSpeltOut(path string) bool {
	holder := m[rulepath.AnyItem(rulepath.Parent(path))]
	return holder != nil && holder.constants == len(holder.paths)
}

func (m members) mayBeComputed(path string) bool {
	it := m[rulepath.AnyItem(path)]
	if it == nil || it.constants >= len(it.paths) {
		return false
	}
	isLackedBySome := m.isSpeltOut(path) && it.constants+it.expressions < len(it.paths)
	return isLackedBySome || !it.differsFromState
}

// copies returns the paths of the members of items that are surely computed.
func (m members) copies() (paths []string) {
	for pattern, it := range m {
		isInItem := strings.Contains(pattern, "/*/") && !strings.HasSuffix(pattern, "/*")
		isUnwritten := m.isSpeltOut(pattern) && it.constants+it.expressions == 0
		if isInItem && isUnwritten && !it.differsFromState && !it.holdsBlocks {
			paths = append(paths, it.paths...)
		}
	}
	return paths
}
