package computeattr

import (
	"slices"

	"github.com/computekit/computekit/internal/match"
)

// An item without a key is followed through the last apply: from Config to
// Applied, from there to Echo, and from there to Remote. Each step compares two
// lists that differ in only one way, by the user's edit, the server's spelling
// or drift.

// followsItems reports whether a list is paired by what its items hold, and not by position.
func (f *family) followsItems() bool {
	switch {
	case f.shape == undeclaredList:
		isAsSent := f.config.In.Raw() == f.remote.In.Raw() && f.config.In.Raw() == f.applied.In.Raw() && f.config.In.Raw() == f.previous.In.Raw()
		return f.applied.In.Exists() && f.at.reaches(echoed) && !isAsSent
	case f.shape != indexedList || !f.at.Ranked:
		return false
	}
	// A state that is Remote's own says nothing about the user's items.
	return f.p.knowsApplied || f.previous.In.Raw() != f.remote.In.Raw()
}

func (f *family) lineUpByHistory() *lineup {
	l, sent := f.newLineup(), inPrevious
	if f.p.knowsApplied {
		sent = inApplied
	}
	l.join(l.lists[sent], l.lists[inConfig], match.Edited, match.None)
	if f.p.knowsApplied {
		l.findPrevious(f.previous.In.Raw() == f.config.In.Raw())
	}
	if f.echo.In.Exists() {
		l.join(l.lists[inApplied], l.lists[inEcho], match.Stored, match.None)
		l.join(l.lists[inEcho], l.lists[inRemote], match.Reread, match.None)
	} else {
		l.join(l.lists[sent], l.lists[inRemote], match.Stored, match.None)
	}

	// An item that the user had sent may have arrived after the last read.
	l.join(l.lacking(inPrevious, inRemote, inEcho), l.lacking(inRemote, sent, inEcho), match.Stored, match.Equal)
	l.join(l.lacking(inApplied, inRemote, inEcho), l.lacking(inRemote, sent, inPrevious, inEcho), match.Stored, match.Equal)

	// What the user adds is never an item that was somebody else's, but for these cases.
	added, others := l.lacking(inConfig, inRemote, inEcho), l.lacking(inRemote, inConfig, sent, inPrevious)
	switch hasNoHistory := !f.p.knowsApplied && !f.previous.In.Exists(); {
	case hasNoHistory || f.at.Implied:
		l.join(added, others, match.Stored, match.None)
	case !f.p.knowsApplied || f.shape == undeclaredList:
		l.join(added, others, match.Stored, match.Equal)
	default:
		l.join(added, others, match.Stored, match.Key)
	}
	return l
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
func (f *family) lineUpAsSent() *lineup {
	l := f.newLineup()
	l.join(l.lists[inConfig], l.lists[inRemote], match.Stored, match.None)
	return l
}

// findRewritten finds an item of a keyed list under the key that the server gave
// it in the last apply. Only an item that Echo has and Applied lacks can be it.
func (f *family) findRewritten(m *member) {
	if f.rewritten == nil {
		f.rewritten = f.matchRewritten()
	}
	if m.echo = f.rewritten[m.applied]; m.echo.Exists() {
		f.findItem(&f.echo, m.echo)
		m.remote, m.ambiguous = f.findItem(&f.remote, m.echo)
	}
}

func (f *family) matchRewritten() map[node]node {
	l := f.newLineup()
	keyedOnlyIn := func(list document, other *side) []*listItem {
		return slices.DeleteFunc(l.lists[list], func(it *listItem) bool {
			_, hasKey := f.at.hashItem(it.value)
			found, _ := f.findItem(other, it.value)
			return !hasKey || found.Exists()
		})
	}
	lost, spare := keyedOnlyIn(inApplied, &f.echo), keyedOnlyIn(inEcho, &f.applied)
	rewritten := make(map[node]node, len(lost))
	for i, partner := range l.pair(lost, spare, match.Stored).Partners {
		hasOnlyItsKey := lost[i].value.CountSet() <= len(f.at.KeyedBy)
		if partner.Evidence >= match.Shared || partner.Index >= 0 && hasOnlyItsKey && len(lost) == len(spare) {
			rewritten[lost[i].value] = spare[partner.Index].value
		}
	}
	return rewritten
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
	return len(l.lacking(inConfig, inRemote)) == 0 && !slices.ContainsFunc(l.lacking(inRemote, inConfig), isUnwanted) &&
		(l.inOrder(inConfig, inRemote) || l.at.Echo && l.isOrderAsLeft())
}
