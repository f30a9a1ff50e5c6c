package computeattr

import "github.com/computekit/computekit/computeattr/internal/jsontree"

// compareEmbedded goes on inside a string, unless an alias or the like settles it.
func (p *planner) compareEmbedded(at *scope, v sides) *edit {
	if (at.Embedded == Properties || at.Embedded == List) && at.readsBackAs(v.config, v.remote) && p.sameWriteOnly(at, v) {
		return p.keepWhole(at, v)
	}
	inner := sides{at.inside(v.previous), at.insideConfig(v.config), at.inside(v.remote)}
	if !inner.config.Exists() || !inner.remote.Exists() {
		if at.Embedded == "" {
			p.check(at, v.config) // it may be neither a list nor an item
		}
		return p.replaceUnless(at.readsBackAs(v.config, v.remote) || at.sameEmbeddedScalar(v), at, v)
	}
	mark := len(p.drafts)
	if !p.blind && at.covers(writeOnly, inner.config) {
		return p.compareWriteOnly(at, v)
	}
	merged := p.compareBothSet(at, inner)
	switch {
	case len(p.drafts) == mark:
	case p.drafts[mark].path == p.here():
		return p.collapse(mark, OpReplace, at, v)
	case at.keysMayBeSecret(inner.config) || at.keysMayBeSecret(inner.previous):
		p.settle(mark)
		p.collapse(mark, OpReplace, at, v)
	default:
		p.settle(mark)
	}
	return p.reencode(at, merged, inner.remote, v.remote, v.config)
}

// sameEmbeddedScalar compares strings that each hold one JSON scalar.
func (s *scope) sameEmbeddedScalar(v sides) bool {
	if s.Embedded != JSON || !s.isEmbedded(v.remote) {
		return false
	}
	config, configErr := s.decode(v.config)
	remote, remoteErr := s.decode(v.remote)
	return configErr == nil && remoteErr == nil && jsontree.Equal(config, remote)
}
