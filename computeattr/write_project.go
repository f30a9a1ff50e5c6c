package computeattr

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// Project returns what Read stores: config's shape, with config's own text
// wherever remote is equivalent, remote's value where it is not, and nothing
// where remote lacks it. Write-only and ignored values stay, unless the list
// item that holds them is gone.
//
// The result equals config exactly when nothing drifted. It serves as the
// Previous of the next plan, and as the config of the next Project.
func (r Rules) Project(config, remote Blob) (Blob, error) {
	return r.Refresh(Input{Config: config, Remote: remote})
}

// Refresh is [Rules.Project] of in.Config and in.Remote that knows the last apply.
// Config's text also stays where the echo explains Remote, or drift is kept.
// in.Previous is not used.
func (r Rules) Refresh(in Input) (Blob, error) {
	in.Previous = in.Config
	p, top := r.start(in)
	return p.result(p.project(p.root, top), top.config)
}

// project returns the edit that turns Config's value into the projected one.
func (p *planner) project(at *scope, v sides) *edit {
	if v.previous = v.config; at.covers(writeOnly|ignored, v.config) || p.explains(at, v) {
		return nil
	}
	// These change as one, so their drift is kept as one.
	if !p.inWholeValue && (!v.remote.IsSet() || at.shapeOf(v.config) == undeclaredList) {
		if p.keepsDrift(at, v) {
			return nil
		}
		p.inWholeValue = !p.isEdited(at, v)
		defer func() { p.inWholeValue = false }()
	}
	var c childPairs
	inner, hasParts := at.partsOf(v)
	if sh, _ := at.shapesOf(inner.config, inner.remote); hasParts && sh == undeclaredList {
		hasParts = c.pairUndeclared(p, at, inner)
	} else if hasParts {
		c.pair(p, at, sh, inner)
	}
	if hasParts && inner == v {
		return c.project(v)
	} else if hasParts {
		projected := p.rewrap(at, c.project(inner), inner.config, v.config)
		if projected != nil && projected.Value.Raw() == `""` {
			// Read as a configuration, "" would claim the server's parts too.
			projected.Value = jsontree.FromString(",")
		}
		return projected
	}

	if !p.differs(at, v) || p.keepsDrift(at, v) {
		return nil
	}
	value := setOrAbsent(p.restore(at, writeOnly|ignored, v.config, v.remote).Apply(v.remote))
	if jsontree.Equal(value, v.config) {
		// Keeping those values would hide the drift, which is worse than losing them.
		value = setOrAbsent(p.dropMasks(at, v.remote).Apply(v.remote))
	}
	if (value.IsContainer() || at.isWrapped(value)) && p.differs(at, sides{previous: value, config: value, remote: value}) {
		return &edit{Remove: true} // stored, it would fail every later refresh
	}
	return &edit{Value: value, Remove: !value.Exists()}
}

// partsOf returns the containers whose children are taken one by one: v itself,
// or what is inside it. It fails for a value that is taken whole.
func (s *scope) partsOf(v sides) (sides, bool) {
	switch {
	case s.isReset(v.config):
		return v, false
	case s.hasParts(v):
		return v, true
	}
	inner := s.insides(v)
	if !inner.config.Exists() || s.covers(writeOnly, inner.config) || s.Embedded != JSON && s.readsBackAs(v.config, v.remote) {
		return v, false
	}
	return inner, v.remote.IsSet() == inner.remote.Exists() && s.Embedded != List && s.hasParts(inner)
}

func (s *scope) hasParts(v sides) bool {
	sh, remoteShape := s.shapesOf(v.config, v.remote)
	switch {
	case s.comparesInside(v):
		return false
	case !v.remote.IsSet():
		return !s.defaultValue.Exists() && s.hasSharedMembers(v.config)
	case sh != remoteShape:
		return false
	case sh == undeclaredList:
		return !s.Atomic && s.Equal == nil
	}
	return s.isShared(sh)
}

func (c *childPairs) project(v sides) *edit {
	p, sh := c.p, c.shape
	for i, child := range v.config.Children() {
		if child.IsSet() || sh == undeclaredList {
			m := c.enter(&c.config, i, child)
			p.fail(c.checkIdentity(&m))
			if c.checkRemote(&m); c.view(&m) {
				c.addEdit(c.projectChild(m), child, m.name)
			}
			p.leave()
		}
	}
	if c.units != nil {
		c.keepUnits()
	} else if sh == indexedList && v.config.Kind() == jsontree.Array {
		keepPositions(c.edits, v.config)
	}
	projected := jsontree.Within(c.edits)
	if projected != nil && !v.remote.IsSet() && removesAll(projected, v.config) {
		return &edit{Remove: true}
	}
	if c.watchesOrder() {
		return c.projectOrder(v, projected)
	}
	return projected
}

func (c *childPairs) projectChild(m member) *edit {
	switch displaced := c.displacedBy(&m); {
	case c.shape == undeclaredList && m.at.differsInNull(m.config, m.remote):
		return &edit{Value: cmp.Or(c.p.dropMasks(m.at, m.remote).Apply(m.remote), jsontree.NullValue)}
	case !m.config.IsSet():
		return nil
	case displaced != nil:
		if c.swapOf(&m, displaced).isKept {
			return nil
		}
		return &edit{Remove: true}
	case c.shape != object && !m.remote.IsSet() && c.p.itemDiffers(m.at, m.sides) && !m.at.covers(writeOnly, m.config):
		if c.p.itemKeepsDrift(m.at, m.sides) {
			return nil
		}
		return &edit{Remove: true}
	}
	return c.p.project(m.at, m.sides)
}

// keepPositions turns the removal of an item into a null, unless all the items
// after it go too.
func keepPositions(edits []*edit, list node) {
	end := list.Len()
	for _, e := range slices.Backward(edits) {
		if position, _ := jsontree.Position(e.Key); e.Remove && position == end-1 {
			end--
		} else if e.Remove {
			e.Remove, e.Value = false, jsontree.NullValue
		}
	}
}
