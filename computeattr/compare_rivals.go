package computeattr

import (
	"fmt"
	"slices"
	"strings"
)

// rivalsOf returns the positions of Remote's members that Config's member m
// excludes under OneOf. It fails if Config sets one of them too.
func (f *family) rivalsOf(m *member) (positions []int) {
	if f.at.alternatives == nil || f.shape != object || m.at.isReset(m.config) {
		return nil
	}
	isOwn := func(name string) bool { return name == m.name || f.at.FoldKeys && strings.EqualFold(name, m.name) }
	for _, group := range f.at.alternatives {
		if !slices.ContainsFunc(group, isOwn) {
			continue
		}
		for _, name := range group {
			at := f.at.child(name)
			has := func(in *side) node {
				if found, _ := f.find(in, &member{name: name}, node{}); !isOwn(name) && !at.isReset(found) {
					return setOrAbsent(found)
				}
				return node{}
			}
			if has(&f.config).Exists() {
				f.p.fail(fmt.Errorf("it cannot be set together with %s: keep one of them", name))
			}
			// A server that turns one into the other has spelt the user's choice.
			rival := sides{remote: has(&f.remote), echo: has(&f.echo)}
			if rival.remote.Exists() && !f.p.explains(m.at, m.sides) && !(at.Echo && f.p.holdsEcho(at, rival) && f.p.isUnedited(m.at, m.sides)) {
				positions = append(positions, f.remote.Found)
			}
		}
	}
	return positions
}

// dropRivals removes them whole. The value says whether that follows from an edit.
func (f *family) dropRivals(rivals map[int]bool) {
	for i, child := range f.remote.In.Children() {
		if isEdit, ok := rivals[i]; ok {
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
