package computeattr

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/internal/evidence"
)

// Outcome is what an apply leaves for the next plan. Its paths are as in a [Change].
type Outcome struct {
	// Applied is the next [Input.Applied]. It is Config, but keeps the old value
	// where the server ignored an edit, so that taking the edit back is no change.
	Applied Blob
	// Echo is the next [Input.Echo]. It has no mask.
	Echo Blob

	// Adopted are the values that are newly [Unexplained]. They are no change from
	// now on, which is worth a warning.
	Adopted []string
	// Lost are the values of which the server newly holds less than it was sent.
	// They stay changes; see [Loss].
	Lost []string
	// Ignored are the edits that left the server's value as it was, and the list
	// items that it did not take. They stay changes.
	Ignored []string
	// Released are the removals that left the value there, as a default would be.
	// They are no longer the user's.
	Released []string
}

// Outcome says what to store after an apply. in is what the apply was planned
// from; on create it has only Config. after is the read that followed it.
//
// What after holds is taken as the server's answer to Config, on which the next
// plan reaches its verdicts. The exceptions are an edit that the server ignored,
// and drift that was there before and still is. Without in.Applied neither can be
// told, so the apply is judged as a create.
func (r Rules) Outcome(in Input, after Blob) (Outcome, error) {
	was := r.start(in)
	is := r.start(Input{Previous: in.Config, Config: in.Config, Applied: in.Config, Remote: after, Echo: after})
	if was.err != nil && in.Remote.IsEmpty() { // Prepare may refuse the read before a create, which is none.
		was = place{sides: sides{config: is.config}, scope: is.scope, walk: &walk{}}
	} else if was.err != nil {
		return Outcome{}, was.err
	}
	o := outcomeWalk{trimsAll: !is.reaches(readFrom|oneOf) && is.Prepare == nil}
	echo, applied := o.judgeValue(was, is, true)
	kept := cmp.Or(echo.Apply(is.remote), jsontree.EmptyObject)
	o.Applied, o.Echo = Blob{applied.Apply(is.config)}, Blob{is.restored(node{}, kept)}
	if is.err != nil {
		return Outcome{}, is.err
	}
	in.Remote = after
	left, err := r.Plan(in)
	for _, change := range left.changes {
		isDropped := change.previous.IsSet() && !change.config.IsSet()
		if isDropped && change.op == OpRemove && !change.isWriteOnly {
			o.Released = append(o.Released, Pointer(change.path()...))
		}
	}
	// What cannot be compared without the echo was adopted above, with its warning.
	if err != nil && len(o.Adopted)+len(o.Lost)+len(o.Ignored) == 0 {
		return Outcome{}, err
	}
	return o.Outcome, nil
}

// outcomeWalk walks Config twice in step. The place called was has the read before
// the apply, and the one called is has the read after it.
type outcomeWalk struct {
	Outcome
	// trimsAll says that no rule looks at what Config does not set.
	trimsAll bool
}

// judgeValue returns the edits that turn the read after into Echo, and Config into
// Applied. Outside lists and strings it trims what no plan will look at.
func (o *outcomeWalk) judgeValue(was, is place, trims bool) (echo, applied *edit) {
	if is.covers(unreadable, is.config) {
		return nil, nil
	}
	inner, hasParts := is.parts()
	isWhollyAbsent := !is.remote.IsSet() && !was.knowsApplied && !is.reaches(readFrom)
	switch {
	case !hasParts || isWhollyAbsent || is.readsAs():
		return o.judgeWhole(was, is)
	case was.echoExplains() && isAsBefore(was, is):
		return nil, nil
	}
	g := pairBeforeAndAfter(was.open(), inner)
	if g.after.shape == undeclaredList {
		switch {
		case g.isListIgnored(isAsBefore(was, is)):
			return o.holdBack(was, is)
		case !inner.isJudgedInParts() || was.knowsApplied && !g.before.applied.In.Exists():
			return o.judgeWhole(was, is)
		}
	}
	if inner.sides == is.sides {
		return o.judgeChildren(g, trims)
	}
	echo, applied = o.judgeChildren(g, false)
	return is.rewrap(echo, inner.remote, is.remote, is.config), is.rewrap(applied, inner.config, is.config)
}

