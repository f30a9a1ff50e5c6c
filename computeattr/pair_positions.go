package computeattr

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// numberNewItems gives items added to {"0": …} the keys after Remote's last.
func numberNewItems(edits []*edit, remote node) {
	next := 0
	for _, item := range remote.Children() {
		if position, ok := jsontree.Position(item.Key()); ok {
			next = max(next, position+1)
		}
	}
	for _, e := range edits {
		if !e.Target.Exists() {
			e.Key = strconv.Itoa(next)
			next++
		}
	}
}

// orderByPosition sorts the edits of an array, and refuses those that would
// leave one of Config's items at another position than it has in Config.
func orderByPosition(at *scope, edits []*edit, v sides) error {
	position := func(name string) int {
		position, _ := jsontree.Position(name)
		return position
	}
	slices.SortStableFunc(edits, func(a, b *edit) int { return cmp.Compare(position(a.Key), position(b.Key)) })
	length := v.remote.Len()
	inPlace, shifted := length, false // the items before inPlace keep their positions
	for _, e := range edits {
		switch {
		case e.Remove && e.Target.Exists():
			length, inPlace, shifted = length-1, min(inPlace, position(e.Key)), true
		case !e.Remove && !e.Target.Exists():
			if length++; !shifted && position(e.Key) == inPlace {
				inPlace++
			}
		}
	}
	for i, item := range v.config.Children() {
		name := nameOf(v.config, i, item)
		if !item.IsSet() || position(name) < inPlace || at.child(name).covers(ignored, item) {
			continue
		}
		if !at.child(name).isReset(item) || position(name) < length {
			return fmt.Errorf("item %s cannot keep its position, since the remote array cannot have a gap: number the items from 0", name)
		}
	}
	return nil
}
