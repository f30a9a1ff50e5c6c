package resource

import (
	"github.com/computekit/computekit/terraform/internal/lifecycle"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// Result is the end of a read or an apply.
type Result struct {
	State    *tree.Value
	Record   Record
	Warnings []lifecycle.Diagnostic
}

// Known returns the state to show the provider in a read or a delete: what it
// returned itself, which its code expects.
func (t *Type) Known(r Record) *tree.Value { return asked(t.Shape, r.read, r.applied) }

// Refresh returns the state after a read. It never fails: that would block the
// plan that mends the cause, and a destroy.
func (t *Type) Refresh(r Record, current, read *tree.Value) Result {
	o := t.start(r)
	o.track(t.Shape, read, history{owned: r.owned(t.Shape), last: r.read})
	seen := o.seen(t.Shape, read, outlook{r.applied, r.applied, r.owned(t.Shape), r.echo}, false)
	next, warnings := o.life.Refresh(o.recall(r), o.blob(seen))
	if o.err != nil {
		return Result{current, r, o.life.Uncompared(o.err)}
	}
	r.read, r.disputed = read, false
	projected := tree.FromBlob(t.Shape, next.Owned)
	return Result{o.state(t.Shape, view{projected: projected, owned: r.owned(t.Shape), read: read, current: current}), r, warnings}
}
