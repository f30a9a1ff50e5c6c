package computeattr

// maxCandidates is how far from its own place an item is looked for.
const maxCandidates = 64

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
	missingIn := func(list, other *side) (missing []node) {
		for _, item := range list.In.Children() {
			_, hasKey := f.at.hashItem(item)
			if found, _ := f.findItem(other, item); hasKey && !found.Exists() {
				missing = append(missing, item)
			}
		}
		return missing
	}
	lost, spare := missingIn(&f.applied, &f.echo), missingIn(&f.echo, &f.applied)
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
			spare = without(spare, best)
		}
	}
	return rewritten
}

// unsort pairs the items of an undeclared list as the server sorted them in the
// last apply. By position, drift could hide behind another item's value.
func (f *family) unsort() {
	sent, returned := itemsOf(f.applied.In), itemsOf(f.echo.In)
	if len(sent) != len(returned) || len(sent) != f.remote.In.Len() || len(sent) != f.echo.In.Len() {
		return
	}
	toOld, fromOld := map[string]string{}, map[string]string{}
	for _, it := range sent {
		best, most := 0, -1
		for j, candidate := range returned[:min(len(returned), maxCandidates)] {
			shared := 2 * f.at.agreement(it.value, candidate.value)
			if candidate.name == it.name {
				shared++ // among equals, it has not moved
			}
			if shared > most {
				best, most = j, shared
			}
		}
		toOld[returned[best].name], fromOld[it.name] = it.name, returned[best].name
		f.isRenamed = f.isRenamed || returned[best].name != it.name
		returned = without(returned, best)
	}
	f.remote.renaming = &renaming{toOld, fromOld}
	f.echo.renaming = f.remote.renaming
}

// without takes time by i, and not by the length.
func without[T any](list []T, i int) []T {
	copy(list[1:], list[:i])
	return list[1:]
}
