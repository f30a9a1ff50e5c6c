package wrapper

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/wording"
)

// PlanResourceChange leaves the plan to the provider, unless a rule or a forgiven difference bears on it.
func (s *server) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	c, err := s.begin(ctx, req.TypeName)
	if c == nil {
		return passOn(ctx, req, err, s.ProviderServer.PlanResourceChange)
	}
	c.wireConfig, c.meta, c.identity = req.Config, req.ProviderMeta, req.PriorIdentity
	inner := *req
	inner.PriorPrivate = c.open(req.PriorPrivate, req.PriorState)
	resp, err := c.provider.PlanResourceChange(ctx, &inner)
	if err != nil || resp == nil {
		return resp, err
	}
	if isNull(req.PriorState) {
		c.record, c.err, c.warnings = record{}, nil, c.slips // After a replacement, the record is that of the old machine.
	}
	c.Legacy = resp.UnsafeToUseLegacyTypeSystem //nolint:staticcheck // Only this tells SDKv2 from the rest.
	bearsOnPlan := func(n *note) bool {
		return n.Role == forgiven && (len(resp.RequiresReplace) > 0 || c.Legacy && n.Unset)
	}
	switch {
	case isNull(resp.PlannedState) || resp.Deferred != nil || hasError(resp.Diagnostics):
		c.err = nil // Nothing is to stand in the way of a destroy.
	case c.hasRules || slices.ContainsFunc(c.Notes, bearsOnPlan):
		if values := c.decodeChange(req.Config, resp.PlannedState, req.PriorState); c.err == nil {
			c.fail(c.review(resp, values))
		}
	}
	resp.PlannedPrivate, resp.Diagnostics = c.end(resp.PlannedPrivate, resp.Diagnostics)
	return resp, nil
}

func (c *call) decodeChange(config, planned, prior *tfprotov6.DynamicValue) sides {
	return sides{config: c.decode(config), planned: c.decode(planned), prior: c.decode(prior)}
}

// review amends the provider's plan.
func (c *call) review(resp *tfprotov6.PlanResourceChangeResponse, values sides) error {
	s := c.compare(values)
	if err := cmp.Or(c.rulesFault, s.checkKeys()); err != nil {
		return err
	}
	if values.prior == nil {
		s.findChanges() // It fails for a value that is malformed under the rules.
		return s.rulesErr
	}
	if s.changesState() {
		c.warnings = append(c.warnings, c.slips...)
	}
	if isInDoubt := len(resp.RequiresReplace) > 0 || c.hasRules && s.changesState() || s.root.some((*place).mayBeHiddenZero); !isInDoubt {
		return nil
	}

	// The state has the user's spelling, so only a read says what the machine has.
	var err error
	if values.read, err = c.readAgain(values.prior); err != nil {
		c.warn("the plan could not be compared with the machine", err.Error())
	}
	s = c.compare(values)
	isSpared := false
	if prior := s.priorWithIdleEdits(pathsOf(resp.RequiresReplace)); prior != nil {
		if planned, again := c.planAgain(prior); planned != nil && len(again.RequiresReplace) == 0 {
			*resp, values.planned, isSpared = again, planned, true
			s = c.compare(values)
		}
	}
	if s.mend(); s.root.isRebuilt {
		values.planned = s.root.asMended()
		resp.PlannedState, s = c.encode(values.planned), c.compare(values)
	}
	findings := s.findChanges()
	if s.rulesErr != nil && c.hasRules {
		return s.rulesErr
	}
	c.Orders = orders{IsIdle: (c.hasRules || isSpared) && s.isIdle(isSpared), SetsZero: s.root.some((*place).isHiddenZero)}
	resp.RequiresReplace = s.weighEffects(findings, resp.RequiresReplace)
	return nil
}

// checkKeys fails if two of the user's items have one key.
func (s *comparison) checkKeys() error {
	type keyInList struct {
		list *place
		key  string
	}
	isTaken := map[keyInList]bool{}
	for _, item := range s.root.all(func(p *place) bool { return p.key != "" && p.config != nil && !p.config.HasUnknown() }) {
		if isTaken[keyInList{item.parent, item.key}] {
			return fmt.Errorf("%s: another item has the same %s", item.printed(), strings.Join(item.parent.rule.KeyedBy, " and "))
		}
		isTaken[keyInList{item.parent, item.key}] = true
	}
	return nil
}

// pathsOf spells Terraform's paths as those of places.
func pathsOf(attributes []*tftypes.AttributePath) []string {
	return mapped(attributes, func(attribute *tftypes.AttributePath) string {
		return computeattr.Pointer(mapped(attribute.Steps(), func(step tftypes.AttributePathStep) string {
			switch step.(type) {
			case tftypes.AttributeName, tftypes.ElementKeyString:
				return fmt.Sprint(step)
			}
			return "*"
		})...)
	})
}

func isUnder(path string, ancestors ...string) bool {
	return slices.ContainsFunc(ancestors, func(ancestor string) bool { return strings.HasPrefix(path+"/", ancestor+"/") })
}

// weighEffects gives the refusals and warnings that the rules ask for. It takes the attributes
// for which the provider wants a new machine, and returns those for which the plan does.
func (s *comparison) weighEffects(findings []finding, replacing []*tftypes.AttributePath) []*tftypes.AttributePath {
	refused := map[string][]string{} // pointers, by the reason
	paths := pathsOf(replacing)
	for _, path := range paths {
		isImplied := s.Legacy && path == "/id" && len(paths) > 1 // SDKv2 adds the id to any replacement.
		if !isImplied && slices.Contains(s.ruleAt(path).Forbid, computeattr.Replace) {
			const reason = "it needs a new machine, and the provider's rules forbid replacing one"
			refused[reason], replacing = append(refused[reason], path), nil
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
			f.warning, replacing = newMachine, append(replacing, f.editedAttributes()...)
		}
	}
	s.root.each(func(p *place) bool {
		switch {
		case len(replacing) > 0 && p.warning != newMachine:
			p.warning = "" // The new machine makes all else moot.
		case p.isUnread() && !p.shape.Sensitive:
			p.warning = unreadable
		case p.Origin == imported && p.isEdited && p.planned == nil && p.isGivenUp():
			p.warning = onlyLeavesState
		}
		return p.warning != unreadable && p.warning != onlyLeavesState
	})
	if s.giveWarnings(); len(replacing) > 0 {
		s.Orders = orders{Refusal: "the change needs a new machine, and the plan was made before that was known"}
		return replacing
	}
	for _, reason := range slices.Sorted(maps.Keys(refused)) {
		paths := distinct(refused[reason])
		s.warn(wording.Refused(reason).About(paths))
		s.Orders.Refusal = fmt.Sprintf("the change to %s is refused, and nothing was sent: %s. %s", wording.List(paths), reason, wording.WayOut)
	}
	return nil
}

// editedAttributes returns the top-level attributes that hold p's edit. Terraform
// passes over a path that does not differ, as one with a position may not.
func (p *place) editedAttributes() (paths []*tftypes.AttributePath) {
	for _, top := range p.root.children {
		if holdsEdit := p == p.root || isUnder(p.path, top.path) || slices.Contains(p.amount, top); holdsEdit && top.isEdited {
			paths = append(paths, tftypes.NewAttributePath().WithAttributeName(top.name))
		}
	}
	return paths
}
