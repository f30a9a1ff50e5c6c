package foremanattr

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// item is one volume or NIC. The zero item is none.
type item struct {
	position int
	fields   computeattr.Value
}

func (i item) exists() bool { return i.fields.Kind() == computeattr.Object }

func (i item) pathIn(collection string) string { return collection + "/" + strconv.Itoa(i.position) }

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
	deleted, _ := preset.Bool(i.text("_delete"))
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

// byPosition returns what a collection holds, by the numbers that it gives its items.
func byPosition(doc computeattr.Blob, path string) map[int]item {
	items := map[int]item{}
	for _, child := range childrenOf(valueAt(doc, path)) {
		items[child.position] = child
	}
	return items
}

// itemChange is an item as Foreman has it and as Config has it. One may be none.
type itemChange struct {
	before, after item
	// previous is what the user set before.
	previous item
	path     string
	input    computeattr.Input
}

// itemChecks are the refusals of a collection, by what happens to an item. Each may be nil.
type itemChecks struct {
	added   func(itemChange) error
	edited  func(field string, change itemChange) error
	dropped func(itemChange) error
}

// refuse is the [computeattr.Rule.Refuse] for the collection's path.
func (checks itemChecks) refuse(t computeattr.Transition) error {
	if isCollection(t.Path) {
		return checks.refuseList(t)
	}
	field := ""
	for ; strings.Count(t.Path, "/") > 2; t = t.Parent() {
		field = t.Path[strings.LastIndex(t.Path, "/")+1:]
	}
	return checks.refuseItem(field, itemChange{
		before: item{fields: t.Old}, after: item{fields: t.New}, previous: item{fields: t.Previous}, path: t.Path, input: t.Input,
	})
}

func (checks itemChecks) refuseList(t computeattr.Transition) (err error) {
	switch kind := t.New.Kind(); {
	case kind == computeattr.Absent:
		return nil
	case kind < computeattr.Array:
		return errors.New(`must be a list of items, as an array or as {"0": …}`)
	case len(itemsOf(t.Old)) > 0:
		return refusal(ignores + "no update moves an item, so keep the VM's order")
	}
	for _, after := range childrenOf(t.New) {
		err = cmp.Or(err, checks.refuseItem("", itemChange{after: after, path: after.pathIn(t.Path), input: t.Input}))
	}
	return err
}

func (checks itemChecks) refuseItem(field string, c itemChange) error {
	switch was, is := c.before.exists(), c.after.exists(); {
	case !is && c.after.fields.Kind() > computeattr.Null:
		return preset.ErrorAt(c.path, "an item must be a JSON object")
	case was && is && checks.edited != nil:
		return checks.edited(field, c)
	case !was && is && checks.added != nil:
		return checks.added(c)
	case was && !is && checks.dropped != nil:
		return checks.dropped(c)
	}
	return nil
}
