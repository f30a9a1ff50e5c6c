package foremanattr

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/fault"
)

// itemChecks are the refusals of a collection, by what happens to an item. Each
// may be nil, and sees Config's item as the one after.
type itemChecks struct {
	added   func(itemChange) error
	edited  func(field string, change itemChange) error
	dropped func(itemChange) error
}

// refuse is the [computeattr.Rule.Refuse] for the collection's path.
func (checks itemChecks) refuse(t computeattr.Transition) (err error) {
	names := strings.SplitN(t.Path, "/", 4)[1:]
	if len(names) == 1 {
		if kind := t.New.Kind(); kind != computeattr.Absent && kind < computeattr.Array {
			return fault.At(t.Path, `must be a list of items, as an array or as {"0": …}`)
		}
		for _, change := range wholeItems(t) {
			err = cmp.Or(err, checks.whole(change))
		}
		return err
	}
	for strings.Count(t.Path, "/") > 2 {
		t = t.Parent()
	}
	change := itemChange{item{fields: t.Old}, item{fields: t.New}, t.Path, item{fields: t.Previous}, t.Input}
	switch {
	case len(names) == 2 || change.after.isMalformed():
		return checks.whole(change)
	case checks.edited != nil && change.before.exists() && change.after.exists():
		return checks.edited(names[2], change)
	}
	return nil
}

func (checks itemChecks) whole(change itemChange) error {
	switch {
	case change.after.isMalformed():
		return fault.At(change.path, "an item must be a JSON object")
	case checks.added != nil && change.after.exists():
		return checks.added(change)
	case checks.dropped != nil && !change.after.exists():
		return checks.dropped(change)
	}
	return nil
}

// wholeItems returns the items of a collection that comes or goes as one change.
func wholeItems(t computeattr.Transition) []itemChange {
	var changes []itemChange
	pathOf := func(i item) string { return t.Path + "/" + strconv.Itoa(i.position) }
	for _, after := range childrenOf(t.New) {
		changes = append(changes, itemChange{after: after, path: pathOf(after), input: t.Input})
	}
	named := map[string]item{}
	for _, previous := range itemsOf(t.Previous) {
		named[slotOf(previous)] = previous
	}
	for _, before := range itemsOf(t.Old) {
		changes = append(changes, itemChange{before: before, previous: named[slotOf(before)], path: pathOf(before), input: t.Input})
	}
	return changes
}
