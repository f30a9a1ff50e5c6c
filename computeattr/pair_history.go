package computeattr

import (
	"slices"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/internal/match"
)

// An item without a key is followed through the last apply: from Config to
// Applied, from there to Echo, and from there to Remote. Each step compares two
// lists that differ in only one way, by the user's edit, the server's spelling
// or drift.

// followsItems reports whether a list is paired by what its items hold, and not by position.
func (c *childPairs) followsItems() bool {
	switch {
	case c.shape == undeclaredList:
		wanted := c.config.In.Raw()
		isAsSent := wanted == c.remote.In.Raw() && wanted == c.applied.In.Raw() && wanted == c.previous.In.Raw()
		return c.applied.In.Exists() && c.at.reaches(echoed) && !isAsSent
	case c.shape != indexedList || !c.at.Ranked:
		return false
	}
	// A state that is Remote's own says nothing about the user's items.
	return c.at.knowsApplied || c.at.Identify != nil || c.previous.In.Raw() != c.remote.In.Raw()
}

func (c *childPairs) lineUpByHistory() *lineup {
	l, sent := c.newLineup(), inPrevious
	if c.at.knowsApplied {
		sent = inApplied
	}
	if c.echo.In.Exists() {
		l.join(l.lists[inApplied], l.lists[inEcho], match.Stored, match.None)
		l.join(l.lists[inEcho], l.lists[inRemote], match.Reread, match.None)
	} else {
		l.join(l.lists[sent], l.lists[inRemote], match.Stored, match.None)
	}
	// The user may just have given an item the name that the server gave it, such as
	// its MAC address. That outweighs what it was sent as.
	if l.at.Identify != nil {
		l.join(l.lists[inConfig], l.lists[inRemote], match.Stored, match.Key)
	}
	l.join(l.lacking(sent, inConfig), l.lacking(inConfig, sent, inRemote), match.Edited, match.None)
	if c.at.knowsApplied {
		l.findPrevious(c.previous.In.Raw() == c.config.In.Raw())
	}

	// An item that the user had sent may have arrived after the last read.
	l.join(l.lacking(inPrevious, inRemote, inEcho), l.lacking(inRemote, sent, inEcho), match.Stored, match.Equal)
	l.join(l.lacking(inApplied, inRemote, inEcho), l.lacking(inRemote, sent, inPrevious, inEcho), match.Stored, match.Equal)

	c.pairNewItems(l, sent)
	return l
}

// pairNewItems looks in Remote for the items that the user has not sent before.
// After an apply they are new, and never an item that was somebody else's.
func (c *childPairs) pairNewItems(l *lineup, sent document) {
	added := func() []*listItem { return l.lacking(inConfig, inRemote, inEcho) }
	others := func() []*listItem { return l.lacking(inRemote, inConfig, sent, inPrevious) }
	hasNoHistory := !c.at.knowsApplied && !c.previous.In.Exists()
	adoptsByName := (hasNoHistory || c.at.Implied) && c.at.Identify != nil
	// Where the server numbers the items, a number says more than the values, which the user may be changing.
	isNumbered := c.remote.In.Kind() == jsontree.Object
	switch {
	case adoptsByName && !isNumbered:
		l.join(added(), others(), match.Stored, match.None)
	case adoptsByName || c.at.Implied:
		l.join(added(), others(), match.Stored, match.Key)
		l.joinByPosition()
	case hasNoHistory:
		l.join(added(), others(), match.Stored, match.Shared)
		l.joinByPosition()
	case !c.at.knowsApplied || c.shape == undeclaredList:
		l.join(added(), others(), match.Stored, match.Equal)
	default:
		l.join(added(), others(), match.Stored, match.Key)
	}
}

// joinByPosition gives each of the user's new items the unclaimed item that Remote
// has in the same place. Ordered lists of one length may count from different numbers.
func (l *lineup) joinByPosition() {
	config, remote := l.lists[inConfig], l.lists[inRemote]
	for i, added := range config {
		j, found := i, true
		if len(config) != len(remote) || !l.at.Ordered {
			j, found = slices.BinarySearchFunc(remote, added.number, func(it *listItem, number int) int { return it.number - number })
		}
		if found && !added.row.has(inEcho) && !remote[j].row.has(inApplied) && !remote[j].row.has(inPrevious) && l.mayBeOne(added, remote[j]) {
			link(added, remote[j])
		}
	}
}

// mayBeOne is false for items that Identify tells apart.
func (l *lineup) mayBeOne(a, b *listItem) bool {
	if l.at.Identify == nil {
		return true
	}
	kind, name := l.at.Identify(Value{a.value})
	otherKind, otherName := l.at.Identify(Value{b.value})
	return kind == otherKind && (name == otherName || name == "" || otherName == "")
}

// findPrevious pairs Previous, which is Applied with drift in it, or else a later
// configuration whose apply failed or was ignored.
func (l *lineup) findPrevious(isConfig bool) {
	if isConfig {
		l.join(l.lists[inConfig], l.lists[inPrevious], match.Stored, match.None)
		return
	}
	l.join(l.lists[inApplied], l.lists[inPrevious], match.Edited, match.Equal)
	l.join(l.lacking(inConfig, inApplied), l.lacking(inPrevious, inApplied), match.Edited, match.Equal)
	l.join(l.lacking(inApplied, inPrevious), l.lacking(inPrevious, inApplied, inConfig), match.Stored, match.None)
}

// lineUpAsSent pairs Config with Remote as a request with its answer.
func (c *childPairs) lineUpAsSent() *lineup {
	l := c.newLineup()
	l.join(l.lists[inConfig], l.lists[inRemote], match.Stored, match.None)
	return l
}

// inOrder reports whether the items that two documents share have the same order in both.
func (l *lineup) inOrder(a, b document) bool {
	last := -1
	for _, it := range l.lists[a] {
		if other := it.row[b]; other != nil && it.row.has(inConfig) {
			if other.number < last {
				return false
			}
			last = other.number
		}
	}
	return true
}

// isOrderAsLeft reports whether neither the user nor anyone else has moved an
// item since the last apply. The order is then the server's spelling of the user's.
func (l *lineup) isOrderAsLeft() bool {
	return len(l.lists[inEcho]) > 0 && l.inOrder(inConfig, inApplied) && l.inOrder(inEcho, inRemote)
}

// isAddedByServer is true for an item that came with the answer to the last apply.
func (r *row) isAddedByServer() bool { return r.has(inEcho) && !r.has(inApplied) }

// hasOnlyUsersItems reports whether Remote has Config's items, in Config's order,
// and no others. Under the echo, the server may have sorted them and added its own.
func (l *lineup) hasOnlyUsersItems() bool {
	isUnwanted := func(it *listItem) bool { return !l.at.Echo || !it.row.isAddedByServer() }
	hasSameItems := len(l.lacking(inConfig, inRemote)) == 0 && !slices.ContainsFunc(l.lacking(inRemote, inConfig), isUnwanted)
	mayBeSorted := l.at.Echo && (!l.at.Ordered || l.at.ServerDecides)
	return hasSameItems && (l.inOrder(inConfig, inRemote) || mayBeSorted && l.isOrderAsLeft())
}
