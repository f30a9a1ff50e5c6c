package computeattr

import (
	"maps"
	"slices"
	"sync"

	"github.com/computekit/computekit/computeattr/internal/embedded"
	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/computeattr/internal/pathmatch"
)

// Stage Match: what do the rules say at this path?

// scope is what the rules say at one path.
type scope struct {
	Rule // all matching rules as one
	pathmatch.Match
	state *pathmatch.State[scope]

	defaultValue, resetValue node
	aliases                  map[string][]node // by normalised text
	codec                    embedded.Codec
	readRoute                *route
	alternatives             [][]string // the groups of OneOf
	itemKeys                 func() []itemKey
}

func (s *scope) child(name string) *scope { return s.state.Child(name) }

// anyChild returns the scope of a child that no rule singles out.
func (s *scope) anyChild() *scope { return s.state.AnyChild() }

// reaches reports whether one of the fields may be set here or beneath, so that
// a walk can skip the parts of a document where it has nothing to find.
func (s *scope) reaches(f fields) bool { return s.Reachable&f != 0 }

var (
	matcherKinds = pathmatch.Kinds{Inherited: inherited, FoldKeys: named("fold_keys"), Unwrap: named("embedded")}
	alternative  = named("one_of")
	oneEffect    = named("effect", "effect_of")
	notAtRoot    = named("default", "reset", "indexed", "keyed_by") // /** matches the root, which is always an object
)

// compile checks the rules, and builds their automaton.
func compile(rules []Rule) (*pathmatch.Matcher[scope], error) {
	var entries []pathmatch.Entry
	var sources []*Rule
	groupsAt, groupsOf := map[string][][]string{}, map[*Rule][][]string{}
	for i := range rules {
		rule := &rules[i]
		pattern, err := pathmatch.Parse(rule.Path)
		entry := pathmatch.Entry{Pattern: pattern, Sets: rule.sets(), Clears: named(rule.Off...)}
		if err == nil {
			err = rule.check(entry.Sets)
		}
		if err != nil {
			return nil, ruleError(i, rule.Path, err)
		}
		if (entry.Sets|entry.Clears)&oneEffect != 0 {
			entry.Clears |= oneEffect &^ entry.Sets
		}
		if entry.Clears&alternative != 0 {
			delete(groupsAt, rule.Path)
		} else if rule.OneOf != nil {
			groupsAt[rule.Path] = append(groupsAt[rule.Path], rule.OneOf)
			groupsOf[rule] = groupsAt[rule.Path]
		}
		entries, sources = append(entries, entry), append(sources, rule)
		if forItems := entry.Sets & passedOn; forItems != 0 && (rule.Unordered || rule.Embedded == List) {
			items := append(slices.Clip(pattern), pathmatch.Segment{Kind: pathmatch.Prefix})
			entries, sources = append(entries, pathmatch.Entry{Pattern: items, Sets: forItems}), append(sources, rule)
		}
	}
	return pathmatch.New(entries, matcherKinds, func(state *pathmatch.State[scope], isRoot bool) *scope {
		s := &scope{Match: state.Match, state: state}
		if isRoot {
			s.Set &^= notAtRoot
		}
		for rest := s.Set; rest != 0; rest &= rest - 1 {
			i := firstOf(rest)
			s.field(i).Set(sources[state.Winner(i)].field(i))
		}
		if s.OneOf != nil {
			s.alternatives = groupsOf[sources[state.Winner(firstOf(alternative))]]
		}
		if s.ReadFrom != "" {
			s.readRoute, _ = routeOf(sources[state.Winner(firstOf(readFrom))]) // the rule was checked
		}
		s.derive()
		return s
	}), nil
}

// derive works out once what the stages need from the fields.
func (s *scope) derive() {
	s.defaultValue, s.resetValue = checkedLiteral(s.Default), checkedLiteral(s.Reset)
	if len(s.Aliases) > 0 {
		s.aliases = map[string][]node{}
		for _, from := range slices.Sorted(maps.Keys(s.Aliases)) {
			key := s.normalise(from)
			s.aliases[key] = append(s.aliases[key], jsontree.FromString(s.Aliases[from]))
		}
	}
	s.codec = codecOf(&s.Rule)
	if s.KeyedBy != nil {
		s.itemKeys = sync.OnceValue(s.findItemKeys)
	}
}

func checkedLiteral(text []byte) node {
	if text == nil {
		return node{}
	}
	literal, _ := jsontree.Parse(text) // NewRules refused any that does not parse
	return literal
}
