package opennebulaattr

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// document is a Blob, a Value or an Editor.
type document interface {
	Get(pointer string) (computeattr.Value, bool)
}

// locate returns the pointer, in doc's own case, of the attribute or the
// section's key with these upper-case names, or the pointer that it would have.
// Of a repeated attribute it takes the first, as the server does.
func locate(doc document, names ...string) string {
	root, _ := doc.Get("")
	pointer, members := "", root.Members()
	for _, name := range names {
		var found computeattr.Value
		for key, value := range members {
			if strings.EqualFold(key, name) {
				name, found = key, value
				break
			}
		}
		pointer += "/" + name
		for _, first := range found.Items() {
			pointer, found = pointer+"/0", first
			break
		}
		members = found.Members()
	}
	return pointer
}

// locateAll is locate for a value with all its repetitions.
func locateAll(doc document, names ...string) string {
	return strings.TrimSuffix(locate(doc, names...), "/0")
}

// lookup returns the value that locate finds, which may be absent.
func lookup(doc document, names ...string) computeattr.Value {
	value, _ := doc.Get(locate(doc, names...))
	return value
}

// lookupAll is lookup for a value with all its repetitions.
func lookupAll(doc document, names ...string) computeattr.Value {
	value, _ := doc.Get(locateAll(doc, names...))
	return value
}

func has(doc document, names ...string) bool {
	return lookup(doc, names...).Kind() != computeattr.Absent
}

// whole returns a number of a template, or 0.
func whole(doc document, names ...string) int64 {
	n, _ := preset.Whole(lookup(doc, names...).Text())
	return n
}

// valueAfter returns the value that the VM will have once a plan is carried out.
func valueAfter(in computeattr.Input, names ...string) computeattr.Value {
	if has(in.Config, names...) {
		return lookup(in.Config, names...)
	}
	isDropped := !preset.IsBlank(lookup(in.Previous, names...))
	if isDropped && !isAmong(names[0], keptNames) && !isAmong(strings.Join(names, "/"), keptNames) {
		return computeattr.Value{}
	}
	return lookup(in.Remote, names...)
}

func isSetAfter(in computeattr.Input, names ...string) bool {
	return !preset.IsBlank(valueAfter(in, names...))
}

// item is one repetition of an attribute. Its position is a path segment, which
// is empty if the attribute is no list.
type item struct {
	computeattr.Value
	position string
}

// itemsOf returns a list's items, or else the value itself. A list may also be
// spelled {"0": {...}}.
func itemsOf(value computeattr.Value) (items []item) {
	switch {
	case value.Kind() == computeattr.Array:
		for i, each := range value.Items() {
			if each.Kind() != computeattr.Null {
				items = append(items, item{each, "/" + strconv.Itoa(i)})
			}
		}
	case hasPositions(value):
		// Encoders sort keys as text, which puts "10" before "2".
		byNumber := func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) }
		members := maps.Collect(value.Members())
		for _, key := range slices.SortedFunc(maps.Keys(members), byNumber) {
			items = append(items, item{members[key], computeattr.Pointer(key)})
		}
	case value.Kind() != computeattr.Absent:
		items = []item{{Value: value}}
	}
	return items
}

// hasPositions tells {"1": {...}} from a section, whose values are texts.
func hasPositions(value computeattr.Value) bool {
	for key, member := range value.Members() {
		if _, err := strconv.Atoi(key); err == nil && member.Kind() == computeattr.Object {
			return true
		}
	}
	return false
}
