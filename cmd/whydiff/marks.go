package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
)

// marked returns the paths at which one of a change's trees of marks has true.
// A mark on the whole resource is one on each attribute of that side.
func marked(change value, marks, side string) (paths []string) {
	if get(change, "/"+marks).String() == "true" {
		for key := range get(change, "/"+side).Members() {
			paths = append(paths, computeattr.Pointer(key))
		}
		return paths
	}
	rulepath.Walk("", get(change, "/"+marks), func(path string, mark value) bool {
		if mark.String() == "true" {
			paths = append(paths, path)
		}
		return true
	})
	return paths
}

// hideSecrets turns each sensitive object or list into a string, since Terraform
// hides its keys too, and adds the rules that keep secrets from being printed.
func (r *resource) hideSecrets(given computeattr.Rules) error {
	config, remote := r.input.Config.Edit(), r.input.Remote.Edit()
	for _, editor := range []*computeattr.Editor{config, remote} {
		for _, path := range r.secrets {
			if v, _ := editor.Get(path); v.Kind() == computeattr.Object || v.Kind() == computeattr.Array {
				editor.Set(path, v.String())
			}
		}
	}
	var configErr, remoteErr, rulesErr error
	r.input.Config, configErr = config.Blob()
	r.input.Remote, remoteErr = remote.Blob()
	r.input.Rules, rulesErr = given.Extend(hiding(r.secrets, given)...)
	return errors.Join(configErr, remoteErr, rulesErr)
}

// hiding returns the rules that hide the marked paths at any position, since the
// two sides may order a list differently. Too many marks are cut short, which
// hides more. What a rule calls sensitive is hidden at any depth, since the rule
// may be meant for a document inside an attribute.
func hiding(secrets []string, given computeattr.Rules) (rules []computeattr.Rule) {
	const deepest, mostPatterns = 16, 200
	var patterns []string
	for depth := deepest; depth == deepest || len(patterns) > mostPatterns; depth-- {
		patterns = nil
		for _, path := range secrets {
			segments := strings.Split(rulepath.AnyItem(rulepath.Literal(path)), "/")
			patterns = append(patterns, strings.Join(segments[:min(len(segments), depth+1)], "/"))
		}
		patterns = slices.Compact(slices.Sorted(slices.Values(patterns)))
	}
	for _, rule := range given.All() {
		if rule.Sensitive {
			patterns = append(patterns, "/**"+rule.Path)
		}
	}
	for _, pattern := range patterns {
		rules = append(rules, computeattr.Rule{Path: pattern, Sensitive: true})
	}
	return rules
}
