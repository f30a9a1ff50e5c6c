package resource

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// Review is what the wrapper makes of the provider's plan.
type Review struct {
	// Response is the provider's, though perhaps to another prior state.
	Response *tfprotov6.PlanResourceChangeResponse
	// Planned is nil if the response's planned state stands.
	Planned  *tree.Value
	Replace  []*tftypes.AttributePath
	Orders   Orders
	Warnings []Warning
}

// Reviews reports whether a plan may need more than passing on.
func (t *Type) Reviews(r Record, replaces bool) bool {
	return t.hasRules || slices.ContainsFunc(r.Notes, func(n *note) bool { return n.Role == forgiven && (replaces || r.Legacy && n.Unset) })
}

// Review looks at the provider's plan for a change, and amends review.
func (t *Type) Review(review *Review, r Record, change Change, provider Provider) error {
	strays, err := t.check()
	compare := func(read *tree.Value) *step {
		return t.start(r).lineUp(sides{change.Config, change.Planned, change.Prior, read})
	}
	s := compare(nil)
	if err = cmp.Or(err, s.checkKeys()); err != nil {
		return err
	}
	if change.Prior == nil {
		review.Warnings = strays
		s.findChanges() // It fails for a value that is malformed under the rules.
		return s.rulesErr
	}
	isInDoubt := len(review.Replace) > 0 || t.hasRules && s.changesState() || s.root.some((*place).mayBeHiddenZero)
	if !isInDoubt {
		return nil
	}

	// The state has the user's spelling, so only a read says what the machine has.
	read, err := provider.Read(change.Prior)
	if err != nil {
		review.Warnings = append(review.Warnings, Warning{t.Name + ": the plan could not be compared with the machine", err.Error()})
	}
	s = compare(read)
	findings, isSpared := s.findChanges(), false
	if replacing := pathsOf(review.Replace); s.root.some(func(p *place) bool { return p.isSpared(replacing) }) {
		if again := provider.Plan(s.root.asSpared(replacing)); again.State != nil && len(again.RequiresReplace) == 0 {
			review.Response, review.Replace, change.Planned, isSpared = again.PlanResourceChangeResponse, nil, again.State, true
			s = compare(read)
			findings = s.findChanges()
		}
	}
	if s.rulesErr != nil && t.hasRules {
		return s.rulesErr
	}
	review.Planned = s.mend(provider)
	review.Orders = Orders{IsIdle: (t.hasRules || isSpared) && s.isIdle(isSpared), SetsZero: s.root.some((*place).isHiddenZero)}
	s.weighEffects(findings, review)
	return nil
}

func (s *step) changesState() bool { return s.root.isEdited || s.root.some((*place).isDisplaced) }

// checkKeys fails if two of the user's items have one key.
func (s *step) checkKeys() (err error) {
	s.root.each(func(p *place) bool {
		isTaken := map[string]bool{}
		for _, item := range p.children {
			if item.key != "" && item.config != nil && !item.config.HasUnknown() {
				if isTaken[item.key] {
					err = fmt.Errorf("%s: another item has the same %s", item.printed(), strings.Join(p.rule().KeyedBy, " and "))
				}
				isTaken[item.key] = true
			}
		}
		return s.hasRules
	})
	return err
}

// mayBeHiddenZero reports whether only a read can tell if the user's zero is an edit.
func (p *place) mayBeHiddenZero() bool {
	return p.setsZero() && p.isNull(p.prior) && (p.has(query{path: p.path, habit: adds}) || p.isShared() && !p.isOwned())
}

// findChanges has the planner say which edits change the machine, and not only the state.
func (s *step) findChanges() []finding {
	inPriorOrder := func(p *place) []*place {
		if !p.isReordered {
			return p.children
		}
		return p.childrenBy((*place).priorPosition)
	}
	asConfig := func(p *place) *tree.Value {
		if p.isLeftToProvider() {
			return nil
		}
		return p.wanted()
	}
	asPrevious := func(p *place) *tree.Value {
		switch {
		case !p.isEdited:
			return asConfig(p)
		case p.isNull(p.prior), p.isUnset() && p.isGivenUp():
			return nil
		}
		return p.prior
	}
	asRemote := func(p *place) *tree.Value {
		// The read of a value with parts may lack some that the machine has.
		isShownWhole := !p.isOneValue() || p.shape.Zero() != nil && p.rule().Embedded == "" || p.same(p.planned, p.read)
		if p.isEdited && !p.read.IsBlank() && isShownWhole {
			return p.read
		}
		return asPrevious(p)
	}
	previous, lastApplied := s.document(asPrevious, inPriorOrder), computeattr.Blob{}
	if s.Origin == applied {
		lastApplied = previous.Blob
	}
	findings, _ := s.plan(s.document(asConfig, inPlannedOrder), previous, s.document(asRemote, inPriorOrder), lastApplied)
	return slices.DeleteFunc(findings, func(f finding) bool { return f.isUnread() })
}

