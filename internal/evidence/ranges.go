package evidence

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// span is the whole numbers from first to last. Ranges are never expanded, so
// that 0-4000000000 costs no more than 0-1.
type span struct{ first, last uint64 }

// findInRanges compares sets of numbers such as 0-3,^2 and 0,1,3. Sets without
// a range are compared as words.
func findInRanges(sentText, gotText string) (_ Kind, ok bool) {
	if !strings.ContainsAny(sentText+gotText, "-^") {
		return Other, false
	}
	sent, sentIsSet := spansOf(sentText)
	got, gotIsSet := spansOf(gotText)
	switch {
	case !sentIsSet || !gotIsSet:
		return Other, false
	case slices.Equal(sent, got):
		return Ranges, true
	case len(subtract(sent, got)) > 0:
		return MissingItem, true
	}
	return Added, true
}

func spansOf(text string) (_ []span, ok bool) {
	var included, excluded []span
	for _, word := range wordsOf(text) {
		word, isExcluded := strings.CutPrefix(word, "^")
		from, to, isRange := strings.Cut(word, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 10, 32)
		last, lastErr := strconv.ParseUint(to, 10, 32)
		switch {
		case firstErr != nil || lastErr != nil || last < first:
			return nil, false
		case isExcluded:
			excluded = append(excluded, span{first, last})
		default:
			included = append(included, span{first, last})
		}
	}
	return subtract(joined(included), joined(excluded)), len(included) > 0
}

// joined sorts spans, and makes one of those that touch.
func joined(spans []span) (all []span) {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	for _, s := range spans {
		if n := len(all); n > 0 && s.first <= all[n-1].last+1 {
			all[n-1].last = max(all[n-1].last, s.last)
		} else {
			all = append(all, s)
		}
	}
	return all
}

// subtract takes joined spans, and returns joined ones.
func subtract(spans, holes []span) (rest []span) {
	for _, s := range spans {
		for len(holes) > 0 && holes[0].first <= s.last {
			hole := holes[0]
			if hole.first > s.first {
				rest = append(rest, span{s.first, hole.first - 1})
			}
			s.first = max(s.first, hole.last+1)
			if hole.last > s.last {
				break // It may reach into the next span too.
			}
			holes = holes[1:]
		}
		if s.first <= s.last {
			rest = append(rest, s)
		}
	}
	return rest
}
