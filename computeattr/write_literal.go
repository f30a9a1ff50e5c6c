package computeattr

import (
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// Initial returns the document to send when a machine is created: config
// without its nulls and resets. It gives the errors that [Rules.Plan] would
// find in config, so it also serves to validate one.
func (r Rules) Initial(config Blob) (Blob, error) {
	p, top := r.start(Input{Config: config})
	p.check(p.root, top.config)
	return p.result(nil, p.asSent(p.root, top.config))
}

// asSent returns one of Config's values as it is sent: without nulls and resets.
func (p *planner) asSent(at *scope, config node) node {
	if !at.reaches(resettable) && !strings.Contains(config.Raw(), ":null") {
		return config
	}
	return p.prune(at, config).Apply(config)
}

// prune removes null members, resets, and member objects that held only resets.
// Items stay, so that their positions do.
func (p *planner) prune(at *scope, n node) *edit {
	if at.isWrapped(n) && at.reaches(resettable) {
		inner := at.inside(n)
		return p.rewrap(at, p.prune(at, inner), inner, n)
	}
	sh := at.shapeOf(n)
	if sh == unorderedList {
		return nil
	}
	var edits []*edit
	for i, child := range n.Children() {
		name := nameOf(n, i, child)
		childScope := at.child(name)
		if n.Kind() == jsontree.Object && (!child.IsSet() || childScope.isReset(child)) {
			edits = append(edits, &edit{Target: child, Remove: true})
		} else if e := p.prune(childScope, child); e != nil {
			mayBeAbsent := sh == object && childScope.shapeOf(child) == object && !childScope.defaultValue.Exists()
			e.Remove = mayBeAbsent && removesAll(e, child)
			edits = append(edits, e.At(child, name))
		}
	}
	return jsontree.Within(edits)
}

// removesAll reports whether an edit leaves nothing of an object that set something.
func removesAll(e *edit, n node) bool {
	removed := 0
	for _, child := range e.Children {
		if child.Remove && child.Target.IsSet() {
			removed++
		}
	}
	return removed > 0 && removed == n.CountSet()
}
