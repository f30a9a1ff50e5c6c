package computeattr

import (
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// scope is what the rules say at one path. It is built when a document first
// reaches it, and shared by all the paths about which the rules say the same.
type scope struct {
	Rule // all matching rules as one
	*treeState

	set, cleared fields
	reachable    fields // may be set here or beneath
	exceptions   fields // are cleared here, or may be beneath

	defaultValue, resetValue node
	aliases                  map[string][]node // by normalised text
	readRoute                route
	alternatives             [][]string // the groups of OneOf
	itemKeys                 func() []itemKey
}

// treeState is where a path has led in the tree of rules.
type treeState struct {
	cache    *scopeCache
	branches []*branch
	winners  ranks // the entry that decides each field
	unwraps  int   // how many embedded strings the path has entered

	keyBits       uint64 // of all the branches
	namedChildren sync.Map
	otherChild    atomic.Pointer[scope]
}

// scopeCache holds scopes. A full one serves the walks that are in it, and is then garbage.
type scopeCache struct {
	tree   *ruleTree
	root   *scope
	scopes sync.Map
	size   atomic.Int64 // roughly, in bytes
}

const (
	scopeSize, linkSize, spareScopes = 1024, 128, 2048
	// maxUnwraps stops a path such as /**/* from opening one word for ever.
	maxUnwraps = 8
)

var (
	embedded  = named("embedded")
	notAtRoot = named("default", "reset", "indexed", "keyed_by") // /** matches the root, which is always an object.
)

func (t *ruleTree) rootScope() *scope {
	cache := t.cache.Load()
	if cache == nil || cache.size.Load() > int64(spareScopes+2*t.branches)*scopeSize {
		cache = &scopeCache{tree: t}
		root := &treeState{cache: cache}
		root.activate([]*branch{&t.root})
		cache.root = root.newScope(notAtRoot)
		t.cache.Store(cache)
	}
	return cache.root
}

// reaches reports whether one of the fields may be set here or beneath, so that
// a walk can skip the parts of a document where it has nothing to find.
func (s *scope) reaches(f fields) bool { return s.reachable&f != 0 }

func (s *scope) child(name string) *scope {
	if mayBeNamed := s.keyBits&keyBit(name) != 0 || s.FoldKeys && s.keyBits != 0; !mayBeNamed {
		return s.anyChild()
	}
	if known, ok := s.namedChildren.Load(name); ok {
		return known.(*scope)
	}
	matching := s.branchesNaming(name)
	if matching == nil {
		return s.anyChild()
	}
	child := s.step(matching)
	s.cache.size.Add(int64(linkSize + len(name)))
	s.namedChildren.Store(strings.Clone(name), child) // The name would keep its document in memory.
	return child
}

// anyChild returns the scope of a child that no rule singles out.
func (s *scope) anyChild() *scope {
	if s.otherChild.Load() == nil {
		s.otherChild.Store(s.step(nil))
	}
	return s.otherChild.Load()
}

// branchesNaming returns the branches that single out a child, by its key or a prefix of it.
func (s *scope) branchesNaming(name string) (matching []*branch) {
	if s.FoldKeys {
		name = foldCase(name)
	}
	for _, from := range s.branches {
		next := from.exact
		if s.FoldKeys {
			next = from.folded
		}
		matching = append(matching, next[segment{wholeKey, name}]...)
		for size := range min(len(name), from.longestPrefix) {
			matching = append(matching, next[segment{keyPrefix, name[:size+1]}]...)
		}
	}
	return matching
}

// step returns the scope of a child that matches the stars, and these branches too.
func (s *scope) step(matching []*branch) *scope {
	next := &treeState{cache: s.cache, winners: s.winners, unwraps: s.unwraps}
	next.winners.put(settings&^inherited, 0)
	if s.Embedded != "" {
		next.unwraps++
	}
	for _, from := range s.branches {
		matching = append(matching, from.exact[anyKey]...)
		if from.loops {
			matching = append(matching, from)
		}
	}
	next.activate(matching)

	key, _ := binary.Append([]byte{byte(next.unwraps)}, binary.NativeEndian, next.winners[:]) // Numbers always encode.
	for _, b := range next.branches {
		key = binary.AppendUvarint(key, uint64(b.id))
	}
	known, ok := s.cache.scopes.Load(string(key))
	if !ok {
		s.cache.size.Add(int64(scopeSize + 2*len(key) + 16*len(next.branches)))
		known, _ = s.cache.scopes.LoadOrStore(string(key), next.newScope(0))
	}
	return known.(*scope)
}

// activate takes the branches that match, and those reached when ** matches no segment.
func (t *treeState) activate(matching []*branch) {
	for i := 0; i < len(matching); i++ {
		b := matching[i]
		matching = append(matching, b.exact[anySegments]...)
		t.winners.raise(&b.last)
		t.keyBits |= b.keyBits
	}
	slices.SortFunc(matching, func(a, b *branch) int { return a.id - b.id })
	t.branches = slices.Compact(matching)
}

// newScope merges the entries that have won, but for the fields that cannot hold here.
func (t *treeState) newScope(excluded fields) *scope {
	if t.unwraps >= maxUnwraps {
		excluded |= embedded
	}
	s := &scope{treeState: t}
	var lastToClear ranks
	for _, b := range t.branches {
		s.reachable |= b.reachable
		lastToClear.raise(&b.lastToClear)
	}
	for i, winner := range t.winners {
		if lastToClear[i] > winner {
			s.exceptions |= 1 << i
		}
		if winner > 0 {
			s.take(i, &t.cache.tree.entries[winner-1], excluded)
		}
	}

	// NewRules refused any literal that does not parse.
	s.defaultValue, _ = jsontree.Parse(s.Default)
	s.resetValue, _ = jsontree.Parse(s.Reset)
	if len(s.Aliases) > 0 {
		s.aliases = map[string][]node{}
		for _, from := range slices.Sorted(maps.Keys(s.Aliases)) {
			key := s.normalise(from)
			s.aliases[key] = append(s.aliases[key], jsontree.FromString(s.Aliases[from]))
		}
	}
	if s.KeyedBy != nil {
		s.itemKeys = sync.OnceValue(s.findItemKeys)
	}
	return s
}

func (s *scope) take(i int, from *entry, excluded fields) {
	field := fields(1) << i
	if from.clears&field != 0 {
		s.cleared, s.exceptions = s.cleared|field, s.exceptions|field
	} else if excluded&field == 0 {
		s.set, s.reachable = s.set|field, s.reachable|field
		s.field(i).Set(from.field(i))
	}
	switch field {
	case oneOf:
		s.alternatives = from.alternatives
	case readFrom:
		s.readRoute = from.readRoute
	}
}

// covers reports whether one of the fields holds for all of n, so that there
// is no need to look inside.
func (s *scope) covers(f fields, n node) bool {
	holding := s.set & f
	if !n.IsContainer() || !s.reaches(f) {
		return holding != 0
	}
	isList := s.shapeOf(n) != object
	if isList {
		// A list of write-only items says nothing that could be compared.
		holding |= s.anyChild().set & f & writeOnly
	}
	if holding&^s.exceptions != 0 {
		return true
	}
	// An object's members are judged one by one, so there it does no harm to look
	// inside for an exception that is not there.
	return holding != 0 && (isList || s.Atomic) && s.coversChildren(holding, n)
}

func (s *scope) coversChildren(f fields, n node) bool {
	for i, child := range n.Children() {
		if at := s.child(n.NameOf(i, child)); at.set&f == 0 || !at.coversChildren(f, child) {
			return false
		}
	}
	return true
}
