package wrapper

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// comparison is one tree of places.
type comparison struct {
	*call
	root *place
	// isAfterApply says that the read shows what was planned, and not the prior state.
	isAfterApply bool

	hasAskedRules bool
	rulesErr      error
}

// sides are the values at one place. Any may be nil. At a refresh, the planned and
// the prior side are both the current state.
type sides struct{ config, planned, prior, read *tree.Value }

// place is one value of the resource, as each side has it. The children of a list
// are the planned items in order, then those that only other sides have.
type place struct {
	*comparison
	sides
	decision
	ruling

	shape    *tree.Shape
	rule     *computeattr.Rule // all that the provider's rules say here
	parent   *place
	children []*place
	name     string   // a member's name, or an item's position
	path     string   // a JSON Pointer with * for every position
	key      string   // an item's declared key
	amount   []*place // the members that form one value with a unit, the unit too

	plannedAt, priorAt, readAt int // an item's positions, or -1

	isLeaf       bool // It has no parts, or they are unknown.
	isComputed   bool // It may be computed, and the configuration does not set it.
	isEdited     bool // The plan changes something here or beneath.
	isReordered  bool // The plan changes the order of this list's items.
	isRepeat     bool // It is a further item or map key, which is like one of the user's.
	keysHaveCase bool // Two of this list's keys differ only in case.
}

func (c *call) compare(values sides) *comparison { return (&comparison{call: c}).lineUp(values) }

func (s *comparison) lineUp(values sides) *comparison {
	s.renewNotes()
	s.root = &place{comparison: s, sides: values, shape: s.typeShape, rule: s.ruleAt("")}
	s.root.grow()
	return s
}

func (p *place) addChild(name, segment string, values sides) *place {
	child := &place{
		comparison: p.comparison, sides: values, shape: p.shape.Child(name), rule: echoOnly, parent: p, name: name, path: p.path + segment,
		plannedAt: -1, priorAt: -1, readAt: -1,
	}
	if p.hasRules {
		child.rule = p.ruleAt(child.pointer())
	}
	p.children = append(p.children, child)
	return child
}

func (p *place) addItem(position int, values sides) *place {
	return p.addChild(strconv.Itoa(position), "/*", values)
}

// grow adds the places beneath p, and finds what the plan edits.
func (p *place) grow() {
	if p.shape.Block && p.config.IsBlank() {
		p.config = nil
	}
	if p.Legacy && p.config.IsScalar() && p.config.IsBlank() && p.planned.IsBlank() {
		p.planned = p.config // SDKv2 may plan a configured zero as null.
	}
	p.isComputed = p.parent != nil && p.parent.isComputed || p.shape.Computed && p.config == nil
	switch p.isLeaf = p.shape.IsLeaf() || p.planned.Is(tree.Unknown) || p.config.Is(tree.Unknown); {
	case p.isLeaf:
		p.isEdited = !p.isLeftToProvider() && (!p.same(p.planned, p.prior) || p.isHiddenZero())
		return
	case p.shape.Kind == tree.List:
		p.addItems()
	default:
		p.addMembers()
	}
	comesOrGoes := (p.planned == nil) != (p.prior == nil) && (p.shape.Fields != nil || !p.Legacy)
	p.isEdited = p.isReordered || comesOrGoes && !p.isLeftToProvider()
	for _, child := range p.children {
		child.grow()
		p.isEdited = p.isEdited || child.isEdited
	}
	p.tieAmounts()
}

