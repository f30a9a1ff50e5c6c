package resource

import (
	"cmp"
	"iter"
	"maps"
	"slices"

	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// union returns a with what only b sets. Items pair by tag.
func union(s *shape, a, b *value) *value {
	if a == nil || b == nil || s.Leaf {
		return cmp.Or(a, b)
	}
	both := &value{Kind: a.Kind, Link: a.Link}
	if a.Kind == tree.Object {
		both.Members = maps.Clone(a.Members)
		for name := range keys(a, b) {
			both.Set(name, union(s.Child(name), a.Get(name), b.Get(name)))
		}
	}
	others := b.ByTag()
	for _, item := range a.Items {
		both.Items = append(both.Items, union(s.Element, item, others[item.Linked().Tag]))
		delete(others, item.Linked().Tag)
	}
	for _, tag := range slices.Sorted(maps.Keys(others)) {
		both.Items = append(both.Items, others[tag])
	}
	return both
}

// keys yields once the name of each member that any of the objects has.
func keys(objects ...*value) iter.Seq[string] {
	return func(yield func(string) bool) {
		for i, object := range objects {
			for name := range object.Fields() {
				inEarlier := slices.ContainsFunc(objects[:i], func(object *value) bool { return object.Has(name) })
				if !inEarlier && !yield(name) {
					return
				}
			}
		}
	}
}

func each[From, To any](from []From, convert func(From) To) []To {
	to := make([]To, len(from))
	for i, item := range from {
		to[i] = convert(item)
	}
	return to
}

func unless(condition bool, v *value) *value {
	if condition {
		return nil
	}
	return v
}

// without returns a copy of v that lacks the attributes for which drop is true.
func without(s *shape, v *value, drop func(*shape, *value) bool) *value {
	if v == nil || s.Leaf || v.Is(tree.Unknown) {
		return v
	}
	rest := &value{Kind: v.Kind, Link: v.Link, Members: map[string]*value{}}
	for name, member := range v.Members {
		if child := s.Child(name); !drop(child, member) {
			rest.Set(name, without(child, member, drop))
		}
	}
	rest.Items = each(v.Items, func(item *value) *value { return without(s.Element, item, drop) })
	return rest
}

func isOutput(s *shape, _ *value) bool { return s.Computed && !s.Optional }
