// Package resource is the lifecycle of one typed resource, on trees. It knows
// which values are the user's and which list item is which, turns them into
// documents for package lifecycle, and turns its verdicts back into values.
package resource

import (
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

type (
	value = tree.Value
	shape = tree.Shape
)

// Type is a resource type with its rules. It is safe for concurrent use.
type Type struct {
	Shape   *tree.Shape
	Version int64 // of the schema

	life     lifecycle.Lifecycle
	declared computeattr.Rules // the provider's own
	rules    computeattr.Rules // those, with the echo and with lists keyed by tag
	lists    map[*shape]list
	whole    map[*shape]bool // compared and replaced as one value
}

// list says how the items of a list of objects are told apart.
type list struct {
	pointer  string // with 0 for each position and key on the way
	identity identity
	ordered  bool // another order is another value
}

type identity uint8

const (
	byValues identity = iota
	byKey
	byPosition
)

// NewType works out once all that follows from the schema and the rules.
func NewType(name string, s *tree.Shape, version int64, declared computeattr.Rules) (*Type, error) {
	t := &Type{Shape: s, Version: version, declared: declared, lists: map[*shape]list{}, whole: map[*shape]bool{}}
	rules := slices.Concat([]computeattr.Rule{{Echo: true}}, declared.All(), t.survey(s, "", false))
	var err error
	t.rules, err = computeattr.NewRules(rules...)
	t.life = lifecycle.Lifecycle{Name: name, Planner: t.rules, Empty: lifecycle.EmptyIsValid, Typed: true}
	return t, t.life.Wrap(err)
}

// survey notes the lists at and beneath a path, and returns the rules for them.
func (t *Type) survey(s *shape, path string, whole bool) (rules []computeattr.Rule) {
	if s.Leaf {
		if s.IsSet && s.Element.Zero() != nil {
			rules = append(rules, computeattr.Rule{Path: path, Unordered: true})
		}
		return rules
	}
	pointer := strings.ReplaceAll(path, "*", "0")
	rule := t.declared.At(pointer)
	whole = whole || rule.Atomic || rule.Equal != nil
	t.whole[s] = whole
	if s.Kind == tree.List && s.Element.Fields != nil {
		l := list{pointer: pointer}
		switch {
		case len(rule.KeyedBy) > 0 && !whole:
			l.identity = byKey
		case s.AtMostOne || rule.Indexed && !s.IsSet:
			l.identity = byPosition
		default:
			l.ordered = !s.IsSet && !rule.Unordered && !whole
		}
		if t.lists[s] = l; !whole {
			rules = append(rules, computeattr.Rule{Path: path, KeyedBy: []string{tree.TagKey}, Off: []string{"indexed", "ranked", "unordered"}})
		}
	}
	if s.Element != nil {
		// Nothing pairs the items of a list of lists or maps, so it is one value.
		return append(rules, t.survey(s.Element, path+"/*", whole || s.Kind == tree.List && s.Element.Fields == nil)...)
	}
	for _, name := range s.Names {
		rules = append(rules, t.survey(s.Fields[name], path+computeattr.Pointer(name), whole)...)
	}
	return rules
}

// StrayRules warns of each rule whose path leads to no attribute.
func (t *Type) StrayRules() (warnings []lifecycle.Diagnostic) {
	for _, rule := range t.declared.All() {
		if rule.Embedded != "" {
			continue
		}
		if steps, _ := computeattr.SplitPointer(strings.ReplaceAll(rule.Path, "~2", "")); !t.reaches(t.Shape, "", steps) {
			warnings = append(warnings, t.life.Warning(fmt.Sprintf("the provider's rule for %s matches no attribute", rule.Path),
				"The rule has no effect. A list takes a * for its items, also where it holds at most one: /cpu/*/model.")...)
		}
	}
	return warnings
}

func (t *Type) reaches(s *shape, pointer string, steps []string) bool {
	if len(steps) == 0 || s.Kind == tree.Unknown || s.Tuple != nil || s.Kind == tree.String && t.declared.At(pointer).Embedded != "" {
		return true
	}
	step, rest := steps[0], steps[1:]
	if step == "**" {
		if t.reaches(s, pointer, rest) {
			return true
		}
		step, rest = "*", steps
	}
	prefix, wild := strings.CutSuffix(step, "*")
	if s.Element != nil {
		return (s.Kind == tree.Object || strings.Trim(prefix, "0123456789") == "") && t.reaches(s.Element, pointer+"/0", rest)
	}
	return slices.ContainsFunc(s.Names, func(name string) bool {
		return (name == step || wild && strings.HasPrefix(name, prefix)) && t.reaches(s.Fields[name], pointer+"/"+name, rest)
	})
}
