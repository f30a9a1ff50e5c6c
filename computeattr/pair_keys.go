package computeattr

import (
	"errors"
	"fmt"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

func findFolded(s *lookup, name string) (found node, ambiguous bool) {
	hash := func(key string) uint32 { return jsontree.Hash(foldCase(key)) }
	found, ambiguous = s.Search(hash(name),
		func(member node) (uint32, bool) { return hash(member.Key()), member.IsSet() },
		func(member node) bool { return strings.EqualFold(member.Key(), name) })
	if !found.Exists() {
		return s.Child(name), false // a null member, if anything
	}
	return found, ambiguous
}

type itemKey struct {
	name    string
	item    *scope
	pointer []string // if name is one
	at      *scope   // of the member of that name
}

func (s *scope) findItemKeys() []itemKey {
	keys := make([]itemKey, len(s.KeyedBy))
	for i, name := range s.KeyedBy {
		pointer, _ := SplitPointer(name) // any other name is a member's
		keys[i] = itemKey{name, s.anyChild(), pointer, s.anyChild().child(name)}
	}
	return keys
}

// in returns the key's value in an item.
func (k *itemKey) in(item node) (*scope, node) {
	if key := k.item.member(item, k.name); key.Exists() || k.pointer == nil {
		return k.at, key
	}
	return k.item.descend(item, k.pointer)
}

// member returns an object's member, in any case if the rules say so.
func (s *scope) member(object node, name string) node {
	if !s.FoldKeys {
		return object.Member(name)
	}
	for key, member := range (Value{object}).Members() {
		if strings.EqualFold(key, name) {
			return member.node
		}
	}
	return node{}
}

// descend follows names from n, into embedded strings too.
func (s *scope) descend(n node, names []string) (*scope, node) {
	for _, name := range names {
		n = s.opened(n)
		if n.IsObject() {
			n = s.member(n, name)
		} else {
			n = n.Child(name)
		}
		s = s.child(name)
	}
	return s, n
}

// hashItem is the same for all items of a keyed list that could be one. It fails
// for an item that lacks a key.
func (s *scope) hashItem(item node) (hash uint32, ok bool) {
	keys := s.itemKeys()
	for i := range keys {
		at, key := keys[i].in(item)
		if !isScalar(key) {
			return 0, false
		}
		hash = hash*31 + jsontree.Hash(at.bucket(key, at.fold))
	}
	return hash, true
}

func (s *scope) sameItem(a, b node) bool {
	keys := s.itemKeys()
	for i := range keys {
		at, keyA := keys[i].in(a)
		if _, keyB := keys[i].in(b); !isScalar(keyA) || !at.sameText(keyA, keyB, at.fold) {
			return false
		}
	}
	return true
}

var errNotPositions = errors.New(`the keys of an indexed list are positions: "0", "1" and so on`)

// checkIdentity reports why a child of Config cannot be told from its siblings.
func (c *childPairs) checkIdentity(m *member) error {
	switch {
	case !m.isItem && !c.at.FoldKeys || m.covers(ignored, m.config):
		return nil
	case m.isItem && !isPosition(m.name):
		return errNotPositions
	case m.isItem && c.shape != keyedList:
		return nil
	}
	switch self, repeated := c.find(&c.config, m, m.config); {
	case !self.Exists():
		return fmt.Errorf("the item needs %s, as a string, number or boolean, since the list is keyed by it", c.keyNames())
	case repeated:
		return c.ambiguity("the configuration")
	case c.shape == object || !c.at.reaches(resettable|ignored):
		return nil
	}
	for _, k := range c.at.itemKeys() {
		if at, key := k.in(m.config); at.isReset(key) || at.WriteOnly && at.Ignore {
			return fmt.Errorf("the item's %s must stay in the request, since the list is keyed by it", k.name)
		}
	}
	return nil
}

func (c *childPairs) checkRemote(m *member) {
	if m.ambiguous {
		m.fail(c.ambiguity("the remote document"))
	}
}

func (c *childPairs) ambiguity(document string) error {
	if c.shape == keyedList {
		return fmt.Errorf("two items in %s have this item's %s, so they cannot be told apart", document, c.keyNames())
	}
	return fmt.Errorf("%s has this key twice, in different case", document)
}

func (c *childPairs) keyNames() string { return strings.Join(c.at.KeyedBy, " and ") }
