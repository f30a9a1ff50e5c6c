package resource

import (
	"slices"

	"github.com/computekit/computekit/terraform/typedattr/internal/match"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// align gives the items of the last read and of the past configurations the tags
// of the wanted ones. owned is all that those configurations set. Where a
// value is still unknown, it takes the one that was applied.
func (o *operation) align(s *shape, wanted, owned, remote *value, past []*value) {
	if s.Leaf || wanted == nil {
		return
	}
	for name, member := range wanted.Members {
		child := s.Child(name)
		if member == leftToServer {
			for _, object := range append(past, wanted, owned) {
				delete(object.Fields(), name)
			}
			continue
		}
		if member.Is(tree.Unknown) || o.hasUnknownKey(child, member) {
			wanted.Set(name, owned.Get(name))
			o.unknown = true
			continue
		}
		o.align(child, member, owned.Get(name), remote.Get(name), each(past, func(v *value) *value { return v.Get(name) }))
	}
	if _, isList := o.lists[s]; !isList {
		return
	}
	was := o.retag(s, wanted, owned, append(past, remote))
	o.takeOver(s, wanted, remote, was)
	remoteItems, pastItems := remote.ByTag(), each(past, (*value).ByTag)
	for i, item := range wanted.Items {
		o.align(s.Element, item, was[i], remoteItems[item.Tag], each(pastItems, func(items map[int]*value) *value { return items[item.Tag] }))
	}
}

func (o *operation) hasUnknownKey(s *shape, items *value) bool {
	l := o.lists[s]
	if l.identity != byKey || !items.HasUnknown() {
		return false
	}
	_, err := o.pairByKey(l.pointer, items.Items, nil)
	return err != nil
}

// retag returns what each wanted item was in owned. Dropped items get the tags
// after the wanted ones.
func (o *operation) retag(s *shape, wanted, owned *value, lists []*value) (was []*value) {
	tags := map[int]int{}
	for k, item := range owned.Elements() {
		tags[item.Linked().Tag] = len(wanted.Items) + k + 1
	}
	var order []int
	for i, partner := range o.pair(s, wanted.Items, owned.Elements(), true) {
		item, old := wanted.Items[i], owned.At(partner.Index)
		if was = append(was, old); old != nil {
			tags[old.Tag], order = item.Tag, append(order, old.Tag)
			// An edited item may as well be another one.
			item.Unsure = o.lists[s].identity == byValues && !tree.Equal(item, old)
		}
	}
	o.reordered[wanted] = !slices.IsSorted(order)
	for _, l := range lists {
		for _, item := range l.Elements() {
			if item != nil {
				item.Tag = tags[item.Tag]
			}
		}
	}
	return was
}

// takeOver pairs the wanted items that the read lacks with items that were not
// the user's so far, as all are after an import.
func (o *operation) takeOver(s *shape, wanted, remote *value, was []*value) {
	items, free := wanted.Items, remote.Elements()
	undeclared := o.lists[s].identity == byValues
	if undeclared {
		held := remote.ByTag()
		items = each(items, func(item *value) *value { return unless(held[item.Tag] != nil, item) })
		free = each(free, func(item *value) *value { return unless(item.Linked().Tag != 0, item) })
	}
	for i, partner := range o.pair(s, items, free, false) {
		item, found := wanted.Items[i], remote.At(partner.Index)
		if found == nil || found.Tag != 0 {
			continue
		}
		// The plan of an import shows every item. At any other time this one is
		// hidden, and only a user who describes it as it is can mean it.
		if undeclared && !o.imported && (partner.Evidence == match.Remaining || !match.Agrees(item, found)) {
			continue
		}
		found.Link = tree.Link{Tag: item.Tag, Unsure: partner.Evidence == match.Position}
		item.Unsure = partner.Evidence != match.Values
		o.reordered[wanted] = o.reordered[wanted] || was[i] == nil
	}
}

// markOrder makes the order of a list a change, if it is not the wanted one and
// either the user or someone outside has altered it since the last apply.
func (o *operation) markOrder(seen, wanted, applied *value) {
	var tags, ranks []int
	for _, item := range seen.Items {
		if link := item.Linked(); link.Tag != 0 && link.Tag <= len(wanted.Elements()) {
			if tags = append(tags, link.Tag); link.Rank != 0 {
				ranks = append(ranks, link.Rank)
			}
		}
	}
	edited := o.reordered[wanted]
	if slices.IsSorted(tags) || !edited && slices.IsSorted(ranks) {
		return
	}
	first := slices.Min(tags)
	if item := wanted.ByTag()[first]; item != nil {
		item.Order, seen.ByTag()[first].Order = tree.AsWanted, tree.Otherwise
		if old := applied.ByTag()[first]; old != nil && old != item {
			old.Order = tree.AsWanted
			if edited {
				old.Order = tree.Otherwise
			}
		}
	}
}
