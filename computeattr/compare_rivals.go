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

// displaces notes m's rivals, and reports whether it has any.
func (f *family) displaces(m *member) bool {
	positions := f.rivalsOf(m)
	for _, position := range positions {
		if f.rivals == nil {
			f.rivals = map[int]bool{}
		}
		f.rivals[position] = !f.p.isUnedited(m.at, m.sides)
	}
	if positions != nil {
		m.echo = node{} // beside another alternative, its absence is not the one that Echo saw
	}
	return positions != nil
}

// dropRivals removes them whole.
func (f *family) dropRivals() {
	for i, child := range f.remote.In.Children() {
		if isEdit, ok := f.rivals[i]; ok {
			m := f.enter(&f.remote, i, child)
			if m.config, m.applied = (node{}), (node{}); isEdit {
				m.applied = child
			}
			if f.remote.take() {
				f.keepInRemote(f.p.record(OpRemove, m.at, m.sides), &m)
			}
			f.p.leave()
		}
	}
}
