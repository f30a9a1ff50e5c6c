package computeattr

import (
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/computeattr/internal/pathmatch"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/internal/decimal"
)

// readsBackAs reports whether a value that the user sent may come back as
// remote. Unlike the others it is one way: the server expands and rounds.
func (s *scope) readsBackAs(config, remote node) bool {
	if s.sameValue(config, remote) {
		return true
	}
	if s.RoundUp > 0 {
		sent, sentOK := s.amountOf(config)
		got, gotOK := s.amountOf(remote)
		if sentOK && gotOK && sent.RoundUp(s.RoundUp).Equal(got) {
			return true
		}
	}
	return slices.ContainsFunc(s.aliasesOf(config), func(alias node) bool { return s.sameValue(alias, remote) })
}

func (s *scope) aliasesOf(config node) []node {
	if len(s.aliases) == 0 || config.IsContainer() {
		return nil
	}
	return s.aliases[s.normalise(config.Text())]
}

// sameValue reports whether two values are spellings of one.
func (s *scope) sameValue(a, b node) bool {
	if jsontree.Equal(a, b) {
		return true
	}
	if !isScalar(a) || !isScalar(b) {
		return false
	}
	if sameScalar(a, b, s.Loose, s.normalise) {
		return true
	}
	x, xOK := s.amountOf(a)
	y, yOK := s.amountOf(b)
	return xOK && yOK && x.Equal(y)
}

// sameKey compares members that identify list items.
func (s *scope) sameKey(a, b node) bool {
	return jsontree.Equal(a, b) || sameScalar(a, b, s.Loose, s.fold)
}

func sameScalar(a, b node, loose bool, normalise func(string) string) bool {
	if a.Kind() == b.Kind() {
		return a.Kind() == jsontree.String && normalise(a.Text()) == normalise(b.Text())
	}
	return loose && looseForm(a, normalise) == looseForm(b, normalise)
}

// looseForm is the same text for all scalars that Loose could find equal.
func looseForm(n node, normalise func(string) string) string {
	switch text := normalise(n.Text()); {
	case text == normalise("true"):
		return "1"
	case text == normalise("false"):
		return "0"
	case decimal.IsNumber(text):
		return decimal.Canonical(text)
	default:
		return text
	}
}

// bucket is the same text for all scalars that could be equal under normalise.
func (s *scope) bucket(n node, normalise func(string) string) string {
	if s.Loose || n.Kind() == jsontree.Number {
		return looseForm(n, normalise)
	}
	return normalise(n.Text())
}

func (s *scope) fold(text string) string {
	if s.FoldCase {
		return pathmatch.Fold(text)
	}
	return text
}

func (s *scope) normalise(text string) string { return s.fold(s.trim(text)) }

func (s *scope) trim(text string) string {
	if s.TrimSpace {
		return strings.TrimSpace(text)
	}
	return text
}

func (s *scope) amountOf(n node) (quantity.Amount, bool) {
	if s.Quantity == "" || !isScalar(n) {
		return quantity.Amount{}, false
	}
	amount, err := s.parseAmount(n)
	return amount, err == nil
}

func (s *scope) parseAmount(n node) (quantity.Amount, error) {
	return s.Quantity.ParseIn(s.trim(n.Text()), s.Unit)
}

// isReset reports whether a value in Config asks for removal.
func (s *scope) isReset(n node) bool {
	return s.resetValue.Exists() && s.sameValue(s.resetValue, n)
}

// resetIsDone reports whether Remote is as a reset would leave it.
func (s *scope) resetIsDone(remote node) bool {
	return !remote.IsSet() || s.isReset(remote) || s.sameValue(s.defaultValue, remote)
}
