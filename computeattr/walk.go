package computeattr

import (
	"cmp"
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
	if v.echo.IsSet() { // If the echo lacks a value, it lacks the value's parts too.
		v.echo = f(v.echo)
	}
	return v
}

// place is one path in the documents: the values there, and what the rules say of
// them. It is passed by value, so a function may change its own copy to ask what
// would be if the values were others.
type place struct {
	sides
	*scope
	*walk

	// parent is the container, which is nil for the whole document.
	parent *place
	// name is the key or index, and formerName the one in Previous, where that may be another.
	name, formerName string
	// isItem is set for a list item, or any other value whose presence alone matters.
	// It is added even if all its members are defaults, and is removed whole.
	isItem bool
	// inWholeValue is set inside a value that changes whole, so that no drift in it is kept.
	inWholeValue bool
	// lookups serve the values beneath a container that are read from elsewhere.
	lookups map[node]*lookup
}

// walk is what one pass over the documents knows, and has found.
type walk struct {
	input Input
	// knowsApplied says that there was a last apply, and knowsEcho that its answer is known.
	knowsApplied, knowsEcho bool
	// inWriteOnly is set inside a write-only value, where Previous stands in for Remote.
	inWriteOnly bool

	// changes grow as the walk goes on. A step notes their number as its mark, to find its own later.
	changes []*pendingChange
	// unexplained are the values that only the echo accepts. They are no changes.
	unexplained []*pendingChange
	err         error
}

// start returns the top of the documents, as [Rule.Prepare] leaves them.
func (r Rules) start(in Input) place {
	p := r.startUnprepared(in)
	if p.Prepare != nil && p.err == nil {
		p.input, p.err = p.Prepare(p.input)
		p.sides = p.documents()
	}
	return p
}

func (r Rules) startUnprepared(in Input) place {
	in.Previous = cmp.Or(in.Previous, in.Applied)
	hasEcho := in.Echo.node.Exists() // {} is an answer too.
	w := &walk{input: in, err: r.err, knowsApplied: !in.Applied.IsEmpty() || in.Applied.node.Exists() && hasEcho}
	w.knowsEcho = w.knowsApplied && hasEcho
	return place{sides: w.documents(), scope: r.rootScope(), walk: w}
}

func (w *walk) documents() sides {
	v := sides{previous: w.input.Previous.root(), config: w.input.Config.root(), remote: w.input.Remote.root()}
	if w.knowsApplied {
		v.applied = w.input.Applied.root()
	}
	if w.knowsEcho {
		v.echo = w.input.Echo.root()
	}
	return v
}

func (w *walk) result(document node) (Blob, error) {
	if w.err != nil {
		return Blob{}, w.err
	}
	return Blob{document}, nil
}

func (p *place) fail(cause error) {
	if cause != nil && p.err == nil {
		p.err = &Error{Path: p.pointer(), Err: cause}
	}
}

func (p *place) isMissingItem() bool { return p.isItem && !p.remote.IsSet() }

func (p place) with(v sides) place {
	p.sides = v
	return p
}

func (p place) under(rules *scope) place {
	p.scope = rules
	return p
}

// names returns the path's segments, as Config or as Previous spells them.
func (p *place) names(spelling document) []string {
	names := make([]string, 0, 8)
	for ; p.parent != nil; p = p.parent {
		if spelling == inPrevious && p.formerName != "" {
			names = append(names, p.formerName)
		} else {
			names = append(names, p.name)
		}
	}
	slices.Reverse(names)
	return names
}

func (p *place) pointer() string { return Pointer(p.names(inConfig)...) }

// A refresh and an outcome ask what a plan would say of one value. They compare it
// in a walk of its own, and look at what that has found.

func (p place) try() *walk {
	p.walk = &walk{input: p.input, knowsApplied: p.knowsApplied, inWriteOnly: p.inWriteOnly}
	p.compare()
	return p.walk
}

// differs reports whether Remote's value needs a change, or cannot even be compared.
func (p place) differs() bool {
	trial := p.try()
	return len(trial.changes) > 0 || trial.err != nil
}

// keepsDrift reports whether a comparison finds only drift that stays.
func (p place) keepsDrift() bool {
	if !p.knowsApplied || p.inWholeValue || !p.reaches(keepDrift) {
		return false
	}
	trial := p.try()
	trial.finishSince(0, nil)
	isOnlyDrift := trial.allSince(0, func(change *pendingChange) bool { return change.isDrift })
	return isOnlyDrift && len(trial.changes) > 0 && trial.err == nil
}
