package wrapper

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/match"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// This file says what package match is asked about a list, and which of its answers are sure enough.

// item is a list item as the matcher is to see it.
type item struct {
	facts
	key string // the declared one, or ""
}

// deepest is how many levels of an item tell it from the others. Without a limit,
// a value would be described once for each list above it.
const deepest = 6

func (p *place) describeItem(v *tree.Value) item {
	found := p.describe(p.shape.Element, v, p.path+"/*", deepest)
	return item{found, p.keyIn(found)}
}

// describeRead also has each value as the user wrote it, where the record knows that.
func (p *place) describeRead(v *tree.Value) item {
	shown := p.describeItem(v).facts
	written := slices.Clone(shown)
	for i, f := range shown {
		if p.has(query{path: f.path}) {
			if notes := p.find(query{path: f.path, shown: p.hash(f.text)}); len(notes) > 0 && notes[0].Text != nil {
				written[i].text = *notes[0].Text
			}
		}
	}
	both := slices.Concat(shown, written)
	slices.SortFunc(both, compareFacts)
	return item{slices.Compact(both), p.keyIn(written)}
}

// describeWanted leaves out what the provider planned by itself, since SDKv2 plans ids by position.
func (p *place) describeWanted() item {
	wanted := p.parent.describeItem(cmp.Or(p.config, p.planned))
	if wanted.key == "" && p.parent.isKeyed() && !p.Legacy {
		wanted.key = p.parent.describeItem(p.planned).key // The key may be a default.
	}
	return wanted
}

func (p *place) describePrior() item { return p.parent.describeItem(p.prior) }

func (p *place) isKeyed() bool {
	return isListOfObjects(p.shape) && p.rule.KeyedBy != nil && !p.rule.Atomic
}

func (p *place) isPositional() bool {
	return !p.isKeyed() && (p.shape.AtMostOne || p.rule.Indexed && !p.shape.IsSet)
}

func (p *place) keyIn(found facts) string {
	var texts []string
	for _, member := range p.rule.KeyedBy {
		path := p.path + "/*/" + strings.ReplaceAll(strings.TrimPrefix(member, "/"), "/0/", "/*/")
		text := found.text(path)
		if shape := p.typeShape.At(path); text == "" && p.Legacy && shape != nil && shape.Required {
			text = shape.Zero().Scalar() // The facts have no zeros on SDKv2.
		}
		if !p.keysHaveCase || p.ruleAt(path).FoldCase {
			text = strings.ToLower(text)
		}
		texts = append(texts, text)
	}
	if !p.isKeyed() || strings.Join(texts, "") == "" {
		return ""
	}
	return strconv.Quote(strings.Join(texts, "\x00"))
}

// checkKeysForCase lets case count only in a list that needs it to tell two keys apart.
// Elsewhere the key in another case is the same item, which the server has respelled.
func (p *place) checkKeysForCase() {
	p.keysHaveCase = true // so that the keys below are exact
	p.keysHaveCase = slices.ContainsFunc([]*tree.Value{p.planned, p.prior, p.read}, func(list *tree.Value) bool {
		spelling := map[string]string{}
		return slices.ContainsFunc(mapped(list.Elements(), p.describeItem), func(it item) bool {
			other, isTaken := spelling[strings.ToLower(it.key)]
			spelling[strings.ToLower(it.key)] = it.key
			return isTaken && other != it.key
		})
	})
}

// hasUnknownKey reports whether only the apply will tell which item of a keyed list this is.
func (p *place) hasUnknownKey() bool {
	return p.isKeyedItem() && slices.ContainsFunc(p.parent.rule.KeyedBy, func(member string) bool {
		v := p.config
		for name := range strings.SplitSeq(strings.TrimPrefix(member, "/"), "/") {
			if !v.Is(tree.Unknown) {
				v = cmp.Or(v.Get(name), v.At(0))
			}
		}
		return v.Is(tree.Unknown)
	})
}

