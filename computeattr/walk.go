package computeattr

import (
	"slices"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

type (
	node   = jsontree.Node
	edit   = jsontree.Edit
	lookup = jsontree.Lookup
)

// sides are the values that the documents have at one path.
type sides struct {
	previous, config, remote, applied, echo node
}

func (v sides) each(f func(node) node) sides {
	v.previous, v.config, v.remote, v.applied = f(v.previous), f(v.config), f(v.remote), f(v.applied)
	if v.echo.IsSet() { // what is known to be missing has only missing parts
		v.echo = f(v.echo)
	}
	return v
}

// planner is the state of one walk over the documents. Its methods are the
// stages, each in the files that bear its name: match, pair, interpret, compare
// and write. They record changes, and return edits. A mark is the number of
// changes before some step, so that the step's own can be told from the rest.
type planner struct {
	trail
	input   Input
	root    *scope
	changes []*pendingChange
	// unexplained are the values that only the echo accepts. They are no changes.
	unexplained []*pendingChange
	// knowsApplied says that there was a last apply, to tell edits by.
	knowsApplied bool
	// inWholeValue is set inside a value that changes whole, so that no drift in it is kept.
	inWholeValue bool
	// inWriteOnly is set inside a write-only value, where Previous stands in for Remote.
	inWriteOnly bool
	err         error
}

// start begins a walk at the top of the documents.
func (r Rules) start(in Input) (p planner, top sides) {
	p.root, p.input, p.err = r.rootScope(), in.withDefaults(), r.err
	if p.root.Prepare != nil && p.err == nil {
		p.input, p.err = p.root.Prepare(p.input)
	}
	top = p.begin(in)
	return p, top
}

// begin returns the top of the prepared documents. Whether there was a last
// apply, and an answer to it, is for the caller's own input to say: {} is an answer.
func (p *planner) begin(in Input) (top sides) {
	hasEcho := in.Echo.node.Exists()
	p.crumbs, p.knowsApplied = make([]crumb, 0, 4), !in.Applied.IsEmpty() || in.Applied.node.Exists() && hasEcho
	top = sides{previous: p.input.Previous.root(), config: p.input.Config.root(), remote: p.input.Remote.root()}
	if p.knowsApplied {
		top.applied = p.input.Applied.root()
		if hasEcho {
			top.echo = p.input.Echo.root()
		}
	}
	return top
}

// fail keeps the first error, with the path at which it arose.
func (p *planner) fail(cause error) {
	if cause != nil && p.err == nil {
		p.err = &Error{Path: p.here().pointer(), Err: cause}
	}
}

// result returns a document after the walk's edit, or the walk's error.
func (p *planner) result(e *edit, document node) (Blob, error) {
	if p.err != nil {
		return Blob{}, p.err
	}
	return Blob{e.Apply(document)}, nil
}

// step leads from a container to one child.
type step struct {
	name string
	// formerName is the key or index in Previous, where that is another.
	formerName string
	// around is the container, if any rule looks at a value's neighbours.
	around *container
}

// path is a place in a document; nil is the root. Paths share their parents,
// so recording a change does not cost more the deeper it lies.
type path struct {
	step
	parent *path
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

func isPosition(p *path) bool {
	if p == nil {
		return false
	}
	_, ok := jsontree.Position(p.name)
	return ok
}

func (p *path) pointer() string { return Pointer(p.names(false)...) }

// trail is where a walk is. It allocates a path only when asked for one.
type trail struct {
	base   *path
	crumbs []crumb
}

type crumb struct {
	step
	path *path
}

func (t *trail) leave() { t.crumbs = t.crumbs[:len(t.crumbs)-1] }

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
		here = &path{t.crumbs[i].step, here}
		t.crumbs[i].path = here
	}
	return here
}
