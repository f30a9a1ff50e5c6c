package computeattr

import (
	"slices"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// add plans a value that Remote lacks, as one change at the highest missing path.
func (p *planner) add(at *scope, v sides) *edit {
	mark := len(p.drafts)
	switch inner := at.insideConfig(v.config); {
	case at.defaultValue.Exists():
		p.compareBothSet(at, sides{v.previous, v.config, at.defaultValue})
		// There is nothing to remove from a default.
		if !slices.ContainsFunc(p.drafts[mark:], func(d *draft) bool { return d.op != OpRemove || d.unseen }) {
			p.drafts = p.drafts[:mark]
			return p.keepWhole(at, v)
		}
	case at.Atomic && v.config.IsContainer() && p.sameExactly(at, v.config, node{}) && p.sameWriteOnly(at, v):
		return p.keepWhole(at, v)
	case at.hasSharedMembers(v.config):
		merged := p.compareChildren(at, object, v)
		// Removals here are of write-only values, and need no object to be added.
		if !slices.ContainsFunc(p.drafts[mark:], func(d *draft) bool { return d.op != OpRemove }) {
			return merged
		}
		if slices.ContainsFunc(p.drafts[mark:], func(d *draft) bool { return d.op == OpRemove }) {
			added := p.collapse(mark, OpAdd, at, v)
			added.Base = p.restore(at, writeOnly, v.previous, node{}).Apply(node{})
			return added
		}
	case at.hasSharedMembers(inner):
		merged := p.compareChildren(at, object, sides{previous: at.inside(v.previous), config: inner})
		if len(p.drafts) == mark {
			return p.reencode(at, merged, jsontree.EmptyObject, v.config)
		}
	}
	return p.collapse(mark, OpAdd, at, v)
}

// hasSharedMembers is false for {}, which asks that the object exist.
func (s *scope) hasSharedMembers(n node) bool {
	return s.shapeOf(n) == object && s.isShared(object) && n.CountSet() > 0
}
