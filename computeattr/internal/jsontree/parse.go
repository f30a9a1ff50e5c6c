package jsontree

import (
	"bytes"
	"math/bits"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// The limits on a document.
const (
	MaxSize  = 64 << 20
	MaxDepth = 512
)

var uncheckedKeys = jsontext.AllowDuplicateNames(true)

// Parse indexes one JSON value in UTF-8, and keeps no reference to data. It fails
// on invalid text, a duplicate key, and text past the limits.
func Parse(data []byte) (_ Node, ok bool) {
	if len(data) > MaxSize || !jsontext.Value(data).IsValid(uncheckedKeys) {
		return Node{}, false
	}
	doc := &document{text: string(bytes.TrimSpace(data))}
	doc.indexed.Do(func() { ok = doc.index() })
	return doc.node(0), ok
}

// index finds every value in the text, which is valid JSON. It reports false if
// the text is nested too deeply or repeats a key.
func (d *document) index() (ok bool) {
	text := d.text
	// A value follows a comma or an opening bracket. The cap keeps a string of
	// commas from reserving more than its share.
	estimate := 1 + strings.Count(text, ",") + strings.Count(text, "{") + strings.Count(text, "[")
	spans := make([]span, 0, min(estimate, 16+len(text)/4))
	open, scratch := make([]uint32, 0, 32), make([]uint32, 0, 256)
	ok = true

	for pos := 0; pos < len(text); {
		switch text[pos] {
		case ',':
			pos++
			continue
		case '}', ']':
			at := open[len(open)-1]
			open = open[:len(open)-1]
			spans[at].end, spans[at].next = uint32(pos+1), uint32(len(spans))
			ok = ok && (text[pos] == ']' || !d.repeatsKey(spans, at, scratch))
			pos++
			continue
		}

		key, end, hash := pos, tokenEnd(text, pos), uint32(0)
		if end < len(text) && text[end] == ':' && end > pos {
			hash, pos = Hash(unquote(text[pos:end])), end+1
			end = tokenEnd(text, pos)
		}
		if isBlank := end == pos; isBlank {
			compact := jsontext.Value(text)
			_ = compact.Compact() // The text is valid.
			d.text = string(compact)
			return d.index()
		}
		if text[pos] == '{' || text[pos] == '[' {
			open = append(open, uint32(len(spans)))
			ok = ok && len(open) <= MaxDepth
		}
		spans = append(spans, span{uint32(key), uint32(pos), uint32(end), uint32(len(spans) + 1), hash})
		pos = end
	}
	d.spans = spans
	return ok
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
// hashes make this several times cheaper than jsontext's own check. table is empty space to use.
func (d *document) repeatsKey(spans []span, at uint32, table []uint32) bool {
	members := uint(0)
	for i := at + 1; i < spans[at].next; i = spans[i].next {
		members++
	}
	table = append(table, make([]uint32, 2<<bits.Len(members))...)
	mask := uint32(len(table) - 1)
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
