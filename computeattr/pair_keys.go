package computeattr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/match"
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

// itemKey is one entry of KeyedBy.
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
		if n.Kind() == jsontree.Object {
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
		if _, keyB := keys[i].in(b); !isScalar(keyA) || !at.sameItemKey(keyA, keyB) {
			return false
		}
	}
	return true
}

var errNotPositions = errors.New(`the keys of an indexed list are positions: "0", "1" and so on`)

// checkIdentity reports why a child of Config cannot be told from its siblings.
func (c *childPairs) checkIdentity(m *member) error {
	if c.shape == object && !c.at.FoldKeys || m.covers(ignored, m.config) {
		return nil
	}
	if !isPosition(m.name) && c.shape != object {
		return errNotPositions
	}
	if c.shape != keyedList && c.shape != object {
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

// checkRemote fails if m could be either of two children of Remote.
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

// A server may store an item of a keyed list under another key, such as an id for
// a name. But an item that it never made, beside one of its own, looks much the
// same, and to mistake that one for the user's would overwrite or delete it.

// findRewritten finds an item under the key that the server gave it in the last
// apply. Only an item that Echo has and Applied lacks can be it. A rule says that
// a server never rewrites a key by switching the echo off there.
func (c *childPairs) findRewritten(m *member) {
	for _, key := range c.at.itemKeys() {
		if at, _ := key.in(m.applied); !at.Echo {
			return
		}
	}
	if c.rewritten == nil {
		c.rewritten = c.matchRewritten()
	}
	m.echo = c.rewritten[m.applied]
	if m.echo.Exists() {
		c.findItem(&c.echo, m.echo)
		m.remote, m.ambiguous = c.findItem(&c.remote, m.echo)
	}
}

func (c *childPairs) matchRewritten() map[node]node {
	l, item := c.newLineup(), c.at.anyChild()
	lost, kept := c.splitByKey(l.lists[inApplied], &c.echo)
	spare, _ := c.splitByKey(l.lists[inEcho], &c.applied)
	rewritesAll := len(kept) == 0 && len(lost) == len(spare)
	common := match.ValuesOf(l.describeAll(kept, writeOnly|ignored))

	rewritten := make(map[node]node, len(lost))
	for i, partner := range l.pair(lost, spare, match.Stored).Partners {
		if partner.Index < 0 {
			continue
		}
		sent, got := lost[i], spare[partner.Index]
		before, after := l.describe(sent, writeOnly|ignored), l.describe(got, writeOnly|ignored)
		shared, lacked := before.Compare(&after, nil)
		uncommon, _ := before.Compare(&after, common)
		otherDifferences := lacked - len(c.at.KeyedBy)
		// With no sibling to show which values are common, all of them must agree.
		isAlike := otherDifferences <= 0 || len(l.lists[inApplied]) > 1 && shared > otherDifferences
		isSingledOut := isAlike && partner.Evidence >= match.Shared && uncommon > 0
		isOnlyRenamed := rewritesAll && otherDifferences <= 0 && (partner.Evidence >= match.Shared || shared == 0)
		hasLost := item.judgeOutsideLists(sent.value, got.value).Verdict() == evidence.Loss
		if c.at.isKeyRespelt(sent.value, got.value) || (isSingledOut || isOnlyRenamed) && !hasLost {
			rewritten[sent.value] = got.value
		}
	}
	return rewritten
}

// splitByKey parts the items whose keys the other list lacks from those whose keys it has.
func (c *childPairs) splitByKey(items []*listItem, other *side) (lacked, had []*listItem) {
	for _, it := range items {
		_, hasKey := c.at.hashItem(it.value)
		if found, _ := c.findItem(other, it.value); found.Exists() {
			had = append(had, it)
		} else if hasKey {
			lacked = append(lacked, it)
		}
	}
	return lacked, had
}

func (s *scope) isKeyRespelt(sent, got node) bool {
	return !slices.ContainsFunc(s.itemKeys(), func(key itemKey) bool {
		at, sentKey := key.in(sent)
		_, gotKey := key.in(got)
		kind := at.judge(sentKey, gotKey)
		// A key is a name, so 0 is no placeholder there, and 3 is not rounded to 4.
		isAnotherNumber := kind == evidence.Rounding || kind == evidence.Filled && !at.ServerDecides && sentKey.Text() == "0"
		return kind.Verdict() != evidence.Respelling || isAnotherNumber
	})
}
