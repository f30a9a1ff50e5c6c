package computeattr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/pathmatch"
)

var readFrom = named("read_from")

// route is the way from a value to where Remote shows it. It goes up only to
// where the two paths part, so that it stays in the item that was paired.
type route struct{ up, down []pathmatch.Segment }

func routeOf(r *Rule) (*route, error) {
	from, _ := pathmatch.Parse(r.Path) // checked before
	to, err := pathmatch.Parse(r.ReadFrom)
	if err != nil {
		return nil, fmt.Errorf("read_from: %w", err)
	}
	for len(from) > 1 && len(to) > 0 && from[0] == to[0] {
		from, to = from[1:], to[1:]
	}
	count := func(segments []pathmatch.Segment, kind pathmatch.Kind) int {
		return len(slices.DeleteFunc(slices.Clone(segments), func(s pathmatch.Segment) bool { return s.Kind != kind }))
	}
	switch {
	case count(from, pathmatch.AnyDepth)+count(to, pathmatch.AnyDepth) > 0:
		return nil, errors.New("with read_from, ** can stand only in the start that the two paths share")
	case count(to, pathmatch.Prefix) > count(from, pathmatch.Prefix):
		return nil, errors.New("read_from has a star for which the path has none")
	}
	return &route{from, to}, nil
}

// viewElsewhere takes Remote's and Echo's value from where they show it, if they do.
func (c *childPairs) viewElsewhere(m *member) {
	way, at := m.at.readRoute, c.p.here()
	var fork *container
	var starred []string // the last star's segment comes first
	var prefixes []string
	for _, segment := range slices.Backward(way.up) {
		if segment.Kind == pathmatch.Prefix {
			starred, prefixes = append(starred, at.name), append(prefixes, segment.Text)
		}
		fork, at = at.around, at.parent
	}
	names, star := make([]string, len(way.down)), len(starred)
	for i, segment := range way.down {
		if names[i] = segment.Text; segment.Kind == pathmatch.Prefix {
			if star--; segment.Text == "" {
				names[i] = starred[star]
			} else {
				names[i] += strings.TrimPrefix(starred[star], prefixes[star])
			}
		}
	}
	if fork.places == nil {
		fork.places = new([2]place)
	}
	if shown := fork.find(&fork.places[0], fork.remote, names); shown.IsSet() {
		m.remote = shown
	}
	if shown := fork.find(&fork.places[1], fork.echo, names); shown.IsSet() {
		m.echo = shown
	}
}

// container is an object or a list, kept for the rules that look at a value's neighbours.
type container struct {
	sides
	at     *scope
	places *[2]place // in Remote and in Echo
}

// place remembers the lookups on a way down, since every item of a list takes the same one.
type place struct {
	lookup
	children map[string]*place
}

func (c *container) find(in *place, n node, names []string) node {
	at := c.at
	for _, name := range names {
		if in.children == nil {
			in.In, in.children = at.opened(n), map[string]*place{}
		}
		if at.FoldKeys && at.shapeOf(in.In) == object {
			n, _ = findFolded(&in.lookup, name)
		} else {
			n = in.Child(name)
		}
		if in.children[name] == nil {
			in.children[name] = &place{}
		}
		in, at = in.children[name], at.child(name)
	}
	return n
}
