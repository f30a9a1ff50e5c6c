package resource

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// NeedsRead reports whether Update is to get values that the state lacks.
func (a *Apply) NeedsRead() bool {
	return a.Prior != nil && (a.leavesAlone || a.Record.Orders.SetsZero)
}

// Request returns what Update is to get in place of Terraform's values, given a fresh
// read. It returns false if those are right. keepsPositions forbids moving the user's
// items to make room for those of others.
func (a *Apply) Request(fresh *tree.Value, keepsPositions bool) (Change, bool) {
	s := a.start(a.Record).lineUp(sides{a.Config, a.Planned, a.Prior, fresh})
	for _, p := range s.differences() {
		p.keepIfNoted()
	}
	r := request{keepsPositions: keepsPositions, others: map[string]bool{}}
	sent := r.visit(s.root, enclosing{})
	a.others = r.others
	return Change{Config: sent.config, Prior: sent.prior, Planned: sent.planned}, r.isExtended
}

type request struct {
	keepsPositions bool
	others         map[string]bool
	isExtended     bool
}

// enclosing is what is known of the list items around a place.
type enclosing struct {
	isKeyed     bool // Its key says which of the server's items it is.
	isUnsure    bool // It is edited, and may as well be a new one.
	isTakenOver bool // The user has just declared an item that was somebody else's.
}

func (e enclosing) enter(p *place) enclosing {
	switch {
	case !p.isItem():
	case p.parent.isKeyed():
		e.isKeyed, e.isTakenOver = true, e.isTakenOver || p.prior == nil
	case !p.parent.isPositional():
		e.isUnsure = e.isUnsure || p.isEdited && p.planned != nil
	}
	return e
}

func (r *request) visit(p *place, e enclosing) sides {
	e = e.enter(p)
	sent := p.sides
	switch {
	case p.read == nil:
	case !p.isWhole():
		sent = r.visitChildren(p, e)
	case p.isHiddenZero():
		sent.prior, r.isExtended = p.read, true
	case p.isMasked():
	case p.isSentAsRead(e):
		sent.prior, sent.planned, r.isExtended = p.read, p.read, true
		if p.isItem() {
			sent.config = p.read // This keeps each write-only value at the position of its item.
		}
		if p.key != "" {
			r.others[p.parent.address()+p.key] = true
		}
	case p.isLeaf && p.rule().Embedded != "" && p.isShared() && !e.isUnsure:
		sent.prior, sent.planned, r.isExtended = p.merged(p.prior), p.merged(p.planned), true
	}
	if p.isItem() && e.isTakenOver && p.prior == nil && p.read != nil {
		sent.prior, r.isExtended = p.read, true
	}
	return sent
}

// isSentAsRead reports whether the rules have Update keep the server's value here.
func (p *place) isSentAsRead(e enclosing) bool {
	switch {
	case p.planned.Is(tree.Unknown):
		return p.config == nil && !e.isUnsure && (e.isKeyed || p.isShared() && !p.isOutput)
	case !p.isAddition():
		return p.rule().Ignore || !p.isEdited && !p.isKept && p.isKeptDrift()
	case !p.isNull(p.prior) && p.isEdited:
		return p.isGivenUp()
	case p.isOthersItem():
		return true
	case e.isUnsure || p.isOwned():
		return false
	}
	// The server gave this item the value, as the record or the schema says.
	isItemsOwn := e.isKeyed && (p.isKept || p.isComputed)
	return p.isShared() || e.isTakenOver || isItemsOwn || !p.isKept && p.isKeptDrift()
}

// isMasked reports whether the read has a mask, which must never be sent as a value.
func (p *place) isMasked() bool {
	return p.rule().WriteOnly || p.read.Is(tree.String) && evidence.Find("secret", p.read.Text) == evidence.Mask
}

