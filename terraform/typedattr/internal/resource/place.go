package resource

import (
	"slices"
	"strconv"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// step is what the places of one comparison share.
type step struct {
	*Type
	notebook
	root *place
	// isAfterApply says that the read shows what was planned, and not the prior state.
	isAfterApply bool
	// others has the keys of the items that were somebody else's before an update.
	others map[string]bool

	hasAskedRules bool
	rulesErr      error
}

// sides are the values at one place. Any may be nil. At a refresh, the planned and
// the prior side are both the current state.
type sides struct{ config, planned, prior, read *tree.Value }

// place is one value of the resource, as each side has it. The children of a list
// are the planned items in order, then those that only other sides have.
type place struct {
	*step
	sides
	decision
	ruling

	shape           *tree.Shape
	parent          *place
	name            string // a member's name, or an item's position
	path            string // a JSON Pointer with * for every position
	children        []*place
	priorAt, readAt int      // an item's positions, or -1
	key             string   // an item's declared key
	amount          []*place // the members that form one value with a unit, the unit too

	isLeaf      bool // Nothing beneath it needs a look.
	isSecret    bool
	isComputed  bool // It may be computed, and the configuration does not set it.
	isOutput    bool // It cannot be configured.
	isEdited    bool // The plan changes something here or beneath.
	isReordered bool // The plan changes the order of this list's items.
	isRepeat    bool // It is a further item, which is like one of the user's.
	cachedRule  *computeattr.Rule
}

func (t *Type) start(r Record) *step { return &step{Type: t, notebook: t.open(r)} }

// lineUp builds the tree of places.
func (s *step) lineUp(values sides) *step {
	s.root = &place{step: s, sides: values, shape: s.Shape}
	s.root.grow()
	return s
}

func (p *place) addChild(name, segment string, values sides) *place {
	shape := p.shape.Child(name)
	child := &place{step: p.step, sides: values, shape: shape, parent: p, name: name, path: p.path + segment, priorAt: -1, readAt: -1}
	child.isSecret, child.isOutput = p.isSecret || shape.Sensitive, p.isOutput || shape.IsOutput()
	p.children = append(p.children, child)
	return child
}

func (p *place) addItem(position int, values sides) *place {
	return p.addChild(strconv.Itoa(position), "/*", values)
}

func (p *place) grow() {
	if p.shape.Block && p.config.IsBlank() {
		p.config = nil
	}
	if p.Legacy && p.config.IsScalar() && p.config.IsBlank() && p.planned.IsBlank() {
		p.planned = p.config // SDKv2 may plan a configured zero as null.
	}
	p.isComputed = p.parent != nil && p.parent.isComputed || p.shape.Computed && p.config == nil
	isUnknown := p.planned.Is(tree.Unknown) || p.config.Is(tree.Unknown)
	if p.isLeaf = p.shape.Leaf || isUnknown || p.isUntouched(); p.isLeaf {
		p.isEdited = !p.isLeftToProvider() && (!p.same(p.planned, p.prior) || p.isHiddenZero())
		return
	}
	if p.shape.Kind == tree.List {
		p.addItems()
	} else {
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

// isUntouched reports whether all sides agree here, and no rule or note bears on it.
func (p *place) isUntouched() bool {
	if p.parent == nil || p.hasRules || p.ways[p.path] {
		return false
	}
	return tree.Equal(p.planned, p.prior) && (p.root.read == nil || tree.Equal(p.planned, p.read))
}

func (p *place) addMembers() {
	objects := []*tree.Value{p.planned, p.prior, p.read, p.config}
	var names []string
	for i, object := range objects {
		for name := range object.Fields() {
			if !slices.ContainsFunc(objects[:i], func(earlier *tree.Value) bool { return earlier.Get(name) != nil }) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	for _, name := range names {
		p.addChild(name, computeattr.Pointer(name), sides{p.config.Get(name), p.planned.Get(name), p.prior.Get(name), p.read.Get(name)})
	}
}

// tieAmounts makes an amount and its unit one value. With the server's number
// beside the user's unit, ignore_changes could turn 128 MiB into 256 GiB.
func (p *place) tieAmounts() {
	for _, unit := range p.children {
		if p.shape.Fields == nil || p.units[unit.shape] != unit.name {
			continue
		}
		amount := slices.DeleteFunc(slices.Clone(p.children), func(member *place) bool { return p.units[member.shape] != unit.name })
		isEdited := slices.ContainsFunc(amount, func(member *place) bool { return member.isEdited })
		for _, member := range amount {
			member.amount, member.isEdited = amount, isEdited
		}
	}
}

// each calls visit for p, and for the children of each place for which it returns true.
func (p *place) each(visit func(*place) bool) {
	if visit(p) {
		for _, child := range p.children {
			child.each(visit)
		}
	}
}

// some reports whether holds is true for p or for a place beneath it.
func (p *place) some(holds func(*place) bool) bool {
	return holds(p) || slices.ContainsFunc(p.children, func(child *place) bool { return child.some(holds) })
}

func (p *place) plannedSide() *tree.Value { return p.planned }
func (p *place) priorSide() *tree.Value   { return p.prior }
func (p *place) readSide() *tree.Value    { return p.read }

func (p *place) isItem() bool { return p.parent != nil && p.parent.shape.Kind == tree.List }

// isListItem reports whether p is one of several items, and not a block that stands for an object.
func (p *place) isListItem() bool { return p.isItem() && !p.parent.shape.AtMostOne }

// isWhole reports whether planned and read are compared as one value, and not part by part.
func (p *place) isWhole() bool {
	switch {
	case p.isLeaf:
		return true
	case p.shape.Fields != nil || p.isItem():
		return p.parent != nil && (p.planned == nil || p.read == nil)
	}
	return p.read.IsBlank() && (p.planned.IsBlank() || p.isSecret)
}

// isNull reports whether v stands for no value here. SDKv2 stores a zero for that.
func (p *place) isNull(v *tree.Value) bool {
	isAttribute := p.parent != nil && p.parent.shape.Fields != nil
	return v == nil || p.Legacy && isAttribute && v.IsBlank()
}

// same compares two values of this place.
func (p *place) same(a, b *tree.Value) bool {
	if p.isNull(a) || p.isNull(b) {
		return p.isNull(a) && p.isNull(b)
	}
	return a.Type == b.Type && tree.Equal(a, b)
}

// isUnset reports whether the planned side has neither a value of the user's nor a default.
func (p *place) isUnset() bool {
	// In a create, SDKv2 plans an unset number or switch as null, so a zero is a default.
	isZeroDefault := p.isAfterApply && p.planned.IsScalar() && !p.planned.Is(tree.String) && p.root.prior == nil
	return p.planned == nil || p.config == nil && p.isNull(p.planned) && !isZeroDefault
}

// isLeftToProvider reports whether the planned value is the provider's guess at what it will compute.
func (p *place) isLeftToProvider() bool {
	return p.isOutput || p.config == nil && p.planned.Is(tree.Unknown) || p.Legacy && p.isComputed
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
	notes := p.find(query{path: p.path, kept: absent, shown: p.digest((*place).readSide)})
	return len(notes) > 0 && notes[0].Unset || len(notes) == 0 && p.isShared()
}

// pointer returns the place's path with its positions.
func (p *place) pointer() string {
	if p.parent == nil {
		return ""
	}
	return p.parent.pointer() + computeattr.Pointer(p.name)
}

// printed returns the pointer for a message. It stops at a secret, whose keys are secret too.
func (p *place) printed() string {
	for p.parent != nil && p.parent.isSecret {
		p = p.parent
	}
	return p.pointer()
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

// rule returns all that the provider's rules say here.
func (p *place) rule() *computeattr.Rule {
	if p.cachedRule == nil {
		if p.cachedRule = echoOnly; p.hasRules {
			p.cachedRule = p.ruleAt(p.pointer())
		}
	}
	return p.cachedRule
}

// rebuild returns the list or object with each of the children replaced by its part, if it has one.
func (p *place) rebuild(children []*place, part func(*place) *tree.Value) *tree.Value {
	v := &tree.Value{Kind: p.shape.Kind}
	if v.Kind == tree.Object {
		v.Members = make(map[string]*tree.Value, len(children))
	}
	for _, child := range children {
		switch value := part(child); {
		case value == nil:
		case v.Kind == tree.List:
			v.Items = append(v.Items, value)
		default:
			v.Members[child.name] = value
		}
	}
	return v
}
