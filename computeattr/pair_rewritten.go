package computeattr

import "slices"

// maxCandidates is how far from its own place an item is looked for.
const maxCandidates = 16

// findRewritten finds an item of a keyed list under the key that the server gave
// it in the last apply. Only an item that Echo has and Applied lacks can be it.
func (f *family) findRewritten(m *member) {
	if f.rewritten == nil {
		f.rewritten = f.matchRewritten()
	}
	if m.echo = f.rewritten[m.applied]; m.echo.Exists() {
		m.remote, m.ambiguous = f.findItem(&f.remote, m.echo)
	}
}

func (f *family) findItem(in *side, item node) (found node, ambiguous bool) {
	hash, _ := f.at.hashItem(item)
	return f.find(in, &member{hash: hash}, item)
}

func (f *family) matchRewritten() map[node]node {
	without := func(list, other *side) (missing []node) {
		for _, item := range list.In.Children() {
			_, hasKey := f.at.hashItem(item)
			if found, _ := f.findItem(other, item); hasKey && !found.Exists() {
				missing = append(missing, item)
			}
		}
		return missing
	}
	lost, spare := without(&f.applied, &f.echo), without(&f.echo, &f.applied)
	rewritten := map[node]node{}
	for i, item := range lost {
		best, most := -1, 0
		for j, candidate := range spare[:min(len(spare), maxCandidates)] {
			if shared := f.at.agreement(item, candidate); shared > most {
				best, most = j, shared
			}
		}
		if best < 0 && len(spare) == len(lost)-i && item.CountSet() <= len(f.at.KeyedBy) {
			best = 0 // it has nothing but its key to be known by
		}
		if best >= 0 {
			rewritten[item] = spare[best]
			copy(spare[1:], spare[:best])
			spare = spare[1:]
		}
	}
	return rewritten
}

// isReordered reports whether any item of a list is more like another's than its own.
func (s *scope) isReordered(sent, returned node) bool {
	items := itemsOf(returned)
	for i, it := range itemsOf(sent) {
		if i >= len(items) {
			break
		}
		own := s.agreement(it.value, items[i].value)
		near := items[max(0, i-maxCandidates):min(len(items), i+maxCandidates)]
		if slices.ContainsFunc(near, func(other item) bool { return s.agreement(it.value, other.value) > own }) {
			return true
		}
	}
	return false
}
