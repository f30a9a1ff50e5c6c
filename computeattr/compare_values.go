package computeattr

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/internal/decimal"
)

// readsBackAs reports whether a value that the user sent may come back as
// remote. Unlike sameValue it holds one way only, since the server expands and rounds.
func (s *scope) readsBackAs(config, remote node) bool {
	if s.sameValue(config, remote) || s.RoundUp > 0 && s.sameAmount(config, remote, s.RoundUp) {
		return true
	}
	return slices.ContainsFunc(s.aliasesOf(config), func(alias node) bool { return s.sameValue(alias, remote) })
}

func (s *scope) aliasesOf(config node) []node {
	if s.aliases == nil || config.IsContainer() {
		return nil
	}
	return s.aliases[s.normalise(config.Text())]
}

// equivalent compares two values without looking inside them.
func (s *scope) equivalent(config, remote node) bool {
	if s.Equal != nil && config.IsSet() && remote.IsSet() {
		return s.Equal(Value{config}, Value{remote})
	}
	return s.readsBackAs(config, remote)
}

// sameValue reports whether two values are spellings of one.
func (s *scope) sameValue(a, b node) bool {
	return s.sameText(a, b, s.normalise) || s.sameAmount(a, b, 0)
}

// sameAmount first rounds a up to a multiple, unless that is 0.
func (s *scope) sameAmount(a, b node, multiple int64) bool {
	x, xOK := s.amountOf(a)
	y, yOK := s.amountOf(b)
	return xOK && yOK && x.RoundUp(multiple).Equal(y)
}

func (s *scope) sameText(a, b node, normalise func(string) string) bool {
	switch {
	case a.Kind() == jsontree.String && b.Kind() == jsontree.String:
		return a.Raw() == b.Raw() || normalise(a.Text()) == normalise(b.Text())
	case s.Loose && a.Kind() != b.Kind() && isScalar(a) && isScalar(b):
		return looseForm(a, normalise) == looseForm(b, normalise)
	}
	return jsontree.Equal(a, b)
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

func (s *scope) isSameKey(a, b string) bool { return a == b || s.FoldKeys && strings.EqualFold(a, b) }

// foldCase maps all strings that strings.EqualFold finds equal to one.
func foldCase(text string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return unicode.ToUpper(r)
		}
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, text)
}

