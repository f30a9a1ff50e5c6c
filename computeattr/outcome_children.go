package computeattr

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// heldBack ends the key under which Echo holds a value that it cannot hold in
// the server's form: an amount with its unit, or what is read from elsewhere.
const heldBack = "~held"

// beforeAndAfter is one container before and after an apply. The edits that make
// Applied gather in the first, and those that make Echo in the second.
type beforeAndAfter struct{ before, after childPairs }

func (g *beforeAndAfter) init(o *outcomeWalk, at *scope, was, is sides) {
	sh, _ := at.shapesOf(is.config, is.remote)
	g.before.pair(&o.before, at, sh, was)
	g.after.pair(&o.after, at, sh, is)
	for name, amount := range g.before.amounts {
		g.after.addAmount(name, amount)
	}
	if sh == indexedList && g.before.lineup != nil {
		g.followItems()
	}
}

func (o *outcomeWalk) judgeChildren(g *beforeAndAfter, trims bool) (echo, applied *edit) {
	at, sh := g.after.at, g.after.shape
	trims = trims && sh == object
	g.after.eachConfigured(func(now member) {
		g.after.claimRemote(&now)
		if child := g.before.config.Child(now.name); child.Exists() {
			o.judgeChild(g, g.before.enter(&g.before.config, g.before.config.Found, child), now, trims)
			o.before.leave()
		}
	})
	for i, child := range g.after.remote.In.Children() {
		name := child.Key()
		if trims && !g.after.remote.isClaimed(i) && !g.after.isUnit(name) && (o.trimsAll || at.child(name).hide(child) != nil) {
			g.after.addEdit(&edit{Remove: true}, child, name)
		}
	}
	if g.after.picksOwnKeys() {
		numberNewItems(g.after.edits, g.after.remote.In)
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

func (o *outcomeWalk) judgeChild(g *beforeAndAfter, then, now member, trims bool) {
	before, after, configured := &g.before, &g.after, now.config
	if !before.view(&then) || !after.view(&now) {
		return
	}
	if after.shape == keyedList && !then.remote.Exists() && now.remote.Exists() {
		if old, _ := before.findItem(&before.remote, now.remote); old.Exists() {
			now.remote, now.target = node{}, node{} // it was there before, so it is no new name for this item
		}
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
	if !now.remote.IsSet() && (after.shape != object || isDisplaced || after.isBareWord(now.config)) {
		echo, applied = o.judgeMissing(now.at, then.sides, now.sides)
	} else {
		echo, applied = o.judgeValue(now.at, then.sides, now.sides, trims && now.remote == now.target)
	}
	if before.addEdit(applied, configured, now.name); echo == nil {
		return
	}
	if now.at.hasView() && after.shape == object {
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
