package computeattr

import (
	"slices"

	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/match"
)

// The next plan finds the user's items in Echo by their values alone. Right after
// an apply more is known, since the read before it shows which items were there.

// followItems pairs the items of a Ranked list after an apply. An item that was
// there before keeps its owner: it is the user's same item, or else not theirs.
func (g *beforeAndAfter) followItems() {
	then, byValues, now := g.before.lineup, g.after.lineup, g.after.newLineup()
	isUnchanged := g.before.remote.In.Raw() == g.after.remote.In.Raw()
	// An id may only count the items, so by itself it is proof only where none came, went or moved.
	keepsPlaces := then.at.Ordered && len(then.lists[inRemote]) == len(now.lists[inRemote]) &&
		len(then.lacking(inConfig, inRemote)) == 0 && then.inOrder(inConfig, inRemote)
	isStranger := map[*listItem]bool{}
	for i, partner := range then.pair(then.lists[inRemote], now.lists[inRemote], match.Reread).Partners {
		if partner.Evidence < match.Equal {
			continue
		}
		was, is := then.lists[inRemote][i], now.lists[inRemote][partner.Index]
		own := was.row[inConfig]
		if own == nil {
			isStranger[is] = now.isRespelling(was, is)
			g.hasStrangers = g.hasStrangers || isStranger[is]
			continue
		}
		hasItsID := partner.Evidence == match.ID && (keepsPlaces || now.isRespelling(own, is) || now.isRespelling(was, is))
		if isUnchanged || hasItsID {
			link(now.byPosition[inConfig][own.position], is)
		}
	}
	candidates := slices.DeleteFunc(now.lacking(inRemote, inConfig), func(it *listItem) bool { return isStranger[it] })
	now.join(now.lacking(inConfig, inRemote), candidates, match.Stored, match.None)
	now.follow(inConfig, inApplied, match.Stored)
	now.follow(inRemote, inEcho, match.Stored)
	g.after.lineup = now

	// Echo leaves out an item that the next plan would take for one of the user's.
	isMistaken := func(it *listItem) bool {
		taken := byValues.byPosition[inRemote][it.position].row[inConfig]
		// An item that the server did not make goes into Echo as it was sent, and nothing is mistaken for it.
		return isStranger[it] && taken != nil && now.byPosition[inConfig][taken.position].row.has(inRemote)
	}
	if slices.ContainsFunc(now.lists[inRemote], isMistaken) {
		for _, it := range now.lacking(inRemote, inConfig) {
			g.after.addEdit(&edit{Remove: true}, it.value, "")
		}
	}
}

// isListIgnored reports whether the server did not act on a change to which items
// an undeclared list has, or to their order. The echo would otherwise take an
// item that is still there for one that the server adds.
func (g *beforeAndAfter) isListIgnored(isAsBefore bool) bool {
	then, now := g.before.lineup, g.after.lineup
	if now == nil || !g.before.applied.In.Exists() {
		return false
	}
	if then == nil { // The list was as it had been sent.
		then = g.before.lineUpByHistory()
	}
	if isAsBefore && !then.inOrder(inConfig, inRemote) && !then.isOrderAsLeft() {
		isSortedByServer := !then.inOrder(inApplied, inEcho) && then.inOrder(inEcho, inRemote)
		if !isSortedByServer && len(then.lists[inEcho]) > 0 {
			return true
		}
	}
	return hasUnwantedItem(then, now, isAsBefore) || hasStandIn(then, now)
}

// hasUnwantedItem reports whether an item that is not the user's now was the
// user's before, or had been added by somebody else. If the server did take the
// list, the latter must be one that it adds again by itself.
func hasUnwantedItem(then, now *lineup, isAsBefore bool) bool {
	addedByServer := map[string]int{}
	var unwanted []*listItem
	for _, it := range then.lists[inRemote] {
		switch sent := it.row[inApplied]; {
		case sent != nil:
			unwanted = append(unwanted, sent)
		case it.row.isAddedByServer() || len(then.lists[inEcho]) == 0 || !isAsBefore:
			addedByServer[it.value.Raw()]++
		default:
			unwanted = append(unwanted, it)
		}
	}
	spare := slices.DeleteFunc(now.lacking(inRemote, inConfig), func(it *listItem) bool {
		addedByServer[it.value.Raw()]--
		return addedByServer[it.value.Raw()] >= 0
	})
	for i, partner := range now.pair(unwanted, spare, match.Stored).Partners {
		if partner.Index >= 0 && now.isRespelling(unwanted[i], spare[partner.Index]) {
			return true
		}
	}
	return false
}

// hasStandIn reports whether one of the user's items was paired with another
// item, which was there before, only because the server did not store it.
func hasStandIn(then, now *lineup) bool {
	wasThere := map[string]bool{}
	for _, it := range then.lists[inRemote] {
		wasThere[it.value.Raw()] = true
	}
	return slices.ContainsFunc(now.lists[inConfig], func(it *listItem) bool {
		was, is := then.byPosition[inConfig][it.position].row[inRemote], it.row[inRemote]
		if is == nil || !wasThere[is.value.Raw()] {
			return false
		}
		isAnother := was == nil || was.value.Raw() != is.value.Raw()
		return isAnother && !now.isRespelling(it, is)
	})
}

func (l *lineup) isRespelling(sent, got *listItem) bool {
	return l.at.anyChild().judgeStrictly(sent.value, got.value).Verdict() == evidence.Respelling
}
