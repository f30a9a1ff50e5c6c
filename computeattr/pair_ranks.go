package computeattr

import (
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// Where a name is no identity, each side's items are given the names that they
// had at the last apply.

type item struct {
	name     string
	position int
	value    node
}

func itemsOf(list node) (items []item) {
	for i, child := range list.Children() {
		name := nameOf(list, i, child)
		if position, ok := jsontree.Position(name); ok && child.IsSet() {
			items = append(items, item{name, position, child})
		}
	}
	slices.SortFunc(items, func(a, b item) int { return a.position - b.position })
	return items
}

// match is two items that are one.
type match struct{ old, now item }

// renaming translates a side's names to the last apply's, and back. A nil
// renaming keeps them.
type renaming struct{ toOld, fromOld map[string]string }

func (r *renaming) oldName(own string) string {
	if r == nil {
		return own
	}
	return r.toOld[own]
}

func (r *renaming) ownName(old string) string {
	if r == nil {
		return old
	}
	return r.fromOld[old]
}

// isNew starts the name of an item that the last apply lacks.
const isNew = "+"

func renamingOf(items []item, matches []match) renaming {
	r := renaming{map[string]string{}, map[string]string{}}
	for _, m := range matches {
		r.toOld[m.now.name] = m.old.name
	}
	for _, it := range items {
		if r.toOld[it.name] == "" {
			r.toOld[it.name] = isNew + it.name
		}
		r.fromOld[r.toOld[it.name]] = it.name
	}
	return r
}

// rank pairs the items of a Ranked list. If all keep their names, it is like any indexed list.
func (f *family) rank() {
	last := f.applied.In
	if !f.p.knowsApplied {
		if last = f.previous.In; last.Raw() == f.remote.In.Raw() {
			return // a state that is Remote's own says nothing about the user's items
		}
	}
	olds, all := itemsOf(last), [...]*side{&f.previous, &f.config, &f.applied, &f.remote, &f.echo}
	var renamings [len(all)]renaming
	for i, s := range all {
		items := itemsOf(s.In)
		matches := byName(olds, items)
		if s != &f.remote && s != &f.echo {
			matches = f.followUser(olds, items, matches)
			// An array closes the gap that the user's numbers leave.
			f.isRenamed = f.isRenamed || len(items) == len(matches) && len(items) > 0 && len(items) < len(olds)
		} else if f.p.knowsApplied {
			matches = f.followServer(olds, items)
		}
		f.isRenamed = f.isRenamed || slices.ContainsFunc(matches, func(m match) bool { return m.old.name != m.now.name })
		renamings[i] = renamingOf(items, matches)
	}
	if f.isRenamed {
		for i, s := range all {
			s.renaming = &renamings[i]
		}
	}
}

func byName(olds, items []item) (matches []match) {
	for _, it := range items {
		if i, ok := slices.BinarySearchFunc(olds, it.position, func(old item, position int) int { return old.position - position }); ok {
			matches = append(matches, match{olds[i], it})
		}
	}
	return matches
}

// followUser keeps the user's numbers where they leave a gap, unless the items
// show that they were all renumbered.
func (f *family) followUser(olds, items []item, named []match) []match {
	if len(items) > len(olds) {
		return named
	}
	unedited := func(matches []match) int {
		return len(slices.DeleteFunc(slices.Clone(matches), func(m match) bool { return !jsontree.Equal(m.old.value, m.now.value) }))
	}
	hasNoGap := slices.EqualFunc(olds[:len(items)], items, func(a, b item) bool { return a.name == b.name })
	if aligned := f.align(olds, items); hasNoGap || unedited(aligned) > unedited(named) {
		return aligned
	}
	return named
}

// followServer finds the user's items in Echo if it can, and goes on from there,
// since the server's ids then tell which items have come or gone.
func (f *family) followServer(olds, items []item) (matches []match) {
	then := itemsOf(f.echo.In)
	switch {
	case len(then) >= len(olds):
	case len(items) < len(olds):
		return f.align(olds, items)
	default: // Remote may have drifted, so its values tell only whether the items are in front
		return f.place(olds, items, len(olds))
	}
	now := map[string]item{}
	for _, m := range f.align(then, items) {
		now[m.old.name] = m.now
	}
	for _, m := range f.place(olds, then, len(then)) {
		if it, ok := now[m.now.name]; ok {
			matches = append(matches, match{m.old, it})
		}
	}
	return matches
}

// place moves the user's items down just enough to fit, since those before them
// may be the server's. They go elsewhere if their values are among the first few.
func (f *family) place(olds, items []item, few int) []match {
	fitted, byValue := byName(olds, items), f.align(olds, items[:few])
	if len(fitted) < len(olds) {
		fitted = nil
		for rank, old := range olds {
			fitted = append(fitted, match{old, items[max(rank, min(old.position, len(items)-len(olds)+rank))]})
		}
	}
	lead := 0
	for i, old := range olds {
		lead += f.at.agreement(old.value, byValue[i].now.value) - f.at.agreement(old.value, fitted[i].now.value)
	}
	if lead > 0 {
		return byValue
	}
	return fitted
}

// maxAlignment bounds the comparisons of one list. Past it, the last items count as the dropped ones.
const maxAlignment = 1 << 16

// align matches each item of the shorter list, keeping the order: the choice in
// which most values agree, and among equals the one that leaves out the later items.
func (f *family) align(olds, items []item) []match {
	if len(olds) < len(items) {
		matches := f.align(items, olds)
		for i, m := range matches {
			matches[i] = match{m.now, m.old}
		}
		return matches
	}
	dropped := len(olds) - len(items)
	if dropped*len(items) > maxAlignment {
		dropped = 0
	}
	// best[i][d] is the agreement of items[i:], once d of olds are dropped.
	best := make([][]int, len(items)+1)
	best[len(items)] = make([]int, dropped+2)
	for i := len(items) - 1; i >= 0; i-- {
		best[i] = make([]int, dropped+2)
		for d := dropped; d >= 0 && dropped > 0; d-- {
			best[i][d] = max(best[i][d+1], f.at.agreement(olds[i+d].value, items[i].value)+best[i+1][d])
		}
	}
	matches, d := make([]match, len(items)), 0
	for i, it := range items {
		for d < dropped && best[i][d] > f.at.agreement(olds[i+d].value, it.value)+best[i+1][d] {
			d++
		}
		matches[i] = match{olds[i+d], it}
	}
	return matches
}

// agreement counts the values that two items of the list share, twice if they are equal.
func (s *scope) agreement(a, b node) int {
	shared := s.anyChild().sharedValues(a, b)
	if jsontree.Equal(a, b) {
		return 2*shared + 1
	}
	return shared
}

func (s *scope) sharedValues(a, b node) (shared int) {
	if s.covers(writeOnly, a) {
		return 0 // what the server shows there is no evidence
	}
	if a, b = s.opened(a), s.opened(b); isScalar(a) && isScalar(b) && (s.sameValue(a, b) || strings.EqualFold(a.Text(), b.Text())) {
		return 1
	}
	inB := lookup{In: b}
	for i, child := range a.Children() {
		name := nameOf(a, i, child)
		other := inB.Child(name)
		if !other.Exists() && s.FoldKeys && b.Kind() == jsontree.Object {
			other, _ = findFolded(&inB, name)
		}
		shared += s.child(name).sharedValues(child, other)
	}
	return shared
}