func (s *scope) fold(text string) string {
	if s.FoldCase {
		return foldCase(text)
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

// isAsGoodAsAbsent reports whether a value is as a reset would leave it.
func (s *scope) isAsGoodAsAbsent(remote node) bool {
	return !remote.IsSet() || s.isReset(remote) || s.sameValue(s.defaultValue, remote)
}

// sameUnordered compares two lists of scalars in any order. s is the scope of the list.
func (s *scope) sameUnordered(config, remote node) bool {
	if !hasOnlyScalars(config) || config.Len() != remote.Len() {
		return false
	}
	var spellings, unpaired []node
	spare := make(map[string]int, remote.Len()) // how many of each spelling have no partner yet
	for _, item := range remote.Children() {
		spare[item.Raw()]++
		if spare[item.Raw()] == 1 {
			spellings = append(spellings, item)
		}
	}
	// Identical items pair first: Loose, RoundUp and Aliases are not transitive,
	// so a lenient match could take the only partner of another item.
	for _, item := range config.Children() {
		if spare[item.Raw()] > 0 {
			spare[item.Raw()]--
		} else {
			unpaired = append(unpaired, item)
		}
	}
	items, candidates := s.anyChild(), map[string][]node{}
	for _, spelling := range spellings {
		if spare[spelling.Raw()] > 0 {
			bucket := items.itemBucket(spelling)
			candidates[bucket] = append(candidates[bucket], spelling)
		}
	}
	return !slices.ContainsFunc(unpaired, func(item node) bool { return !items.takePartner(item, candidates, spare) })
}

func (s *scope) takePartner(item node, candidates map[string][]node, spare map[string]int) bool {
	buckets := []string{s.itemBucket(item)}
	if amount, ok := s.amountOf(item); ok && s.RoundUp > 0 {
		buckets = append(buckets, amount.RoundUp(s.RoundUp).String())
	}
	for _, alias := range s.aliasesOf(item) {
		buckets = append(buckets, s.itemBucket(alias))
	}
	for _, bucket := range buckets {
		spellings := candidates[bucket]
		if i := slices.IndexFunc(spellings, func(other node) bool { return s.equivalent(item, other) }); i >= 0 {
			spare[spellings[i].Raw()]--
			if spare[spellings[i].Raw()] == 0 {
				spellings[i], candidates[bucket] = spellings[0], spellings[1:]
			}
			return true
		}
	}
	return false
}

// itemBucket is the same text for all items that could be spellings of one.
func (s *scope) itemBucket(item node) string {
	if s.Equal != nil || item.IsContainer() {
		return ""
	}
	if amount, ok := s.amountOf(item); ok {
		return amount.String()
	}
	return s.bucket(item, s.normalise)
}

// sameExactly compares an atomic value, passing over only what can never be
// read back as it was sent. Either side may be absent.
func (p place) sameExactly(config, remote node) bool {
	skipped := unreadable
	if p.inWriteOnly {
		skipped = ignored
	}
	config, remote = setOrAbsent(config), setOrAbsent(remote)
	switch {
	case !p.reaches(skipped | resettable):
		return jsontree.Equal(config, remote)
	case p.covers(skipped, cmp.Or(config, remote)):
		return true
	case p.resetValue.Exists() && (!config.Exists() || p.isReset(config)):
		return p.isAsGoodAsAbsent(remote)
	}
	if p.Embedded == Properties && !config.Exists() && isEmptyObject(p.inside(remote)) {
		return true // all that is left of a string of masks
	}
	inner := p.insides(sides{config: config}).config
	isDroppedString := p.Embedded != "" && !config.Exists()
	if isDroppedString || p.isWrapped(config) && inner.Exists() {
		config, remote = inner, p.opened(remote)
	}

	switch either := cmp.Or(config, remote); {
	case !either.IsContainer():
		return jsontree.Equal(config, remote)
	case !config.Exists() || !remote.Exists():
		// An object may come and go with its unreadable members, but {} is a value.
		if !either.IsObject() || either.CountSet() == 0 {
			return false
		}
	case config.Kind() != remote.Kind(), config.IsArray() && config.Len() != remote.Len():
		return false
	}
	c := childPairs{at: &p} // With no shape, it pairs children by their names alone.
	c.config.In, c.remote.In = config, remote
	for m := range c.union(&c.config, &c.remote) {
		if !m.sameExactly(m.config, m.remote) {
			return false
		}
	}
	return true
}

// same reports whether two values are spellings of one under the equivalences
// that hold both ways. It passes over what the skipped fields cover.
func (p place) same(skipped fields, a, b node) bool {
	a, b = setOrAbsent(a), setOrAbsent(b)
	isSkipped := func(n node) bool { return !n.Exists() || p.covers(skipped, n) }
	switch {
	case a.Raw() == b.Raw(), isSkipped(a) && isSkipped(b):
		return true
	case !a.Exists() || !b.Exists():
		return false
	case p.Equal != nil:
		return jsontree.Equal(a, b) || p.equivalent(a, b) && p.equivalent(b, a)
	}
	if inner := p.insides(sides{config: a, remote: b}); inner.config.Exists() && inner.remote.Exists() {
		a, b = inner.config, inner.remote
	}
	sh, other := p.shapesOf(a, b)
	switch {
	case sh != other || sh >= unorderedList && a.Len() != b.Len():
		return false
	case sh == scalar:
		return p.sameValue(a, b)
	case sh == unorderedList:
		return p.sameUnordered(a, b) && p.sameUnordered(b, a)
	}
	c := p.with(sides{config: a, previous: b}).pairWithoutHistory(sh)
	for m := range c.union(&c.config, &c.previous) {
		hasMoved := sh == keyedList && p.Ordered && c.config.Found != c.previous.Found
		if hasMoved || c.view(&m) && !m.same(skipped, m.config, m.previous) {
			return false
		}
	}
	// Two items with one key would both have met the first.
	return sh != keyedList || a.CountSet() == b.CountSet()
}
