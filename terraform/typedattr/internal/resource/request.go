package resource

import (
	"cmp"
	"maps"
	"slices"

	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// The provider's Update sees a prior and a planned state. Both hold all that the
// last read did, and they differ exactly in the planner's changes.

// unchanged returns seen, with the values of sent wherever merged leaves seen as it is.
func unchanged(s *shape, seen, merged, sent *value) *value {
	if s.Leaf || seen == nil || merged == nil || sent == nil {
		if tree.Equal(seen, merged) {
			return sent
		}
		return seen
	}
	prior := &value{Kind: seen.Kind, Link: tree.Link{Tag: seen.Tag}, Members: make(map[string]*value, len(seen.Members))}
	for name := range keys(seen, sent) {
		prior.Set(name, unchanged(s.Child(name), seen.Get(name), merged.Get(name), sent.Get(name)))
	}
	mergedItems, sentItems := merged.ByTag(), sent.ByTag()
	for _, item := range seen.Items {
		if tag := item.Linked().Tag; tag != 0 {
			item = unchanged(s.Element, item, mergedItems[tag], sentItems[tag])
		}
		prior.Items = append(prior.Items, item)
	}
	return prior
}

// draft is the values at one path from which one of those states follows.
type draft struct {
	document *value // what it is to hold
	read     *value
	// These are nil for the prior state.
	wanted, planned, prior *value
}

// complete gives a document back what [operation.seen] took from the read, and
// the plan's unknown values.
func (o *operation) complete(s *shape, d draft) *value {
	switch {
	case d.document == nil || s.Leaf:
		return typed(d.document, d.wanted, d.read)
	case d.document.Kind == tree.List:
		return o.completeItems(s, d)
	}
	object := tree.NewObject(tree.Link{Tag: d.document.Tag, Unsure: d.read.Linked().Unsure}, len(d.document.Members))
	for name := range keys(d.document, d.read, d.planned) {
		child := s.Child(name)
		member := draft{d.document.Get(name), d.read.Get(name), d.wanted.Get(name), d.planned.Get(name), d.prior.Get(name)}
		switch v := o.complete(child, member); {
		case member.wanted != nil && v != nil:
			object.Set(name, v)
		case member.planned.Is(tree.Unknown) && (v == nil || isOutput(child, nil)):
			object.Set(name, member.planned)
		case v != nil:
			object.Set(name, unless(isRemnant(child, v, member.prior), v))
		case o.legacy && member.read.IsZero() || child.Computed && (o.whole[s] || tree.Equal(member.planned, member.read) && member.wanted == nil):
			object.Set(name, member.read)
		case child.Computed && member.planned != nil && member.wanted == nil:
			object.Set(name, &value{Kind: tree.Unknown}) // It was carried over from another item.
		}
	}
	return object
}

// isRemnant reports whether what the server adds to an object that the user
// dropped cannot stand without the user's part.
func isRemnant(s *shape, rest, prior *value) bool {
	if s.Fields == nil || prior == nil || tree.Equal(rest, prior) {
		return false
	}
	for name := range prior.Members {
		if s.Fields[name].Required && rest.Get(name) == nil {
			return true
		}
	}
	return len(without(s, rest, func(s *shape, v *value) bool { return s.Computed || v.IsZero() }).Members) == 0
}

func (o *operation) completeItems(s *shape, d draft) *value {
	read, wanted, prior := d.read.ByTag(), d.wanted.ByTag(), d.prior.ByTag()
	items := &value{Kind: tree.List}
	var mine []*value
	sorts := false
	for _, item := range d.document.Items {
		tag := item.Linked().Tag
		if tag == 0 {
			items.Items = append(items.Items, item)
			continue
		}
		isNew := wanted[tag] != nil && prior[tag] == nil
		sorts = sorts || item.Order == tree.AsWanted || isNew && o.lists[s].identity != byKey
		isAnother := wanted[tag].Linked().Unsure && !tree.Equal(item, prior[tag])
		if isAnother {
			item = only(s.Element, item, wanted[tag]) // so that no id of the server's moves to it
		}
		item = o.complete(s.Element, draft{item, read[tag], wanted[tag], unless(wanted[tag] == nil, d.planned.At(tag-1)), unless(isAnother, prior[tag])})
		item.Unsure = item.Unsure && !isAnother
		items.Items, mine = append(items.Items, item), append(mine, item)
	}
	if sorts {
		// The user's items take the wanted order, and the others keep their places.
		slices.SortStableFunc(mine, byTag)
		for j, item := range items.Items {
			if item.Linked().Tag != 0 {
				items.Items[j], mine = mine[0], mine[1:]
			}
		}
	}
	return items
}

// only returns the part of v that wanted sets.
func only(s *shape, v, wanted *value) *value {
	if s.Leaf || v == nil || wanted == nil {
		return unless(wanted == nil, v)
	}
	part := &value{Kind: v.Kind, Link: v.Link, Members: map[string]*value{}}
	for name, member := range wanted.Members {
		part.Set(name, only(s.Child(name), v.Get(name), member))
	}
	items := v.ByTag()
	for _, item := range wanted.Items {
		part.Items = append(part.Items, only(s.Element, cmp.Or(items[item.Linked().Tag], item), item))
	}
	return part
}

// arrange returns the configuration with its list items where sent has them. A
// provider finds a write-only value by its position.
func arrange(s *shape, config, sent *value) *value {
	if s.Leaf || s.IsSet || config == nil || sent == nil || config.Kind != sent.Kind || len(config.Members)+len(config.Items) == 0 {
		return config
	}
	arranged := &value{Kind: config.Kind, Members: maps.Clone(config.Members)}
	for name, member := range config.Members {
		arranged.Members[name] = arrange(s.Child(name), member, sent.Get(name))
	}
	for _, item := range sent.Items {
		if written := config.At(item.Linked().Tag - 1); written != nil {
			arranged.Items = append(arranged.Items, arrange(s.Element, written, item))
		} else {
			arranged.Items = append(arranged.Items, without(s.Element, item, func(s *shape, v *value) bool { return isOutput(s, v) || v.Is(tree.Unknown) }))
		}
	}
	return arranged
}

// asked returns the last read with what the user set and the read lacks. Some
// providers read only the attributes that their state has.
func asked(s *shape, read, applied *value) *value {
	if s.Leaf || read == nil || applied == nil {
		return cmp.Or(read, applied)
	}
	both := &value{Kind: read.Kind, Members: maps.Clone(read.Members)}
	for name, member := range applied.Members {
		both.Members[name] = asked(s.Child(name), read.Get(name), member)
	}
	items := applied.ByTag()
	both.Items = each(read.Items, func(item *value) *value { return asked(s.Element, item, items[item.Linked().Tag]) })
	return both
}
