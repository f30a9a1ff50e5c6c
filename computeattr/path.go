package computeattr

import (
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// path is a place in a document; nil is the root. Paths share their parents,
// so recording a change does not cost more the deeper it lies.
type path struct {
	parent *path
	name   string
	// formerName is the key or index in Previous, where that has the place too.
	formerName string
}

func (p *path) names(inPrevious bool) []string {
	names := make([]string, 0, 8)
	for ; p != nil; p = p.parent {
		if inPrevious && p.formerName != "" {
			names = append(names, p.formerName)
		} else {
			names = append(names, p.name)
		}
	}
	slices.Reverse(names)
	return names
}

// SplitPointer returns the keys that a JSON Pointer is made of, such as those of
// a [Change]'s path.
func SplitPointer(pointer string) ([]string, error) { return jsontree.SplitPointer(pointer) }

// Pointer returns the JSON Pointer (RFC 6901) that is made of these keys.
func Pointer(names ...string) string {
	var pointer strings.Builder
	pointer.Grow(16 * len(names))
	for _, name := range names {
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
	name, formerName string
	path             *path
}

func (t *trail) enter(name string) { t.crumbs = append(t.crumbs, crumb{name: name}) }
func (t *trail) leave()            { t.crumbs = t.crumbs[:len(t.crumbs)-1] }

func (t *trail) wasNamed(formerName string) { t.crumbs[len(t.crumbs)-1].formerName = formerName }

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
		here = &path{parent: here, name: t.crumbs[i].name, formerName: t.crumbs[i].formerName}
		t.crumbs[i].path = here
	}
	return here
}