// pairs asks the matcher, and yields the index of each earlier item with that of the later one that it has become.
func (p *place) pairs(relation match.Relation, earlier, later []item) iter.Seq2[int, int] {
	convert := func(items []item) []match.Item {
		converted := make([]match.Item, len(items))
		for i, it := range items {
			converted[i] = match.Item{Number: i, Name: it.key}
			for _, f := range it.facts {
				converted[i].Add(match.Top(p.name).Member(strings.TrimPrefix(f.path, p.path+"/*/")), f.text)
			}
		}
		return converted
	}
	isRespelt := func(i, j int) bool { return p.countMissing(earlier[i], later[j]) == 0 }
	lists := match.Lists{Earlier: convert(earlier), Later: convert(later), Relation: relation, IsRespelt: isRespelt}
	return func(yield func(int, int) bool) {
		for i, partner := range lists.Pair().Partners {
			if partner.Index >= 0 && !yield(i, partner.Index) {
				return
			}
		}
	}
}

// countMissing counts the facts that a read lacks in any spelling, but for those that it is known never to show.
func (p *place) countMissing(expected, read item) (count int) {
	for _, f := range expected.facts {
		_, isThere := slices.BinarySearchFunc(read.facts, f, compareFacts)
		if !isThere && !p.has(query{path: f.path, habit: withholds}) && evidence.Find(f.text, read.text(f.path)).Verdict() != evidence.Respelling {
			count++
		}
	}
	return count
}

func (p *place) isSurePair(expected, read item) bool {
	if expected.key != "" {
		return expected.key == read.key
	}
	return p.countMissing(expected, read) == 0
}

// isLikelyPair accepts a pair unless the two have nothing to do with each other. One
// value alone may have been rewritten past recognition, as a name into an id.
func (p *place) isLikelyPair(expected, read item) bool {
	missing := p.countMissing(expected, read)
	if p.isKeyed() {
		return missing <= len(p.rule.KeyedBy)
	}
	isOneValue := len(expected.facts) < 2 && len(p.planned.Elements()) <= len(p.read.Items)
	return missing < len(expected.facts) || isOneValue
}

// addItems gives a list a child for each item that any side has.
func (p *place) addItems() {
	if p.isKeyed() {
		p.checkKeysForCase()
	}
	for i, planned := range p.planned.Elements() {
		p.addItem(i, sides{config: p.config.At(i), planned: planned}).plannedAt = i
	}
	if p.shape.IsSet && len(p.config.Elements()) > 1 && !tree.Equal(p.config, p.planned) {
		// Terraform keeps the order of a list, and not that of a set.
		for j, i := range p.pairs(match.Stored, mapped(p.config.Items, p.describeItem), mapped(p.planned.Elements(), p.describeItem)) {
			p.children[i].config = p.config.Items[j]
		}
	}
	p.addPriorItems()
	p.addReadItems()
	isUsers := map[string]bool{}
	for _, child := range where(p.children, (*place).isKeyedItem) {
		child.key = cmp.Or(child.describeWanted().key, child.describePrior().key, p.describeRead(child.read).key)
		if child.planned != nil {
			isUsers[child.key] = child.key != ""
		} else if isUsers[child.key] {
			child.isRepeat = true
		}
	}
}

// addPriorItems finds what each planned item was before the edit.
func (p *place) addPriorItems() {
	prior := p.prior.Elements()
	holders := make([]*place, len(prior))
	if len(prior) == 0 || p.isPositional() || tree.Equal(p.planned, p.prior) {
		copy(holders, p.children)
	} else {
		// Only the members that some item configures say which item is which.
		wanted, before, isConfigured := mapped(p.children, (*place).describeWanted), mapped(prior, p.describeItem), map[string]bool{}
		for _, it := range wanted {
			for _, f := range it.facts {
				isConfigured[f.path] = true
			}
		}
		for j := range before {
			before[j].facts = slices.DeleteFunc(before[j].facts, func(f fact) bool { return !isConfigured[f.path] })
		}
		for j, i := range p.pairs(match.Edited, before, wanted) {
			if wanted[i].key == "" || wanted[i].key == before[j].key {
				holders[j] = p.children[i]
			}
		}
	}
	for j, child := range holders {
		if child == nil {
			child = p.addItem(j, sides{})
		}
		child.prior, child.priorAt = prior[j], j
	}
	p.isReordered = !ignoresOrder(p.shape, p.rule) && !ascends(p.plannedItems(), (*place).priorPosition)
}

