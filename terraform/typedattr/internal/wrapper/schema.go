package wrapper

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// resourceType is all that follows from a schema and its rules. It is safe for concurrent use.
type resourceType struct {
	typeName  string
	typeShape *tree.Shape
	version   int64

	rules       computeattr.Rules // the provider's own, with the echo on by default
	hasRules    bool
	leavesAlone bool // Some rule gives Update values that the state lacks.
	planner     func() (computeattr.Rules, error)
	// units has, for each attribute that is an amount or a unit, the name of the unit.
	units map[*tree.Shape]string

	// These say what is wrong with the provider's rules.
	slips      []*tfprotov6.Diagnostic
	rulesFault error
}

// loadTypes asks for the schemas itself, since Terraform may have them from another process.
func (s *server) loadTypes() (map[string]*resourceType, error) {
	resp, err := s.GetProviderSchema(context.Background(), &tfprotov6.GetProviderSchemaRequest{})
	if err == nil {
		err = firstError(resp.Diagnostics)
	}
	if err != nil {
		return nil, fmt.Errorf("getting the provider's schemas: %w", err)
	}
	types := map[string]*resourceType{}
	var slips []*tfprotov6.Diagnostic
	for _, name := range slices.Sorted(maps.Keys(s.rules)) {
		if schema := resp.ResourceSchemas[name]; schema == nil {
			slips = append(slips, newWarning("The provider has rules for "+name+", but no such resource type", ""))
		} else if types[name], err = newType(name, schema, s.rules[name]); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
	}
	for _, t := range types {
		t.slips = append(t.slips, slips...)
	}
	return types, nil
}

var echoOnly = &computeattr.Rule{Echo: true}

func newType(name string, schema *tfprotov6.Schema, declared computeattr.Rules) (*resourceType, error) {
	if _, err := declared.Extend(); err != nil { // Only this reports an error of Rules.Forbid.
		return nil, err
	}
	all := declared.All()
	rules, err := computeattr.NewRules(append([]computeattr.Rule{*echoOnly}, all...)...)
	t := &resourceType{typeName: name, typeShape: tree.OfSchema(schema), version: schema.Version, rules: rules, hasRules: len(all) > 0, units: map[*tree.Shape]string{}}
	t.leavesAlone = slices.ContainsFunc(all, func(r computeattr.Rule) bool {
		return r.KeyedBy != nil || r.Shared || r.Forget || r.Ignore || r.KeepDrift
	})
	ofSchema := t.survey(t.typeShape, "")
	t.planner = sync.OnceValues(func() (computeattr.Rules, error) { return rules.Extend(ofSchema...) })
	t.rulesFault = t.checkRules(all)
	return t, err
}

// ruleAt returns all that the rules say at a pointer, in which * is any item.
func (t *resourceType) ruleAt(pointer string) *computeattr.Rule {
	if !t.hasRules {
		return echoOnly
	}
	return new(t.rules.At(strings.ReplaceAll(pointer, "/*", "/0")))
}

// survey notes the amounts at and beneath a path, and returns the planner's rules for its lists and secrets.
func (t *resourceType) survey(s *tree.Shape, path string) (rules []computeattr.Rule) {
	if s.Sensitive {
		rules = append(rules, computeattr.Rule{Path: path, Sensitive: true})
	}
	switch {
	case isListOfObjects(s):
		rules = append(rules, computeattr.Rule{Path: path, Off: []string{"indexed", "ranked", "unordered", "ordered"}},
			computeattr.Rule{Path: path, KeyedBy: []string{tagMember}, Ordered: !ignoresOrder(s, t.ruleAt(path))})
	case s.IsSet && s.Element.Zero() != nil:
		return append(rules, computeattr.Rule{Path: path, Unordered: true})
	case s.Kind == tree.List:
		return rules // The planner takes it as one value.
	}
	if s.Element != nil {
		return append(rules, t.survey(s.Element, path+"/*")...)
	}
	names := slices.Sorted(maps.Keys(s.Fields))
	for _, name := range names {
		memberPath := path + computeattr.Pointer(name)
		if unit := unitOf(s, name, names, t.ruleAt(memberPath)); unit != "" {
			t.units[s.Fields[name]], t.units[s.Fields[unit]] = unit, unit
		}
		rules = append(rules, t.survey(s.Fields[name], memberPath)...)
	}
	return rules
}

// unitOf returns the sibling that holds a member's unit, by a rule or by its name.
func unitOf(object *tree.Shape, name string, siblings []string, rule *computeattr.Rule) (unit string) {
	if object.Fields[rule.UnitFrom] != nil {
		return rule.UnitFrom
	}
	member := object.Fields[name]
	for _, sibling := range siblings {
		switch amount, isUnit := evidence.UnitHolder(sibling); {
		case !isUnit || object.Fields[sibling].Kind != tree.String || member.Zero() == nil || member.Output:
		case amount == name:
			return sibling
		case amount == "" && member.Kind == tree.Number:
			unit = sibling
		}
	}
	return unit
}

func isListOfObjects(s *tree.Shape) bool { return s.Kind == tree.List && s.Child("").Fields != nil }

// ignoresOrder reports whether another order of a list's items is the same value.
func ignoresOrder(s *tree.Shape, rule *computeattr.Rule) bool {
	return s.IsSet || rule.Unordered || rule.KeyedBy != nil && !rule.Ordered
}
