package secrets

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// A place says where a value lies. Unlike a JSON Pointer it holds in every document,
// because it names the item of a keyed list by its key.
type place []step

// A step goes to a member, to the item at a position, or to the item with a key.
type step struct {
	Member   string           `json:"member,omitempty"`
	Position *int             `json:"position,omitempty"`
	Key      computeattr.Blob `json:"key,omitzero"`
	// InObject says that the item's list was spelled as {"0": …}.
	InObject bool `json:"in_object,omitempty"`
}

func (s step) isItem() bool { return s.Position != nil || !s.Key.IsEmpty() }

func (p place) then(s step) place { return append(slices.Clip(p), s) }

func (p place) isInList() bool { return len(p.lastItem()) > 0 }

// lastItem returns the place of the innermost list item that holds this one, if any does.
func (p place) lastItem() place {
	for len(p) > 0 && !p[len(p)-1].isItem() {
		p = p[:len(p)-1]
	}
	return p
}

// String is the same for two places only if they are the same.
func (p place) String() string {
	var text strings.Builder
	for _, s := range p {
		switch {
		case s.Position != nil:
			fmt.Fprintf(&text, "[%d]", *s.Position)
		case s.isItem():
			fmt.Fprintf(&text, "[%s]", s.Key)
		default:
			fmt.Fprintf(&text, "%q", s.Member)
		}
	}
	return text.String()
}

// rulePath has a star for each item, because a server may put it at any position.
func (p place) rulePath() string {
	var path strings.Builder
	for _, s := range p {
		if s.isItem() {
			path.WriteString("/*")
		} else {
			path.WriteString(strings.ReplaceAll(computeattr.Pointer(s.Member), "*", "~2"))
		}
	}
	return path.String()
}

// inRemote returns the place with the positions that its items have in a read. The
// lists are those of [computeattr.Rules.Items] for config.
func (p place) inRemote(config document, lists map[string][]computeattr.Item) place {
	moved := slices.Clone(p)
	for i, s := range p {
		list, _, _ := config.find(p[:i])
		for _, item := range lists[list] {
			if s.Position != nil && *s.Position == item.Config {
				moved[i].Position = &item.Remote
			}
		}
	}
	return moved
}

// A leaf is a string, a number, a boolean, or a list that does not consist of objects.
type leaf struct {
	place place
	value computeattr.Value
}

// leavesOf returns a document's leaves, but not those that make up the key of an
// item. An item of a keyed list that lacks its key is known by its position.
func leavesOf(rules computeattr.Rules, document computeattr.Blob) (found []leaf) {
	var visit func(at place, pointer string, value computeattr.Value)
	visit = func(at place, pointer string, value computeattr.Value) {
		if !hasLeavesInside(value) {
			found = append(found, leaf{at, value})
			return
		}
		rule := rules.At(pointer)
		visitItem := func(position int, item computeattr.Value) {
			key, rest := splitKey(rule.KeyedBy, item)
			next := step{Key: key, InObject: value.Kind() == computeattr.Object}
			if key.IsEmpty() {
				next.Position = &position
			}
			if item.Kind() != computeattr.Null {
				visit(at.then(next), pointer+"/"+strconv.Itoa(position), rest)
			}
		}
		for position, item := range value.Items() {
			visitItem(position, item)
		}
		for name, member := range value.Members() {
			if position, err := strconv.Atoi(name); err == nil && position >= 0 && rule.Indexed {
				visitItem(position, member)
			} else {
				visit(at.then(step{Member: name}), pointer+computeattr.Pointer(name), member)
			}
		}
	}
	root, _ := document.Get("")
	visit(nil, "", root)
	return found
}

func hasLeavesInside(value computeattr.Value) bool {
	hasObject := value.Kind() == computeattr.Object
	for _, item := range value.Items() {
		if item.Kind() != computeattr.Object && item.Kind() != computeattr.Null {
			return false
		}
		hasObject = hasObject || item.Kind() == computeattr.Object
	}
	return hasObject
}

// splitKey parts an item into the members that are its key, and the others.
func splitKey(keyedBy []string, item computeattr.Value) (computeattr.Blob, computeattr.Value) {
	whole, err := computeattr.From(item)
	if keyedBy == nil || err != nil {
		return computeattr.Blob{}, item
	}
	key, rest := computeattr.Blob{}.Edit(), whole.Edit()
	for _, name := range keyedBy {
		pointer := computeattr.Pointer(name)
		if _, isMember := item.Get(pointer); !isMember && strings.HasPrefix(name, "/") {
			pointer = name
		}
		if value, ok := item.Get(pointer); ok {
			key.Set(pointer, value)
			rest.Remove(pointer)
		}
	}
	keyMembers, _ := key.Blob() // Its parts came from a document.
	others, _ := rest.Get("")
	return keyMembers, others
}

// A document is one that is being edited by places.
type document struct {
	*computeattr.Editor
	rules computeattr.Rules
}

// find returns the pointer of a place, and the value there if there is one.
func (d document) find(at place) (pointer string, value computeattr.Value, found bool) {
	for _, s := range at {
		name, exists := d.child(pointer, s)
		if !exists {
			return "", computeattr.Value{}, false
		}
		pointer += computeattr.Pointer(name)
	}
	value, found = d.Get(pointer)
	return pointer, value, found
}

// put sets the value at a place, and adds the list items that lead there.
func (d document) put(at place, value any) {
	var pointer string
	for _, s := range at {
		name, exists := d.child(pointer, s)
		if !exists && s.isItem() {
			name = d.addItem(pointer, s)
		}
		pointer += computeattr.Pointer(name)
	}
	d.Set(pointer, value)
}

// child returns the name or position to which a step leads from a pointer.
func (d document) child(pointer string, s step) (name string, exists bool) {
	name = s.Member
	if s.Position != nil {
		name = strconv.Itoa(*s.Position)
	} else if s.isItem() {
		name = d.positionOf(pointer, s.Key)
	}
	_, exists = d.Get(pointer + computeattr.Pointer(name))
	return name, exists
}

// positionOf returns where the list at pointer has the item with a key, or "-1".
func (d document) positionOf(pointer string, key computeattr.Blob) string {
	list, _ := d.Get(pointer)
	wrapped, _ := computeattr.Blob{}.With("/list", []computeattr.Blob{key}) // The key is a document.
	wanted, _ := wrapped.Get("/list")
	positions, err := d.rules.Pair(pointer, wanted, list)
	d.Fail(err)
	if err != nil {
		return "-1"
	}
	return strconv.Itoa(positions[0])
}

// addItem adds an item to the list at pointer, after as many empty ones as its position needs.
func (d document) addItem(pointer string, s step) (name string) {
	list, exists := d.Get(pointer)
	length := 0
	for range list.Items() {
		length++
	}
	for range list.Members() {
		length++
	}
	position := *cmp.Or(s.Position, &length)
	name = strconv.Itoa(position)
	startsAsObject := !exists && s.InObject
	if list.Kind() == computeattr.Object || startsAsObject {
		d.Set(pointer+"/"+name, s.Key)
		return name
	}
	if list.Kind() != computeattr.Array {
		d.Set(pointer, []computeattr.Blob{})
	}
	for range position - length + 1 {
		d.Set(pointer+"/-", s.Key)
	}
	return name
}