func (p *place) addMembers() {
	names := slices.Collect(maps.Keys(p.planned.Fields()))
	for _, object := range []*tree.Value{p.prior, p.read, p.config} {
		for name := range object.Fields() {
			if p.planned.Get(name) == nil {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		p.addChild(name, p.segment(p.shape, name), sides{p.config.Get(name), p.planned.Get(name), p.prior.Get(name), p.read.Get(name)})
	}
	if p.shape.Fields == nil {
		p.markRespeltKeys()
	}
}

// markRespeltKeys finds the keys of a map that the read has in another case than the user's.
func (p *place) markRespeltKeys() {
	isMissing := map[string]bool{}
	for _, child := range where(p.children, func(child *place) bool { return child.read == nil }) {
		isMissing[strings.ToLower(child.name)] = true
	}
	for _, child := range p.children {
		child.isRepeat = child.read != nil && isMissing[strings.ToLower(child.name)]
	}
}

// tieAmounts makes an amount and its unit one value. With the server's number
// beside the user's unit, ignore_changes could turn 128 MiB into 256 GiB.
func (p *place) tieAmounts() {
	for _, unit := range where(p.children, (*place).isUnit) {
		amount := where(p.children, func(member *place) bool { return p.units[member.shape] == unit.name })
		isEdited := slices.ContainsFunc(amount, func(member *place) bool { return member.isEdited })
		for _, member := range amount {
			member.amount, member.isEdited = amount, isEdited
		}
	}
}

func (p *place) isUnit() bool { return p.isAttribute() && p.units[p.shape] == p.name }

// each calls visit for p, and for the children of each place for which it returns true.
func (p *place) each(visit func(*place) bool) {
	if visit(p) {
		for _, child := range p.children {
			child.each(visit)
		}
	}
}

// all returns the places at and beneath p for which holds is true.
func (p *place) all(holds func(*place) bool) (places []*place) {
	p.each(func(part *place) bool {
		if holds(part) {
			places = append(places, part)
		}
		return true
	})
	return places
}

// some reports whether holds is true for p or for a place beneath it.
func (p *place) some(holds func(*place) bool) bool {
	return holds(p) || slices.ContainsFunc(p.children, func(child *place) bool { return child.some(holds) })
}

// isWithin reports whether holds is true for p or for a place above it.
func (p *place) isWithin(holds func(*place) bool) bool {
	return p != nil && (holds(p) || p.parent.isWithin(holds))
}

func where(places []*place, holds func(*place) bool) []*place {
	return slices.DeleteFunc(slices.Clone(places), func(p *place) bool { return !holds(p) })
}

func (p *place) plannedSide() *tree.Value { return p.planned }
func (p *place) priorSide() *tree.Value   { return p.prior }
func (p *place) readSide() *tree.Value    { return p.read }

func (p *place) isAttribute() bool { return p.parent != nil && p.parent.shape.Fields != nil }
func (p *place) isItem() bool      { return p.parent != nil && p.parent.shape.Kind == tree.List }
func (p *place) isKeyedItem() bool { return p.isItem() && p.parent.isKeyed() }

// isListItem reports whether p is one of several items, and not a block that stands for an object.
func (p *place) isListItem() bool { return p.isItem() && !p.parent.shape.AtMostOne }

// isNull reports whether v stands for no value here. SDKv2 stores a zero for that.
func (p *place) isNull(v *tree.Value) bool {
	return v == nil || p.Legacy && p.isAttribute() && v.IsBlank()
}

// same compares two values of this place.
func (p *place) same(a, b *tree.Value) bool { return p.isNull(a) && p.isNull(b) || tree.Equal(a, b) }

// isUnset reports whether the planned side has neither a value of the user's nor a default.
func (p *place) isUnset() bool {
	// In a create, SDKv2 plans an unset number or switch as null, so a zero is a default.
	isZeroDefault := p.isAfterApply && p.root.prior == nil && (p.planned.Is(tree.Number) || p.planned.Is(tree.Bool))
	return p.planned == nil || p.config == nil && p.isNull(p.planned) && !isZeroDefault
}

// isLeftToProvider reports whether the planned value is the provider's guess at what it will compute.
func (p *place) isLeftToProvider() bool {
	return p.shape.Output || p.config == nil && p.planned.Is(tree.Unknown) || p.Legacy && p.isComputed
}

// setsZero reports whether the user writes a zero that an SDKv2 state cannot tell from null.
func (p *place) setsZero() bool {
	return p.config.IsScalar() && p.isNull(p.config) && !p.shape.Computed
}

// isHiddenZero reports whether that zero is an edit, which the state hides from the provider.
func (p *place) isHiddenZero() bool {
	if p.isAfterApply || !p.setsZero() || !p.isNull(p.prior) || p.isNull(p.read) {
		return false
	}
	if notes := p.find(query{path: p.path, kept: absent, shown: p.digest((*place).readSide)}); len(notes) > 0 {
		return notes[0].Unset
	}
	return p.isShared()
}

// pointer returns the place's path with its positions.
func (p *place) pointer() string {
	if p.parent == nil {
		return ""
	}
	return p.parent.pointer() + computeattr.Pointer(p.name)
}

// address returns the place's path, and tells it from the same path in items with other keys.
func (p *place) address() string {
	keys := ""
	for at := p; at != nil; at = at.parent {
		keys += at.key
	}
	if keys == "" {
		return p.path
	}
	return p.path + "/" + p.hash(keys)
}

// rebuild returns the list or object with each of the children replaced by its part, if it has one.
func (p *place) rebuild(children []*place, part func(*place) *tree.Value) *tree.Value {
	v := &tree.Value{Kind: p.shape.Kind, Members: map[string]*tree.Value{}}
	for _, child := range children {
		if value := part(child); value != nil && v.Kind == tree.List {
			v.Items = append(v.Items, value)
		} else if value != nil {
			v.Members[child.name] = value
		}
	}
	return v
}
