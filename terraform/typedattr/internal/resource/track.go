package resource

import (
	"cmp"
	"errors"
	"slices"

	"github.com/computekit/computekit/terraform/typedattr/internal/match"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// The planner gets every list of objects keyed by a tag, which an item has in
// each document. This file gives the tags to a read.

// pair finds each item's partner in found. If the keys cannot do that, it notes
// the error and goes by values.
func (o *operation) pair(s *shape, items, found []*value, eager bool) []match.Partner {
	l := o.lists[s]
	if l.identity == byValues || len(items) == 0 || len(found) == 0 {
		return match.Items(items, found, eager)
	}
	positions := make([]int, len(items))
	for i := range positions {
		positions[i] = i
	}
	if l.identity == byKey {
		var err error
		if positions, err = o.pairByKey(l.pointer, items, found); err != nil {
			o.fail(err)
			return match.Items(items, found, eager)
		}
	}
	partners := make([]match.Partner, len(items))
	for i, position := range positions {
		if partners[i].Index = -1; position >= 0 && position < len(found) && found[position] != nil {
			partners[i] = match.Partner{Index: position, Evidence: match.Values}
		}
	}
	return partners
}

func (o *operation) pairByKey(pointer string, items, found []*value) ([]int, error) {
	both := tree.NewObject(tree.Link{}, 2)
	both.Members["a"], both.Members["b"] = &value{Kind: tree.List, Items: items}, &value{Kind: tree.List, Items: found}
	document, err := tree.Blob(both)
	a, _ := document.Get("/a")
	b, _ := document.Get("/b")
	positions, errPair := o.declared.Pair(pointer, a, b)
	return positions, errors.Join(err, errPair)
}

// history is what is known of a value before it is read again.
type history struct {
	owned *value // what the user's configurations set
	last  *value // the last read
	sent  *value // the request, if the read is that of an apply
}

// track tags the items of a new read that are the user's.
func (o *operation) track(s *shape, read *value, h history) {
	if s.Leaf || read == nil || h.owned == nil {
		return
	}
	for name, member := range h.owned.Members {
		o.track(s.Child(name), read.Get(name), history{member, h.last.Get(name), h.sent.Get(name)})
	}
	l, isList := o.lists[s]
	if !isList {
		return
	}
	if l.identity == byValues {
		follow(read, h)
	} else {
		o.lookUp(s, read, h)
	}
	owned, last, sent := h.owned.ByTag(), h.last.ByTag(), h.sent.ByTag()
	for j, item := range read.Items {
		if item == nil {
			continue
		}
		if owned[item.Tag] == nil {
			item.Link = tree.Link{}
		} else if h.sent != nil && l.ordered {
			item.Rank = j + 1
		}
		o.track(s.Element, item, history{owned[item.Tag], last[item.Tag], sent[item.Tag]})
	}
}

// follow finds the items of an undeclared list as they were last seen: with the
// server's spelling and ids, and beside the items that are not the user's.
func follow(read *value, h history) {
	known, unseen := cmp.Or(h.sent, h.last).Elements(), slices.Clone(read.Items)
	for i, partner := range match.Items(known, read.Items, h.sent != nil) {
		if item := read.At(partner.Index); item != nil {
			was := known[i].Link
			item.Link = tree.Link{Tag: was.Tag, Rank: was.Rank, Unsure: was.Unsure || partner.Evidence == match.Position}
			unseen[partner.Index] = nil
		}
	}
	// An item that was gone may be back.
	gone := missing(h.owned, read)
	for i, partner := range match.Items(gone, unseen, false) {
		if partner.Evidence == match.Values || partner.Evidence != match.None && h.last == nil {
			read.Items[partner.Index].Link = tree.Link{Tag: gone[i].Tag, Unsure: partner.Evidence == match.Position}
		}
	}
}

// lookUp finds the items of a declared list.
func (o *operation) lookUp(s *shape, read *value, h history) {
	for i, partner := range o.pair(s, h.owned.Items, read.Items, false) {
		if item := read.At(partner.Index); item != nil {
			item.Tag = h.owned.At(i).Linked().Tag
		}
	}
	if o.lists[s].identity != byKey || len(missing(h.owned, read)) == 0 {
		return
	}
	// The server may rewrite a key. The item is then one that came with the apply.
	held, unseen := read.ByTag(), make([]*value, len(read.Items))
	for j, item := range read.Items {
		if item == nil || item.Tag != 0 {
			continue
		}
		switch before, err := o.pairByKey(o.lists[s].pointer, []*value{item}, h.last.Elements()); {
		case err != nil: // It has no key, or one that two had.
		case before[0] < 0:
			unseen[j] = item
		case held[h.last.Items[before[0]].Tag] == nil:
			item.Tag = h.last.Items[before[0]].Tag
			held[item.Tag] = item
		}
	}
	gone := missing(h.owned, read)
	for i, partner := range match.Items(gone, unseen, false) {
		if h.sent != nil && partner.Evidence > match.Position {
			read.Items[partner.Index].Tag = gone[i].Tag
		}
	}
}

// missing returns the owned items whose tags a read lacks.
func missing(owned, read *value) []*value {
	held := read.ByTag()
	return slices.DeleteFunc(slices.Clone(owned.Items), func(item *value) bool { return item == nil || held[item.Tag] != nil })
}
