package evidence

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// coverage counts the ranges that include a number, and those that exclude it.
type coverage struct{ included, excluded int }

func (c coverage) holds() bool { return c.included > 0 && c.excluded == 0 }

// edge is a number at which a count rises or falls. Ranges are never expanded, so
// that 0-4000000000 costs no more than 0-1.
type edge struct {
	at    uint64
	count *int
	step  int
}

// findInRanges compares sets of numbers such as 0-3,^2 and 0,1,3. Sets without
// a range are compared as words.
func findInRanges(sentText, gotText string) (_ Kind, ok bool) {
	if !strings.ContainsAny(sentText+gotText, "-^") {
		return Other, false
	}
	var sent, got coverage
	sentEdges, sentIsSet := sent.edgesOf(sentText)
	gotEdges, gotIsSet := got.edgesOf(gotText)
	kind, edges := Ranges, slices.Concat(sentEdges, gotEdges)
	slices.SortFunc(edges, func(a, b edge) int { return cmp.Compare(a.at, b.at) })
	for i, e := range edges {
		if isNextNumber := i > 0 && edges[i-1].at < e.at; isNextNumber && sent.holds() != got.holds() {
			kind = max(kind, Added)
			if sent.holds() {
				kind = MissingItem
			}
		}
		*e.count += e.step
	}
	return kind, sentIsSet && gotIsSet
}

func (c *coverage) edgesOf(text string) (edges []edge, isSet bool) {
	for _, word := range wordsOf(text) {
		word, isExcluded := strings.CutPrefix(word, "^")
		from, to, isRange := strings.Cut(word, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.ParseUint(from, 10, 32)
		last, lastErr := strconv.ParseUint(to, 10, 32)
		if firstErr != nil || lastErr != nil || last < first {
			return nil, false
		}
		count := &c.included
		if isExcluded {
			count = &c.excluded
		}
		edges, isSet = append(edges, edge{first, count, 1}, edge{last + 1, count, -1}), isSet || !isExcluded
	}
	return edges, isSet
}
