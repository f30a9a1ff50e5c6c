package computeattr

import (
	"fmt"
	"slices"
	"strings"
)

// alternativesTo returns the names of the members that OneOf excludes beside this one.
func (f *family) alternativesTo(m *member) (names []string) {
	if f.at.alternatives == nil || f.shape != object || m.at.isReset(m.config) {
		return nil
	}
	isOwn := func(name string) bool { return name == m.name || f.at.FoldKeys && strings.EqualFold(name, m.name) }
	for _, group := range f.at.alternatives {
		if slices.ContainsFunc(group, isOwn) {
			names = append(names, group...)
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), isOwn)
}

// alternative returns the member with that name, unless it is a reset.
func (f *family) alternative(in *side, name string) node {
	if found, _ := f.find(in, &member{name: name}, node{}); !f.at.child(name).isReset(found) {
		return setOrAbsent(found)
	}
	return node{}
}

// rivalsOf returns the positions of Remote's members that must give way to
// Config's member m. It fails if Config sets one of them too.
func (f *family) rivalsOf(m *member) (positions []int) {
	p := f.p
	for _, name := range f.alternativesTo(m) {
		if f.alternative(&f.config, name).Exists() {
			p.fail(fmt.Errorf("it cannot be set together with %s: keep one of them", name))
		}
		rival := sides{echo: f.alternative(&f.echo, name), remote: f.alternative(&f.remote, name)}
		// A server that turns one into the other, or adds it, has spelt the user's choice.
		isEcho := m.at.Echo && p.holdsEcho(f.at.child(name), rival) && p.holdsEcho(m.at, m.sides) && p.isUnedited(m.at, m.sides)
		if rival.remote.Exists() && !isEcho && !p.readsAs(m.at, m.sides) {
			positions = append(positions, f.remote.Found)
		}
	}
	return positions
}

// swap is what a member of Config means for the rivals that it displaces.
type swap struct {
	isEdit bool
	// isKept says that either half is drift that stays, and so both are.
	isKept bool
}

func (f *family) swapOf(m *member, rivals []int) swap {
	s := swap{isEdit: !f.p.isUnedited(m.at, m.sides)}
	m.echo = node{} // beside another alternative, its absence is not the one that Echo saw
	if !s.isEdit {
		s.isKept = f.p.keeps(m.at, m.sides, true)
		for i, rival := range f.remote.In.Children() {
			s.isKept = s.isKept || slices.Contains(rivals, i) && effects{planner: f.p}.of(f.at.child(rival.Key()), sides{remote: rival}).isGuarded
		}
	}
	return s
}

// displace compares a member that has rivals, and notes them.
func (f *family) displace(m *member, rivals []int) *edit {
	s := f.swapOf(m, rivals)
	if f.rivals == nil {
		f.rivals = map[int]swap{}
	}
	for _, position := range rivals {
		f.rivals[position] = s
	}
	e := f.p.compareChild(m.at, m.sides, true)
	for _, d := range f.p.drafts[m.mark:] {
		d.isDrift = d.isDrift || s.isKept
	}
	return e
}

// dropStandIns takes out of the request what the server made of an alternative,
// since the user's own goes in again.
func (f *family) dropStandIns(m *member) {
	for _, name := range f.alternativesTo(m) {
		if standIn := f.alternative(&f.remote, name); standIn.Exists() && f.p.echoExplains(m.at, m.sides) {
			f.keep(&edit{Remove: true, Quiet: true}, standIn, name)
		}
	}
}

// dropRivals removes them whole.
func (f *family) dropRivals() {
	for i, child := range f.remote.In.Children() {
		if s, ok := f.rivals[i]; ok {
			m := f.enter(&f.remote, i, child)
			if m.config, m.applied = (node{}), (node{}); s.isEdit {
				m.applied = child
			}
			if f.remote.take() {
				e := f.p.record(OpRemove, m.at, m.sides)
				f.p.drafts[m.mark].isDrift = s.isKept
				f.keepInRemote(e, &m)
			}
			f.p.leave()
		}
	}
}
