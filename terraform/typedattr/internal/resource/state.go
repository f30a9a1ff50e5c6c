package resource

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// view is the values at one path from which a refreshed state follows.
type view struct {
	projected *value // the user's part, with any drift
	owned     *value
	read      *value
	current   *value // the state so far
	unsure    bool   // read may be that of another item
}

// state returns the projection with the read's computed values.
func (o *operation) state(s *shape, v view) *value {
	switch {
	case s.Leaf:
		return typed(v.projected, v.current, v.read)
	case v.projected.Kind == tree.List:
		return o.stateOfItems(s, v)
	}
	object := tree.NewObject(tree.Link{}, len(v.projected.Members))
	for name := range keys(v.projected, v.read, v.current) {
		child, member := s.Child(name), v
		member.projected, member.owned, member.read, member.current = v.projected.Get(name), v.owned.Get(name), v.read.Get(name), v.current.Get(name)
		if member.projected != nil {
			object.Set(name, o.state(child, member))
		} else {
			object.Set(name, o.stateOfUnset(child, member))
		}
	}
	for name, member := range v.current.Fields() {
		if member == nil && object.Get(name) == nil {
			object.Members[name] = nil // A map may hold a null.
		}
	}
	return object
}

// stateOfUnset is for a value that the user did not set, or that the server lost.
func (o *operation) stateOfUnset(s *shape, v view) *value {
	// The protocol has no computed blocks, but only SDKv2's get into a state unasked.
	isComputed := s.Computed || s.Block && o.legacy && v.owned == nil && v.current != nil && !v.current.IsZero()
	switch {
	case s.WriteOnly:
		return nil
	case isComputed && v.unsure:
		return v.current
	case isComputed || v.owned != nil && v.read.IsZero():
		return v.read
	case v.owned == nil && v.current.IsZero() && isBlank(v.read) && (o.legacy || v.current.Is(tree.Null)):
		// Where the machine has something else, only null lets the user ask for the zero.
		return v.current
	}
	return nil
}

func (o *operation) stateOfItems(s *shape, v view) *value {
	read, owned := v.read.ByTag(), v.owned.ByTag()
	items := slices.DeleteFunc(slices.Clone(v.projected.Items), func(item *value) bool {
		tag := item.Linked().Tag
		return tag != 0 && read[tag] == nil && len(item.Members) == 0
	})
	if slices.ContainsFunc(items, func(item *value) bool { return item.Linked().Order == tree.Otherwise }) {
		places := map[int]int{}
		for j, item := range v.read.Items {
			places[item.Linked().Tag] = j
		}
		slices.SortStableFunc(items, func(a, b *value) int { return cmp.Compare(places[a.Linked().Tag], places[b.Linked().Tag]) })
	}
	list, current := &value{Kind: tree.List, Items: items}, v.current
	if s.IsSet || len(items) != len(current.Elements()) {
		current = besideByValues(list, current)
	}
	for i, item := range items {
		tag := item.Linked().Tag
		if item == nil || len(item.Members) == 0 && item.Kind == tree.Object && i < len(v.current.Elements()) && v.current.At(i) == nil {
			list.Items[i] = nil
			continue
		}
		found := cmp.Or(read[tag], unless(tag != 0, item))
		list.Items[i] = o.state(s.Element, view{item, owned[tag], found, current.At(i), v.unsure || found == nil || found.Unsure})
	}
	return list
}

// typed returns a value from a document as one of the likes that it equals, since
// a document lacks the types of dynamic values, and null members.
func typed(v *value, likes ...*value) *value {
	for _, like := range likes {
		if like != nil && tree.Equal(v, like) {
			return like
		}
	}
	if like := cmp.Or(likes...); v != nil && like != nil {
		retyped := *v
		retyped.Type = like.Type
		return &retyped
	}
	return v
}

// filler completes a planned state from the read after its apply.
type filler struct {
	*operation
	unfilled []string // the lists in which a value had no sure source
}

// fill returns planned with its unknown values known. doubt is the path of the
// list around it, if after may be that of another item.
func (f *filler) fill(s *shape, path string, planned, wanted, after *value, doubt string) *value {
	switch {
	case planned.Is(tree.Unknown) && doubt != "":
		f.unfilled = append(f.unfilled, doubt)
		return unless(!f.legacy, s.Zero()) // SDKv2 would plan a null as unknown for ever.
	case planned.Is(tree.Unknown):
		return after
	case f.legacy && s.Computed && wanted == nil && doubt == "" && after != nil:
		return after // SDKv2 plans the old value, even the one of another item.
	case planned == nil || s.Leaf && !planned.HasUnknown():
		return planned
	}
	filled := &value{Kind: planned.Kind, Type: planned.Type, Members: make(map[string]*value, len(planned.Members))}
	for name := range keys(planned, unless(s.Fields == nil, after)) {
		child := s.Child(name)
		filled.Members[name] = f.fill(child, path+computeattr.Pointer(name), planned.Get(name), wanted.Get(name), after.Get(name), doubt)
	}
	tagged, rest := after.ByTag(), after
	if _, isList := f.lists[s]; wanted == nil && (isList || s.IsSet) {
		rest = besideByValues(planned, after)
	}
	for i, item := range planned.Items {
		found, itemDoubt := rest.At(i), doubt
		if tag := wanted.At(i).Linked().Tag; tag != 0 {
			found = tagged[tag]
		}
		if found == nil || found.Unsure {
			itemDoubt = cmp.Or(doubt, path)
		}
		filled.Items = append(filled.Items, f.fill(s.Child(""), path+"/"+strconv.Itoa(i), item, wanted.At(i), found, itemDoubt))
	}
	return filled
}
