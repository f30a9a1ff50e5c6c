package computeattr

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// With returns a copy that holds v at a JSON Pointer, as [Editor.Set] puts it.
// For more than a few values, use [Blob.Edit].
func (b Blob) With(pointer string, v any) (Blob, error) {
	e := b.Edit()
	e.Set(pointer, v)
	return e.blob(pointer)
}

// Without returns a copy that lacks the value at a JSON Pointer, if there is one.
func (b Blob) Without(pointer string) (Blob, error) {
	e := b.Edit()
	e.Remove(pointer)
	return e.Blob()
}

// Overlay layers documents, such as defaults, then a profile, then a host.
// Objects merge key by key. Any other value in a later layer wins whole, false,
// 0, "" and [] included; null sets nothing. Keys keep the order in which they
// first appear.
func Overlay(layers ...Blob) (Blob, error) {
	var e Editor
	for _, layer := range layers {
		e.root().overlay(layer.root())
	}
	return e.Blob()
}

// Editor makes any number of edits to a copy of a [Blob], in linear time. It
// keeps its first error, which [Editor.Blob] returns, so the steps need no checks.
// The zero Editor edits {}. It is not safe for concurrent use.
type Editor struct {
	draft *draft
	err   error
}

func (e *Editor) root() *draft {
	if e.draft == nil {
		e.draft = &draft{}
	}
	return e.draft
}

// Edit returns an Editor of a copy of b.
func (b Blob) Edit() *Editor { return &Editor{draft: &draft{value: b.node}} }

// Set puts v at a JSON Pointer. v is anything that encoding/json writes, a
// [Value] or a Blob too. Missing parents become objects, and the index "-"
// appends to an array.
func (e *Editor) Set(pointer string, v any) {
	if names, ok := e.namesOf(pointer); ok {
		if err := e.root().set(names, v); err != nil {
			e.Fail(&Error{Path: pointer, Err: err})
		}
	}
}

// Remove takes out the value at a JSON Pointer, if there is one.
func (e *Editor) Remove(pointer string) {
	if names, ok := e.namesOf(pointer); ok {
		e.root().find(names[:len(names)-1]...).remove(names[len(names)-1])
	}
}

// Get returns the value that is now at a JSON Pointer, as [Blob.Get] does.
func (e *Editor) Get(pointer string) (Value, bool) {
	names, err := SplitPointer(pointer)
	if found := e.root().find(names...); err == nil && found != nil && found.value.Kind() != jsontree.Null {
		return Value{found.current()}, true
	}
	return Value{}, false
}

// Fail records an error of your own, unless it is nil or there is an earlier one.
func (e *Editor) Fail(err error) { e.err = cmp.Or(e.err, err) }

// Err returns the first error so far.
func (e *Editor) Err() error { return e.err }

// Blob returns the edited document, or the first error.
func (e *Editor) Blob() (Blob, error) { return e.blob("") }

func (e *Editor) blob(blamed string) (Blob, error) {
	if e.err != nil {
		return Blob{}, e.err
	}
	// The result may be past the limits although no part was.
	edited, fault := parseValue([]byte(e.root().current().Raw()))
	if fault != nil {
		return Blob{}, &Error{Path: blamed, Err: fault.Err}
	}
	return Blob{edited}, nil
}

// namesOf splits the pointer of an edit. It fails after any error, too.
func (e *Editor) namesOf(pointer string) (_ []string, ok bool) {
	names, err := SplitPointer(pointer)
	switch {
	case err != nil:
	case len(names) == 0:
		err = errors.New("the pointer must name a value inside the Blob")
	case len(names) > jsontree.MaxDepth:
		err = fmt.Errorf("the pointer is deeper than the limit of %d levels", jsontree.MaxDepth)
	}
	if err != nil {
		e.Fail(&Error{Path: pointer, Err: err})
	}
	return names, e.err == nil
}

// draft is a value that is edited in place. A container is taken apart when a
// path first enters it, so many edits cost no more than one reading.
type draft struct {
	value    node // It is absent once removed, and at the top of an empty document.
	rawKey   string
	children []*draft
	members  map[string]*draft // It is nil until the value is taken apart.
}

func (d *draft) reset(value node) { *d = draft{value: value, rawKey: d.rawKey} }

func (d *draft) find(names ...string) *draft {
	if d == nil || len(names) == 0 {
		return d
	}
	if d.members == nil {
		d.members = map[string]*draft{}
		for _, child := range d.value.Children() {
			part := &draft{value: child, rawKey: child.RawKey()}
			d.children = append(d.children, part)
			if d.value.IsObject() {
				d.members[child.Key()] = part
			}
		}
	}
	if position, ok := jsontree.Position(names[0]); ok && d.value.IsArray() && position < len(d.children) {
		return d.children[position].find(names[1:]...)
	}
	return d.members[names[0]].find(names[1:]...)
}

// member returns an object's member, which it adds if need be.
func (d *draft) member(key string) *draft {
	if d.find(key) == nil {
		d.members[key] = &draft{rawKey: jsontree.Quote(key) + ":"}
		d.children = append(d.children, d.members[key])
	}
	return d.members[key]
}

func (d *draft) set(names []string, v any) error {
	data, err := marshal(v)
	if err != nil {
		return err
	}
	value, fault := parseValue(data)
	if fault != nil {
		return fault.Err
	}
	for _, name := range names {
		if !d.value.IsSet() {
			d.reset(jsontree.EmptyObject)
		}
		switch child, kind := d.find(name), Kind(d.value.Kind()); {
		case child != nil:
			d = child
		case kind == Object:
			d = d.member(name)
		case kind != Array:
			return fmt.Errorf("the parent of %s is a JSON %v, not an object", name, kind)
		case name != "-" && name != strconv.Itoa(len(d.children)):
			return fmt.Errorf("the array has no item %s", name)
		default:
			d.children = append(d.children, &draft{})
			d = d.children[len(d.children)-1]
		}
	}
	d.reset(value)
	return nil
}

func (d *draft) remove(name string) {
	if child := d.find(name); child != nil {
		child.reset(node{})
		delete(d.members, name)
		if d.value.IsArray() {
			d.children = slices.Delete(d.children, positionOf(name), positionOf(name)+1)
		}
	}
}

func (d *draft) overlay(value node) {
	if !value.IsObject() {
		d.reset(value)
		return
	}
	if !d.value.IsObject() {
		d.reset(jsontree.EmptyObject)
	}
	for key, member := range (Value{value}).Members() {
		d.member(key).overlay(member.node)
	}
}

func (d *draft) current() node {
	if d.children == nil {
		return cmp.Or(d.value, jsontree.EmptyObject)
	}
	var out strings.Builder
	d.write(&out)
	return jsontree.FromCompact(out.String())
}

func (d *draft) write(out *strings.Builder) {
	raw := d.value.Raw()
	if d.children == nil {
		out.WriteString(raw)
		return
	}
	out.WriteByte(raw[0])
	separator := ""
	for _, child := range d.children {
		if child.value.Exists() {
			out.WriteString(separator + child.rawKey)
			child.write(out)
			separator = ","
		}
	}
	out.WriteByte(raw[len(raw)-1])
}
