package computeattr

import (
	"slices"
	"strings"

	"github.com/computekit/computekit/internal/jsontree"
)

// path is a place in a document; nil is the root. Paths share their parents,
// so recording a change does not cost more the deeper it lies.
type path struct {
	parent *path
	name   string
}

func (p *path) names() []string {
	var names []string
	for ; p != nil; p = p.parent {
		names = append(names, p.name)
	}
	slices.Reverse(names)
	return names
}

func (p *path) pointer() string {
	var pointer strings.Builder
	for _, name := range p.names() {
		pointer.WriteByte('/')
		pointer.WriteString(jsontree.EscapeSegment(name))
	}
	return pointer.String()
}

// trail is where a walk is. It allocates a path only when asked for one.
type trail struct {
	base   *path
	crumbs []crumb
}

type crumb struct {
	name string
	path *path
}

func (t *trail) enter(name string) { t.crumbs = append(t.crumbs, crumb{name: name}) }
func (t *trail) leave()            { t.crumbs = t.crumbs[:len(t.crumbs)-1] }

func (t *trail) here() *path {
	known := len(t.crumbs)
	for known > 0 && t.crumbs[known-1].path == nil {
		known--
	}
	here := t.base
	if known > 0 {
		here = t.crumbs[known-1].path
	}
	for i := known; i < len(t.crumbs); i++ {
		here = &path{parent: here, name: t.crumbs[i].name}
		t.crumbs[i].path = here
	}
	return here
}
