package foremanattr

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/preset"
)

// item is one volume or NIC. The zero item is none.
type item struct {
	position int
	fields   computeattr.Value
}

func (i item) exists() bool { return i.fields.Kind() == computeattr.Object }

func (i item) pathIn(collection string) string { return collection + "/" + strconv.Itoa(i.position) }

func (i item) get(field string) computeattr.Value { return preset.At(i.fields, "/"+field) }

func (i item) text(field string) string { return i.get(field).Text() }

// hasAny reports whether any of the blank-separated fields has a value.
func (i item) hasAny(fields string) bool {
	return slices.ContainsFunc(strings.Fields(fields), func(field string) bool { return i.text(field) != "" })
}

func (i item) isDeleted() bool { return pve.IsOn(i.text("_delete")) }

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

func itemsAt(doc computeattr.Blob, path string) []item { return itemsOf(preset.At(doc, path)) }

func isCollection(path string) bool { return preset.IsAmong(path[1:], collections) }

// top returns the first segment of a path, as a path.
func top(path string) string {
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return "/" + first
}

// byPosition returns what a collection holds, by the numbers that it gives its items.
func byPosition(doc computeattr.Blob, path string) map[int]item {
	items := map[int]item{}
	for _, child := range childrenOf(preset.At(doc, path)) {
		items[child.position] = child
	}
	return items
}

// itemChange is an item as Foreman has it, as Config has it, and as the user set it before. Each may be none.
type itemChange struct {
	before, after, previous item
	// path is the item's, and field is what changes in an item that stays.
	path, field string
	input       computeattr.Input
}

func (c itemChange) refuse(format string, args ...any) error {
	return preset.ErrorAt(c.path, format, args...)
}

// itemChecks are the refusals of a collection, by what happens to an item. Each may be nil.
type itemChecks struct{ added, edited, dropped func(itemChange) error }

// refuseAdditions is for a collection to which no update adds. It also covers an
// item whose own fields would be taken on trust.
func refuseAdditions(advice string) func(computeattr.Transition) error {
	return itemChecks{added: func(itemChange) error { return refusal(advice) }}.refuse
}

// refuse is the [computeattr.Rule.Refuse] for the collection's path.
func (checks itemChecks) refuse(t computeattr.Transition) error {
	if isCollection(t.Path) {
		return checks.refuseList(t)
	}
	field := ""
	for ; strings.Count(t.Path, "/") > 2; t = t.Parent() {
		field = path.Base(t.Path)
	}
	return checks.refuseItem(itemChange{item{fields: t.Old}, item{fields: t.New}, item{fields: t.Previous}, t.Path, field, t.Input})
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
		err = cmp.Or(err, checks.refuseItem(itemChange{after: after, path: after.pathIn(t.Path), input: t.Input}))
	}
	return err
}

func (checks itemChecks) refuseItem(c itemChange) error {
	switch was, is := c.before.exists(), c.after.exists(); {
	case !is && c.after.fields.Kind() > computeattr.Null:
		return c.refuse("an item must be a JSON object")
	case was && is && checks.edited != nil:
		return checks.edited(c)
	case !was && is && checks.added != nil:
		return checks.added(c)
	case was && !is && checks.dropped != nil:
		return checks.dropped(c)
	}
	return nil
}
