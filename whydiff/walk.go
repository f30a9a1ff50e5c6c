package whydiff

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/rulepath"
)

// pair is a configured value, and the one that was read back in its place.
type pair struct {
	place
	sent, read value
	isSecret   bool
}

// explain returns the differences at and beneath one child, each before those inside it.
func (p pair) explain(key string, sent, read value) []*finding {
	isRemoteOnly := p.in.Whole && !isSet(sent) && isSet(read)
	if !isRemoteOnly && (!isSet(sent) || sent.Equal(read)) {
		return nil
	}
	path := p.path + computeattr.Pointer(key)
	p = pair{place{p.in, path}, sent, read, p.in.secrets.has(path)}
	given := p.in.Rules.At(path)
	switch {
	case given.Ignore || given.WriteOnly || given.Forget && isRemoteOnly:
		return nil
	case isRemoteOnly:
		return []*finding{p.found(evidence.Added, nil).because(RemoteOnly)}
	case given.ReadFrom != "" || given.UnitFrom != "" || given.Expand != nil || given.Reset != nil:
		return nil // Only the planner knows which two values these rules compare.
	}
	if found, ok := p.open(given); ok || given.Embedded != "" || p.isForgiven(given) {
		return found
	}
	return []*finding{p.explainWhole()}
}

// isForgiven asks the given rules about values that a plan may reach only with the proposed ones.
func (p pair) isForgiven(given rule) bool {
	given.Path, given.Prepare = "/v", nil
	rules, err := computeattr.NewRules(given)
	if err != nil {
		return false
	}
	config, _ := computeattr.Blob{}.With("/v", p.sent)
	remote, _ := computeattr.Blob{}.With("/v", p.read)
	plan, err := rules.Plan(computeattr.Input{Config: config, Remote: remote})
	return err == nil && plan.IsEmpty()
}

// open looks inside two values, unless nothing pairs their parts.
func (p pair) open(given rule) (found []*finding, ok bool) {
	areItems := given.Indexed && itemsOf(p.sent) != nil && itemsOf(p.read) != nil
	switch {
	case given.Atomic || !isSet(p.read) || isScalar(p.sent) != isScalar(p.read):
		return nil, false
	case isScalar(p.sent):
		return p.openString(given)
	case isObject(p.sent) && isObject(p.read) && !areItems:
		return p.openObjects(given), true
	}
	return p.pairItems().open(given)
}

func (p pair) openObjects(given rule) (found []*finding) {
	sent, read := maps.Collect(p.sent.Members()), maps.Collect(p.read.Members())
	if isSet(sent["0"]) && isSet(read["0"]) {
		if found, ok := p.pairItems().openByKey(given); ok {
			return found
		}
	}
	spareKeys := map[string]string{}
	for key := range p.read.Members() {
		if !isSet(sent[key]) {
			spareKeys[strings.ToLower(key)] = key
		}
	}
	for key, v := range p.sent.Members() {
		readKey := key
		if spare := spareKeys[strings.ToLower(key)]; !isSet(read[key]) && isSet(read[spare]) {
			f := p.opened(evidence.Same, rule{FoldKeys: true}).because("a key in other case")
			if f.path, readKey = p.path+computeattr.Pointer(key), spare; !given.FoldKeys {
				found = append(found, f)
			}
		}
		found = append(found, p.explain(key, v, read[readKey])...)
		delete(read, readKey)
	}
	for key := range p.read.Members() {
		found = append(found, p.explain(key, value{}, read[key])...)
	}
	joinUnits(slices.DeleteFunc(slices.Clone(found), func(f *finding) bool { return f.parent() != p.place }))
	return found
}

// openByKey pairs items by the key that the given rules have, or else by one that it proposes.
func (l *lists) openByKey(given rule) (found []*finding, ok bool) {
	if given.KeyedBy != nil || given.Ranked {
		partners, err := l.in.Rules.Pair(l.path, l.sent, l.read)
		return l.explainItems(partners), err == nil
	}
	if key := l.keyed(); key != nil {
		return append([]*finding{key}, l.explainItems(l.partners)...), true
	}
	return nil, false
}

// open finds the rule under which the planner pairs the items as the matcher does.
func (l *lists) open(given rule) (found []*finding, ok bool) {
	if found, ok := l.openByKey(given); ok || l.isReordered() && !given.Indexed {
		return found, ok
	}
	areObjectsInPlace, positions := !isOfScalars(l.sentItems) && len(l.readItems) > 0, make([]int, len(l.partners))
	for i, j := range l.partners {
		areObjectsInPlace, positions[i] = areObjectsInPlace && (j == i || j < 0), i
	}
	linesUp := len(l.sentItems) == len(l.readItems) || len(l.sentItems) > len(l.readItems) && areObjectsInPlace
	hasNull := slices.ContainsFunc(itemsOf(l.sent), func(v value) bool { return v.Kind() == computeattr.Null })
	switch inPlace := l.in.inPlace; {
	case given.Indexed:
	case areObjectsInPlace && l.hasAddedItem():
		found = append(found, l.opened(evidence.Added, rule{Indexed: true}))
	case linesUp && l.isIndexed():
		found = append(found, l.opened(evidence.Type, rule{Indexed: true}))
	case linesUp && !hasNull && !given.Unordered && len(inPlace) < mostRules: // By position, a null is no item.
		path := rulepath.Literal(l.path)
		if len(inPlace) > mostRules/2 {
			path = rulepath.AnyItem(path)
		}
		inPlace[path] = rule{Path: path, Indexed: true}
	default:
		return nil, false
	}
	return append(found, l.explainItems(positions)...), true
}

// explainItems takes each sent item's position in the list that was read.
func (l *lists) explainItems(partners []int) (found []*finding) {
	sent, read := itemsOf(l.sent), maps.Collect(slices.All(itemsOf(l.read)))
	for i, j := range partners[:min(len(partners), len(sent))] {
		found = append(found, l.explain(strconv.Itoa(i), sent[i], read[j])...)
		delete(read, j)
	}
	for j, v := range read {
		found = append(found, l.explain(strconv.Itoa(j), value{}, v)...)
	}
	return found
}
