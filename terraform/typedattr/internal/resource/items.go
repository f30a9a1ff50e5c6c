package resource

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/internal/match"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// This file says what package match is asked about a list, and which of its
// answers are sure enough.

// item is a list item as the matcher is to see it.
type item struct {
	facts description
	key   string
}

// deepest is how many levels of an item tell it from the others. Without a limit,
// a value would be described once for each list above it.
const deepest = 6

func (p *place) describeItem(v *tree.Value) item {
	facts := p.describe(p.shape.Element, v, fact{path: p.path + "/*", place: match.Top(p.name)}, deepest)
	return item{facts, p.keyIn(facts)}
}

// describeRead also has each value as the user wrote it, where the record knows that.
func (p *place) describeRead(v *tree.Value) item {
	shown := p.describeItem(v).facts
	written := slices.Clone(shown)
	for i, f := range shown {
		written[i].text = p.usersText(f.path, f.text)
	}
	return item{slices.Compact(slices.Concat(shown, written).sorted()), p.keyIn(written.sorted())}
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
	return isListOfObjects(p.shape) && p.rule().KeyedBy != nil && !p.rule().Atomic
}

func (p *place) isPositional() bool {
	return !p.isKeyed() && (p.shape.AtMostOne || p.rule().Indexed && !p.shape.IsSet)
}

// keyIn returns an item's declared key, or "" if it has none.
func (p *place) keyIn(facts description) string {
	if !p.isKeyed() {
		return ""
	}
	var texts []string
	for _, member := range p.rule().KeyedBy {
		path := p.path + "/*/" + strings.ReplaceAll(strings.TrimPrefix(member, "/"), "/0/", "/*/")
		text := facts.text(path)
		if shape := p.Shape.At(path); text == "" && p.Legacy && shape != nil && shape.Required {
			text = shape.Zero().Scalar() // A description has no zeros on SDKv2.
		}
		if p.ruleAt(path).FoldCase {
			text = strings.ToLower(text)
		}
		texts = append(texts, text)
	}
	if strings.Join(texts, "") == "" {
		return ""
	}
	return strconv.Quote(strings.Join(texts, "\x00"))
}

// pair asks the matcher.
func (p *place) pair(relation match.Relation, earlier, later []item) []match.Partner {
	convert := func(items []item) []match.Item {
		converted := make([]match.Item, len(items))
		for i, it := range items {
			converted[i] = match.Item{Number: i, Name: it.key}
			for _, f := range it.facts {
				converted[i].Add(f.place, f.text)
			}
		}
		return converted
	}
	isRespelt := func(i, j int) bool { return p.countHeld(earlier[i].facts, later[j].facts) == len(earlier[i].facts) }
	return match.Lists{Earlier: convert(earlier), Later: convert(later), Relation: relation, IsRespelt: isRespelt}.Pair().Partners
}

func mapped[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, v := range values {
		converted[i] = convert(v)
	}
	return converted
}

// addItems gives a list a child for each item that any side has.
func (p *place) addItems() {
	for i, planned := range p.planned.Elements() {
		p.addItem(i, sides{config: p.config.At(i), planned: planned})
	}
	if p.shape.IsSet && len(p.config.Elements()) > 1 && !tree.Equal(p.config, p.planned) {
		// Terraform keeps the order of a list, and not that of a set.
		for j, partner := range p.pair(match.Stored, mapped(p.config.Items, p.describeItem), mapped(p.planned.Elements(), p.describeItem)) {
			if partner.Index >= 0 {
				p.children[partner.Index].config = p.config.Items[j]
			}
		}
	}
	p.addPriorItems()
	p.addReadItems()
	if !p.isKeyed() {
		return
	}
	isUsers := map[string]bool{}
	for _, child := range p.children {
		if child.planned != nil {
			child.key = child.describeWanted().key
		}
		child.key = cmp.Or(child.key, child.describePrior().key, p.describeRead(child.read).key)
		if child.planned != nil {
			isUsers[child.key] = child.key != ""
		}
		child.isRepeat = child.isRepeat || child.planned == nil && isUsers[child.key]
	}
}

// addPriorItems finds what each planned item was before the edit.
func (p *place) addPriorItems() {
	prior := p.prior.Elements()
	isKept := make([]bool, len(prior))
	link := func(child *place, j int) { child.prior, child.priorAt, isKept[j] = prior[j], j, true }

	if len(prior) == 0 || p.isPositional() || tree.Equal(p.planned, p.prior) {
		for j, child := range p.children[:min(len(prior), len(p.children))] {
			link(child, j)
		}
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
		for j, partner := range p.pair(match.Edited, before, wanted) {
			if i := partner.Index; i >= 0 && (wanted[i].key == "" || wanted[i].key == before[j].key) {
				link(p.children[i], j)
			}
		}
	}
	p.isReordered = !ignoresOrder(p.shape, p.rule()) && !ascends(p.children, (*place).priorPosition)
	for j, v := range prior {
		if !isKept[j] {
			p.addItem(j, sides{prior: v}).priorAt = j
		}
	}
}

// reading is the pairing of a list's children with the items of its read.
type reading struct {
	*place
	items   []item
	isTaken []bool
	// isAside marks the items that are known to be the server's own, or somebody else's.
	isAside []bool
}

