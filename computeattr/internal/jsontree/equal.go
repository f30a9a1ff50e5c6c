package jsontree

import "github.com/computekit/computekit/internal/decimal"

// Equal reports whether two values mean the same: numbers by exact value,
// strings after unescaping, and objects whatever their order and null members.
func Equal(a, b Node) bool {
	return a.Raw() == b.Raw() || equal(a, b)
}

func equal(a, b Node) bool {
	if a.Kind() != b.Kind() {
		return false
	}
	switch a.Kind() {
	case Object:
		return equalObjects(a, b)
	case Array:
		return equalArrays(a, b)
	case Number:
		return a.Raw() == b.Raw() || decimal.Canonical(a.Raw()) == decimal.Canonical(b.Raw())
	}
	return a.Raw() == b.Raw() || a.Text() == b.Text()
}

func equalObjects(a, b Node) bool {
	if a.CountSet() != b.CountSet() {
		return false
	}
	inB := Lookup{In: b}
	for _, member := range a.Children() {
		if member.IsSet() && !equal(member, inB.Child(member.Key())) {
			return false
		}
	}
	return true
}

func equalArrays(a, b Node) bool {
	if a.Len() != b.Len() {
		return false
	}
	spans, at := b.spans(), b.at+1
	for _, item := range a.Children() {
		if !equal(item, b.doc.node(at)) {
			return false
		}
		at = spans[at].next
	}
	return true
}
