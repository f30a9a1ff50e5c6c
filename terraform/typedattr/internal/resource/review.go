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
	isSpared := false
	if again := s.planSpared(pathsOf(review.Replace), provider); again.State != nil && len(again.RequiresReplace) == 0 {
		review.Response, review.Replace, change.Planned, isSpared = again.PlanResourceChangeResponse, nil, again.State, true
		s = compare(read)
	}
	if review.Planned = s.mend(provider); review.Planned != nil {
		change.Planned = review.Planned
		s = compare(read)
	}
	findings := s.findChanges()
	if s.rulesErr != nil && t.hasRules {
		return s.rulesErr
	}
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
