package computeattr

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"unicode/utf8"
)

type segment struct {
	kind segmentKind
	text string // the key, or its prefix
}

type segmentKind uint8

const (
	wholeKey  segmentKind = iota
	keyPrefix             // net*, and * with the empty prefix
	anyDepth              // **
)

var anyKey, anySegments = segment{kind: keyPrefix}, segment{kind: anyDepth}

const maxPathSize = 16 << 10

var segmentUnescaper = strings.NewReplacer("~0", "~", "~1", "/", "~2", "*")

func parsePath(path string) (segments []segment, err error) {
	switch {
	case path == "":
		return nil, nil
	case len(path) > maxPathSize:
		return nil, fmt.Errorf("the path is longer than the limit of %d KiB", maxPathSize>>10)
	case path[0] != '/':
		return nil, errors.New("a path starts with /")
	case !utf8.ValidString(path):
		return nil, errors.New("the path is invalid UTF-8")
	case strings.Count(path, "~") != strings.Count(path, "~0")+strings.Count(path, "~1")+strings.Count(path, "~2"):
		return nil, errors.New("in a path, ~ is written ~0, / is ~1 and a literal star is ~2")
	}
	for part := range strings.SplitSeq(path[1:], "/") {
		switch text, isPrefix := strings.CutSuffix(part, "*"); {
		case part == "**":
			segments = append(segments, anySegments)
		case strings.Contains(text, "*"):
			return nil, errors.New("a star may only end a segment; a literal star is written ~2")
		case isPrefix:
			segments = append(segments, segment{keyPrefix, segmentUnescaper.Replace(text)})
		default:
			segments = append(segments, segment{wholeKey, segmentUnescaper.Replace(text)})
		}
	}
	return segments, nil
}

// ruleTree holds rules by their paths, so that a step into a document costs a
// lookup or two however many rules there are.
type ruleTree struct {
	entries  []entry
	root     branch
	branches int
	cache    atomic.Pointer[scopeCache]
}

// entry is a rule, with what is worked out once about it.
type entry struct {
	*Rule
	sets, clears fields
	alternatives [][]string // the groups of OneOf at its path, up to its own
	readRoute    route
}

// ranks holds for each field the number, from 1, of an entry.
type ranks [48]int32

func (r *ranks) raise(to *ranks) {
	for i := range r {
		r[i] = max(r[i], to[i])
	}
}

func (r *ranks) put(f fields, number int32) {
	for i := range f.all() {
		r[i] = number
	}
}

// branch is the start that the paths of some entries have in common. It sums those
// up, so that the cost of a scope does not grow with their number.
type branch struct {
	id    int
	loops bool // It follows a **.

	// exact has the branch that each segment leads to, and folded has them for FoldKeys.
	exact, folded map[segment][]*branch
	longestPrefix int
	// keyBits has the bit of every key that could be in exact. It spares most keys the maps.
	keyBits uint64

	// Of the entries that end here: the last to set or clear each field.
	last ranks
	// Of those that end here or further on: what they set, and the last to clear each field.
	reachable   fields
	lastToClear ranks
}

func keyBit(key string) uint64 {
	if key == "" {
		return 1
	}
	return 1 << ((7*len(key) + int(key[0])) % 64)
}

var oneEffect = named("effect", "effect_of")

func compile(rules []Rule) (*ruleTree, error) {
	tree, groupsAt := &ruleTree{}, map[string][][]string{}
	for i := range rules {
		e := entry{Rule: &rules[i], sets: rules[i].sets(), clears: named(rules[i].Off...)}
		path, err := parsePath(e.Path)
		if err == nil {
			err = e.check(e.sets)
		}
		if err == nil && e.ReadFrom != "" {
			e.readRoute, err = routeOf(path, e.ReadFrom)
		}
		if err != nil {
			return nil, ruleError(i, e.Path, err)
		}
		if (e.sets|e.clears)&oneEffect != 0 {
			e.clears |= oneEffect &^ e.sets
		}
		if e.clears&oneOf != 0 {
			delete(groupsAt, e.Path)
		} else if e.OneOf != nil {
			groupsAt[e.Path] = append(groupsAt[e.Path], e.OneOf)
			e.alternatives = groupsAt[e.Path]
		}
		tree.add(path, e)
		if forItems := e.sets & passedOn; forItems != 0 && (e.Unordered || e.Embedded == List) {
			tree.add(append(path, anyKey), entry{Rule: e.Rule, sets: forItems})
		}
	}
	return tree, nil
}

func (t *ruleTree) add(path []segment, e entry) {
	t.entries = append(t.entries, e)
	number := int32(len(t.entries))
	for at := &t.root; ; at, path = t.extend(at, path[0]), path[1:] {
		at.reachable |= e.sets
		at.lastToClear.put(e.clears, number)
		if len(path) == 0 {
			at.last.put(e.sets|e.clears, number)
			return
		}
	}
}

// extend returns the branch that a segment leads to, which it adds if need be.
func (t *ruleTree) extend(from *branch, by segment) *branch {
	if from.exact == nil {
		from.exact, from.folded = map[segment][]*branch{}, map[segment][]*branch{}
	}
	if from.exact[by] == nil {
		t.branches++
		to, folded := &branch{id: t.branches, loops: by == anySegments}, segment{by.kind, foldCase(by.text)}
		from.exact[by], from.folded[folded] = []*branch{to}, append(from.folded[folded], to)
	}
	if by.kind == wholeKey {
		from.keyBits |= keyBit(by.text)
	} else if by.text != "" {
		from.longestPrefix, from.keyBits = max(from.longestPrefix, len(by.text)), math.MaxUint64
	}
	return from.exact[by][0]
}