// isUnread reports whether p is a write_only value that an imported machine is taken to have.
func (p *place) isUnread() bool {
	return p.Origin == imported && p.isEdited && p.planned != nil && p.isWriteOnly()
}

// changesMachine reports whether the plan changes the machine here or beneath.
func (p *place) changesMachine() bool {
	switch {
	case !p.isEdited || p.isUnread() || p.rule().Ignore || p.parent != nil && p.isUnset() && p.isGivenUp():
		return false
	case p.rulesErr != nil || p.isReordered || p.isOneValue() && p.planned.HasUnknown():
		return true
	case p.shape.Fields != nil && (p.planned == nil || p.prior == nil && p.read == nil):
		return true
	}
	return p.ruled() != ruling{} || !p.isOneValue() && slices.ContainsFunc(p.children, (*place).changesMachine)
}

// isIdle reports whether the plan only changes the state. A value that the server
// chose is still sent when the user pins it, unless the provider cannot update it.
func (s *step) isIdle(isSpared bool) bool {
	mustBeSent := func(p *place) bool {
		isPinned := p.isEdited && p.isLeaf && p.isNull(p.prior) && !p.isUnset() && p.same(p.planned, p.read)
		return p.shape.WriteOnly && p.config != nil || p.isUnread() && (!isSpared || p.isSecret) || isPinned && !isSpared
	}
	return s.changesState() && !s.root.changesMachine() && !s.root.some(mustBeSent)
}

// isSpared reports whether the provider wants a new machine for an edit that is no change.
func (p *place) isSpared(replacing []string) bool {
	if p.isDisplaced() {
		return p.isUnder(replacing) || p.leadsTo(replacing)
	}
	isWhole := p.isOneValue() || p.planned == nil || p.prior == nil
	return p.isEdited && isWhole && !p.changesMachine() && (p.isUnder(replacing) || p.leadsTo(replacing))
}

// asSpared returns the prior state, with those edits already made.
func (p *place) asSpared(replacing []string) *tree.Value {
	switch {
	case p.isSpared(replacing) && !p.isDisplaced():
		return p.asPlanned()
	case p.isOneValue() || p.prior == nil:
		return p.prior
	case p.shape.Kind == tree.List && !ignoresOrder(p.shape, p.rule()):
		return p.rebuild(p.inPriorOrderWithNew(), func(child *place) *tree.Value { return child.asSpared(replacing) })
	}
	return p.rebuild(p.children, func(child *place) *tree.Value { return child.asSpared(replacing) })
}

func (p *place) inPriorOrderWithNew() []*place {
	isOld := func(child *place) bool { return child.prior != nil }
	return append(p.childrenBy((*place).priorPosition), slices.DeleteFunc(slices.Clone(p.children), isOld)...)
}

// pathsOf spells Terraform's paths as those of places.
func pathsOf(attributes []*tftypes.AttributePath) (paths []string) {
	for _, attribute := range attributes {
		var names []string
		for _, step := range attribute.Steps() {
			switch step := step.(type) {
			case tftypes.AttributeName:
				names = append(names, string(step))
			case tftypes.ElementKeyString:
				names = append(names, string(step))
			default:
				names = append(names, "*")
			}
		}
		paths = append(paths, computeattr.Pointer(names...))
	}
	return paths
}

func (p *place) isUnder(paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(p.path+"/", path+"/") })
}

func (p *place) leadsTo(paths []string) bool {
	return slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(path, p.path+"/") })
}

// mend returns the planned state with what the provider could not know put right, or nil if there is nothing.
func (s *step) mend(provider Provider) *tree.Value {
	s.root.each(func(p *place) bool {
		// Only the other of null and zero makes Terraform see a change.
		if p.isHiddenZero() && p.prior == nil {
			p.keep(p.config)
		} else if p.isHiddenZero() {
			p.keep(nil)
		}
		return true
	})
	if s.root.some((*place).isDisplaced) {
		s.root.followKeys(cmp.Or(provider.Plan(nil).State, s.root.asNew()), false)
	}
	if !s.root.isRebuilt {
		return nil
	}
	return s.root.asMended()
}

