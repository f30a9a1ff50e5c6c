package computeattr

import (
	"slices"
	"strings"

	"github.com/agext/levenshtein"
)

// Misspelling is a key that is probably a slip of the pen.
type Misspelling struct {
	// Path is the key's JSON Pointer, and Nearest the known key that it resembles.
	Path, Nearest string
}

// maxDoubts bounds the keys that are looked into, and maxKeySize their length.
const maxDoubts, maxKeySize = 100, 100

// Misspelt finds the keys of config that remote lacks and no rule names, but
// that are a letter or two from one that either has. An API that ignores
// unknown keys gives no other sign of them. remote may be empty.
func (r Rules) Misspelt(config, remote Blob) []Misspelling {
	var found []Misspelling
	doubts := 0
	var visit func(p place)
	visit = func(p place) {
		p = p.open()
		if !p.config.IsContainer() || p.keysMayBeSecret(p.config) {
			return
		}
		c := p.pair(p.shapeOf(p.config))
		c.eachConfigured(func(m member) {
			isKnown := m.remote.Exists() || p.branchesNaming(m.name) != nil || c.isUnit(m.name)
			if isKnown || c.shape != object {
				visit(m.place)
			} else if doubts < maxDoubts && len(m.name) <= maxKeySize {
				doubts++
				if nearest := c.nearestKey(m.name); nearest != "" {
					found = append(found, Misspelling{m.pointer(), nearest})
				}
			}
		})
	}
	if top := r.start(Input{Config: config, Remote: remote}); top.err == nil {
		visit(top)
	}
	return found
}

func (c *childPairs) nearestKey(key string) (nearest string) {
	var known []string
	for _, b := range c.at.branches {
		for next := range b.exact {
			if next.kind == wholeKey {
				known = append(known, next.text)
			}
		}
	}
	for _, member := range c.remote.In.Children() {
		known = append(known, member.Key())
	}
	slices.Sort(known)
	// Beside net0, net1 is known too.
	stem := func(key string) string { return strings.TrimRight(key, "0123456789") }
	if slices.ContainsFunc(known, func(other string) bool { return stem(other) == stem(key) }) {
		return ""
	}
	least := min(len(key)/3, max(2, len(key)/4)) + 1
	for _, other := range known {
		if max(len(other)-len(key), len(key)-len(other)) < least {
			if distance := slips(strings.ToLower(key), strings.ToLower(other)); distance < least {
				nearest, least = other, distance
			}
		}
	}
	return nearest
}

// slips counts two letters that change places as one.
func slips(a, b string) int {
	distance := levenshtein.Distance(a, b, nil)
	if distance == 2 && slices.Equal(slices.Sorted(slices.Values([]rune(a))), slices.Sorted(slices.Values([]rune(b)))) {
		return 1
	}
	return distance
}
