package jsontree

import (
	"hash/maphash"
	"math/bits"
	"strings"
)

var hashSeed = maphash.MakeSeed()

// Hash is for [Lookup.Search]. It differs from process to process.
func Hash(key string) uint32 {
	return uint32(maphash.String(hashSeed, key))
}

type verdict uint8

const (
	sound verdict = iota
	hasBlanks
	tooDeep
	hasDuplicate
)

// index finds every value in the text, which is valid JSON. It gives up on blanks
// between tokens; after any other verdict the spans are whole.
func (d *document) index() verdict {
	text := d.text
	// A value follows a comma or an opening bracket. The cap keeps a string of
	// commas from reserving more than its share.
	estimate := 1 + strings.Count(text, ",") + strings.Count(text, "{") + strings.Count(text, "[")
	spans := make([]span, 0, min(estimate, 16+len(text)/4))
	open := make([]uint32, 0, 32)
	result := sound
	escape := -1 // the next backslash, so that most keys need not be searched for one

	for pos := 0; pos < len(text); {
		switch text[pos] {
		case ',':
			pos++
			continue
		case '}', ']':
			at := open[len(open)-1]
			open = open[:len(open)-1]
			spans[at].end, spans[at].next = uint32(pos+1), uint32(len(spans))
			if text[pos] == '}' && d.repeatsKey(spans, at) {
				result = hasDuplicate
			}
			pos++
			continue
		}

		key, end := pos, tokenEnd(text, pos)
		hash := uint32(0)
		if end < len(text) && text[end] == ':' && end > pos {
			if escape < pos {
				before, _, _ := strings.Cut(text[pos:], `\`)
				escape = pos + len(before)
			}
			if escape < end {
				hash, d.hasEscapedKey = Hash(unquote(text[pos:end])), true
			} else {
				hash = Hash(text[pos+1 : end-1])
			}
			pos = end + 1
			end = tokenEnd(text, pos)
		}
		if end == pos {
			return hasBlanks
		}
		if text[pos] == '{' || text[pos] == '[' {
			if open = append(open, uint32(len(spans))); len(open) > MaxDepth {
				result = tooDeep
			}
		}
		spans = append(spans, span{uint32(key), uint32(pos), uint32(end), uint32(len(spans) + 1), hash})
		pos = end
	}
	d.spans = spans
	return result
}

// tokenEnd returns the end of the scalar or bracket at pos, or pos at a blank.
func tokenEnd(text string, pos int) int {
	switch text[pos] {
	case '{', '[':
		return pos + 1
	case '"':
		for {
			pos += 1 + strings.IndexByte(text[pos+1:], '"')
			backslashes := 0
			for text[pos-1-backslashes] == '\\' {
				backslashes++
			}
			if backslashes%2 == 0 {
				return pos + 1
			}
		}
	}
	for pos < len(text) && text[pos] > ' ' && text[pos] != ',' && text[pos] != '}' && text[pos] != ']' {
		pos++
	}
	return pos
}

// repeatsKey reports whether the object at spans[at] has a key twice. The
// hashes make this several times cheaper than jsontext's own check.
func (d *document) repeatsKey(spans []span, at uint32) bool {
	members := uint(0)
	for i := at + 1; i < spans[at].next; i = spans[i].next {
		members++
	}
	if members < 2 || members <= 8 && !repeatsHash(spans, at) {
		return false
	}
	var small [256]uint32
	size := 2 << bits.Len(members)
	table := small[:]
	if size > len(small) {
		table = make([]uint32, size)
	}
	mask := uint32(size - 1)
	key := func(i uint32) string { return unquote(d.text[spans[i].key : spans[i].start-1]) }
	for i := at + 1; i < spans[at].next; i = spans[i].next {
		slot := spans[i].keyHash & mask
		for ; table[slot] != 0; slot = (slot + 1) & mask {
			if other := table[slot]; spans[other].keyHash == spans[i].keyHash && key(other) == key(i) {
				return true
			}
		}
		table[slot] = i
	}
	return false
}

// repeatsHash spares a small object the table.
func repeatsHash(spans []span, at uint32) bool {
	for i := at + 1; i < spans[at].next; i = spans[i].next {
		for j := at + 1; j < i; j = spans[j].next {
			if spans[i].keyHash == spans[j].keyHash {
				return true
			}
		}
	}
	return false
}
