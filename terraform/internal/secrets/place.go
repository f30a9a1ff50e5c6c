package secrets

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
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

func (p place) isInList() bool { return slices.ContainsFunc(p, step.isItem) }

// lastItem returns the place of the innermost list item that holds this one.
func (p place) lastItem() place {
	for len(p) > 0 && !p[len(p)-1].isItem() {
		p = p[:len(p)-1]
	}
	return p
}

// String is the same for two places only if they are the same.
func (p place) String() (text string) {
	for _, s := range p {
		switch {
		case s.Position != nil:
			text += fmt.Sprintf("[%d]", *s.Position)
		case s.isItem():
			text += fmt.Sprintf("[%s]", s.Key)
		default:
			text += strconv.Quote(s.Member)
		}
	}
	return text
}

// rulePath has a star for each item, because a server may put it at any position.
func (p place) rulePath() (path string) {
	for _, s := range p {
		if s.isItem() {
			path += "/*"
		} else {
			path += rulepath.Literal(computeattr.Pointer(s.Member))
		}
	}
	return path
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
		if value.Kind() != computeattr.Object && !isListOfObjects(value) {
			found = append(found, leaf{slices.Clone(at), value})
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
				visit(append(at, next), pointer+"/"+strconv.Itoa(position), rest)
			}
		}
		for position, item := range value.Items() {
			visitItem(position, item)
		}
		for name, member := range value.Members() {
			if position, err := strconv.Atoi(name); err == nil && position >= 0 && rule.Indexed {
				visitItem(position, member)
			} else {
				visit(append(at, step{Member: name}), pointer+computeattr.Pointer(name), member)
			}
		}
	}
	root, _ := document.Get("")
	visit(nil, "", root)
	return found
}

func isListOfObjects(value computeattr.Value) (hasObject bool) {
	for _, item := range value.Items() {
		if item.Kind() == computeattr.Object {
			hasObject = true
		} else if item.Kind() != computeattr.Null {
			return false
		}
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
		pointer = d.follow(pointer, s)
	}
	value, found = d.Get(pointer)
	return pointer, value, found
}

func (d document) has(at place) bool {
	_, _, found := d.find(at)
	return found
}

// put sets the value at a place, and adds the list items that lead there.
func (d document) put(at place, value any) {
	var pointer string
	for _, s := range at {
		next := d.follow(pointer, s)
		if _, exists := d.Get(next); !exists && s.isItem() {
			next = d.addItem(pointer, s)
		}
		pointer = next
	}
	d.Set(pointer, value)
}

// follow returns the pointer to which a step leads. A key that no item has leads to position -1.
func (d document) follow(pointer string, s step) string {
	if !s.isItem() {
		return pointer + computeattr.Pointer(s.Member)
	}
	position := *cmp.Or(s.Position, new(-1))
	if list, exists := d.Get(pointer); exists && s.Position == nil {
		wrapped, _ := computeattr.Blob{}.With("/list", []computeattr.Blob{s.Key}) // The key is a document.
		wanted, _ := wrapped.Get("/list")
		positions, err := d.rules.Pair(pointer, wanted, list)
		if d.Fail(err); err == nil {
			position = positions[0]
		}
	}
	return pointer + "/" + strconv.Itoa(position)
}

// addItem adds an item to the list at pointer, after as many empty ones as its
// position needs. It returns the item's pointer.
func (d document) addItem(pointer string, s step) string {
	list, exists := d.Get(pointer)
	length := 0
	for range list.Items() {
		length++
	}
	for range list.Members() {
		length++
	}
	position := *cmp.Or(s.Position, &length)
	item := pointer + "/" + strconv.Itoa(position)
	if startsAsObject := !exists && s.InObject; startsAsObject || list.Kind() == computeattr.Object {
		d.Set(item, s.Key)
		return item
	}
	if list.Kind() != computeattr.Array {
		d.Set(pointer, []computeattr.Blob{})
	}
	for range position - length + 1 {
		d.Set(pointer+"/-", s.Key)
	}
	return item
}