// addReadItems finds what the server holds for each item.
func (p *place) addReadItems() {
	read := p.read.Elements()
	r := reading{place: p, isTaken: make([]bool, len(read))}
	isAsExpected := tree.Equal(p.planned, p.read) && (p.isAfterApply || p.planned == p.prior)
	switch {
	case p.isPositional() || isAsExpected || p.isLone():
		for j, child := range p.children[:min(len(read), len(p.children))] {
			r.take(child, j)
		}
	case len(read) > 0 && len(p.children) > 0:
		r.search()
	}
	var further []*place
	for j, isTaken := range r.isTaken {
		if !isTaken {
			further = append(further, p.addItem(j, sides{}))
			r.take(further[len(further)-1], j)
		}
	}
	if p.isAfterApply && len(further) > 0 && p.prior != nil {
		prior, items := mapped(p.prior.Items, p.describeItem), mapped(further, func(child *place) item { return p.describeRead(child.read) })
		for i, partner := range p.pair(match.Stored, prior, items) {
			if j := partner.Index; j >= 0 && r.isSure(prior[i], items[j]) {
				further[j].isRepeat = true
			}
		}
	}
}

// isLone reports whether the list has one item on each side, and the two have a member
// in common. Most lists in a large schema are such, and need no search.
func (p *place) isLone() bool {
	if len(p.children) != 1 || len(p.read.Elements()) != 1 || p.isKeyed() || p.has(query{path: p.path + "/*", habit: adds}) {
		return false
	}
	for name, member := range p.planned.At(0).Fields() {
		if !member.IsBlank() && tree.Equal(member, p.read.At(0).Get(name)) {
			return true
		}
	}
	return false
}

func (r *reading) take(child *place, j int) {
	child.read, child.readAt, r.isTaken[j] = r.read.Items[j], j, true
}

// search goes from the surest pairs to the least sure.
func (r *reading) search() {
	r.items = mapped(r.read.Items, r.describeRead)
	r.setAside()
	isExpected, describeExpected := func(child *place) bool { return child.prior != nil }, (*place).describePrior
	if r.isAfterApply {
		isExpected, describeExpected = func(child *place) bool { return child.planned != nil }, (*place).describeWanted
	}
	isFree := func(j int) bool { return !r.isAside[j] }

	r.pairUp(isExpected, describeExpected, isFree, r.isSure)
	// The user may declare an item that the server already has, or remove one that it keeps.
	r.pairUp(func(child *place) bool { return child.prior == nil }, (*place).describeWanted, func(int) bool { return true }, r.isSure)
	r.pairUp(func(child *place) bool { return child.planned == nil }, (*place).describePrior, isFree, r.isSure)
	if r.isKeyed() && !r.isAfterApply {
		return // Another key is another item, unless an apply has just rewritten it.
	}
	for j := range r.items {
		r.items[j].key = ""
	}
	r.pairUp(isExpected, describeExpected, isFree, r.isLikely)
}

func (r *reading) setAside() {
	r.isAside = make([]bool, len(r.items))
	digests, counts := make([]string, len(r.items)), map[string]int{}
	if r.has(query{path: r.path + "/*", habit: adds}) {
		for j, v := range r.read.Items {
			digests[j] = r.digestOfItem(v)
			counts[digests[j]]++
		}
	}
	for j, digest := range digests {
		// If there are more such items than the server added, one of them is the user's.
		isServers := digest != "" && counts[digest] <= len(r.find(query{path: r.path + "/*", kept: absent, shown: digest}))
		r.isAside[j] = isServers || r.others[r.address()+r.items[j].key]
	}
}

func (p *place) digestOfItem(v *tree.Value) string {
	return (&place{step: p.step, shape: p.shape.Element, parent: p}).digestOf(v)
}

// pairUp pairs the children that are wanted and still alone with the items that are offered and still free.
func (r *reading) pairUp(isWanted func(*place) bool, describe func(*place) item, isOffered func(int) bool, accept func(expected, read item) bool) {
	children := slices.DeleteFunc(slices.Clone(r.children), func(child *place) bool { return child.read != nil || !isWanted(child) })
	var positions []int
	for j, isTaken := range r.isTaken {
		if !isTaken && isOffered(j) {
			positions = append(positions, j)
		}
	}
	if len(children) == 0 || len(positions) == 0 {
		return
	}
	expected, free := mapped(children, describe), mapped(positions, func(j int) item { return r.items[j] })
	for i, partner := range r.pair(match.Stored, expected, free) {
		if j := partner.Index; j >= 0 && accept(expected[i], free[j]) {
			r.take(children[i], positions[j])
		}
	}
}

func (r *reading) isSure(expected, read item) bool {
	if expected.key != "" {
		return expected.key == read.key
	}
	return r.countHeld(expected.facts, read.facts) == len(expected.facts)
}

// isLikely accepts a pair unless the two have nothing to do with each other. One
// value alone may have been rewritten past recognition, as a name into an id.
func (r *reading) isLikely(expected, read item) bool {
	held := r.countHeld(expected.facts, read.facts)
	if r.isKeyed() {
		return held >= len(expected.facts)-len(r.rule().KeyedBy)
	}
	return held > 0 || len(expected.facts) < 2 && len(r.planned.Elements()) <= len(r.items)
}

func (p *place) priorPosition() int { return p.priorAt }
func (p *place) readPosition() int  { return p.readAt }

func (p *place) plannedItems() []*place { return p.children[:len(p.planned.Elements())] }

// childrenBy returns the items that have a position, in its order. An object's members have no order.
func (p *place) childrenBy(position func(*place) int) []*place {
	if p.shape.Kind != tree.List {
		return p.children
	}
	children := slices.DeleteFunc(slices.Clone(p.children), func(child *place) bool { return position(child) < 0 })
	slices.SortStableFunc(children, func(a, b *place) int { return cmp.Compare(position(a), position(b)) })
	return children
}

// ascends reports whether the positions that the places have are in order.
func ascends(places []*place, position func(*place) int) bool {
	last := -1
	for _, p := range places {
		if at := position(p); at >= 0 && at < last {
			return false
		} else if at >= 0 {
			last = at
		}
	}
	return true
}
