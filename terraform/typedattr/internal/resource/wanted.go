package resource

import (
	"cmp"

	"github.com/computekit/computekit/terraform/typedattr/internal/match"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// sources are the values at one path from which the user's part follows.
type sources struct {
	planned, config, prior, applied *value
}

func (in sources) member(name string) sources {
	return sources{in.planned.Get(name), in.config.Get(name), in.prior.Get(name), in.applied.Get(name)}
}

// leftToServer stands for a computed value that the user does not set. If they
// did, dropping it removes nothing, as Terraform's plan says.
var leftToServer = &value{Kind: tree.Null}

// wanted returns the part of a planned value that the user, or a default of the
// provider's, asks for. The values are the plan's and not the configuration's,
// which knows nothing of ignore_changes. Each item is tagged with its position.
func (o *operation) wanted(s *shape, in sources) *value {
	switch {
	case in.planned == nil:
		return nil
	case in.planned.Is(tree.Unknown) || s.Leaf && in.planned.HasUnknown():
		return &value{Kind: tree.Unknown}
	case s.Leaf:
		return in.planned
	case s.Kind == tree.List:
		return o.wantedItems(s, in)
	}
	object := tree.NewObject(tree.Link{}, len(in.planned.Members))
	for name := range in.planned.Members {
		if child, member := s.Child(name), in.member(name); s.Fields == nil || o.isWanted(child, member) {
			object.Set(name, o.wanted(child, member))
		} else if child.Computed && member.planned != nil || child.Block && !isBlank(member.planned) {
			object.Set(name, leftToServer)
		}
	}
	return object
}

func (o *operation) isWanted(s *shape, in sources) bool {
	switch {
	case s.WriteOnly || s.Block && in.planned.IsZero():
		return false
	case in.config != nil && (!s.Block || !in.config.IsZero()):
		return true
	case in.planned.Is(tree.Unknown) || in.planned.Is(tree.Null) || o.legacy && in.planned.IsZero():
		return false
	case s.Computed || s.Block:
		// A default is wanted, and a value that was only carried over from the state is not.
		return !in.planned.HasUnknown() && (!tree.Equal(in.planned, in.prior) || in.applied != nil && !o.legacy)
	}
	return true
}

func (o *operation) wantedItems(s *shape, in sources) *value {
	config, prior, applied := beside(s, in.planned, in.config), beside(s, in.planned, in.prior), beside(s, in.planned, in.applied)
	items := &value{Kind: tree.List}
	for i, planned := range in.planned.Items {
		item := o.wanted(s.Element, sources{planned, config.At(i), prior.At(i), applied.At(i)})
		if item.Is(tree.Unknown) {
			return item
		}
		if _, tagged := o.lists[s]; tagged {
			item = &value{Kind: tree.Object, Members: item.Fields(), Link: tree.Link{Tag: i + 1}}
		}
		items.Items = append(items.Items, item)
	}
	return items
}

// beside returns other with its items where list has them. Terraform pairs the
// items of a list by position, and gives those of a set in any order.
func beside(s *shape, list, other *value) *value {
	if !s.IsSet || len(other.Elements()) == 0 {
		return other
	}
	return besideByValues(list, other)
}

func besideByValues(list, other *value) *value {
	placed := &value{Kind: tree.List, Items: make([]*value, len(list.Items))}
	for i, partner := range match.Items(list.Items, other.Elements(), false) {
		placed.Items[i] = other.At(partner.Index)
	}
	return placed
}

// mendZeros puts right what SDKv2 plans for nulls and zeros, which it cannot tell
// apart, and reports whether it had to. A zero that the user wrote is planned,
// since the machine may hold something else. One that they did not is no change.
func mendZeros(s *shape, in sources) (mended bool) {
	if s.Leaf || in.config == nil || in.planned == nil || in.planned.Kind != in.config.Kind {
		return false
	}
	for name := range keys(in.planned, in.config, in.prior) {
		child, member := s.Child(name), in.member(name)
		want := cmp.Or(member.config, member.prior)
		if isBlank(member.planned) && isBlank(want) && (want == nil) != (member.planned == nil) && !child.WriteOnly && !child.Block && s.Fields != nil {
			in.planned.Set(name, want)
			mended = true
		}
		mended = mendZeros(child, member) || mended
	}
	if s.Kind == tree.List {
		config, prior := beside(s, in.planned, in.config), beside(s, in.planned, in.prior)
		for i, item := range in.planned.Items {
			mended = mendZeros(s.Element, sources{planned: item, config: config.At(i), prior: prior.At(i)}) || mended
		}
	}
	return mended
}

func isBlank(v *value) bool { return v == nil || v.IsZero() }
