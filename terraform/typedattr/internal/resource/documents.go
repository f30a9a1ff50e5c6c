package resource

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// operation is the state of one plan, apply or read.
type operation struct {
	*Type
	legacy    bool // the provider is on SDKv2, and stores zeros for nulls
	imported  bool // no configuration is known to have been applied
	unknown   bool // some wanted value is not known yet
	reordered map[*value]bool
	err       error
}

func (t *Type) start(r Record) *operation {
	return &operation{Type: t, legacy: r.Legacy, imported: r.applied == nil, reordered: map[*value]bool{}}
}

func (o *operation) fail(err error) { o.err = cmp.Or(o.err, err) }

func (o *operation) blob(v *value) computeattr.Blob {
	document, err := tree.Blob(v)
	o.fail(err)
	return document
}

// outlook is the user's side at one path, which decides how a read counts there.
type outlook struct{ wanted, applied, owned, echo *value }

func (u outlook) member(name string) outlook {
	return outlook{u.wanted.Get(name), u.applied.Get(name), u.owned.Get(name), u.echo.Get(name)}
}

// seen returns a read as the planner is to see it. With settling, it is for
// judging an apply, where an item that the server lacks is one with no members.
func (o *operation) seen(s *shape, read *value, u outlook, settling bool) *value {
	switch {
	case read == nil && u.wanted.IsZero() && (o.legacy && (s.Leaf || s.Element != nil) || s.Kind == tree.List):
		return u.wanted
	case read == nil || s.Leaf || u.wanted == nil && u.owned == nil && !o.whole[s]:
		return read
	case s.Kind == tree.List:
		return o.seenItems(s, read, u, settling)
	}
	object := tree.NewObject(tree.Link{Tag: read.Tag, Rank: read.Rank}, len(read.Members))
	for name := range keys(read, u.wanted) {
		child, member, user := s.Child(name), read.Get(name), u.member(name)
		isUnset := member.IsZero() && (o.legacy && !user.wanted.IsZero() && !user.owned.IsZero() || child.Block && user.wanted == nil)
		if !isUnset && (!o.whole[s] || !child.Computed || user.wanted != nil) {
			object.Set(name, o.seen(child, member, user, settling))
		}
	}
	for name, applied := range u.applied.Fields() {
		// No read shows this value, so only the last apply says that dropping it is a change.
		if u.wanted.Get(name) == nil && u.echo != nil && isHollow(u.echo.Get(name)) && isHollow(object.Get(name)) {
			object.Set(name, applied)
		}
	}
	return object
}

// isHollow reports whether a value is null, or a list of items that the server lacks.
func isHollow(v *value) bool {
	return v == nil || v.Is(tree.List) && !slices.ContainsFunc(v.Items, func(item *value) bool { return !item.IsZero() })
}

func (o *operation) seenItems(s *shape, read *value, u outlook, settling bool) *value {
	wanted, applied, owned, echo := u.wanted.ByTag(), u.applied.ByTag(), u.owned.ByTag(), u.echo.ByTag()
	items := &value{Kind: tree.List}
	for _, item := range read.Items {
		tag := item.Linked().Tag
		items.Items = append(items.Items, o.seen(s.Element, item, outlook{wanted[tag], applied[tag], owned[tag], echo[tag]}, settling))
	}
	l, isList := o.lists[s]
	switch {
	case !isList || u.wanted == nil:
	case o.whole[s] && s.IsSet:
		slices.SortStableFunc(items.Items, byTag)
	case !o.whole[s] && l.identity != byKey:
		if l.ordered && !settling {
			o.markOrder(items, u.wanted, u.applied)
		}
		// The echo explains a member that the server drops, and so an item of such members.
		for _, item := range missing(u.wanted, read) {
			if echoed := echo[item.Tag]; settling || echoed != nil && len(echoed.Members) == 0 && len(item.Members) > 0 {
				items.Items = append(items.Items, tree.NewObject(tree.Link{Tag: item.Tag}, 0))
			}
		}
	}
	return items
}

func byTag(a, b *value) int { return cmp.Compare(a.Linked().Tag, b.Linked().Tag) }

// recall returns the lifecycle's form of a record. It owns all that was applied,
// and not what the last refresh left, so a value that went and came back shows again.
func (o *operation) recall(r Record) lifecycle.Record {
	prior := lifecycle.Record{Vouched: true, Applied: o.blob(r.applied), Echo: o.blob(r.echo)}
	if prior.Owned = prior.Applied; r.arrived != nil {
		prior.Owned = o.blob(r.owned(o.Shape))
	}
	return prior
}

// creditEdits changes the read before an apply where no read can show an edit. It
// would equal the read after, as if the edit had been ignored.
func creditEdits(s *shape, before, after, wanted, applied *value) {
	if s.Leaf || before == nil {
		return
	}
	for name, member := range wanted.Fields() {
		child, was := s.Child(name), applied.Get(name)
		isUnread := before.Get(name) == nil || !tree.Equal(before.Get(name), was) && (was != nil || !child.Sensitive)
		if child.Leaf && isUnread && !tree.Equal(member, was) && (child.Sensitive || strings.HasSuffix(name, "unit") && isUnitOfChange(name, before, after, wanted)) {
			before.Members[name] = cmp.Or(was, member)
		}
		creditEdits(child, before.Get(name), after.Get(name), member, was)
	}
	afterItems, items, old := after.ByTag(), wanted.ByTag(), applied.ByTag()
	for tag, item := range before.ByTag() {
		creditEdits(s.Element, item, afterItems[tag], items[tag], old[tag])
	}
}

// isUnitOfChange reports whether a member is named as the unit of an amount that
// the apply has changed. A server answers in its own unit, whichever it was given.
func isUnitOfChange(name string, before, after, wanted *value) bool {
	for amount, member := range wanted.Members {
		if (name == "unit" || name == amount+"_unit") && member.Is(tree.Number) && !tree.Equal(before.Get(amount), after.Get(amount)) {
			return true
		}
	}
	return false
}
