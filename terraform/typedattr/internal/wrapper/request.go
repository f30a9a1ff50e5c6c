package wrapper

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// stateFuncsKey is where SDKv2 puts aside, from a plan to its apply, the texts that a StateFunc has hashed.
const stateFuncsKey = "_new_extra_shim"

// send gives the provider the request, with what the rules add to an update. It answers
// by itself if the update is refused, or has nothing to change.
func (c *call) send(req *tfprotov6.ApplyResourceChangeRequest, values sides) (*tfprotov6.ApplyResourceChangeResponse, error) {
	isUpdate := values.prior != nil && values.planned != nil
	if isUpdate && c.Orders.Refusal != "" {
		c.fail(errors.New(c.Orders.Refusal))
	}
	if needsRead := c.leavesAlone || c.Orders.IsIdle || c.Orders.SetsZero; isUpdate && needsRead && c.err == nil {
		var err error
		if values.read, err = c.readAgain(values.prior); err != nil {
			c.fail(fmt.Errorf("the read before the update failed, so nothing was sent: %w", err))
		}
	}
	state := values.read
	switch {
	case c.err != nil:
		state = values.prior
	case values.read == nil: // If the machine is gone, the provider's Update will say so.
		return c.provider.ApplyResourceChange(c.ctx, req)
	case !c.Orders.IsIdle:
		sent := c.request(values)
		req.Config, req.PriorState, req.PlannedState = c.encode(sent.config), c.encode(sent.prior), c.encode(sent.planned)
		return c.provider.ApplyResourceChange(c.ctx, req)
	}
	resp := &tfprotov6.ApplyResourceChangeResponse{NewState: c.encode(state), Private: c.private, NewIdentity: req.PlannedIdentity}
	resp.UnsafeToUseLegacyTypeSystem = c.Legacy //nolint:staticcheck // It answers for SDKv2.
	if private := membersOf(c.private); private[stateFuncsKey] != nil {
		resp.Private = private.without(stateFuncsKey)
	}
	return resp, nil
}

// request builds what Update gets in place of Terraform's values.
type request struct {
	// merged has the shared embedded strings, with the parts of others in them.
	merged map[*place]*tree.Value
	// keepsPositions forbids moving the user's items to make room for those of others.
	keepsPositions bool
}

func (c *call) request(values sides) sides {
	s := c.compare(values)
	r := request{merged: s.mergeStrings()}
	for _, p := range s.differences() {
		p.keepIfNoted()
	}
	// SDKv2 finds a hashed text again by the position of its item alone.
	addresses := slices.Collect(maps.Keys(membersOf(membersOf(c.private)[stateFuncsKey])))
	r.keepsPositions = strings.Contains(strings.Join(addresses, ""), ".")
	return r.visit(s.root)
}

func (r request) visit(p *place) sides {
	sent := p.sides
	switch {
	case p.read == nil:
		return sent
	case !p.isWhole():
		sent = r.visitChildren(p)
	case p.isHiddenZero():
		sent.prior = p.read
	case p.isMask():
	case p.isSentAsRead():
		read := p.readWithoutMasks()
		if sent.prior, sent.planned = read, read; p.isItem() {
			sent.config = read // This keeps each write-only value at the position of its item.
			p.others[p.parent.address()+p.key] = true
		}
	case r.merged[p] != nil:
		if sent.prior, sent.planned = p.read, r.merged[p]; !p.isEdited {
			sent.prior = sent.planned
		}
	}
	if p.isItem() && p.prior == nil && p.isWithin((*place).isTakenOver) {
		sent.prior = p.readWithoutMasks()
	}
	return sent
}

// isMask reports whether the read has a stand-in here, which must never be sent as a value.
func (p *place) isMask() bool {
	return p.rule.WriteOnly || evidence.Find("secret", p.read.Scalar()) == evidence.Mask
}

func (p *place) readWithoutMasks() *tree.Value {
	switch {
	case p.read == nil || !p.some((*place).isMask):
		return p.read
	case p.isMask():
		return nil
	}
	return p.rebuild(p.inStateOrder(), (*place).readWithoutMasks)
}

// isTakenOver reports whether p is a keyed item that the server has and the prior state lacks.
func (p *place) isTakenOver() bool { return p.isKeyedItem() && p.prior == nil }

// mayBeNewItem reports whether p is an edited item that nothing ties to the one that the server has.
func (p *place) mayBeNewItem() bool {
	return p.isItem() && !p.parent.isKeyed() && !p.parent.isPositional() && p.isEdited && p.planned != nil
}

