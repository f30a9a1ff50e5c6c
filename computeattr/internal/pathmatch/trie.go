package pathmatch

import (
	"math"
	"math/bits"
)

// ranks holds for each field the number, from 1, of an entry.
type ranks [maxFields]int32

func (r *ranks) raise(fields Fields, to func(field int) int32) {
	for ; fields != 0; fields &= fields - 1 {
		field := bits.TrailingZeros64(uint64(fields))
		r[field] = max(r[field], to(field))
	}
}

// node is the start that some patterns have in common. It sums up their entries,
// so that the cost of a state does not grow with their number.
type node struct {
	id               int
	loops            bool // it follows a **
	anyKey, anyDepth *node
	keys             []string
	hasPrefix        bool

	sets, touches Fields // of the entries that end here
	last          ranks  // the last of them to set or clear each field

	reachable, clearable Fields // of the entries that end here or further on
	lastToClear          ranks
}

// edge leaves a node by a key, or by a prefix that is not empty.
type edge struct {
	from *node
	by   Segment
}

type trie struct {
	root  node
	size  int
	edges map[edge]*node
}

func (t *trie) add(entry Entry, number int32) {
	rank := func(int) int32 { return number }
	at := &t.root
	for i := 0; ; i++ {
		at.reachable, at.clearable = at.reachable|entry.Sets, at.clearable|entry.Clears
		if at.lastToClear.raise(entry.Clears, rank); i == len(entry.Pattern) {
			break
		}
		at = t.follow(at, entry.Pattern[i])
	}
	at.sets, at.touches = at.sets|entry.Sets, at.touches|entry.Sets|entry.Clears
	at.last.raise(entry.Sets|entry.Clears, rank)
}

func (t *trie) follow(from *node, by Segment) *node {
	to := t.edges[edge{from, by}]
	if to != nil {
		return to
	}
	t.size++
	to = &node{id: t.size, loops: by.Kind == AnyDepth}
	switch t.edges[edge{from, by}] = to; {
	case by.Kind == AnyDepth:
		from.anyDepth = to
	case by.Kind == Key:
		from.keys = append(from.keys, by.Text)
	case by.Text == "":
		from.anyKey = to
	default:
		from.hasPrefix = true
	}
	return to
}

// word is a key or a prefix that the patterns name. All the keys of documents
// fall into these classes, so what is remembered about them has a bound.
type word struct {
	targets map[*node][]*node
	shorter *word // the longest prefix that matches too
}

type vocabulary struct {
	keys map[string]*word
	// prefixes also has a nil for each start of one, so that a search can stop early.
	prefixes map[string]*word
	// lengths has, by first byte, a bit for each length that may match. It spares most keys the maps.
	lengths [256]uint32
}

func (v *vocabulary) mayName(key string) bool {
	return key == "" || v.lengths[key[0]]>>(len(key)%32)&1 == 1
}

func (t *trie) vocabulary(spell func(string) string) *vocabulary {
	v := &vocabulary{keys: map[string]*word{}, prefixes: map[string]*word{}}
	for e, to := range t.edges {
		text, words := spell(e.by.Text), v.keys
		if e.by.Kind != Key {
			if words = v.prefixes; text == "" {
				continue
			}
			for size := 1; size < len(text); size++ {
				words[text[:size]] = v.prefixes[text[:size]]
			}
		}
		if e.by.Kind != Key {
			v.lengths[text[0]] = math.MaxUint32
		} else if text != "" {
			v.lengths[text[0]] |= 1 << (len(text) % 32)
		}
		if words[text] == nil {
			words[text] = &word{targets: map[*node][]*node{}}
		}
		words[text].targets[e.from] = append(words[text].targets[e.from], to)
	}
	for text, w := range v.keys {
		w.shorter = v.longestPrefix(text)
	}
	for text, w := range v.prefixes {
		if w != nil {
			w.shorter = v.longestPrefix(text[:len(text)-1])
		}
	}
	return v
}

func (v *vocabulary) longestPrefix(key string) (longest *word) {
	for size := 1; size <= len(key); size++ {
		w, ok := v.prefixes[key[:size]]
		if !ok {
			break
		} else if w != nil {
			longest = w
		}
	}
	return longest
}
