// Package pathmatch runs many path patterns as one automaton, and says at each
// path which of them is the last to set each field. A state is built when a
// document first reaches it and is then shared, so a step costs a lookup or two
// however many patterns there are.
package pathmatch

import (
	"encoding/binary"
	"slices"
	"sync"
	"sync/atomic"
)

// Fields is a set of the caller's fields, numbered from 0.
type Fields uint64

const maxFields = 48

// Entry is a pattern, and what it does where it matches.
type Entry struct {
	Pattern      []Segment
	Sets, Clears Fields
}

// Kinds names the fields that the matcher itself must know about.
type Kinds struct {
	Inherited Fields // hold for everything beneath a match
	FoldKeys  Fields // makes the next step ignore case
	Unwrap    Fields // opens a value, and so lapses after maxUnwraps on one path
}

// maxUnwraps stops a pattern such as /**/* from opening one word for ever.
const maxUnwraps = 8

// Match is what the entries say at one path.
type Match struct {
	Set, Cleared Fields
	Reachable    Fields // may be set here or beneath
	Exceptions   Fields // are cleared here, or may be beneath
}

// Matcher is safe for concurrent use. T is what the caller makes of a state.
type Matcher[T any] struct {
	entries       []Entry
	kinds         Kinds
	build         func(s *State[T], isRoot bool) *T
	trie          trie
	exact, folded func() *vocabulary
	current       atomic.Pointer[cache[T]]
}

// cache holds states. A full one serves the walks that are in it, and is then garbage.
type cache[T any] struct {
	root   *T
	weight atomic.Int64
	states sync.Map
}

// New compiles entries, of which the later win.
func New[T any](entries []Entry, kinds Kinds, build func(s *State[T], isRoot bool) *T) *Matcher[T] {
	m := &Matcher[T]{entries: entries, kinds: kinds, build: build, trie: trie{edges: map[edge]*node{}}}
	for i, entry := range entries {
		m.trie.add(entry, int32(i+1))
	}
	m.exact = sync.OnceValue(func() *vocabulary { return m.trie.vocabulary(func(text string) string { return text }) })
	m.folded = sync.OnceValue(func() *vocabulary { return m.trie.vocabulary(Fold) })
	return m
}

// The weights are rough sizes in bytes.
const (
	stateWeight, stepWeight, nodeWeight = 1024, 128, 16
	spareStates                         = 2048
)

// Root returns the state of the whole document.
func (m *Matcher[T]) Root() *T {
	c := m.current.Load()
	if c == nil || c.weight.Load() > int64(spareStates+2*m.trie.size)*stateWeight {
		c = &cache[T]{}
		root := &State[T]{matcher: m, cache: c}
		root.activate(&m.trie.root)
		c.root = m.build(root.complete(), true)
		m.current.Store(c)
	}
	return c.root
}

// State is a set of paths about which the entries say the same.
type State[T any] struct {
	Match
	matcher *Matcher[T]
	cache   *cache[T]
	nodes   []*node
	winners ranks
	handed  Fields // the inherited fields that anything has set, here or above
	unwraps int

	words     *vocabulary // nil if no pattern singles out a child
	hasPrefix bool
	other     atomic.Pointer[T]
	byWord    sync.Map
}

// Winner returns the index of the entry that decides a field which is set.
func (s *State[T]) Winner(field int) int { return int(s.winners[field]) - 1 }

// Child returns the state of the member or item with that name.
func (s *State[T]) Child(name string) *T {
	w := s.classify(name)
	if w == nil {
		return s.AnyChild()
	}
	if known, ok := s.byWord.Load(w); ok {
		return known.(*T)
	}
	next := s.step(w)
	s.byWord.Store(w, next)
	return next
}

// AnyChild returns the state of a child that no pattern singles out.
func (s *State[T]) AnyChild() *T {
	next := s.other.Load()
	if next == nil {
		next = s.step(nil)
		s.other.Store(next)
	}
	return next
}

