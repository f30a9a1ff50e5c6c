package computeattr

import (
	"cmp"
	"errors"
	"fmt"
	"unicode/utf8"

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

// Editor makes any number of edits to a copy of a [Blob], in linear time. It
// keeps its first error, which [Editor.Blob] returns, so the steps need no checks.
// The zero Editor edits {}. It is not safe for concurrent use.
type Editor struct {
	tree *jsontree.Draft
	err  error
}

// Edit returns an Editor of a copy of b.
func (b Blob) Edit() *Editor { return &Editor{tree: jsontree.NewDraft(b.root())} }

// Set puts v at a JSON Pointer. v is anything that encoding/json writes, a
// [Value] or a Blob too. Missing parents become objects, and the index "-"
// appends to an array.
func (e *Editor) Set(pointer string, v any) {
	e.edit(pointer, func(names []string) error {
		data, err := marshal(v)
		if err != nil {
			return err
		}
		value, fault := jsontree.Parse(data)
		if fault != nil {
			return fault.Err
		}
		return e.root().Set(names, value)
	})
}

// Remove takes out the value at a JSON Pointer, if there is one.
func (e *Editor) Remove(pointer string) {
	e.edit(pointer, func(names []string) error {
		e.root().Remove(names)
		return nil
	})
}

// Get returns the value that is now at a JSON Pointer, as [Blob.Get] does.
func (e *Editor) Get(pointer string) (Value, bool) {
	names, err := SplitPointer(pointer)
	if found := e.root().Find(names).Node(); err == nil && found.IsSet() {
		return Value{found}, true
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
	edited, fault := jsontree.Parse([]byte(e.root().Node().Raw()))
	if fault != nil {
		return Blob{}, &Error{Path: blamed, Err: fault.Err}
	}
	return Blob{edited}, nil
}

func (e *Editor) root() *jsontree.Draft {
	if e.tree == nil {
		e.tree = jsontree.NewDraft(jsontree.EmptyObject)
	}
	return e.tree
}

func (e *Editor) edit(pointer string, apply func(names []string) error) {
	names, err := SplitPointer(pointer)
	switch {
	case e.err != nil || err != nil:
	case len(names) == 0:
		err = errors.New("the pointer must name a value inside the Blob")
	case len(names) > jsontree.MaxDepth:
		err = fmt.Errorf("the pointer is deeper than the limit of %d levels", jsontree.MaxDepth)
	case !utf8.ValidString(pointer):
		err = errors.New("the pointer is invalid UTF-8")
	default:
		err = apply(names)
	}
	if err != nil {
		e.Fail(&Error{Path: pointer, Err: err})
	}
}
