package resource

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// Apply is a create or an update under way.
type Apply struct {
	// Idle says that the machine already is as planned, and the provider is not to be called.
	Idle bool
	// Request is what to ask of the provider in an update.
	Request Change

	k     comparison
	begun lifecycle.Record
}

// Begin plans an apply against the last read. It fails for a change that an
// update cannot carry.
func (t *Type) Begin(c Change) (*Apply, error) {
	k, err := t.compare(c)
	a := &Apply{k: k}
	if err != nil || c.Prior == nil {
		a.Request.Planned = k.wanted
		return a, err
	}
	plan, begun, err := t.life.Update(k.prior, k.config, *k.prior.Remote)
	if a.begun, a.Idle = begun, k.isIdle(plan); err != nil || a.Idle {
		return a, err
	}

	// What only the echo explains is sent as the user wrote it. The server's text
	// may be a mask, a number in another unit, or a port that it chose for this run.
	in := computeattr.Input{Previous: plan.Input().Previous, Applied: k.prior.Applied, Config: k.config, Remote: *k.prior.Remote}
	asWritten, err := t.rules.Plan(in)
	if err != nil {
		return nil, t.life.Wrap(err)
	}
	unmasked, err := t.rules.Unmask(in.Applied, in.Remote)
	if err != nil {
		return nil, t.life.Wrap(err)
	}
	sent := tree.FromBlob(t.Shape, asWritten.Merged())
	prior := unchanged(t.Shape, tree.FromBlob(t.Shape, unmasked), tree.FromBlob(t.Shape, plan.Merged()), sent)
	a.Request.Prior = k.complete(t.Shape, draft{document: prior, read: k.read})
	a.Request.Planned = k.complete(t.Shape, draft{sent, k.read, k.wanted, c.Planned, prior})
	if config := arrange(t.Shape, c.Config, a.Request.Planned); !tree.Equal(config, c.Config) {
		a.Request.Config = config
	}
	return a, nil
}

// HidesSets reports whether the provider's answer is no read. For a set, SDKv2
// returns the planned value, whatever the provider stored.
func (a *Apply) HidesSets() bool {
	return a.k.legacy && changesSet(a.k.Shape, a.k.read, a.Request.Planned)
}

func changesSet(s *shape, read, planned *value) bool {
	if s.IsSet {
		return len(planned.Elements()) > 0 && !tree.Equal(read, planned)
	}
	for name, member := range planned.Fields() {
		if changesSet(s.Child(name), read.Get(name), member) {
			return true
		}
	}
	for i, item := range planned.Elements() {
		if changesSet(s.Child(""), read.At(i), item) {
			return true
		}
	}
	return false
}

// Done returns the planned state with its unknown values filled in, given what
// the provider returned. It never fails: the machine has changed.
func (a *Apply) Done(after *tree.Value) Result {
	k, s := a.k, a.k.Shape
	if a.Idle {
		after = k.read
	} else {
		k.track(s, after, history{k.wanted, k.read, a.Request.Planned})
	}
	clearOrder(k.wanted)
	clearOrder(k.Record.applied)
	if k.Prior != nil {
		before := k.seen(s, k.read, outlook{k.wanted, nil, k.owned, nil}, true)
		creditEdits(s, before, after, k.wanted, k.Record.applied)
		a.begun.Remote, a.begun.Applied = new(k.blob(before)), k.blob(k.Record.applied)
	}
	config := k.blob(k.wanted)
	next, warnings := k.life.Applied(a.begun, config, new(k.blob(k.seen(s, after, outlook{k.wanted, nil, k.owned, nil}, true))))
	record := Record{
		Legacy: k.legacy, read: after, disputed: !next.Applied.Equal(config),
		applied: tree.FromBlob(s, next.Applied), echo: tree.FromBlob(s, next.Echo),
	}
	if k.err != nil {
		warnings = append(warnings, k.life.Uncompared(k.err)...)
	}

	f := filler{operation: k.operation}
	state := f.fill(s, "", k.Planned, k.wanted, after, "")
	slices.Sort(f.unfilled)
	for _, path := range slices.Compact(f.unfilled) {
		warnings = append(warnings, k.life.Warning("some computed values in "+path+" are left empty",
			"The server did not return an item, or the configured values do not tell which of the server's items it is. "+
				"The provider can declare that, with a keyed_by rule for this list, or with indexed if the server keeps the order.")...)
	}
	return Result{state, record, warnings}
}

// Failed returns the state after an update that failed, given a read after it, or
// nil. What arrived is the user's, and the rest is planned again.
func (a *Apply) Failed(after *tree.Value) Result {
	k := a.k
	r := k.Record
	if !r.Owns() {
		return Result{State: cmp.Or(after, k.Prior), Record: r}
	}
	r.read = k.read // with the tags that the other documents now have
	clearOrder(r.applied)
	if after == nil {
		return Result{State: k.Prior, Record: r}
	}
	all := union(k.Shape, k.owned, k.wanted)
	k.track(k.Shape, after, history{owned: all, last: k.read})
	next, warnings := k.life.Refresh(a.begun, k.blob(k.seen(k.Shape, after, outlook{r.applied, r.applied, all, r.echo}, false)))
	projected := tree.FromBlob(k.Shape, next.Owned)
	state := k.state(k.Shape, view{projected: projected, owned: all, read: after, current: k.Prior})
	clearOrder(projected)
	clearOrder(r.applied)
	r.read, r.arrived = after, projected
	return Result{state, r, warnings}
}

func clearOrder(v *value) {
	for _, member := range v.Fields() {
		clearOrder(member)
	}
	for _, item := range v.Elements() {
		if clearOrder(item); item != nil {
			item.Order = tree.Unstated
		}
	}
}
