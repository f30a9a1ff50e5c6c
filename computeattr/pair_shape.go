package computeattr

import "github.com/computekit/computekit/computeattr/internal/jsontree"

// shape says how the children of a value are paired with those of another.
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
	switch {
	case !n.IsContainer():
		return scalar
	case n.IsObject() && !s.Indexed:
		return object
	case s.Indexed && hasOnlyNames(n) && s.child("0").Indexed:
		return object // As a lone item it would be a lone item again, for ever.
	case s.KeyedBy != nil:
		return keyedList
	case s.Unordered && n.IsArray():
		return unorderedList
	case s.Indexed:
		return indexedList
	}
	return undeclaredList
}

// hasShape differs from shapeOf in that {} is an object too where Indexed makes it an empty list.
func (s *scope) hasShape(n node, sh shape) bool {
	return s.shapeOf(n) == sh || sh == object && isEmptyObject(n)
}

// shapesOf returns the shapes of two values that are compared, one of which may show that the other is an object.
func (s *scope) shapesOf(a, b node) (shape, shape) {
	shapeA, shapeB := s.shapeOf(a), s.shapeOf(b)
	if shapeA != shapeB && s.hasShape(a, object) && s.hasShape(b, object) {
		return object, object
	}
	return shapeA, shapeB
}

// isTakenApart reports whether the children of a value of this shape are compared one by one.
func (s *scope) isTakenApart(sh shape) bool {
	return !s.Atomic && s.Equal == nil && sh != scalar && sh != unorderedList
}

// isShared reports whether the user and the server can each own some of them.
func (s *scope) isShared(sh shape) bool { return s.isTakenApart(sh) && sh != undeclaredList }

// hasSharedMembers is false for {}, which asks that the object exist.
func (s *scope) hasSharedMembers(n node) bool {
	return s.shapeOf(n) == object && s.isShared(object) && n.CountSet() > 0
}

func isScalar(n node) bool { return n.IsSet() && !n.IsContainer() }

func isEmptyObject(n node) bool { return n.IsObject() && n.CountSet() == 0 }

func setOrAbsent(n node) node {
	if n.IsSet() {
		return n
	}
	return node{}
}

func hasOnlyScalars(list node) bool {
	for _, item := range list.Children() {
		if item.IsContainer() {
			return false
		}
	}
	return true
}

// hasOnlyNames reports whether n is an object that sets something, and none of
// whose keys is a position. It is not a spelling of a list.
func hasOnlyNames(n node) bool {
	for _, member := range n.Children() {
		if n.IsArray() || isPosition(member.Key()) {
			return false
		}
	}
	return n.CountSet() > 0
}

func isPosition(name string) bool {
	_, ok := jsontree.Position(name)
	return ok
}

func positionOf(name string) int {
	position, _ := jsontree.Position(name)
	return position
}
