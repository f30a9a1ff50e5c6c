// Package resource is what the wrapper does to one resource.
//
// Each step lines up the values that it has (the configuration, the planned state,
// the prior state and a read) as one tree of places, and then decides each place:
//
//	review.go   which planned changes are none, need a new machine, or are refused
//	request.go  what the rules add to the provider's Update
//	settle.go   which differences to forgive after an apply
//	refresh.go  which of them still hold at a read
package resource

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// Type is a resource type with its rules. It is safe for concurrent use.
type Type struct {
	Name    string
	Shape   *tree.Shape
	Version int64 // of the schema

	hasRules    bool
	leavesAlone bool              // Some rule gives Update values that the state lacks.
	rules       computeattr.Rules // the provider's own, with the echo on by default
	// units has, for each attribute that is an amount or a unit, the name of the unit.
	units   map[*tree.Shape]string
	planner func() (computeattr.Rules, error)
	check   func() ([]Warning, error)
}

// Provider makes further calls to the wrapped provider, about the same resource.
type Provider interface {
	// Read refreshes a state. It returns nil if the resource is gone.
	Read(state *tree.Value) (*tree.Value, error)
	// Plan plans the configuration from another prior state, which is nil for a
	// create. Its State is nil if the provider fails.
	Plan(prior *tree.Value) Plan
}

// Plan is the provider's answer to a plan, with its planned state.
type Plan struct {
	*tfprotov6.PlanResourceChangeResponse
	State *tree.Value
}

// Change is a create or an update, as Terraform states it. Prior is nil for a create.
type Change struct{ Config, Prior, Planned *tree.Value }

// NewType works out once all that follows from the schema and the rules.
func NewType(name string, schema *tfprotov6.Schema, declared computeattr.Rules) (*Type, error) {
	all := declared.All()
	t := &Type{Name: name, Shape: tree.OfBlock(schema.Block), Version: schema.Version, hasRules: len(all) > 0, units: map[*tree.Shape]string{}}
	t.leavesAlone = slices.ContainsFunc(all, func(r computeattr.Rule) bool {
		return r.KeyedBy != nil || r.Shared || r.Forget || r.Ignore || r.KeepDrift
	})
	_, err := declared.Extend() // Only this reports an error of Rules.Forbid.
	if err == nil {
		t.rules, err = computeattr.MustRules(*echoOnly).Extend(all...)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	lists := t.survey(t.Shape, "")
	t.planner = sync.OnceValues(func() (computeattr.Rules, error) { return t.rules.Extend(lists...) })
	t.check = sync.OnceValues(func() ([]Warning, error) { return t.checkRules(all) })
	return t, nil
}

var echoOnly = &computeattr.Rule{Echo: true}

// ruleAt returns all that the rules say at a pointer, in which * is any item.
func (t *Type) ruleAt(pointer string) *computeattr.Rule {
	if !t.hasRules {
		return echoOnly
	}
	return new(t.rules.At(strings.ReplaceAll(pointer, "/*", "/0")))
}

// survey notes the amounts at and beneath a path, and returns the planner's rules for its lists and secrets.
func (t *Type) survey(s *tree.Shape, path string) (rules []computeattr.Rule) {
	switch {
	case isListOfObjects(s):
		off := []string{"indexed", "ranked", "unordered", "ordered"}
		rules = append(rules, computeattr.Rule{Path: path, Off: off},
			computeattr.Rule{Path: path, KeyedBy: []string{tagMember}, Ordered: !ignoresOrder(s, t.ruleAt(path))})
	case s.IsSet && s.Element.Zero() != nil:
		rules = append(rules, computeattr.Rule{Path: path, Unordered: true})
	}
	if s.Sensitive {
		rules = append(rules, computeattr.Rule{Path: path, Sensitive: true})
	}
	if s.Kind == tree.List && !isListOfObjects(s) {
		return rules // The planner takes it as one value.
	}
	if s.Element != nil {
		return append(rules, t.survey(s.Element, path+"/*")...)
	}
	for _, name := range s.Names {
		memberPath := path + computeattr.Pointer(name)
		if unit := unitOf(s, name, t.ruleAt(memberPath)); unit != "" {
			t.units[s.Fields[name]], t.units[s.Fields[unit]] = unit, unit
		}
		rules = append(rules, t.survey(s.Fields[name], memberPath)...)
	}
	return rules
}

// unitOf returns the sibling that holds a member's unit, by a rule or by its name.
func unitOf(object *tree.Shape, name string, rule *computeattr.Rule) (unit string) {
	if object.Fields[rule.UnitFrom] != nil {
		return rule.UnitFrom
	}
	member := object.Fields[name]
	if member.Zero() == nil || member.IsOutput() {
		return ""
	}
	for _, sibling := range object.Names {
		switch amount, isUnit := evidence.UnitHolder(sibling); {
		case !isUnit || object.Fields[sibling].Kind != tree.String:
		case amount == name:
			return sibling
		case amount == "" && member.Kind == tree.Number:
			unit = sibling
		}
	}
	return unit
}

func isListOfObjects(s *tree.Shape) bool {
	return s.Kind == tree.List && s.Element != nil && s.Element.Fields != nil
}

// ignoresOrder reports whether another order of a list's items is the same value.
func ignoresOrder(s *tree.Shape, rule *computeattr.Rule) bool {
	return s.IsSet || rule.Unordered || rule.KeyedBy != nil && !rule.Ordered
}
