package wrapper

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// ReadResource keeps the user's spelling in the state where the server shows what was forgiven.
func (s *server) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	c, err := s.begin(ctx, req.TypeName)
	if c == nil {
		return passOn(ctx, req, err, s.ProviderServer.ReadResource)
	}
	inner, current := *req, c.decode(req.CurrentState)
	if inner.Private = c.open(req.Private, req.CurrentState); c.err != nil {
		resp := &tfprotov6.ReadResourceResponse{NewState: req.CurrentState, Private: req.Private, NewIdentity: req.CurrentIdentity}
		_, resp.Diagnostics = c.end(nil, nil)
		return resp, nil //nolint:nilerr // Terraform takes the error as a diagnostic.
	}
	resp, err := c.provider.ReadResource(ctx, &inner)
	if err != nil || resp == nil {
		return resp, err
	}
	switch read := c.decode(resp.NewState); {
	case current == nil || !read.Is(tree.Object) || resp.Deferred != nil || hasError(resp.Diagnostics):
	case c.Origin == importing:
		c.Origin = imported
	default:
		s := c.refresh(current, read)
		s.forgetStaleNotes()
		resp.NewState = c.encode(s.finish())
	}
	resp.Private, resp.Diagnostics = c.end(resp.Private, resp.Diagnostics)
	return resp, nil
}

// refresh decides each difference between a state and a read. It never fails: that
// would block the plan that mends the cause, and a destroy.
func (c *call) refresh(current, read *tree.Value) *comparison {
	s := c.compare(sides{planned: current, prior: current, read: read})
	all := s.differences()

	// The notes go first to the values that have not changed. Those that are left
	// may then be for drift that was undone.
	open := slices.DeleteFunc(slices.Clone(all), (*place).keepIfNoted)
	for _, p := range slices.DeleteFunc(open, (*place).restoreIfNoted) {
		if !p.keepIfRuled() {
			p.noticeDrift()
		}
	}
	for _, p := range all {
		if p.warning == unexplained && (p.rule.ServerDecides || p.isWriteOnly() || p.isEquivalent()) {
			p.warning = "" // The provider has gained the rule that the warning asked for.
		}
	}
	for _, list := range s.root.all((*place).hasOrder) {
		list.refreshOrder()
	}
	if s.isMoved {
		s.Notes = slices.DeleteFunc(s.Notes, func(n *note) bool { return !n.isUsed })
	}
	return s
}

// forgetStaleNotes is for a value that the server shows as the user wrote it after all.
// The read that ended the apply came too early, and its note would hide a change back.
func (s *comparison) forgetStaleNotes() {
	if !slices.ContainsFunc(s.Notes, func(n *note) bool { return n.AsBefore && !n.isUsed }) {
		return
	}
	isStale := map[*note]bool{}
	for _, p := range s.root.all(func(p *place) bool { return !p.isUnset() && p.unused(query{path: p.path}) != nil }) {
		if q := p.difference(); q.kept == q.shown {
			isStale[p.unused(query{path: p.path, kept: q.kept})] = true
		}
	}
	s.Notes = slices.DeleteFunc(s.Notes, func(n *note) bool { return n.AsBefore && isStale[n] })
}

// keepIfNoted keeps the planned value if a note has just this difference.
func (p *place) keepIfNoted() bool {
	if n := p.unused(p.difference()); n != nil {
		p.use(n, p.asKept())
	}
	return p.isKept
}

// restoreIfNoted puts the user's value back if the server shows what it once made of it.
func (p *place) restoreIfNoted() bool {
	switch n := p.unused(query{path: p.path, shown: p.digest((*place).readSide)}); {
	case n == nil || p.isMoved || p.shape.Output:
	case n.Text != nil && p.shape.Zero() != nil:
		p.use(n, &tree.Value{Kind: p.shape.Kind, Text: *n.Text})
	case n.Unset:
		p.use(n, p.none())
	}
	return p.isKept
}

// keepIfRuled keeps the state's value if the rules say that the read is no change.
func (p *place) keepIfRuled() bool {
	// The user's last edit may not have arrived.
	isInDoubt := p.isOwned() && !p.rule.Ignore && (p.isAddition() || p.isWriteOnly())
	switch {
	case p.shape.Output, p.isComputed && p.isNull(p.planned), isInDoubt:
	case p.isAddition() && p.isLeftAlone(), p.isWriteOnly(), p.isEquivalent():
		p.keep(p.asKept())
	case p.isKeptDrift():
		p.keep(p.asKept())
		p.warning = keptDrift
	}
	return p.isKept
}

// noticeDrift notes whose value it is, for the next apply. The drift goes into the state as it is.
func (p *place) noticeDrift() {
	switch {
	case p.shape.Output:
	case p.mayTurnUpAsOthers():
		p.markOwned("")
	case p.isAddition() && !p.isLeaf && p.read != nil:
		p.noticeObject()
	case p.isOwned() || p.Origin != applied:
	case p.isAddition() && !p.isListItem(), p.hasAppeared():
		p.markAppeared()
	}
}

// noticeObject is for an object that the state lacks. It may be one of the user's
// that has come back, or one of the server's that has changed.
func (p *place) noticeObject() {
	mayBeServers := !p.isListItem() || p.unused(query{path: p.path, habit: adds}) != nil
	if mayBeServers && !p.isOwned() {
		p.markAppeared()
	}
	for _, child := range p.children {
		if !child.isNull(child.read) && !child.restoreIfNoted() {
			child.noticeDrift()
		}
	}
}
