package computeattr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// The files write*.go make the changes, the merged document, the projection and printed text.

// pendingChange is a change that may yet be absorbed into one at a parent. All that
// takes a walk over its values waits until it is finished, so that no value is
// walked once for each level above it.
type pendingChange struct {
	place
	op Op
	// isWriteOnly is set where all that differs is write-only.
	isWriteOnly bool
	// isLoss is set if Remote holds what the last apply made of an unedited value.
	isLoss bool
	// refusal is the advice for a change that is refused whatever the rules say.
	refusal string
	edit    edit

	isFinished bool
	shown      Change // without its Path
	advicePath string
	// isDrift is set if the change is not made, and keptParts has such parts of one that is.
	isDrift   bool
	keptParts []*pendingChange
}

// path spells the path as Config does or, for what Config dropped, as Previous did.
func (change *pendingChange) path() []string {
	if change.config.IsSet() {
		return change.names(inConfig)
	}
	return change.names(inPrevious)
}

func (p place) newChange(op Op) *pendingChange {
	change := &pendingChange{place: p, op: op, isWriteOnly: p.inWriteOnly, edit: edit{Remove: op == OpRemove}}
	change.isLoss, p.changes = p.config.IsSet() && p.isAsLastApplyLeftIt(), append(p.changes, change)
	return change
}

// record is newChange for a caller that needs only the edit, which is complete once the change is finished.
func (p place) record(op Op) *edit { return &p.newChange(op).edit }

// unplanned describes a difference that is no change, for [Plan.Drift].
func (p place) unplanned(n need) *pendingChange {
	change := &pendingChange{place: p, op: OpReplace}
	if !p.remote.IsSet() {
		change.op = OpAdd
	} else if !p.config.IsSet() {
		change.op = OpRemove
	}
	p.describe(change, n)
	return change
}

// allSince reports whether something holds for all the changes since mark, of which there may be none.
func (w *walk) allSince(mark int, holds func(*pendingChange) bool) bool {
	return !slices.ContainsFunc(w.changes[mark:], func(change *pendingChange) bool { return !holds(change) })
}

// replaceSince puts one change of the whole value in place of those since mark.
func (p place) replaceSince(mark int, op Op) *edit {
	isWriteOnly, isLoss := len(p.changes) > mark, len(p.changes) > mark
	for _, part := range p.changes[mark:] {
		isWriteOnly, isLoss = isWriteOnly && part.isWriteOnly, isLoss && part.isLoss
	}
	p.changes = p.changes[:mark]
	whole := p.newChange(op)
	whole.isWriteOnly, whole.isLoss = whole.isWriteOnly || isWriteOnly, whole.isLoss || isLoss
	return &whole.edit
}

// finishSince completes the changes since mark, and their edits, which are in e.
func (w *walk) finishSince(mark int, e *edit) {
	hasDrift := false
	for _, change := range w.changes[mark:] {
		if !change.isFinished {
			change.finish()
		}
		hasDrift = hasDrift || change.isDrift
	}
	if hasDrift {
		e.Requiet()
	}
}

func (change *pendingChange) finish() {
	sent := change.place
	sent.config, sent.remote = node{}, setOrAbsent(sent.remote)
	if change.op != OpRemove {
		change.checkConfig()
		sent.config = change.asSent(change.config)
	}
	n := need{effect: Refused, advice: change.refusal}
	if change.refusal == "" {
		n = sent.needOf(change)
	}
	change.isDrift = change.isDrift || n.mayStayAsDrift
	if change.isDrift {
		kept := cmp.Or(change.keepWhole().Apply(sent.remote), sent.remote)
		change.edit.Value, change.edit.Remove, change.edit.Quiet = kept, false, true
	} else {
		sent.config = n.keptDrift.Apply(sent.config)
		change.edit.Value = sent.config
	}
	sent.describe(change, n)
}

// describe makes the Change in which p.config takes the place of p.remote.
func (p place) describe(change *pendingChange, n need) {
	before, after := setOrAbsent(p.remote), setOrAbsent(p.config)
	if before.IsSet() && !p.WriteOnly {
		before = p.restored(p.previous, before) // The user knows a write-only value as it was sent, not by its mask.
	}
	scopes, isRoot := p.possibleScopes(), p.parent == nil
	hideOld, hideNew := scopes.hide(before, isRoot), scopes.hide(after, isRoot)
	change.isFinished, change.advicePath, change.shown = true, n.advicePath, Change{
		Op: change.op, Old: Value{hideOld.Apply(before)}, New: Value{hideNew.Apply(after)},
		Effect: n.effect, Advice: n.advice, Sensitive: hideOld != nil || hideNew != nil,
	}
	if change.isLoss && !change.isWriteOnly {
		change.shown.Verdict = Loss
	}
}

// Initial returns the document to send when a machine is created: config
// without its nulls and resets. It gives the errors that [Rules.Plan] would
// find in config, so it also serves to validate one.
func (r Rules) Initial(config Blob) (Blob, error) {
	top := r.start(Input{Config: config})
	top.checkConfig()
	return top.result(top.asSent(top.config))
}

// asSent returns one of Config's values as it is sent: without nulls and resets.
func (p place) asSent(config node) node {
	if !p.reaches(resettable) && !strings.Contains(config.Raw(), ":null") {
		return config
	}
	return p.prune(config).Apply(config)
}

// prune removes null members, resets, and member objects that held only resets.
// Items stay, so that their positions do.
func (p place) prune(n node) *edit {
	if p.isWrapped(n) && p.reaches(resettable) {
		inner := p.inside(n)
		return p.rewrap(p.prune(inner), inner, n)
	}
	sh := p.shapeOf(n)
	if sh == unorderedList {
		return nil
	}
	var edits []*edit
	for i, child := range n.Children() {
		name := n.NameOf(i, child)
		childScope := p.child(name)
		if n.IsObject() && (!child.IsSet() || childScope.isReset(child)) {
			edits = append(edits, &edit{Target: child, Remove: true})
		} else if e := p.under(childScope).prune(child); e != nil {
			mayBeAbsent := sh == object && childScope.shapeOf(child) == object && !childScope.defaultValue.Exists()
			e.Remove = mayBeAbsent && removesAll(e, child)
			edits = append(edits, e.At(child, name))
		}
	}
	return jsontree.Within(edits)
}

// removesAll reports whether an edit leaves nothing of an object that set something.
func removesAll(e *edit, n node) bool { return n.CountSet() > 0 && countRemoved(e) == n.CountSet() }

// countRemoved counts the children that an edit of a container removes, other than masks.
func countRemoved(e *edit) (count int) {
	for _, child := range cmp.Or(e, &edit{}).Children {
		if child.Remove && !child.Quiet && child.Target.IsSet() {
			count++
		}
	}
	return count
}
