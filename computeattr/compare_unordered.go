package computeattr

import "slices"

// tally counts the items of a list that have one spelling.
type tally struct {
	item  node
	count int
}

// sameUnordered compares two lists of scalars in any order. s is the scope of the list.
func (s *scope) sameUnordered(config, remote node) bool {
	return hasOnlyScalars(config) && s.anyChild().sameMultiset(config, remote)
}

// sameMultiset reports whether two lists have equivalent items, in any order.
// s is the scope of the items.
func (s *scope) sameMultiset(config, remote node) bool {
	if config.Len() != remote.Len() {
		return false
	}
	var spellings []*tally
	bySpelling := make(map[string]*tally, remote.Len())
	for _, item := range remote.Children() {
		if bySpelling[item.Raw()] == nil {
			bySpelling[item.Raw()] = &tally{item: item}
			spellings = append(spellings, bySpelling[item.Raw()])
		}
		bySpelling[item.Raw()].count++
	}

	// Identical items pair first: Loose, RoundUp and Aliases are not transitive,
	// so a lenient match could take the only partner of another item.
	var unpaired []node
	for _, item := range config.Children() {
		if twin := bySpelling[item.Raw()]; twin != nil && twin.count > 0 {
			twin.count--
		} else {
			unpaired = append(unpaired, item)
		}
	}
	candidates := map[string][]*tally{}
	for _, spelling := range spellings {
		if spelling.count > 0 {
			bucket := s.itemBucket(spelling.item)
			candidates[bucket] = append(candidates[bucket], spelling)
		}
	}
	return !slices.ContainsFunc(unpaired, func(item node) bool { return !s.takePartner(item, candidates) })
}

func (s *scope) takePartner(item node, candidates map[string][]*tally) bool {
	buckets := []string{s.itemBucket(item)}
	if amount, ok := s.amountOf(item); ok && s.RoundUp > 0 {
		buckets = append(buckets, amount.RoundUp(s.RoundUp).String())
	}
	for _, alias := range s.aliasesOf(item) {
		buckets = append(buckets, s.itemBucket(alias))
	}
	for _, bucket := range buckets {
		tallies := candidates[bucket]
		i := slices.IndexFunc(tallies, func(t *tally) bool { return s.equivalent(item, t.item) })
		if i < 0 {
			continue
		}
		if tallies[i].count--; tallies[i].count == 0 {
			tallies[i] = tallies[0]
			candidates[bucket] = tallies[1:]
		}
		return true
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

// equivalent compares two values without looking inside them.
func (s *scope) equivalent(config, remote node) bool {
	if s.Equal != nil && config.IsSet() && remote.IsSet() {
		return s.Equal(Value{config}, Value{remote})
	}
	return s.readsBackAs(config, remote)
}
