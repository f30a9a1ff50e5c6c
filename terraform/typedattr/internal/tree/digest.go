package tree

import (
	"slices"
	"strconv"

	"golang.org/x/text/unicode/norm"
)

// Digest identifies a state, whatever Terraform and the SDKs do to it in storage:
// they reorder sets, put strings in form NFC, and exchange null for zero values.
// It guards against accidents, not against someone who can write the state.
func Digest(s *Shape, v *Value) string { return strconv.FormatUint(sum(s, v, fnvOffset), 16) }

// sum adds up a hash of each scalar with its path, so members need no sorting.
func sum(s *Shape, v *Value, path uint64) (total uint64) {
	switch {
	case v == nil || v.IsZero():
		return 0
	case v.Kind == Object:
		for name, member := range v.Members {
			total += sum(s.Child(name), member, hash(path, name))
		}
		return total
	case v.Kind != List:
		return hash(path, v.Text)
	}
	items := make([]uint64, len(v.Items))
	for i, item := range v.Items {
		items[i] = sum(s.item(i), item, path)
	}
	if s.IsSet || s.Kind == Unknown {
		slices.Sort(items)
		items = slices.Compact(items)
	}
	for _, item := range items {
		path = hash(path, strconv.FormatUint(item, 16))
	}
	return path
}

const fnvOffset, fnvPrime = 14695981039346656037, 1099511628211

// hash continues FNV-1a, and ends with a byte that UTF-8 lacks and a fold.
func hash(h uint64, text string) uint64 {
	for _, b := range []byte(norm.NFC.String(text)) {
		h = (h ^ uint64(b)) * fnvPrime
	}
	h = (h ^ 0xff) * fnvPrime
	return h ^ h>>32
}
