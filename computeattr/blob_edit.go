package computeattr

import (
	"errors"
	"fmt"
	"strconv"
	"unicode/utf8"

	"github.com/computekit/computekit/internal/jsontree"
)

// With returns a copy that holds v at a JSON Pointer. v is anything that
// encoding/json writes, a [Value] or a Blob too. Missing parents become
// objects, and the index "-" appends to an array.
func (b Blob) With(pointer string, v any) (Blob, error) {
	data, err := marshal(v)
	if err != nil {
		return Blob{}, &Error{Path: pointer, Err: err}
	}
	value, fault := jsontree.Parse(data)
	if fault != nil {
		return Blob{}, &Error{Path: pointer, Err: fault.Err}
	}
	edited, err := b.edit(pointer, &jsontree.Edit{Value: value})
	if err != nil {
		return Blob{}, err
	}
	// The result may be past the limits although neither part was.
	if _, fault := jsontree.Parse([]byte(edited.String())); fault != nil {
		return Blob{}, &Error{Path: pointer, Err: fault.Err}
	}
	return edited, nil
}

// Without returns a copy that lacks the value at a JSON Pointer, if there is one.
func (b Blob) Without(pointer string) (Blob, error) {
	return b.edit(pointer, &jsontree.Edit{Remove: true})
}

func (b Blob) edit(pointer string, leaf *jsontree.Edit) (Blob, error) {
	names, err := jsontree.SplitPointer(pointer)
	switch {
	case err != nil:
	case len(names) == 0:
		err = errors.New("the pointer must name a value inside the Blob")
	case len(names) > jsontree.MaxDepth:
		err = fmt.Errorf("the pointer is deeper than the limit of %d levels", jsontree.MaxDepth)
	case !utf8.ValidString(pointer):
		err = errors.New("the pointer is invalid UTF-8")
	default:
		leaf, err = editAt(b.root(), names, leaf)
	}
	if err != nil {
		return Blob{}, &Error{Path: pointer, Err: err}
	}
	return Blob{leaf.Apply(b.root())}, nil
}

func editAt(parent jsontree.Node, names []string, leaf *jsontree.Edit) (*jsontree.Edit, error) {
	if len(names) == 0 {
		return leaf, nil
	}
	name := names[0]
	child := parent.Child(name)
	switch {
	case child.Exists():
	case leaf.Remove:
		return nil, nil
	case parent.Kind() == jsontree.Array && name != "-" && name != strconv.Itoa(parent.Len()):
		return nil, fmt.Errorf("the array has no item %s", name)
	case parent.IsSet() && !parent.IsContainer():
		return nil, fmt.Errorf("the parent of %s is a JSON %v, not an object", name, parent.Kind())
	}
	edit, err := editAt(child, names[1:], leaf)
	if edit == nil {
		return nil, err
	}
	return jsontree.Within([]*jsontree.Edit{edit.At(child, name)}), nil
}