func isAsBefore(was, is place) bool {
	return was.knowsApplied && is.same(unreadable, was.remote, is.remote)
}

// judgeWhole is judgeValue for a value that is not taken in parts. The read after the
// apply becomes the echo, unless the server did not act on a change.
func (o *outcomeWalk) judgeWhole(was, is place) (echo, applied *edit) {
	is.echo = node{}
	if !is.differs() {
		return nil, nil
	}
	was.previous = was.config
	if isAsBefore(was, is) && was.differs() && !was.isTaken() {
		return o.holdBack(was, is)
	}
	was.remote = is.remote
	if !is.Echo || was.isAsLastApplyLeftIt() {
		return nil, nil // There is nothing new to tell.
	}
	switch is.judge(is.config, is.remote).Verdict() {
	case evidence.Unexplained:
		o.Adopted = append(o.Adopted, is.pointer())
	case evidence.Loss:
		o.Lost = append(o.Lost, is.pointer())
	}
	return nil, nil
}

// isTaken reports whether a change counts as made, although the server holds
// what it held before.
func (p place) isTaken() bool {
	now := p.judgeStrictly(p.config, p.remote)
	if !p.isEdited() {
		// With no earlier echo, this read is the first. Drift that was kept was never sent, though.
		return !p.keepsDrift() && (!p.knowsEcho || now.IsBeyondDoubt())
	}
	before := evidence.Same
	if p.applied.IsSet() && p.holdsEcho() {
		before = p.judgeStrictly(p.applied, p.remote)
	}
	return p.Echo && evidence.TookEdit(now, before, p.judgeStrictly(p.applied, p.config))
}

// judgeMissing is judgeValue for an item, or an alternative, that the read lacks. No
// echo explains that, so it stays a change.
func (o *outcomeWalk) judgeMissing(was, is place) (echo, applied *edit) {
	is.echo, was.isItem = node{}, true
	if !is.differs() {
		return nil, nil
	}
	was.previous = was.config
	switch {
	case isAsBefore(was, is) && was.differs():
		return o.holdBack(was, is)
	case isPosition(is.name) || isScalar(is.config):
		o.Ignored = append(o.Ignored, is.pointer())
	case is.Echo && !is.ServerDecides: // The server made another alternative of it.
		o.Adopted = append(o.Adopted, is.pointer())
	}
	return nil, nil
}

// holdBack keeps the old Applied and Echo of a value, so that it stays a change,
// and taking the edit back is none.
func (o *outcomeWalk) holdBack(was, is place) (echo, applied *edit) {
	isEdited := was.isEdited()
	if isEdited {
		o.Ignored = append(o.Ignored, is.pointer())
	}
	// Where there is no old pair, or it has a secret that the state no longer has,
	// the edit counts as stored. Remote has then drifted from it.
	visible := was.restored(node{}, was.applied)
	holdsSecret := is.holdsSecret(visible) || is.holdsSecret(was.echo)
	if !visible.IsSet() || isEdited && holdsSecret {
		return &edit{Value: is.config}, nil
	}
	if isEdited {
		applied = &edit{Value: was.restored(is.config, was.applied)}
	}
	return &edit{Value: cmp.Or(was.echo, was.applied)}, applied
}

// heldBack ends the key under which Echo holds a value that it cannot hold in
// the server's form: an amount with its unit, or what is read from elsewhere.
const heldBack = "~held"

// beforeAndAfter is one container before and after an apply. The edits that make
// Applied gather in the first, and those that make Echo in the second.
type beforeAndAfter struct {
	before, after childPairs
	// hasStrangers says that a Ranked list holds items of others, which were there before.
	hasStrangers bool
}