// isSentAsRead reports whether the rules have Update keep the server's value here.
func (p *place) isSentAsRead() bool {
	isKeyed, isUnsure := p.isWithin((*place).isKeyedItem), p.isWithin((*place).mayBeNewItem)
	switch {
	case p.planned.Is(tree.Unknown):
		return p.config == nil && !isUnsure && (isKeyed || p.isShared() && !p.shape.Output)
	case !p.isAddition():
		return p.rule.Ignore || !p.isEdited && !p.isKept && p.isKeptDrift()
	case !p.isNull(p.prior) && p.isEdited:
		return p.isGivenUp()
	case p.isOthersItem():
		return true
	case isUnsure || p.isOwned():
		return false
	}
	// The server gave this item the value, as the record or the schema says.
	isItemsOwn := isKeyed && (p.isKept || p.isComputed)
	return p.isShared() || p.isWithin((*place).isTakenOver) || isItemsOwn || !p.isKept && p.isKeptDrift()
}

// mergeStrings returns each shared embedded string as the server has it, with the user's parts as planned.
func (s *comparison) mergeStrings() map[*place]*tree.Value {
	isMerged := func(p *place) bool {
		return p.rule.Embedded != "" && p.planned.Is(tree.String) && p.isShared() && !p.isWithin((*place).mayBeNewItem)
	}
	if !s.root.some(isMerged) {
		return nil
	}
	// The documents differ only in those strings, so a string has the same pointer in each.
	stringsOf := func(side func(*place) *tree.Value) document {
		return s.document(func(p *place) *tree.Value {
			if isMerged(p) {
				return side(p)
			} else if p.isOneValue() {
				return nil
			}
			return p.planned
		}, (*place).inPlannedOrder)
	}
	config, previous := stringsOf((*place).plannedSide), stringsOf((*place).priorSide)
	_, document := s.plan(config, previous, stringsOf((*place).readSide), previous.Blob)
	merged := map[*place]*tree.Value{}
	for pointer, p := range config.places {
		if text, ok := document.Get(pointer); ok && isMerged(p) {
			merged[p] = &tree.Value{Kind: tree.String, Text: text.Text()}
		}
	}
	return merged
}

func (r request) visitChildren(p *place) sides {
	parts := make(map[*place]sides, len(p.children))
	for _, child := range p.children {
		parts[child] = r.visit(child)
	}
	plannedOrder, priorOrder := p.children, p.children
	if p.shape.Kind == tree.List {
		plannedOrder = r.withOthers(p.plannedItems(), where(p.children, func(item *place) bool { return item.planned == nil && parts[item].planned != nil }))
		priorOrder = r.withOthers(sortedBy(p.children, (*place).priorPosition), where(p.children, func(item *place) bool { return item.prior == nil && parts[item].prior != nil }))
	}
	for i, item := range priorOrder[:min(len(priorOrder), len(plannedOrder))] {
		if part := parts[item]; p.Legacy && !p.shape.IsSet && p.isKeyed() && item != plannedOrder[i] {
			part.prior = withoutUnplanned(item.shape, part.prior, parts[plannedOrder[i]].planned)
			parts[item] = part
		}
	}
	rebuild := func(order []*place, side func(sides) *tree.Value) *tree.Value {
		if v := p.rebuild(order, func(child *place) *tree.Value { return side(parts[child]) }); side(p.sides) != nil || !v.IsBlank() {
			return v
		}
		return nil
	}
	sent := p.sides
	sent.planned = rebuild(plannedOrder, func(s sides) *tree.Value { return s.planned })
	sent.prior = rebuild(priorOrder, func(s sides) *tree.Value { return s.prior })
	if p.config != nil && !p.shape.IsSet {
		sent.config = rebuild(plannedOrder, func(s sides) *tree.Value { return s.config })
	}
	return sent
}

// withOthers puts the items that the state lacks among the user's, where the server has them.
func (r request) withOthers(users, others []*place) (all []*place) {
	for _, item := range sortedBy(others, (*place).readPosition) {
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
	if s.IsLeaf() || s.IsSet || prior == nil || planned == nil {
		return prior
	}
	rest := &tree.Value{Kind: prior.Kind, Members: map[string]*tree.Value{}}
	for name, member := range prior.Members {
		rest.Members[name] = withoutUnplanned(s.Child(name), member, planned.Get(name))
	}
	for i, item := range prior.Items {
		rest.Items = append(rest.Items, cmp.Or(withoutUnplanned(s.Element, item, planned.At(i)), item))
	}
	return rest
}
