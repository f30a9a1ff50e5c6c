package resource

import (
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// mostSlips is how many rules may miss the schema and still pass for typing mistakes.
const mostSlips = 3

// checkRules warns of each rule whose path leads to no attribute. It fails for
// rules that were written for another document, and for a secret that plans would print.
func (t *Type) checkRules(rules []computeattr.Rule) (warnings []Warning, err error) {
	var strays, fitting []string
	for _, rule := range rules {
		steps, _ := computeattr.SplitPointer(strings.ReplaceAll(rule.Path, "~2", "")) // NewRules has checked it.
		switch reached := t.reach(attribute{shape: t.Shape}, steps); {
		case len(reached) == 0:
			strays = append(strays, rule.Path)
		case rule.Sensitive && err == nil:
			err = t.checkHidden(reached...)
		case rule.Path != "" && !strings.HasPrefix(rule.Path, "/**"):
			fitting = append(fitting, rule.Path)
		}
	}
	if len(strays) > mostSlips && len(strays) > len(fitting) {
		return nil, fmt.Errorf("%d of the provider's %d rules match no attribute, such as the one for %s. "+
			"A platform's preset is for the API's own document, and does not fit a typed schema: start with no rules", len(strays), len(rules), strays[0])
	}
	for _, path := range strays {
		warnings = append(warnings, Warning{
			Summary: t.Name + ": the provider's rule for " + path + " matches no attribute",
			Detail:  "The rule has no effect. A list takes a * for its items, also where it holds at most one: /cpu/*/model.",
		})
	}
	return warnings, err
}

// attribute is a part of the schema.
type attribute struct {
	shape    *tree.Shape
	pointer  string // with 0 for any position or key
	isHidden bool   // Terraform never prints it.
}

func (a attribute) child(name string) attribute {
	s := a.shape.Child(name)
	return attribute{s, a.pointer + computeattr.Pointer(name), a.isHidden || s.Sensitive || s.WriteOnly}
}

// children returns the parts whose names a step of a rule's path matches.
func (a attribute) children(step string) (children []attribute) {
	prefix, isPattern := strings.CutSuffix(step, "*")
	switch isPosition := strings.Trim(prefix, "0123456789") == ""; {
	case a.shape.Fields != nil:
		for _, name := range a.shape.Names {
			if name == step || isPattern && strings.HasPrefix(name, prefix) {
				children = append(children, a.child(name))
			}
		}
	case a.shape.Kind == tree.List && !isPosition:
	case prefix == "":
		children = append(children, a.child("0"))
	default:
		children = append(children, a.child(prefix))
	}
	return children
}

// reach returns the parts of the schema at or beneath a that the rest of a rule's path names.
func (t *Type) reach(a attribute, steps []string) (reached []attribute) {
	if len(steps) == 0 {
		return []attribute{a}
	}
	step, rest := steps[0], steps[1:]
	if step == "**" {
		// A rule for every "password" does not mean each map that could have such a key.
		if a.shape.Fields != nil || len(rest) == 0 {
			reached = t.reach(a, rest)
		}
		step, rest = "*", steps
	} else if a.shape.Leaf && (a.shape.Zero() == nil || t.rules.At(a.pointer).Embedded != "") {
		return []attribute{a} // The schema does not say what is inside.
	}
	if !a.shape.Leaf {
		for _, child := range a.children(step) {
			reached = append(reached, t.reach(child, rest)...)
		}
	}
	return reached
}

// checkHidden fails if a plan would print a value that a rule calls sensitive.
func (t *Type) checkHidden(attributes ...attribute) error {
	for _, a := range slices.DeleteFunc(attributes, func(a attribute) bool { return a.isHidden }) {
		if !a.shape.Leaf {
			if err := t.checkHidden(a.children("*")...); err != nil {
				return err
			}
		} else if rule := t.rules.At(a.pointer); rule.Sensitive || rule.Embedded != "" || a.shape.Zero() == nil {
			return fmt.Errorf("a rule calls %s sensitive, but only the schema can hide a value in a plan: mark the attribute Sensitive", a.pointer)
		}
	}
	return nil
}
