package computeattr

import (
	"maps"
	"slices"
	"strconv"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

type (
	node = jsontree.Node
	edit = jsontree.Edit
)

// scope is what the rules say at one path.
type scope struct {
	Rule // all matching rules as one
	transitions

	defaultValue, resetValue node
	aliases                  map[string][]node // by normalised text

	here       traits // hold at this path
	reachable  traits // may hold at this path or beneath it
	exceptions traits // may be switched off beneath it
}

// traits let a walk skip the parts of a document where it has nothing to find.
type traits uint8

const (
	writeOnly traits = 1 << iota
	ignored
	forgotten
	sensitive
	hasEffect
	resettable
	checked // Config can be malformed here
)

var traitOfField = map[string]traits{
	"write_only": writeOnly, "ignore": ignored, "forget": forgotten, "sensitive": sensitive,
	"effect": hasEffect, "effectof": hasEffect, "reset": resettable,
	"keyed_by": checked, "indexed": checked, "unordered": checked,
	"fold_keys": checked, "quantity": checked, "embedded": checked,
}

func traitsOf(fields []string) traits {
	var all traits
	for _, name := range fields {
		all |= traitOfField[name]
	}
	return all
}

// include takes in a rule whose path matches here, or may match further down.
func (s *scope) include(next step) {
	s.reachable |= next.sets
	s.exceptions |= next.clears
	if next.kind == pathEnd {
		s.override(next.rule)
		s.exceptions &^= next.sets // it holds beneath, and is later than those
	}
}

func (s *scope) prepare() {
	s.here = traitsOf(s.settings())
	s.defaultValue, s.resetValue = checkedLiteral(s.Default), checkedLiteral(s.Reset)
	s.aliases = make(map[string][]node, len(s.Aliases))
	for _, from := range slices.Sorted(maps.Keys(s.Aliases)) {
		key := s.normalise(from)
		s.aliases[key] = append(s.aliases[key], jsontree.FromString(s.Aliases[from]))
	}
}

func checkedLiteral(text []byte) node {
	if text == nil {
		return node{}
	}
	literal, _ := jsontree.Parse(text) // NewRules refused any that does not parse
	return literal
}

// forgetValueRules is for the root, which /** matches but which is always an
// object that exists.
func (s *scope) forgetValueRules() {
	s.defaultValue, s.resetValue, s.Indexed, s.KeyedBy = node{}, node{}, false, nil
}

func (s *scope) reaches(t traits) bool { return s.reachable&t != 0 }

// covers reports whether one of the traits holds for all of n, so that there
// is no need to look inside.
func (s *scope) covers(t traits, n node) bool {
	if !s.reaches(t) {
		return false
	}
	if !n.IsContainer() {
		return s.here&t != 0
	}
	holds := s.here
	isList := s.shapeOf(n) != object
	if isList {
		// A list of write-only items says nothing that could be compared.
		holds |= s.anyChild().here & writeOnly
	}
	// An object's members are judged one by one, so there it does no harm to look
	// inside for an exception that is not there.
	return holds&t&^s.exceptions != 0 || holds&t != 0 && (isList || s.Atomic) && s.coversChildren(holds&t, n)
}

func (s *scope) coversChildren(t traits, n node) bool {
	for i, child := range n.Children() {
		if at := s.child(nameOf(n, i, child)); at.here&t == 0 || !at.coversChildren(t, child) {
			return false
		}
	}
	return true
}

// shape says how the children of a value are matched with those of another.
type shape uint8

const (
	scalar shape = iota
	object
	keyedList
	indexedList
	unorderedList
	undeclaredList
)

func (s *scope) shapeOf(n node) shape {
	switch kind := n.Kind(); {
	case kind < jsontree.Array:
		return scalar
	case kind == jsontree.Object && (!s.Indexed || hasOnlyNames(n) && s.child("0").Indexed):
		return object
	case s.KeyedBy != nil:
		return keyedList
	case s.Unordered && kind == jsontree.Array:
		return unorderedList
	case s.Indexed:
		return indexedList
	}
	return undeclaredList
}

// shapesOf is shapeOf for two values that are compared. Under Indexed, {} is an
// empty list, unless the other value shows that it is an empty object.
func (s *scope) shapesOf(a, b node) (shape, shape) {
	shapeA, shapeB := s.shapeOf(a), s.shapeOf(b)
	if shapeA != shapeB && (shapeA == object && isEmptyObject(b) || shapeB == object && isEmptyObject(a)) {
		return object, object
	}
	return shapeA, shapeB
}

func isEmptyObject(n node) bool { return n.Kind() == jsontree.Object && n.CountSet() == 0 }

// isShared reports whether the user and the server can each own children of a
// value of this shape.
func (s *scope) isShared(sh shape) bool {
	return !s.Atomic && s.Equal == nil && (sh == object || sh == keyedList || sh == indexedList)
}

// nameOf returns the path segment of parent's child at position i.
func nameOf(parent node, i int, child node) string {
	if parent.Kind() == jsontree.Object {
		return child.Key()
	}
	return strconv.Itoa(i)
}
