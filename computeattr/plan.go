package computeattr

import (
	"cmp"
	"errors"
	"slices"
)

// Input is what a plan is made from.
type Input struct {
	// Previous is the configuration last applied, or its projection. If it is the
	// zero Blob, Applied stands for it. Both are zero on create and after an import.
	Previous Blob
	// Config is what the user wrote.
	Config Blob
	// Remote is what the API returned.
	Remote Blob

	// Applied is the configuration of the last apply. Unlike Previous it never
	// holds drift, so it tells what the user has edited since. If it is empty,
	// as on create and after an import, no value counts as edited or unedited.
	Applied Blob
	// Echo is what the API returned right after that apply: the server's own
	// spelling of Applied. [Rules.Outcome] gives both.
	Echo Blob
}

// Op is what a [Change] does.
type Op string

// The operations, named as in RFC 6902.
const (
	OpAdd     Op = "add"
	OpReplace Op = "replace"
	OpRemove  Op = "remove"
)

// Effect is what a change needs in order to take hold.
type Effect string

// The effects, from the weakest to the strongest.
const (
	Live       Effect = ""            // nothing more than the update
	PowerCycle Effect = "power_cycle" // the machine is powered off and on
	Refused    Effect = "refused"     // no update can carry it
	Replace    Effect = "replace"     // a new machine
)

// harms reports whether the effect destroys a machine, or blocks its updates.
func (e Effect) harms() bool { return e == Refused || e == Replace }

func stronger(a, b Effect) Effect {
	if a == Live || b == Replace || a == PowerCycle && b == Refused {
		return b
	}
	return a
}

// Verdict says why a value differs that the user has not edited and that has not
// drifted: the server answered the last apply with it.
type Verdict string

// The verdicts. The third, a respelling, is never shown.
const (
	// Loss is the opposite switch, a smaller amount or a list item too few. It stays a change.
	Loss Verdict = "loss"
	// Unexplained is any other value. It is no change, since another apply would
	// get the same answer, and [Plan.Drift] lists it.
	Unexplained Verdict = "unexplained"
)

// Change is one difference between what the user wants and what the API has.
// It is safe to print: build requests from [Plan.Merged] or the patches.
type Change struct {
	Op Op `json:"op"`
	// Path is a JSON Pointer in Config's spelling and indexes; for a removal, in
	// Previous's. It continues inside embedded strings.
	Path string `json:"path"`
	// Old is absent for an addition, and New for a removal.
	Old    Value  `json:"old"`
	New    Value  `json:"new"`
	Effect Effect `json:"effect"`
	// Verdict is set if the server answered the last apply with Old.
	Verdict Verdict `json:"verdict,omitempty"`
	// Advice is that of the rule by which the change is [Refused].
	Advice string `json:"advice,omitempty"`
	// Sensitive says that "(sensitive value)" stands for all or part of Old or New.
	Sensitive bool `json:"sensitive,omitempty"`
}

// Plan is what must change for Remote to satisfy Config. It is immutable and
// safe for concurrent use. The zero Plan changes nothing in an empty document.
type Plan struct {
	input          Input
	remote         Blob // as prepared
	changes, drift []*pendingChange
	edit           *edit
}

// Plan compares what Config sets with Remote, and removes what Previous set and
// Config no longer does. Everything else belongs to the server, and stays.
//
// It fails, with an [*Error], where Config is malformed under the rules, or
// where an item or key of Config matches two in Remote.
func (r Rules) Plan(in Input) (Plan, error) {
	top := r.start(in)
	merged := top.compare()
	top.finishSince(0, merged)
	if top.err != nil {
		return Plan{}, top.err
	}
	var drift []*pendingChange
	for _, change := range top.changes {
		drift = append(drift, change.keptParts...)
		if change.isDrift {
			drift = append(drift, change)
		}
	}
	made := slices.DeleteFunc(top.changes, func(change *pendingChange) bool { return change.isDrift })
	return Plan{input: in, remote: top.input.Remote, changes: made, drift: append(drift, top.unexplained...), edit: merged}, nil
}

// Input returns what the plan was made from.
func (p Plan) Input() Input { return p.input }

// IsEmpty reports whether nothing needs to change.
func (p Plan) IsEmpty() bool { return len(p.changes) == 0 }

// Changes returns the changes in Config's order. Within an object or a list,
// the removal of what Config dropped comes last.
func (p Plan) Changes() []Change { return changesOf(p.changes) }

// Drift returns the differences that are not planned. The user edited nothing
// there, and either they are [Unexplained] or, under [Rule.KeepDrift], mending
// them would replace the machine or be refused.
func (p Plan) Drift() []Change { return changesOf(p.drift) }

func changesOf(pending []*pendingChange) []Change {
	changes := make([]Change, len(pending))
	for i, change := range pending {
		changes[i] = change.shown
		changes[i].Path = Pointer(change.path()...)
	}
	return changes
}

// Effect returns the strongest effect among the changes.
func (p Plan) Effect() Effect {
	effect := Live
	for _, change := range p.changes {
		effect = stronger(effect, change.shown.Effect)
	}
	return effect
}

// Refusal returns an [*Error] for the first change that is [Refused], or nil.
func (p Plan) Refusal() error {
	for _, change := range p.changes {
		if change.shown.Effect == Refused {
			advice := cmp.Or(change.shown.Advice, "no update can make this change")
			return &Error{Path: cmp.Or(change.advicePath, Pointer(change.path()...)), Err: errors.New(advice)}
		}
	}
	return nil
}

// Merged returns Remote with the changes made: the body for an API that takes
// the whole document. What the user does not own keeps its order and spelling.
// Write-only values are Config's, changed or not, and so are those that the server
// masked, filled in or rewrote with no explanation. Secrets are as they are.
func (p Plan) Merged() Blob { return Blob{p.edit.Apply(p.remote.root())} }

// MergePatch returns the changes as an RFC 7386 merge patch of Remote, with
// secrets as they are. A write-only value is in it only if it changes, or lies
// in an array or a string that does.
func (p Plan) MergePatch() []byte { return p.edit.MergePatch(p.remote.root()) }

// JSONPatch returns the changes as an RFC 6902 patch, in Remote's spelling and
// positions, with secrets as they are. It cannot express the removal of a
// write-only value that Remote does not show; [Plan.MergePatch] can.
func (p Plan) JSONPatch() ([]byte, error) { return p.edit.JSONPatch(p.remote.root()) }
