package jsontree

import (
	"errors"
	"strconv"
	"strings"
)

// Member returns the object's member with that key, in time linear in its size.
func (n Node) Member(key string) Node {
	if n.Kind() != Object {
		return Node{}
	}
	spans, hash := n.spans(), hashKey(key)
	for at := n.at + 1; at < spans[n.at].next; at = spans[at].next {
		if member := (Node{n.doc, at}); spans[at].keyHash == hash && member.Key() == key {
			return member
		}
	}
	return Node{}
}

// Child returns the member or item that one segment of a JSON Pointer names.
func (n Node) Child(name string) Node {
	lookup := Lookup{In: n}
	return lookup.Child(name)
}

// Lookup finds many children of one container in linear time overall.
type Lookup struct {
	In      Node
	scans   int
	members map[string]Node
	items   []Node
}

// scansBeforeMap is about what a map of the members costs to build.
const scansBeforeMap = 24

// Child returns the member with that key, or the item at that position.
func (l *Lookup) Child(name string) Node {
	switch l.In.Kind() {
	case Object:
		return l.member(name)
	case Array:
		return l.item(name)
	}
	return Node{}
}

func (l *Lookup) member(key string) Node {
	if l.scans++; l.scans <= scansBeforeMap {
		return l.In.Member(key)
	}
	if l.members == nil {
		l.members = make(map[string]Node, l.In.Len())
		for _, member := range l.In.Children() {
			l.members[member.Key()] = member
		}
	}
	return l.members[key]
}

func (l *Lookup) item(name string) Node {
	if l.items == nil {
		l.items = make([]Node, 0, l.In.Len())
		for _, item := range l.In.Children() {
			l.items = append(l.items, item)
		}
	}
	if position, ok := Position(name); ok && position < len(l.items) {
		return l.items[position]
	}
	return Node{}
}

// Position reads a list index: digits, with no sign and no leading zero.
func Position(name string) (int, bool) {
	if name == "" || name[0] < '0' || name[0] > '9' || name[0] == '0' && len(name) > 1 {
		return 0, false
	}
	// One bit is kept spare, so that the next position always exists.
	position, err := strconv.ParseInt(name, 10, strconv.IntSize-1)
	return int(position), err == nil
}

var (
	segmentEscaper   = strings.NewReplacer("~", "~0", "/", "~1")
	segmentUnescaper = strings.NewReplacer("~0", "~", "~1", "/")
)

// EscapeSegment writes a key as one segment of a JSON Pointer.
func EscapeSegment(key string) string { return segmentEscaper.Replace(key) }

// SplitPointer returns the keys that a JSON Pointer (RFC 6901) is made of.
func SplitPointer(pointer string) ([]string, error) {
	if pointer == "" {
		return nil, nil
	}
	if pointer[0] != '/' {
		return nil, errors.New("a JSON Pointer starts with /")
	}
	if strings.Count(pointer, "~") != strings.Count(pointer, "~0")+strings.Count(pointer, "~1") {
		return nil, errors.New("in a JSON Pointer, ~ is written ~0")
	}
	keys := strings.Split(pointer[1:], "/")
	for i, key := range keys {
		keys[i] = segmentUnescaper.Replace(key)
	}
	return keys, nil
}
