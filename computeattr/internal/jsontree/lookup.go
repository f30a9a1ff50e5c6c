package jsontree

import "math/bits"

// Child returns the member or item that one segment of a JSON Pointer names.
func (n Node) Child(name string) Node {
	lookup := Lookup{In: n}
	return lookup.Child(name)
}

// Member returns the object's member with that key.
func (n Node) Member(key string) Node {
	if n.Kind() != Object {
		return Node{}
	}
	return n.Child(key)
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
	kind := l.In.Kind()
	position, isPosition := Position(name)
	if kind < Array || kind == Array && !isPosition {
		return Node{}
	}
	doc, spans, hash := l.In.doc, l.In.spans(), Hash(name)
	if l.scans++; l.scans <= scansBeforeTable {
		for i, at := 0, l.In.at+1; at < spans[l.In.at].next; i, at = i+1, spans[at].next {
			if kind == Array && i == position || spans[at].keyHash == hash && kind == Object && (Node{doc, at}).Key() == name {
				l.Found = i
				return Node{doc, at}
			}
		}
		return Node{}
	}
	l.byKey.fill(l.In, func(child Node) (uint32, bool) { return spans[child.at].keyHash, kind == Object })
	if kind == Object {
		found, _ := l.search(l.byKey, hash, func(member Node) bool { return member.Key() == name })
		return found
	}
	if position >= len(l.byKey) {
		return Node{}
	}
	l.Found = position
	return Node{doc, l.byKey[position].at}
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
		if child := (Node{l.In.doc, t[link-1].at}); t[link-1].hash == hash && matches(child) {
			if found.Exists() {
				return found, true
			}
			found, l.Found = child, int(link-1)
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
		if hash, ok := hashOf(Node{in.doc, rows[i].at}); ok {
			bucket := rows.bucket(hash)
			rows[i].hash, rows[i].next, bucket.first = hash, bucket.first, uint32(i+1)
		}
	}
	*t = rows
}
