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
type beforeAndAfter struct {
	before, after childPairs
	// hasStrangers says that a Ranked list holds items of others, which were there before.
	hasStrangers bool
}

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
	if !now.remote.IsSet() && (after.shape != object || isDisplaced || after.isBareWord(now.config)) {
		echo, applied = o.judgeMissing(now.at, then.sides, now.sides)
		if g.hasStrangers && (echo == nil || !echo.Value.IsSet()) {
			echo = &edit{Value: now.config} // The next plan would otherwise take one of those for this item.
		}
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
