package computeattr

import (
	"slices"

	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/match"
)

// A server may store an item of a keyed list under another key, such as an id for
// a name. But an item that it never made, beside one of its own, looks much the
// same, and to mistake that one for the user's would overwrite or delete it.

// findRewritten finds an item under the key that the server gave it in the last
// apply. Only an item that Echo has and Applied lacks can be it. A rule says that
// a server never rewrites a key by switching the echo off there.
func (c *childPairs) findRewritten(m *member) {
	for _, key := range c.at.itemKeys() {
		if at, _ := key.in(m.applied); !at.Echo {
			return
		}
	}
	if c.rewritten == nil {
		c.rewritten = c.matchRewritten()
	}
	m.echo = c.rewritten[m.applied]
	if m.echo.Exists() {
		c.findItem(&c.echo, m.echo)
		m.remote, m.ambiguous = c.findItem(&c.remote, m.echo)
	}
}

func (c *childPairs) matchRewritten() map[node]node {
	l, item := c.newLineup(), c.at.anyChild()
	lost, kept := c.splitByKey(l.lists[inApplied], &c.echo)
	spare, _ := c.splitByKey(l.lists[inEcho], &c.applied)
	rewritesAll := len(kept) == 0 && len(lost) == len(spare)
	common := match.ValuesOf(l.describe(unreadable, kept...))

	rewritten := make(map[node]node, len(lost))
	for i, partner := range l.pair(lost, spare, match.Stored).Partners {
		if partner.Index < 0 {
			continue
		}
		sent, got := lost[i], spare[partner.Index]
		both := l.describe(unreadable, sent, got)
		shared, lacked := both[0].Compare(&both[1], nil)
		uncommon, _ := both[0].Compare(&both[1], common)
		otherDifferences := lacked - len(c.at.KeyedBy)
		// With no sibling to show which values are common, all of them must agree.
		isAlike := otherDifferences <= 0 || len(l.lists[inApplied]) > 1 && shared > otherDifferences
		isSingledOut := isAlike && partner.Evidence >= match.Shared && uncommon > 0
		isOnlyRenamed := rewritesAll && otherDifferences <= 0 && (partner.Evidence >= match.Shared || shared == 0)
		hasLost := item.judgeOutsideLists(sent.value, got.value).Verdict() == evidence.Loss
		if c.at.isKeyRespelt(sent.value, got.value) || (isSingledOut || isOnlyRenamed) && !hasLost {
			rewritten[sent.value] = got.value
		}
	}
	return rewritten
}

// splitByKey parts the items whose keys the other list lacks from those whose keys it has.
func (c *childPairs) splitByKey(items []*listItem, other *side) (lacked, had []*listItem) {
	for _, it := range items {
		_, hasKey := c.at.hashItem(it.value)
		if found, _ := c.findItem(other, it.value); found.Exists() {
			had = append(had, it)
		} else if hasKey {
			lacked = append(lacked, it)
		}
	}
	return lacked, had
}

func (s *scope) isKeyRespelt(sent, got node) bool {
	return !slices.ContainsFunc(s.itemKeys(), func(key itemKey) bool {
		at, sentKey := key.in(sent)
		_, gotKey := key.in(got)
		kind := at.judge(sentKey, gotKey)
		// A key is a name, so 0 is no placeholder there, and 3 is not rounded to 4.
		isFilledZero := kind == evidence.Filled && !at.ServerDecides && sentKey.Text() == "0"
		return kind.Verdict() != evidence.Respelling || isFilledZero || kind == evidence.Rounding
	})
}
