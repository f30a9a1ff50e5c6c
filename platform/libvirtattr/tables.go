package libvirtattr

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// The tables of this package know an element or a value by its path without
// positions, such as /devices/disk/target/@dev. Several paths in one string
// have blanks between them.

// longestPath is longer than any in the tables of this package.
const longestPath = 100

// pathTo returns a path without positions, by which the tables know an element.
// It stops growing where none of them could.
func pathTo(parent, inner string) string {
	for name := range strings.SplitSeq(inner, "/") {
		if name != "" && !isPosition(name) && len(parent) <= longestPath {
			parent += "/" + name[:min(len(name), longestPath)]
		}
	}
	return parent
}

func isWithin(path, above string) bool { return strings.HasPrefix(path+"/", above+"/") }

// row states a fact about each of the paths beneath each of the parents.
type row[T any] struct {
	fact           T
	parents, paths string
}

func tableOf[T any](rows []row[T]) map[string]T {
	table := map[string]T{}
	for _, r := range rows {
		for parent := range strings.FieldsSeq(r.parents) {
			for inner := range strings.FieldsSeq(r.paths) {
				table[path.Join(parent, inner)] = r.fact
			}
		}
	}
	return table
}

func sortedKeys[T any](table map[string]T) []string { return slices.Sorted(maps.Keys(table)) }

// each returns a copy of rule for each of the paths, with a wildcard after every list on the way.
func each(paths string, rule computeattr.Rule) (rules []computeattr.Rule) {
	for target := range strings.FieldsSeq(paths) {
		var above string
		rule.Path = ""
		for name := range strings.SplitSeq(target[1:], "/") {
			if isRepeated(above) {
				rule.Path += "/*"
			}
			above, rule.Path = above+"/"+name, rule.Path+"/"+name
		}
		rules = append(rules, rule)
	}
	return rules
}

// valuePath is for the tables of values, in which an element stands for its text.
func valuePath(key string) string {
	if isAttribute(path.Base(key)) {
		return key
	}
	return key + "/" + textKey
}
