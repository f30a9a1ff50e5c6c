package wrapper

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// mostSlips is how many rules may miss the schema and still pass for typing mistakes.
const mostSlips = 3

// checkRules notes each rule whose path leads to no attribute. It fails for rules that
// were written for another document, and for a secret that plans would print.
func (t *resourceType) checkRules(rules []computeattr.Rule) error {
	var strays, fitting, printed []string
	for _, rule := range rules {
		steps, _ := computeattr.SplitPointer(strings.ReplaceAll(rule.Path, "~2", "")) // NewRules has checked it.
		reached := t.reach(attribute{shape: t.typeShape}, steps)
		if len(reached) == 0 {
			strays = append(strays, rule.Path)
		} else if rule.Path != "" && !strings.HasPrefix(rule.Path, "/**") {
			fitting = append(fitting, rule.Path)
		}
		if rule.Sensitive {
			printed = append(printed, t.printedSecrets(reached)...)
		}
	}
	switch {
	case len(strays) > max(mostSlips, len(fitting)):
		return fmt.Errorf("%d of the provider's %d rules match no attribute, such as the one for %s. "+
			"A platform's preset is for the API's own document, and does not fit a typed schema: start with no rules", len(strays), len(rules), strays[0])
	case len(printed) > 0:
		return fmt.Errorf("a rule calls %s sensitive, but only the schema can hide a value in a plan: mark the attribute Sensitive", printed[0])
	}
	for _, path := range strays {
		t.slips = append(t.slips, newWarning(t.typeName+": the provider's rule for "+path+" matches no attribute",
			"The rule has no effect. A list takes a * for its items, also where it holds at most one: /cpu/*/model."))
	}
	return nil
}

// attribute is a part of the schema.
type attribute struct {
	shape   *tree.Shape
	pointer string // with 0 for any position or key
}

// children returns the parts whose names a step of a rule's path matches.
func (a attribute) children(step string) (children []attribute) {
	prefix, isPattern := strings.CutSuffix(step, "*")
	names := slices.Sorted(maps.Keys(a.shape.Fields))
	if isPosition := strings.Trim(prefix, "0123456789") == ""; a.shape.Element != nil && (isPosition || a.shape.Kind == tree.Object) {
		names = []string{cmp.Or(prefix, "0")}
	}
	for _, name := range names {
		if name == step || isPattern && strings.HasPrefix(name, prefix) {
			children = append(children, attribute{a.shape.Child(name), a.pointer + computeattr.Pointer(name)})
		}
	}
	return children
}

// isOpaque reports whether a leaf may have parts of which the schema says nothing.
func (t *resourceType) isOpaque(a attribute) bool {
	return a.shape.IsLeaf() && (a.shape.Zero() == nil || t.ruleAt(a.pointer).Embedded != "")
}

// reach returns the parts of the schema at or beneath a that the rest of a rule's path names.
func (t *resourceType) reach(a attribute, steps []string) (reached []attribute) {
	if len(steps) == 0 || steps[0] != "**" && t.isOpaque(a) {
		return []attribute{a}
	}
	step, rest := steps[0], steps[1:]
	if step == "**" {
		// A rule for every "password" does not mean each map that could have such a key.
		if a.shape.Fields != nil || len(rest) == 0 {
			reached = t.reach(a, rest)
		}
		step, rest = "*", steps
	}
	for _, child := range a.children(step) {
		reached = append(reached, t.reach(child, rest)...)
	}
	return reached
}

// printedSecrets returns where a plan would print a value that a rule calls sensitive.
func (t *resourceType) printedSecrets(attributes []attribute) (pointers []string) {
	for _, a := range attributes {
		mayHoldSecret := t.isOpaque(a) || a.shape.IsLeaf() && t.ruleAt(a.pointer).Sensitive
		if mayHoldSecret && !a.shape.Sensitive && !a.shape.WriteOnly {
			pointers = append(pointers, a.pointer)
		}
		pointers = append(pointers, t.printedSecrets(a.children("*"))...)
	}
	return pointers
}