// isDisplaced reports whether p is a keyed item that Terraform has compared with another one.
func (p *place) isDisplaced() bool {
	if !p.isItem() || p.planned == nil || p.parent.shape.IsSet || !p.parent.isKeyed() {
		return false
	}
	return p.parent.prior.At(p.position()) != p.prior
}

// followKeys gives each displaced item its own computed values, in place of those that
// were carried over by position. created is the plan of a create, which has only defaults.
func (p *place) followKeys(created *tree.Value, isDisplaced bool) {
	isDisplaced = isDisplaced || p.isDisplaced()
	if !isDisplaced || p.config != nil {
		for _, child := range p.children {
			if !child.isItem() {
				child.followKeys(created.Get(child.name), isDisplaced)
			} else if child.planned != nil && !p.shape.IsSet {
				child.followKeys(created.At(child.position()), isDisplaced)
			}
		}
		return
	}
	if created == nil && p.shape.Computed {
		created = p.asNew() // SDKv2 plans the computed members of a new item as null.
	}
	switch {
	case p.planned.Is(tree.Unknown) || p.same(created, p.planned):
	case p.parent.prior != nil:
		p.keep(p.prior)
	default:
		p.keep(created)
	}
}

// asNew returns the planned value, with all that may be computed unknown.
func (p *place) asNew() *tree.Value {
	switch {
	case p.isComputed:
		return &tree.Value{Kind: tree.Unknown}
	case p.isLeaf || p.planned == nil:
		return p.planned
	}
	return p.rebuild(p.children, (*place).asNew)
}

func (p *place) asMended() *tree.Value {
	switch {
	case p.isKept:
		return p.kept
	case !p.isRebuilt:
		return p.planned
	}
	return p.rebuild(p.children, (*place).asMended)
}

const wayOut = "Take the change back, or plan with -replace to make a new machine."

// weighEffects adds the replacements, refusals and warnings that the rules ask for.
func (s *step) weighEffects(findings []finding, review *Review) {
	refused := map[string][]string{} // pointers, by the reason
	paths := pathsOf(review.Replace)
	for _, path := range paths {
		isImplied := s.Legacy && path == "/id" && len(paths) > 1 // SDKv2 adds the id to any replacement.
		if !isImplied && slices.Contains(s.ruleAt(path).Forbid, computeattr.Replace) {
			const reason = "it needs a new machine, and the provider's rules forbid replacing one"
			refused[reason], review.Replace = append(refused[reason], path), nil
		}
	}
	for _, f := range findings {
		switch effect := f.change.Effect; {
		case effect == computeattr.PowerCycle:
			f.warning = cmp.Or(f.warning, powerCycle)
		case effect == computeattr.Refused:
			reason := cmp.Or(f.change.Advice, "no update can make this change")
			refused[reason] = append(refused[reason], f.printed())
		case effect == computeattr.Replace && (f.planned != nil || !f.mayBeServers()):
			f.warning = newMachine
			review.Replace = append(review.Replace, f.editedAttributes()...)
		}
	}
	s.root.each(func(p *place) bool {
		switch {
		case len(review.Replace) > 0 && p.warning != newMachine:
			p.warning = "" // The new machine makes all else moot.
		case p.isUnread() && !p.isSecret:
			p.warning = unreadable
			return false
		case p.Origin == imported && p.isEdited && p.planned == nil && p.isGivenUp():
			p.warning = onlyLeavesState
			return false
		}
		return true
	})
	review.Warnings = append(review.Warnings, s.warnings()...)
	if len(review.Replace) > 0 {
		review.Orders = Orders{Refusal: "the change needs a new machine, and the plan was made before that was known"}
		return
	}
	for _, reason := range slices.Sorted(maps.Keys(refused)) {
		// An error would block a destroy and -replace too.
		change := "the change to " + List(refused[reason])
		review.Warnings = append(review.Warnings, Warning{s.Name + ": " + change + " will be refused", "The reason: " + reason + ". " + wayOut})
		review.Orders.Refusal = change + " is refused, and nothing was sent: " + reason + ". " + wayOut
	}
}

// editedAttributes returns the top-level attributes that hold p's edit. Terraform
// passes over a path that does not differ, as one with a position may not.
func (p *place) editedAttributes() (paths []*tftypes.AttributePath) {
	for _, top := range p.root.children {
		if top.isEdited && (p == p.root || p.isUnder([]string{top.path}) || slices.Contains(p.amount, top)) {
			paths = append(paths, tftypes.NewAttributePath().WithAttributeName(top.name))
		}
	}
	return paths
}
