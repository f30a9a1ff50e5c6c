package computeattr

import (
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
	var p planner
	return p.result(p.project(r.rootScope(), config.root(), remote.root()), config)
}

// project returns the edit that turns Config's value into the projected one.
func (p *planner) project(at *scope, config, remote node) *edit {
	if at.covers(writeOnly|ignored, config) {
		return nil
	}
	if !at.isReset(config) {
		if at.projectsChildren(config, remote) {
			return p.projectChildren(at, config, remote)
		}
		if inner := at.insideConfig(config); at.projectsInside(inner, config, remote) {
			return p.projectEmbedded(at, config, inner, at.inside(remote))
		}
	}

	if !p.hasDrifted(at, config, remote) {
		return nil
	}
	value := setOrAbsent(p.restore(at, writeOnly|ignored, config, remote).Apply(remote))
	if jsontree.Equal(value, config) {
		// Keeping those values would hide the drift, which is worse than losing them.
		value = setOrAbsent(p.dropMasks(at, remote).Apply(remote))
	}
	if (value.IsContainer() || at.isEmbedded(value)) && p.hasDrifted(at, value, value) {
		return &edit{Remove: true} // stored, it would fail every later refresh
	}
	return &edit{Value: value, Remove: !value.Exists()}
}

// hasDrifted reports whether remote differs, or cannot even be compared.
func (p *planner) hasDrifted(at *scope, config, remote node) bool {
	err := p.err
	p.err, p.drafts = nil, p.drafts[:0]
	p.compare(at, sides{config, config, remote})
	drifted := len(p.drafts) > 0 || p.err != nil
	p.err = err
	return drifted
}

func (s *scope) projectsChildren(config, remote node) bool {
	sh, remoteShape := s.shapesOf(config, remote)
	switch {
	case s.anyLoneItem(sides{config: config, remote: remote}):
		return false
	case !remote.IsSet():
		return !s.defaultValue.Exists() && s.hasSharedMembers(config)
	case sh != remoteShape:
		return false
	case sh == undeclaredList:
		return !s.Atomic && s.Equal == nil && config.Len() == remote.Len()
	}
	return s.isShared(sh)
}

func (s *scope) projectsInside(inner, config, remote node) bool {
	if !inner.Exists() || s.covers(writeOnly, inner) || s.Embedded != JSON && s.readsBackAs(config, remote) {
		return false
	}
	innerRemote := s.inside(remote)
	return remote.IsSet() == innerRemote.Exists() && s.Embedded != List && s.projectsChildren(inner, innerRemote)
}

func (p *planner) projectChildren(at *scope, config, remote node) *edit {
	sh, _ := at.shapesOf(config, remote)
	inConfig, inRemote := at.finder(sh, config), at.finder(sh, remote)
	var edits []*edit
	for i, child := range config.Children() {
		if !child.IsSet() && sh != undeclaredList {
			continue
		}
		name := nameOf(config, i, child)
		p.enter(name)
		p.fail(inConfig.checkIdentity(name, child))
		counterpart, ambiguous := inRemote.find(name, child)
		if ambiguous {
			p.fail(inRemote.ambiguity("the remote document"))
		}
		if e := p.projectChild(at.child(name), sh, child, counterpart); e != nil {
			edits = append(edits, e.At(child, name))
		}
		p.leave()
	}
	if sh == indexedList && config.Kind() == jsontree.Array {
		keepPositions(edits, config)
	}
	projected := jsontree.Within(edits)
	if projected != nil && !remote.IsSet() && removesAll(projected, config) {
		return &edit{Remove: true}
	}
	return projected
}

func (p *planner) projectChild(at *scope, parent shape, config, remote node) *edit {
	switch {
	case parent == undeclaredList && at.differsInNull(config, remote):
		return &edit{Value: p.restoreOrNull(at, remote)}
	case !config.IsSet():
		return nil
	case parent != object && !remote.IsSet() && !at.covers(writeOnly|ignored, config) && !at.isReset(config):
		return &edit{Remove: true}
	}
	return p.project(at, config, remote)
}

func (p *planner) restoreOrNull(at *scope, remote node) node {
	if unmasked := p.dropMasks(at, remote).Apply(remote); unmasked.Exists() {
		return unmasked
	}
	return jsontree.NullValue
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

func (p *planner) projectEmbedded(at *scope, config, inner, innerRemote node) *edit {
	projected := p.reencode(at, p.projectChildren(at, inner, innerRemote), inner, config)
	if projected != nil && projected.Value.Raw() == `""` {
		// Read as a configuration, "" would claim the server's parts too.
		projected.Value = jsontree.FromString(",")
	}
	return projected
}
