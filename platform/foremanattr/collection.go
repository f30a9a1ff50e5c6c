package foremanattr

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/scalar"
)

// item is one volume or NIC. The zero item is none.
type item struct {
	position int
	fields   computeattr.Value
}

func (i item) exists() bool { return i.fields.Kind() == computeattr.Object }

func (i item) isMalformed() bool { return i.fields.Kind() > computeattr.Null && !i.exists() }

func (i item) get(field string) computeattr.Value {
	value, _ := i.fields.Get("/" + field)
	return value
}

func (i item) text(field string) string { return i.get(field).Text() }

// hasAny reports whether any of the blank-separated fields has a value.
func (i item) hasAny(fields string) bool {
	return slices.ContainsFunc(strings.Fields(fields), func(field string) bool { return i.text(field) != "" })
}

func (i item) isDeleted() bool {
	deleted, _ := scalar.Bool(i.text("_delete"))
	return deleted
}

// childrenOf returns what a collection holds in order, however it is spelled.
// An object of scalars is a lone item.
func childrenOf(collection computeattr.Value) []item {
	var items []item
	for position, fields := range collection.Items() {
		items = append(items, item{position, fields})
	}
	isLone := false
	for key, fields := range collection.Members() {
		if position, err := strconv.Atoi(key); err == nil && position >= 0 && key == strconv.Itoa(position) {
			items = append(items, item{position, fields})
		}
		isLone = isLone || fields.Kind() < computeattr.Array
	}
	if isLone && items == nil {
		return []item{{0, collection}}
	}
	slices.SortFunc(items, func(a, b item) int { return cmp.Compare(a.position, b.position) })
	return items
}

func itemsOf(collection computeattr.Value) []item {
	return slices.DeleteFunc(childrenOf(collection), func(i item) bool { return !i.exists() })
}

func valueAt(doc computeattr.Blob, path string) computeattr.Value {
	value, _ := doc.Get(path)
	return value
}

func has(doc computeattr.Blob, path string) bool {
	return valueAt(doc, path).Kind() != computeattr.Absent
}

func itemsAt(doc computeattr.Blob, path string) []item { return itemsOf(valueAt(doc, path)) }

func isOneOf(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

func isCollection(path string) bool { return isOneOf(path[1:], collections) }

// top returns the first segment of a path, as a path.
func top(path string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return "/" + first
}

// itemChange is an item as Foreman has it and as it should be. One may be none.
type itemChange struct {
	before, after item
	path          string
	// Only in a check: what the user set before, and the plan's documents.
	previous item
	input    computeattr.Input
}

// key is the item's place in a request. That of an existing item is Foreman's
// own, since it looks for a change only under the keys that it read.
func (c itemChange) key() string {
	if c.before.exists() {
		return strconv.Itoa(c.before.position)
	}
	return strconv.Itoa(c.after.position)
}

// changedItems pairs a collection's items by id, else by position, and returns
// the pairs that differ.
func changedItems(remote, merged computeattr.Blob, path string) []itemChange {
	stored := itemsAt(remote, path)
	byID, unpaired := map[string]item{}, map[int]item{}
	for _, before := range stored {
		byID[before.text("id")], unpaired[before.position] = before, before
	}
	delete(byID, "")

	var changes []itemChange
	add := func(before, after item) {
		change := itemChange{before: before, after: after}
		if change.path = path + "/" + change.key(); !before.fields.Equal(after.fields) {
			changes = append(changes, change)
		}
	}
	for _, after := range itemsAt(merged, path) {
		before, found := byID[after.text("id")]
		if !found {
			before = unpaired[after.position]
		}
		if before.exists() {
			delete(unpaired, before.position)
		}
		add(before, after)
	}
	for _, before := range stored {
		if unpaired[before.position].exists() {
			add(before, item{})
		}
	}
	return changes
}
