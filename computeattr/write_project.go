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
	top := r.start(in)
	return top.result(top.project().Apply(top.config))
}

// project returns the edit that turns Config's value into the projected one.
func (p place) project() *edit {
	p.previous = p.config
	if p.covers(unreadable, p.config) || p.echoExplains() || p.readsAs() {
		return nil
	}
	// These change as one, so their drift is kept as one.
	if !p.inWholeValue && (!p.remote.IsSet() || p.shapeOf(p.config) == undeclaredList) {
		if p.keepsDrift() {
			return nil
		}
		p.inWholeValue = !p.isEdited()
	}
	inner, hasParts := p.parts()
	var c childPairs
	if sh, _ := p.shapesOf(inner.config, inner.remote); hasParts && sh == undeclaredList {
		c, hasParts = inner.pairUndeclared()
	} else if hasParts {
		c = inner.pair(sh)
	}
	if !hasParts {
		return p.projectWhole()
	}
	projected := p.rewrap(c.project(), inner.config, p.config)
	if projected != nil && projected.Value.Raw() == `""` {
		// Read as a configuration, "" would claim the server's parts too.
		projected.Value = jsontree.FromString(",")
	}
	return projected
}

func (p place) projectWhole() *edit {
	if !p.differs() || p.keepsDrift() {
		return nil
	} else if p.isMissingItem() {
		return &edit{Remove: true} // Its write-only values are gone with it.
	}
	value := setOrAbsent(p.restore(unreadable, p.config, p.remote).Apply(p.remote))
	if jsontree.Equal(value, p.config) {
		// Keeping those values would hide the drift, which is worse than losing them.
		value = setOrAbsent(p.restored(node{}, p.remote))
	}
	if (value.IsContainer() || p.isWrapped(value)) && p.with(sides{previous: value, config: value, remote: value}).differs() {
		return &edit{Remove: true} // If it were stored, it would fail every later refresh.
	}
	return &edit{Value: value, Remove: !value.Exists()}
}

// parts returns the containers whose children are taken one by one: the values
// themselves, or what is inside them. It fails for a value that is taken whole.
func (p place) parts() (_ place, ok bool) {
	switch {
	case p.isReset(p.config):
		return p, false
	case p.hasParts():
		return p, true
	}
	inner := p.unwrapped()
	isAlias := p.Embedded != JSON && p.readsBackAs(p.config, p.remote)
	if !inner.config.Exists() || p.covers(writeOnly, inner.config) || isAlias {
		return p, false
	}
	return inner, p.remote.IsSet() == inner.remote.Exists() && p.Embedded != List && inner.hasParts()
}

func (p *place) hasParts() bool {
	sh, remoteShape := p.shapesOf(p.config, p.remote)
	switch {
	case p.comparesInside():
		return false
	case !p.remote.IsSet():
		return !p.isItem && !p.defaultValue.Exists() && p.hasSharedMembers(p.config)
	}
	return sh == remoteShape && p.isTakenApart(sh)
}

func (c *childPairs) project() *edit {
	p := c.at
	for i, child := range p.config.Children() {
		if child.IsSet() || c.shape == undeclaredList {
			m := c.enter(&c.config, i, child)
			m.fail(c.checkIdentity(&m))
			c.checkRemote(&m)
			if c.view(&m) {
				c.addEdit(c.projectChild(m), child, m.name)
			}
		}
	}
	if c.units != nil {
		c.keepUnits()
	} else if c.shape == indexedList && p.config.IsArray() {
		keepPositions(c.edits, p.config)
	}
	projected := jsontree.Within(c.edits)
	if !p.remote.IsSet() && removesAll(projected, p.config) {
		return &edit{Remove: true}
	}
	if c.watchesOrder() {
		return c.projectOrder(projected)
	}
	return projected
}

func (c *childPairs) projectChild(m member) *edit {
	switch displaced := c.displacedBy(&m); {
	case c.shape == undeclaredList && m.differsInNull():
		return &edit{Value: cmp.Or(m.restored(node{}, m.remote), jsontree.NullValue)}
	case !m.config.IsSet() || displaced != nil && c.swapOf(m.place, displaced).isKept:
		return nil
	case displaced != nil:
		return &edit{Remove: true}
	}
	return m.project()
}

// keepPositions turns the removal of an item into a null, unless all the items
// after it go too.
func keepPositions(edits []*edit, list node) {
	end := list.Len()
	for _, e := range slices.Backward(edits) {
		if e.Remove && positionOf(e.Key) == end-1 {
			end--
		} else if e.Remove {
			e.Remove, e.Value = false, jsontree.NullValue
		}
	}
}
