package computeattr

import (
	"fmt"
	"iter"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// finder finds, in one container, the counterparts of another's children: by
// key in an object, by KeyedBy in a keyed list, and by position in any other.
type finder struct {
	at     *scope
	shape  shape
	byName jsontree.Lookup

	// For folded keys and keyed lists: chains of children that may be the same.
	first map[string]int
	chain []link
	// position is that of the last item found in a keyed list.
	position int
	scans    int
}

const maxFoldedScans = 12

type link struct {
	child node
	next  int // 0 ends the chain
}

// finder searches in, which holds nothing if it has another shape.
func (s *scope) finder(sh shape, in node) finder {
	if s.shapeOf(in) != sh && (sh != object || !isEmptyObject(in)) {
		in = node{}
	}
	return finder{at: s, shape: sh, byName: jsontree.Lookup{In: in}}
}

// find returns the counterpart of child, whose path segment is name. If there
// are several, it returns the first and says so.
func (f *finder) find(name string, child node) (found node, ambiguous bool) {
	switch {
	case !f.byName.In.Exists():
		return node{}, false
	case f.shape == keyedList:
		return f.findItem(child)
	case f.shape == object && f.at.FoldKeys:
		return f.findFolded(name)
	}
	return f.byName.Child(name), false
}

func (f *finder) buildChains(bucketOf func(node) (string, bool)) {
	if f.first != nil {
		return
	}
	size := f.byName.In.Len()
	f.first, f.chain = make(map[string]int, size), make([]link, 1, size+1)
	for _, child := range f.byName.In.Children() {
		f.chain = append(f.chain, link{child: child})
	}
	for i := size; i > 0; i-- {
		if bucket, ok := bucketOf(f.chain[i].child); ok {
			f.chain[i].next, f.first[bucket] = f.first[bucket], i
		}
	}
}

func (f *finder) findFolded(name string) (found node, ambiguous bool) {
	// Most objects are asked for a few keys, which is not worth a map.
	if f.scans++; f.scans <= maxFoldedScans {
		for _, member := range f.byName.In.Children() {
			if strings.EqualFold(member.Key(), name) && member.IsSet() {
				if found.Exists() {
					return found, true
				}
				found = member
			}
		}
	} else {
		f.buildChains(func(member node) (string, bool) { return foldCase(member.Key()), member.IsSet() })
		first := f.chain[f.first[foldCase(name)]]
		found, ambiguous = first.child, first.next != 0
	}
	if !found.Exists() {
		return f.byName.Child(name), false // a null member, if anything
	}
	return found, ambiguous
}

func (f *finder) findItem(item node) (found node, ambiguous bool) {
	f.buildChains(f.at.identity)
	bucket, ok := f.at.identity(item)
	if !ok {
		return node{}, false
	}
	for i := f.first[bucket]; i != 0; i = f.chain[i].next {
		if candidate := f.chain[i].child; candidate == item || f.at.sameItem(item, candidate) {
			if found.Exists() {
				return found, true
			}
			found, f.position = candidate, i-1
		}
	}
	return found, false
}

// identity is the same text for all items of a keyed list that could be one.
// It fails for an item that lacks a key.
func (s *scope) identity(item node) (string, bool) {
	identity := ""
	for i, name := range s.KeyedBy {
		at, key := s.keyMember(item, name)
		if !isScalar(key) {
			return "", false
		}
		if i > 0 {
			identity += "\x00"
		}
		identity += at.bucket(key, at.fold)
	}
	return identity, true
}

func (s *scope) sameItem(a, b node) bool {
	for _, name := range s.KeyedBy {
		at, keyA := s.keyMember(a, name)
		if _, keyB := s.keyMember(b, name); !at.sameKey(keyA, keyB) {
			return false
		}
	}
	return true
}

func (s *scope) keyMember(item node, name string) (*scope, node) {
	itemScope := s.anyChild()
	if names, err := SplitPointer(name); err == nil && !item.Member(name).Exists() {
		for _, name := range names {
			itemScope, item = itemScope.child(name), item.Child(name)
		}
		return itemScope, item
	}
	if !itemScope.FoldKeys {
		return itemScope.child(name), item.Member(name)
	}
	for key, member := range (Value{item}).Members() {
		if strings.EqualFold(key, name) {
			return itemScope.child(name), member.node
		}
	}
	return itemScope, node{}
}

// checkIdentity reports why a child of Config, in which f searches, cannot be
// told from its siblings.
func (f *finder) checkIdentity(name string, child node) error {
	if f.at.reaches(ignored) && f.at.child(name).covers(ignored, child) {
		return nil
	}
	if f.shape != object && f.byName.In.Kind() == jsontree.Object {
		if _, ok := jsontree.Position(name); !ok {
			return errNotPositions
		}
	}
	if f.shape != keyedList && (f.shape != object || !f.at.FoldKeys) {
		return nil
	}
	switch self, repeated := f.find(name, child); {
	case !self.Exists():
		return fmt.Errorf("the item needs %s, as a string, number or boolean, since the list is keyed by it", f.keyNames())
	case repeated:
		return f.ambiguity("the configuration")
	}
	if f.shape != keyedList || !f.at.reaches(resettable|ignored) {
		return nil
	}
	for _, name := range f.at.KeyedBy {
		if at, key := f.at.keyMember(child, name); at.isReset(key) || at.WriteOnly && at.Ignore {
			return fmt.Errorf("the item's %s must stay in the request, since the list is keyed by it", name)
		}
	}
	return nil
}

func (f *finder) ambiguity(document string) error {
	if f.shape == keyedList {
		return fmt.Errorf("two items in %s have this item's %s, so they cannot be told apart", document, f.keyNames())
	}
	return fmt.Errorf("%s has this key twice, in different case", document)
}

func (f *finder) keyNames() string { return strings.Join(f.at.KeyedBy, " and ") }

// pair is a child of one container and its counterpart in another. Either may
// be absent.
type pair struct {
	name          string
	first, second node
}

// pairs yields the children of first, then those that only second has. A
// container of another shape counts as empty.
func (s *scope) pairs(sh shape, first, second node) iter.Seq[pair] {
	return func(yield func(pair) bool) {
		inFirst, inSecond := s.finder(sh, first), s.finder(sh, second)
		for i, child := range inFirst.byName.In.Children() {
			name := nameOf(first, i, child)
			if other, _ := inSecond.find(name, child); !yield(pair{name, child, other}) {
				return
			}
		}
		for i, child := range inSecond.byName.In.Children() {
			name := nameOf(second, i, child)
			if other, _ := inFirst.find(name, child); !other.Exists() && !yield(pair{name: name, second: child}) {
				return
			}
		}
	}
}
