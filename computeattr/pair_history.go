package computeattr

import (
	"slices"

	"github.com/computekit/computekit/internal/match"
)

// An item without a key is followed through the last apply: from Config to
// Applied, from there to Echo, and from there to Remote. Each step compares two
// lists that differ in only one way, by the user's edit, the server's spelling
// or drift.

func (c *childPairs) followsItems() bool {
	switch {
	case c.shape == undeclaredList:
		wanted := c.config.In.Raw()
		isAsSent := wanted == c.remote.In.Raw() && wanted == c.applied.In.Raw() && wanted == c.previous.In.Raw()
		return c.applied.In.Exists() && c.at.reaches(echoed|keepDrift) && !isAsSent
	case c.shape != indexedList || !c.at.Ranked:
		return false
	}
	// A state that is Remote's own says nothing about the user's items.
	return c.at.knowsApplied || c.at.Identify != nil || c.previous.In.Raw() != c.remote.In.Raw()
}

func (w *walk) lastSent() document {
	if w.knowsApplied {
		return inApplied
	}
	return inPrevious
}

func (c *childPairs) lineUpByHistory() *lineup {
	l, sent := c.newLineup(), c.at.lastSent()
	if c.echo.In.Exists() {
		l.follow(inApplied, inEcho, match.Stored)
		l.follow(inEcho, inRemote, match.Reread)
	} else {
		l.follow(sent, inRemote, match.Stored)
	}
	// The user may just have given an item the name that the server gave it, such as
	// its MAC address. That outweighs what it was sent as.
	if l.at.Identify != nil {
		l.join(l.lists[inConfig], l.lists[inRemote], match.Stored, match.Key)
	}
	l.join(l.lacking(sent, inConfig), l.lacking(inConfig, sent, inRemote), match.Edited, match.None)
	if c.at.knowsApplied && c.previous.In.Raw() == c.config.In.Raw() {
		l.follow(inConfig, inPrevious, match.Stored)
	} else if c.at.knowsApplied {
		// Previous is Applied with drift in it, or else a later configuration whose apply failed or was ignored.
		l.join(l.lists[inApplied], l.lists[inPrevious], match.Edited, match.Equal)
		l.join(l.lacking(inConfig, inApplied), l.lacking(inPrevious, inApplied), match.Edited, match.Equal)
		l.join(l.lacking(inApplied, inPrevious), l.lacking(inPrevious, inApplied, inConfig), match.Stored, match.None)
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
	adopts := c.at.Implied || !c.at.knowsApplied && !c.previous.In.Exists()
	least := match.Key
	switch {
	case adopts && c.at.Identify != nil && !c.remote.In.IsObject():
		least = match.None // In an object, the server's numbers say more than the values, which the user may be changing.
	case c.at.Implied || adopts && c.at.Identify != nil:
	case adopts:
		least = match.Shared
	case !c.at.knowsApplied || c.shape == undeclaredList:
		least = match.Equal
	}
	l.join(l.lacking(inConfig, inRemote, inEcho), l.lacking(inRemote, inConfig, sent, inPrevious), match.Stored, least)
	if adopts && least != match.None {
		l.joinByPosition()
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
		isUnclaimed := found && !remote[j].row.has(inApplied) && !remote[j].row.has(inPrevious)
		if isUnclaimed && !added.row.has(inEcho) && l.mayBeOne(added, remote[j]) {
			link(added, remote[j])
		}
	}
}

func (l *lineup) mayBeOne(a, b *listItem) bool {
	kind, name := l.identify(a)
	otherKind, otherName := l.identify(b)
	return kind == otherKind && (name == otherName || name == "" || otherName == "")
}

// lineUpAsSent pairs Config with Remote as a request with its answer.
func (c *childPairs) lineUpAsSent() *lineup {
	l := c.newLineup()
	l.follow(inConfig, inRemote, match.Stored)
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
