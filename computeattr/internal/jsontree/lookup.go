package jsontree

import (
	"hash/maphash"
	"math/bits"
	"strconv"
)

// Position reads a list index: digits, with no sign and no leading zero.
func Position(name string) (int, bool) {
	if name == "" || name[0] < '1' || name[0] > '9' {
		return 0, name == "0"
	}
	// One bit is kept spare, so that the next position always exists.
	position, err := strconv.ParseInt(name, 10, strconv.IntSize-1)
	return int(position), err == nil
}

// NameOf returns the path segment of n's child at position i.
func (n Node) NameOf(i int, child Node) string {
	if n.kind == Object {
		return child.Key()
	}
	return strconv.Itoa(i)
}

var hashSeed = maphash.MakeSeed()

// Hash is for [Lookup.Search]. It differs from process to process.
func Hash(key string) uint32 { return uint32(maphash.String(hashSeed, key)) }

// Child returns the member or item that one segment of a JSON Pointer names.
func (n Node) Child(name string) Node {
	if n.kind != Array {
		return n.Member(name)
	}
	if position, ok := Position(name); ok {
		for i, item := range n.Children() {
			if i == position {
				return item
			}
		}
	}
	return Node{}
}

// Member returns the object's member with that key.
func (n Node) Member(key string) Node {
	member, _ := n.scan(key)
	return member
}

func (n Node) scan(key string) (member Node, position int) {
	if n.kind != Object {
		return Node{}, 0
	}
	spans, hash := n.spans(), Hash(key)
	for at, end := n.at+1, spans[n.at].next; at < end; position, at = position+1, spans[at].next {
		if spans[at].keyHash == hash && n.doc.node(at).Key() == key {
			return n.doc.node(at), position
		}
	}
	return Node{}, 0
}

// Lookup finds many children of one container in linear time overall.
type Lookup struct {
	In Node
	// Found is the position of the child that was last found.
	Found int

	scans          int
	byKey, byOther table
}

// scansBeforeTable is about what a table of the children costs to build.
const scansBeforeTable = 8

// Child returns the member with that key, or the item at that position.
func (l *Lookup) Child(name string) Node {
	switch l.In.kind {
	case Object:
		return l.member(name)
	case Array:
		l.byKey.fill(l.In, func(Node) (uint32, bool) { return 0, false })
		if position, ok := Position(name); ok && position < len(l.byKey) {
			l.Found = position
			return l.In.doc.node(l.byKey[position].at)
		}
	}
	return Node{}
}

func (l *Lookup) member(key string) Node {
	l.scans++
	if l.scans <= scansBeforeTable {
		found, position := l.In.scan(key)
		if found.Exists() {
			l.Found = position
		}
		return found
	}
	l.byKey.fill(l.In, func(member Node) (uint32, bool) { return member.doc.spans[member.at].keyHash, true })
	found, _ := l.search(l.byKey, Hash(key), func(member Node) bool { return member.Key() == key })
	return found
}

// Search returns the first child with that hash which matches, and whether there
// is a second. Every call must give the same hashOf, which may leave a child out.
func (l *Lookup) Search(hash uint32, hashOf func(Node) (uint32, bool), matches func(Node) bool) (found Node, ambiguous bool) {
	l.byOther.fill(l.In, hashOf)
	return l.search(l.byOther, hash, matches)
}

// HashAt returns what hashOf, as in [Lookup.Search], gives for the child at a position.
func (l *Lookup) HashAt(position int, hashOf func(Node) (uint32, bool)) uint32 {
	l.byOther.fill(l.In, hashOf)
	return l.byOther[position].hash
}

func (l *Lookup) search(t table, hash uint32, matches func(Node) bool) (found Node, ambiguous bool) {
	if len(t) == 0 {
		return Node{}, false
	}
	for link := t.bucket(hash).first; link != 0; link = t[link-1].next {
		if t[link-1].hash == hash && matches(l.In.doc.node(t[link-1].at)) {
			if found.Exists() {
				return found, true
			}
			found, l.Found = l.In.doc.node(t[link-1].at), int(link-1)
		}
	}
	return found, false
}

// table has a row for each child. The rows are also the buckets of a hash table,
// whose links are positions from 1.
type table []row

type row struct{ at, hash, next, first uint32 }

func (t table) bucket(hash uint32) *row {
	index, _ := bits.Mul32(hash, uint32(len(t)))
	return &t[index]
}

func (t *table) fill(in Node, hashOf func(Node) (uint32, bool)) {
	if *t != nil {
		return
	}
	rows := make(table, in.Len())
	for i, child := range in.Children() {
		rows[i].at = child.at
	}
	for i := len(rows) - 1; i >= 0; i-- {
		if hash, ok := hashOf(in.doc.node(rows[i].at)); ok {
			bucket := rows.bucket(hash)
			rows[i].hash, rows[i].next, bucket.first = hash, bucket.first, uint32(i+1)
		}
	}
	*t = rows
}