// Names reports whether a pattern singles out the child with that name.
func (s *State[T]) Names(name string) bool {
	for w := s.classify(name); w != nil; w = w.shorter {
		if slices.ContainsFunc(s.nodes, func(n *node) bool { return w.targets[n] != nil }) {
			return true
		}
	}
	return false
}

// Keys returns the children that patterns name in full.
func (s *State[T]) Keys() (keys []string) {
	for _, n := range s.nodes {
		keys = append(keys, n.keys...)
	}
	return keys
}

func (s *State[T]) classify(name string) *word {
	if s.words == nil {
		return nil
	}
	if s.Set&s.matcher.kinds.FoldKeys != 0 {
		name = Fold(name)
	}
	if !s.words.mayName(name) {
		return nil
	}
	if w := s.words.keys[name]; w != nil || !s.hasPrefix {
		return w
	}
	return s.words.longestPrefix(name)
}

func (s *State[T]) step(by *word) *T {
	m := s.matcher
	next := &State[T]{matcher: m, cache: s.cache, handed: s.handed, unwraps: s.unwraps}
	if s.Set&m.kinds.Unwrap != 0 {
		next.unwraps++
	}
	next.winners.raise(m.kinds.Inherited, func(field int) int32 { return s.winners[field] })
	for _, from := range s.nodes {
		if next.activate(from.anyKey); from.loops {
			next.activate(from)
		}
		for w := by; w != nil; w = w.shorter {
			for _, to := range w.targets[from] {
				next.activate(to)
			}
		}
	}
	key := next.complete().key()
	s.cache.weight.Add(stepWeight)
	known, ok := s.cache.states.Load(key)
	if !ok {
		s.cache.weight.Add(int64(stateWeight + nodeWeight*len(next.nodes)))
		known, _ = s.cache.states.LoadOrStore(key, m.build(next, false))
	}
	return known.(*T)
}

// activate adds a node, and those reached when ** matches no segment.
func (s *State[T]) activate(n *node) {
	for ; n != nil; n = n.anyDepth {
		s.nodes = append(s.nodes, n)
	}
}

// complete works out what follows from the nodes.
func (s *State[T]) complete() *State[T] {
	m := s.matcher
	slices.SortFunc(s.nodes, func(a, b *node) int { return a.id - b.id })
	s.nodes = slices.Compact(s.nodes)
	var lastToClear ranks
	isSelective := false
	for _, n := range s.nodes {
		s.winners.raise(n.touches, func(field int) int32 { return n.last[field] })
		lastToClear.raise(n.clearable, func(field int) int32 { return n.lastToClear[field] })
		s.handed |= n.sets & m.kinds.Inherited
		s.Reachable |= n.reachable
		isSelective, s.hasPrefix = isSelective || n.keys != nil || n.hasPrefix, s.hasPrefix || n.hasPrefix
	}
	for i, winner := range s.winners {
		field := Fields(1) << i
		if winner > 0 {
			s.Set |= m.entries[winner-1].Sets & field
			s.Cleared |= m.entries[winner-1].Clears & field
		}
		if lastToClear[i] > winner {
			s.Exceptions |= field
		}
	}
	s.Reachable, s.Exceptions = s.Reachable|s.handed, s.Exceptions|s.Cleared
	if s.unwraps >= maxUnwraps {
		s.Set &^= m.kinds.Unwrap
	}
	if isSelective && s.Set&m.kinds.FoldKeys != 0 {
		s.words = m.folded()
	} else if isSelective {
		s.words = m.exact()
	}
	return s
}

func (s *State[T]) key() string {
	key := binary.AppendUvarint([]byte{byte(s.unwraps)}, uint64(s.handed))
	for _, winner := range s.winners {
		key = binary.AppendUvarint(key, uint64(winner))
	}
	for _, n := range s.nodes {
		key = binary.AppendUvarint(key, uint64(n.id))
	}
	return string(key)
}
