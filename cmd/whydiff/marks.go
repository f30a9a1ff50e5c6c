package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// secretsOf takes both sides' marks, since a value that one side hides is often on the other too.
func secretsOf(change computeattr.Value) []string {
	return slices.Concat(marked(change, "before_sensitive", "before"), marked(change, "after_sensitive", "after"))
}

// marked returns the paths at which one of a change's trees of marks has true.
// A mark on the whole resource is one on each attribute of that side.
func marked(change computeattr.Value, marks, side string) (paths []string) {
	var walk func(path string, marks computeattr.Value)
	walk = func(path string, marks computeattr.Value) {
		if marks.String() == "true" {
			paths = append(paths, path)
		}
		for key, member := range marks.Members() {
			walk(path+computeattr.Pointer(key), member)
		}
		for i, item := range marks.Items() {
			walk(path+"/"+strconv.Itoa(i), item)
		}
	}
	if walk("", get(change, "/"+marks)); slices.Equal(paths, []string{""}) {
		paths = nil
		for key := range get(change, "/"+side).Members() {
			paths = append(paths, computeattr.Pointer(key))
		}
	}
	return paths
}

// seal turns each sensitive object or list into a string, since Terraform hides its keys too.
func seal(doc computeattr.Blob, secrets []string) *computeattr.Editor {
	editor := doc.Edit()
	for _, path := range secrets {
		if v, _ := editor.Get(path); v.Kind() == computeattr.Object || v.Kind() == computeattr.Array {
			editor.Set(path, v.String())
		}
	}
	return editor
}

// hiding returns the rules that hide the marked paths at any position, since the
// two sides may order a list differently. What a rule calls sensitive is hidden
// at any depth, since the rule may be meant for a document inside an attribute.
func hiding(secrets []string, given computeattr.Rules) (rules []computeattr.Rule) {
	const mostPatterns = 200
	var patterns []string
	for depth := 16; depth == 16 || len(patterns) > mostPatterns; depth-- {
		patterns = nil
		for _, path := range secrets {
			segments := strings.Split(strings.ReplaceAll(path, "*", "~2"), "/")
			for i, segment := range segments {
				if isPosition(segment) {
					segments[i] = "*"
				}
			}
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

func isPosition(segment string) bool {
	return segment != "" && strings.Trim(segment, "0123456789") == ""
}