// addReadItems finds what the server holds for each item.
func (p *place) addReadItems() {
	read := p.read.Elements()
	holders := make([]*place, len(read))
	isAsExpected := tree.Equal(p.planned, p.read) && (p.isAfterApply || p.planned == p.prior)
	if len(read) == 0 || p.isPositional() || isAsExpected || p.isLone() {
		copy(holders, p.children)
	} else {
		p.searchRead(holders)
	}
	known := len(p.children)
	for j, child := range holders {
		if child == nil {
			child = p.addItem(j, sides{})
		}
		child.read, child.readAt = read[j], j
	}
	if further := p.children[known:]; p.isAfterApply && len(further) > 0 {
		prior, items := mapped(p.prior.Elements(), p.describeItem), mapped(mapped(further, (*place).readSide), p.describeRead)
		for i, j := range p.pairs(match.Stored, prior, items) {
			further[j].isRepeat = p.isSurePair(prior[i], items[j])
		}
	}
}

// isLone reports whether the list has one item on each side, and the two have a member
// in common. Most lists in a large schema are such, and need no search.
func (p *place) isLone() bool {
	isOnePair := len(p.children) == 1 && len(p.read.Items) == 1 && !p.isKeyed() && !p.has(query{path: p.path + "/*", habit: adds})
	for name, member := range p.planned.At(0).Fields() {
		if isOnePair && !member.IsBlank() && tree.Equal(member, p.read.Items[0].Get(name)) {
			return true
		}
	}
	return false
}

// searchRead finds the child, if any, that each item of the read is. It goes from the surest pairs to the least sure.
func (p *place) searchRead(holders []*place) {
	items := mapped(p.read.Items, p.describeRead)
	// pairUp offers the children that are still alone the items that are still free, and not set aside.
	pairUp := func(children []*place, describe func(*place) item, isAside map[int]bool, accept func(expected, read item) bool) {
		children = where(children, func(child *place) bool { return child.readAt < 0 })
		var positions []int
		for j, holder := range holders {
			if holder == nil && !isAside[j] && len(children) > 0 {
				positions = append(positions, j)
			}
		}
		expected, free := mapped(children, describe), mapped(positions, func(j int) item { return items[j] })
		for i, k := range p.pairs(match.Stored, expected, free) {
			if accept(expected[i], free[k]) {
				holders[positions[k]], children[i].readAt = children[i], positions[k]
			}
		}
	}
	expected, describe := where(p.children, func(child *place) bool { return child.prior != nil }), (*place).describePrior
	if p.isAfterApply {
		expected, describe = p.plannedItems(), (*place).describeWanted
	}
	isAside := p.strangers(items)
	pairUp(expected, describe, isAside, p.isSurePair)
	// The user may declare an item that the server already has, or remove one that it keeps.
	pairUp(where(p.children, func(child *place) bool { return child.prior == nil }), (*place).describeWanted, nil, p.isSurePair)
	pairUp(p.children[len(p.plannedItems()):], (*place).describePrior, isAside, p.isSurePair)
	if p.isKeyed() && !p.isAfterApply {
		return // Another key is another item, unless an apply has just rewritten it.
	}
	for j := range items {
		items[j].key = ""
	}
	pairUp(expected, describe, isAside, p.isLikelyPair)
}

// strangers returns the positions of the read's items that are known to be the server's own, or somebody else's.
func (p *place) strangers(items []item) map[int]bool {
	isStranger, alike := map[int]bool{}, map[string][]int{}
	for j, it := range items {
		if isStranger[j] = it.key != "" && p.others[p.address()+it.key]; p.has(query{path: p.path + "/*", habit: adds}) {
			digest := p.digestOf(p.shape.Element, p.read.Items[j])
			alike[digest] = append(alike[digest], j)
		}
	}
	for digest, positions := range alike {
		// If there are more such items than the server added, one of them is the user's.
		areServers := len(positions) <= len(p.find(query{path: p.path + "/*", kept: absent, shown: digest}))
		for _, j := range positions {
			isStranger[j] = isStranger[j] || areServers
		}
	}
	return isStranger
}

func mapped[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = convert(v)
	}
	return converted
}
