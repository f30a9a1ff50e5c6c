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

// find returns an attribute or a section's key, and the pointer that it has or would have, in doc's own case.
// Of a repeated attribute it takes the first, as the server does.
func find(doc preset.Document, names ...string) (value computeattr.Value, pointer string) {
	value = preset.At(doc, "")
	for _, name := range names {
		var found computeattr.Value
		for key, member := range value.Members() {
			if strings.EqualFold(key, name) {
				name, found = key, member
				break
			}
		}
		value, pointer = found, pointer+"/"+name
		for range found.Items() {
			value, pointer = preset.At(found, "/0"), pointer+"/0"
			break
		}
	}
	return value, pointer
}

func locate(doc preset.Document, names ...string) string {
	_, pointer := find(doc, names...)
	return pointer
}

// locateAll is locate for a value with all its repetitions.
func locateAll(doc preset.Document, names ...string) string {
	return strings.TrimSuffix(locate(doc, names...), "/0")
}

func lookup(doc preset.Document, names ...string) computeattr.Value {
	value, _ := find(doc, names...)
	return value
}

func lookupAll(doc preset.Document, names ...string) computeattr.Value {
	return preset.At(doc, locateAll(doc, names...))
}

// has reports whether doc has an attribute or a key. With no names, it asks about doc itself.
func has(doc preset.Document, names ...string) bool {
	return lookup(doc, names...).Kind() != computeattr.Absent
}

// whole returns a number of a template, or 0.
func whole(doc preset.Document, names ...string) int64 {
	n, _ := preset.Whole(lookup(doc, names...).Text())
	return n
}

// valueAfter returns the value that the VM will have once a plan is carried out.
func valueAfter(in computeattr.Input, names ...string) computeattr.Value {
	isKept := preset.IsAmong(names[0], keptNames) || preset.IsAmong(strings.Join(names, "/"), keptNames)
	if has(in.Config, names...) || !isKept && !preset.IsBlank(lookup(in.Previous, names...)) {
		return lookup(in.Config, names...)
	}
	return lookup(in.Remote, names...)
}

func isSetAfter(in computeattr.Input, names ...string) bool {
	return !preset.IsBlank(valueAfter(in, names...))
}

// item is one repetition of an attribute. Its position is a path segment, or "" outside a list.
type item struct {
	computeattr.Value
	position string
}

// itemsOf returns a list's items, or else the value itself. A list may also be spelled {"0": {...}}.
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
	case has(value):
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