// merged returns the server's embedded string, with the user's parts as v has them.
func (p *place) merged(v *tree.Value) *tree.Value {
	// Each document has just this string, and the objects and lists on the way to it.
	var pointer string
	only := func(value *tree.Value) document {
		d := p.document(func(at *place) *tree.Value {
			if at == p {
				return value
			}
			return at.read
		}, func(at *place) []*place { return []*place{p.ancestorIn(at)} })
		for key, at := range d.places {
			if at == p {
				pointer = key
			}
		}
		return d
	}
	config, previous, remote := only(v), only(p.prior), only(p.read)
	_, merged := p.plan(config, previous, remote, previous.Blob)
	if text, ok := merged.Get(pointer); ok && p.rulesErr == nil && v != nil {
		return &tree.Value{Kind: tree.String, Text: text.Text()}
	}
	return v
}

// ancestorIn returns the child of outer that is p, or holds it.
func (p *place) ancestorIn(outer *place) *place {
	for p.parent != outer {
		p = p.parent
	}
	return p
}

func (r *request) visitChildren(p *place, e enclosing) sides {
	parts := make(map[*place]sides, len(p.children))
	for _, child := range p.children {
		parts[child] = r.visit(child, e)
	}
	plannedOrder, priorOrder := p.children, p.children
	if p.shape.Kind == tree.List {
		plannedOrder = r.withOthers(p, p.plannedItems(), func(item *place) bool { return item.planned == nil && parts[item].planned != nil })
		priorOrder = r.withOthers(p, p.childrenBy((*place).priorPosition), func(item *place) bool { return item.prior == nil && parts[item].prior != nil })
	}
	if p.Legacy && !p.shape.IsSet && p.isKeyed() {
		for i, item := range priorOrder[:min(len(priorOrder), len(plannedOrder))] {
			if part := parts[item]; item != plannedOrder[i] {
				part.prior, r.isExtended = withoutUnplanned(item.shape, part.prior, parts[plannedOrder[i]].planned), true
				parts[item] = part
			}
		}
	}
	rebuild := func(was *tree.Value, order []*place, side func(sides) *tree.Value) *tree.Value {
		if v := p.rebuild(order, func(child *place) *tree.Value { return side(parts[child]) }); was != nil || !v.IsBlank() {
			return v
		}
		return nil
	}
	sent := sides{
		config:  p.config,
		planned: rebuild(p.planned, plannedOrder, func(s sides) *tree.Value { return s.planned }),
		prior:   rebuild(p.prior, priorOrder, func(s sides) *tree.Value { return s.prior }),
	}
	if p.config != nil && !p.shape.IsSet {
		sent.config = rebuild(p.config, plannedOrder, func(s sides) *tree.Value { return s.config })
	}
	return sent
}

// withOthers puts the items that the state lacks among the user's, where the server has them.
func (r *request) withOthers(list *place, users []*place, isAdded func(*place) bool) (all []*place) {
	for _, item := range list.childrenBy((*place).readPosition) {
		if !isAdded(item) {
			continue
		}
		before := len(users)
		if !r.keepsPositions {
			before = min(before, max(item.readAt-len(all), 0))
		}
		all, users = append(append(all, users[:before]...), item), users[before:]
	}
	return slices.Concat(all, users)
}

// withoutUnplanned returns the prior item at some position without the values that
// the item planned there leaves to the server. SDKv2 would hand them to that item.
func withoutUnplanned(s *tree.Shape, prior, planned *tree.Value) *tree.Value {
	if planned.Is(tree.Unknown) || s.Computed && planned.IsBlank() {
		return nil
	}
	if s.Leaf || s.IsSet || prior == nil || planned == nil {
		return prior
	}
	rest := &tree.Value{Kind: prior.Kind, Members: map[string]*tree.Value{}}
	for name, member := range prior.Members {
		if kept := withoutUnplanned(s.Child(name), member, planned.Get(name)); kept != nil {
			rest.Members[name] = kept
		}
	}
	for i, item := range prior.Items {
		rest.Items = append(rest.Items, cmp.Or(withoutUnplanned(s.Element, item, planned.At(i)), item))
	}
	return rest
}

func (p *place) position() int {
	position, _ := strconv.Atoi(p.name) // An item's name is its position.
	return position
}
