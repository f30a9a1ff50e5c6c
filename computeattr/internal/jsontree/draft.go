package jsontree

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Draft is a value that is edited in place, by path. A container is taken apart
// when a path first enters it, so many edits cost no more than one reading.
type Draft struct {
	value     Node   // absent once removed
	quotedKey string // with its colon, for a member
	isOpen    bool
	children  []*Draft
	members   map[string]*Draft
}

// NewDraft returns a Draft that holds value.
func NewDraft(value Node) *Draft { return &Draft{value: value} }

func (d *Draft) open() {
	if d.isOpen {
		return
	}
	d.isOpen = true
	if d.value.Kind() == Object {
		d.members = make(map[string]*Draft, d.value.Len())
	}
	for _, child := range d.value.Children() {
		s := child.doc.spans[child.at]
		draft := &Draft{value: child, quotedKey: child.doc.text[s.key:s.start]}
		if d.children = append(d.children, draft); d.members != nil {
			d.members[child.Key()] = draft
		}
	}
}

// Find returns the Draft at a path, or nil.
func (d *Draft) Find(names []string) *Draft {
	for _, name := range names {
		if d == nil {
			break
		}
		d.open()
		if position, ok := Position(name); ok && d.members == nil && position < len(d.children) {
			d = d.children[position]
		} else {
			d = d.members[name]
		}
	}
	return d
}

// Set puts value at a path. Missing parents become objects, and "-" appends to an array.
func (d *Draft) Set(names []string, value Node) error {
	for _, name := range names {
		if !d.value.IsSet() {
			*d = Draft{value: EmptyObject, quotedKey: d.quotedKey}
		}
		child := d.Find([]string{name})
		switch kind := d.value.Kind(); {
		case child != nil:
		case kind == Object:
			child = &Draft{quotedKey: Quote(name) + ":"}
			d.children, d.members[name] = append(d.children, child), child
		case kind != Array:
			return fmt.Errorf("the parent of %s is a JSON %v, not an object", name, kind)
		case name != "-" && name != strconv.Itoa(len(d.children)):
			return fmt.Errorf("the array has no item %s", name)
		default:
			child = &Draft{}
			d.children = append(d.children, child)
		}
		d = child
	}
	*d = Draft{value: value, quotedKey: d.quotedKey}
	return nil
}

// Remove takes out the value at a path, if there is one.
func (d *Draft) Remove(names []string) {
	last := len(names) - 1
	parent := d.Find(names[:last])
	child := parent.Find(names[last:])
	if child == nil {
		return
	}
	*child = Draft{}
	if delete(parent.members, names[last]); parent.members == nil {
		position, _ := Position(names[last])
		parent.children = slices.Delete(parent.children, position, position+1)
	}
}

// Node returns the value as it is now.
func (d *Draft) Node() Node {
	switch {
	case d == nil:
		return Node{}
	case !d.isOpen:
		return d.value
	}
	var out strings.Builder
	d.write(&out)
	return FromCompact(out.String())
}

func (d *Draft) write(out *strings.Builder) {
	raw := d.value.Raw()
	if !d.isOpen || !d.value.IsContainer() {
		out.WriteString(raw)
		return
	}
	out.WriteByte(raw[0])
	separator := ""
	for _, child := range d.children {
		if child.value.Exists() {
			out.WriteString(separator + child.quotedKey)
			child.write(out)
			separator = ","
		}
	}
	out.WriteByte(raw[len(raw)-1])
}
