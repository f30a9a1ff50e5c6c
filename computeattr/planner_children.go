package computeattr

import "github.com/computekit/computekit/computeattr/internal/jsontree"

// siblings is the state of planning the children of one object or list.
type siblings struct {
	at                             *scope
	shape                          shape
	inPrevious, inConfig, inRemote finder
	// claimed are children of Remote that are spoken for. Only those that could
	// be reached a second time are entered.
	claimed map[node]bool
	edits   []*edit
}

// compareChildren plans what Config sets, then what only Previous set. The
// rest of Remote belongs to the server, and is visited only to drop masks.
func (p *planner) compareChildren(at *scope, sh shape, v sides) *edit {
	s := siblings{
		at: at, shape: sh,
		inPrevious: at.finder(sh, v.previous), inConfig: at.finder(sh, v.config), inRemote: at.finder(sh, v.remote),
	}
	p.compareConfigured(&s, v.config)
	if at.shapeOf(v.previous) == sh {
		p.dropAbandoned(&s, v.previous)
	}
	if !p.blind && at.reaches(writeOnly) {
		p.dropUnclaimedMasks(&s, v.remote)
	}
	switch {
	case sh == keyedList && v.remote.Kind() == jsontree.Object:
		numberNewItems(s.edits, v.remote)
	case sh == indexedList && v.remote.Kind() == jsontree.Array:
		p.fail(orderByPosition(at, s.edits, v))
	}
	return jsontree.Within(s.edits)
}

func (p *planner) compareConfigured(s *siblings, config node) {
	for i, child := range config.Children() {
		if !child.IsSet() && (s.shape != keyedList || config.Kind() == jsontree.Object) {
			continue
		}
		name := nameOf(config, i, child)
		at := s.at.child(name)
		p.enter(name)
		p.fail(s.inConfig.checkIdentity(name, child))
		previous, _ := s.inPrevious.find(name, child)
		if previous.Exists() && (s.shape == keyedList || s.at.FoldKeys && s.shape == object) {
			p.wasNamed(nameOf(s.inPrevious.byName.In, s.inPrevious.position, previous))
		}
		remote, first := p.claim(s, at, name, child)
		if !first {
			p.fail(s.inConfig.ambiguity("the configuration"))
		}
		if v := (sides{previous, child, remote}); s.shape == object || remote.IsSet() {
			s.keep(p.compare(at, v), remote, name)
		} else {
			s.keep(p.addItem(at, v), remote, name)
		}
		p.leave()
	}
}

// addItem adds an item even if all its members are defaults: that it exists
// is the point.
func (p *planner) addItem(at *scope, v sides) *edit {
	if at.covers(ignored|writeOnly, v.config) || at.isReset(v.config) {
		return p.compare(at, v)
	}
	return p.record(OpAdd, at, v)
}

func (p *planner) dropAbandoned(s *siblings, previous node) {
	for i, child := range previous.Children() {
		name := nameOf(previous, i, child)
		if config, _ := s.inConfig.find(name, child); config.IsSet() || !child.IsSet() {
			continue
		}
		at := s.at.child(name)
		p.enter(name)
		if remote, first := p.claim(s, at, name, child); first && s.shape == object {
			s.keep(p.drop(at, sides{previous: child, remote: remote}), remote, name)
		} else if first {
			s.keep(p.dropItem(at, sides{previous: child, remote: remote}), remote, name)
		}
		p.leave()
	}
}

func (p *planner) dropUnclaimedMasks(s *siblings, remote node) {
	for i, child := range remote.Children() {
		name := nameOf(remote, i, child)
		if at := s.at.child(name); at.reaches(writeOnly) && !s.claimed[child] {
			p.enter(name)
			s.keep(p.dropMasks(at, child), child, name)
			p.leave()
		}
	}
}

// claim finds Remote's counterpart of child, and says whether nothing else has.
func (p *planner) claim(s *siblings, at *scope, name string, child node) (remote node, first bool) {
	remote, ambiguous := s.inRemote.find(name, child)
	if ambiguous {
		p.fail(s.inRemote.ambiguity("the remote document"))
	}
	if !remote.Exists() || s.shape != keyedList && !s.at.FoldKeys && !at.reaches(writeOnly) {
		return remote, true
	}
	if s.claimed[remote] {
		return remote, false
	}
	if s.claimed == nil {
		s.claimed = make(map[node]bool, s.inConfig.byName.In.Len())
	}
	s.claimed[remote] = true
	return remote, true
}

func (s *siblings) keep(e *edit, remote node, name string) {
	if e == nil {
		return
	}
	if e.Remove && e.Quiet && s.shape != keyedList && s.inRemote.byName.In.Kind() == jsontree.Array {
		e = &edit{Value: jsontree.NullValue, Quiet: true} // the items after a mask keep their positions
	}
	s.edits = append(s.edits, e.At(remote, name))
}