func pairBeforeAndAfter(was, is place) *beforeAndAfter {
	sh, _ := is.shapesOf(is.config, is.remote)
	g := &beforeAndAfter{before: was.pair(sh), after: is.pair(sh)}
	for name, amount := range g.before.amounts {
		g.after.addAmount(name, amount)
	}
	if sh == indexedList && g.before.lineup != nil {
		g.followItems()
	}
	return g
}

func (o *outcomeWalk) judgeChildren(g *beforeAndAfter, trims bool) (echo, applied *edit) {
	at, sh := g.after.at, g.after.shape
	trims = trims && sh == object
	g.after.eachConfigured(func(now member) {
		g.after.claimRemote(&now)
		if child := g.before.config.Child(now.name); child.Exists() {
			o.judgeChild(g, g.before.enter(&g.before.config, g.before.config.Found, child), now, trims)
		}
	})
	for i, child := range g.after.remote.In.Children() {
		name := child.Key()
		isServers := !g.after.remote.isClaimed(i) && !g.after.isUnit(name)
		if trims && isServers && (o.trimsAll || at.child(name).holdsSecret(child)) {
			g.after.addEdit(&edit{Remove: true}, child, name)
		}
	}
	if g.after.picksOwnKeys() {
		g.after.numberNewItems()
	}
	// Members may share an alternative, which is held back once.
	isEdited := map[string]bool{}
	g.after.edits = slices.DeleteFunc(g.after.edits, func(e *edit) bool {
		key := cmp.Or(e.Target.Key(), e.Key)
		isRepeat := sh == object && isEdited[key]
		isEdited[key] = true
		return isRepeat
	})
	g.before.carryUnits(&g.after.config, &g.before.applied)
	return jsontree.Within(g.after.edits), jsontree.Within(g.before.edits)
}

// isAnothersKey reports whether an item of a keyed list was found under a key that
// another item had before the apply. The server has then not just renamed it.
func (g *beforeAndAfter) isAnothersKey(then, now member) bool {
	if g.after.shape != keyedList || !now.remote.Exists() || g.after.at.sameItem(now.config, now.remote) {
		return false
	}
	old, _ := g.before.findItem(&g.before.remote, now.remote)
	return old.Exists() && old != then.target
}

func (o *outcomeWalk) judgeChild(g *beforeAndAfter, then, now member, trims bool) {
	before, after, configured := &g.before, &g.after, now.config
	if !before.view(&then) || !after.view(&now) {
		return
	}
	if g.isAnothersKey(then, now) {
		then.remote, now.remote, now.target = node{}, node{}, node{}
	}
	alternatives := after.alternativesTo(&now)
	for _, name := range alternatives {
		if !now.remote.IsSet() && !jsontree.Equal(before.alternative(&before.remote, name), after.alternative(&after.remote, name)) {
			then.remote = then.config // the server did react, with another alternative
		}
	}
	var echo, applied *edit
	isDisplaced := before.displacedBy(&then) != nil
	if isDisplaced {
		then.echo = then.config
	}
	then.scope = now.scope // Either read may show that the value has a unit.
	now.isItem = now.isItem || isDisplaced || after.isBareWord(now.config)
	if now.isMissingItem() {
		echo, applied = o.judgeMissing(then.place, now.place)
		if g.hasStrangers && (echo == nil || !echo.Value.IsSet()) {
			echo = &edit{Value: now.config} // The next plan would otherwise take one of those for this item.
		}
	} else {
		echo, applied = o.judgeValue(then.place, now.place, trims && now.remote == now.target)
	}
	before.addEdit(applied, configured, now.name)
	if echo == nil {
		return
	}
	if now.hasView() && after.shape == object {
		after.addEdit(&edit{Value: echo.Apply(now.remote)}, after.remote.Child(now.name+heldBack), now.name+heldBack)
	} else {
		after.addEditOfRemote(echo, &now)
	}
	for _, name := range alternatives { // they are held back with it
		old := before.alternative(&before.echo, name)
		if other := after.alternative(&after.remote, name); other.Exists() || old.Exists() {
			after.addEdit(&edit{Value: old, Remove: !old.Exists()}, cmp.Or(other, after.remote.Child(name)), name)
		}
	}
}
