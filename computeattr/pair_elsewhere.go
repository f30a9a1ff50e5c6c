package computeattr

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// route is the way from a value to where Remote shows it. It goes up only to
// where the two paths part, so that it stays in the item that was paired.
type route struct{ up, down []segment }

func routeOf(from []segment, readFrom string) (route, error) {
	to, err := parsePath(readFrom)
	if err != nil {
		return route{}, fmt.Errorf("read_from: %w", err)
	}
	for len(from) > 1 && len(to) > 0 && from[0] == to[0] {
		from, to = from[1:], to[1:]
	}
	count := func(segments []segment, kind segmentKind) int {
		return len(slices.DeleteFunc(slices.Clone(segments), func(s segment) bool { return s.kind != kind }))
	}
	switch {
	case count(from, anyDepth)+count(to, anyDepth) > 0:
		return route{}, errors.New("with read_from, ** can stand only in the start that the two paths share")
	case count(to, keyPrefix) > count(from, keyPrefix):
		return route{}, errors.New("read_from has a star for which the path has none")
	}
	return route{from, to}, nil
}

// viewElsewhere takes Remote's and Echo's value from where they show it, if they do.
func (m *member) viewElsewhere() {
	type star struct{ prefix, matched string }
	var stars []star
	name, fork := m.name, m.parent
	for i, up := range slices.Backward(m.readRoute.up) {
		if up.kind == keyPrefix {
			stars = slices.Insert(stars, 0, star{up.text, name})
		}
		if i > 0 {
			name, fork = fork.name, fork.parent
		}
	}
	at, remote, echo := fork.scope, fork.remote, fork.echo
	for _, down := range m.readRoute.down {
		name = down.text
		if down == anyKey {
			name, stars = stars[0].matched, stars[1:]
		} else if down.kind == keyPrefix {
			name, stars = name+strings.TrimPrefix(stars[0].matched, stars[0].prefix), stars[1:]
		}
		at, remote, echo = at.child(name), fork.lookUp(at, remote, name), fork.lookUp(at, echo, name)
	}
	m.remote, m.echo = cmp.Or(setOrAbsent(remote), m.remote), cmp.Or(setOrAbsent(echo), m.echo)
}

// lookUp returns a child of a container beneath p. It remembers the containers,
// since every item of a list takes the same way.
func (p *place) lookUp(at *scope, container node, name string) node {
	in := p.lookups[container]
	if in == nil {
		in = &lookup{In: at.opened(container)}
		put(&p.lookups, container, in)
	}
	if at.FoldKeys && at.shapeOf(in.In) == object {
		found, _ := findFolded(in, name)
		return found
	}
	return in.Child(name)
}
