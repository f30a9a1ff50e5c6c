package computeattr

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
)

// Rules is a checked, immutable list of rules, safe for concurrent use. Build
// it once and keep it. The zero Rules has no rule.
type Rules struct {
	list []Rule
	tree *ruleTree
	// withEcho compiles the result of [Rules.WithEcho], once.
	withEcho func() Rules
	// err is from [Rules.Forbid], which cannot return it. Every use of the rules does.
	err error
}

var noRules = MustRules()

const maxRules = 50_000

var errTooManyRules = &Error{Err: fmt.Errorf("there are more rules than the limit of %d", maxRules)}

// NewRules checks and compiles up to 50,000 rules. One that makes no sense gives
// an [*Error] with its path.
func NewRules(rules ...Rule) (Rules, error) {
	if len(rules) > maxRules {
		return Rules{}, errTooManyRules
	}
	list := cloneRules(rules)
	tree, err := compile(list)
	if err != nil {
		return Rules{}, err
	}
	withEcho := sync.OnceValue(func() Rules {
		echoed, err := NewRules(slices.Concat([]Rule{{Echo: true}}, list)...)
		echoed.err = err
		return echoed
	})
	return Rules{list: list, tree: tree, withEcho: withEcho}, nil
}

// ParseRules reads a JSON array of rules, with the JSON names of [Rule]'s
// fields. It takes the same encodings as [Parse], and empty text has no rule.
// An unknown field is an error.
func ParseRules(data []byte) (Rules, error) {
	list, err := parseDocument(data, Array)
	if err != nil {
		return Rules{}, err
	}
	if list.Len() > maxRules {
		return Rules{}, errTooManyRules
	}
	rules := make([]Rule, list.Len())
	for i, item := range list.Children() {
		if err := rules[i].decode(item); err != nil {
			return Rules{}, ruleError(i, rules[i].Path, err)
		}
	}
	return NewRules(rules...)
}

// MustRules is [NewRules] for rules in a program's source. It panics on an error.
func MustRules(rules ...Rule) Rules { return must(NewRules(rules...)) }

// Extend returns these rules followed by more, which win where they overlap.
func (r Rules) Extend(more ...Rule) (Rules, error) {
	// Checked alone first, so that an error counts only the caller's rules.
	if _, err := NewRules(more...); err != nil || r.err != nil {
		return Rules{}, cmp.Or(err, r.err)
	}
	return NewRules(slices.Concat(r.list, more)...)
}

// MustExtend is [Rules.Extend] for rules in a program's source. It panics on an error.
func (r Rules) MustExtend(more ...Rule) Rules { return must(r.Extend(more...)) }

// Forbid returns these rules with every change refused that has one of the
// effects. With [PowerCycle] no update restarts a machine, and with [Replace] none
// destroys one. An unknown effect makes every plan fail.
func (r Rules) Forbid(effects ...Effect) Rules {
	if len(effects) == 0 {
		return r
	}
	extended, err := r.Extend(Rule{Forbid: slices.Concat(r.rootScope().Forbid, effects)})
	if err != nil {
		r.err = err
		return r
	}
	return extended
}

// WithEcho returns these rules with [Rule.Echo] on wherever none of them switches it off.
func (r Rules) WithEcho() Rules {
	if r.err != nil || r.rootScope().Echo {
		return r
	}
	if r.withEcho == nil {
		r = noRules
	}
	return r.withEcho()
}

// All returns a copy of the rules, in order.
func (r Rules) All() []Rule { return cloneRules(r.list) }

// At returns all that the rules say at a JSON Pointer, as one rule. It sets
// nothing if the pointer is malformed.
func (r Rules) At(pointer string) Rule {
	keys, err := SplitPointer(pointer)
	if err != nil {
		return Rule{Path: pointer}
	}
	at, _ := r.rootScope().descend(node{}, keys)
	rule := cloneRules([]Rule{at.Rule})[0]
	rule.Path = pointer
	return rule
}

func (r Rules) rootScope() *scope { return cmp.Or(r.tree, noRules.tree).rootScope() }

func ruleError(index int, path string, cause error) *Error {
	if len(path) > maxPathSize {
		path = ""
	}
	return &Error{Path: path, Err: fmt.Errorf("rule %d: %w", index+1, cause)}
}

func cloneRules(rules []Rule) []Rule {
	clones := slices.Clone(rules)
	for i := range clones {
		rule := &clones[i]
		rule.Forbid = slices.Clone(rule.Forbid)
		rule.KeyedBy, rule.Off = slices.Clone(rule.KeyedBy), slices.Clone(rule.Off)
		rule.Default, rule.Reset = slices.Clone(rule.Default), slices.Clone(rule.Reset)
		rule.Aliases, rule.OneOf = maps.Clone(rule.Aliases), slices.Clone(rule.OneOf)
	}
	return clones
}
