package jsontree

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/wI2L/jsondiff"
)

// MergePatch returns the edit of the object n as an RFC 7386 merge patch,
// leaving out what is quiet.
func (e *Edit) MergePatch(n Node) []byte {
	if e == nil || e.Quiet {
		return []byte("{}")
	}
	return e.appendMergePatch(nil, n)
}

func (e *Edit) appendMergePatch(out []byte, n Node) []byte {
	switch {
	case e.Remove:
		return append(out, "null"...)
	case e.Value.Exists():
		return appendReplacement(out, cmp.Or(e.Base, n), e.Value)
	case n.Kind() == Array:
		// A merge patch cannot reach into an array.
		return append(out, e.Apply(n).Raw()...)
	}
	out = append(out, '{')
	for _, child := range e.Children {
		if !child.Quiet {
			out = child.appendMergePatch(appendKey(out, child.name()), child.Target)
		}
	}
	return append(out, '}')
}

// appendReplacement writes after so that nothing of before survives the merge.
func appendReplacement(out []byte, before, after Node) []byte {
	if before.Kind() != Object || after.Kind() != Object {
		return append(out, after.Raw()...)
	}
	inBefore, inAfter := Lookup{In: before}, Lookup{In: after}
	out = append(out, '{')
	for _, member := range after.Children() {
		if member.IsSet() {
			out = appendReplacement(appendKey(out, member.Key()), inBefore.Child(member.Key()), member)
		}
	}
	for _, member := range before.Children() {
		if !inAfter.Child(member.Key()).Exists() {
			out = append(appendKey(out, member.Key()), "null"...)
		}
	}
	return append(out, '}')
}

func appendKey(out []byte, key string) []byte {
	if out[len(out)-1] != '{' {
		out = append(out, ',')
	}
	return append(append(out, Quote(key)...), ':')
}

func (e *Edit) name() string {
	if e.Target.Exists() {
		return e.Target.Key()
	}
	return e.Key
}

// JSONPatch returns the edit of n as an RFC 6902 patch, leaving out what is
// quiet. Positions come from the edit: a diff of the two documents would show
// every item after a removed one as changed.
func (e *Edit) JSONPatch(n Node) ([]byte, error) {
	builder := patchBuilder{patch: jsondiff.Patch{}}
	if e != nil && !e.Quiet {
		if err := builder.edit(e, n); err != nil {
			return nil, err
		}
	}
	return json.Marshal(builder.patch)
}

type patchBuilder struct {
	patch jsondiff.Patch
	path  []string
}

func (b *patchBuilder) pointer() string {
	return strings.Join(append([]string{""}, b.path...), "/")
}

func (b *patchBuilder) emit(op string, value Node) {
	operation := jsondiff.Operation{Type: op, Path: b.pointer()}
	if value.Exists() {
		operation.Value = json.RawMessage(value.Raw())
	}
	b.patch = append(b.patch, operation)
}

func (b *patchBuilder) edit(e *Edit, n Node) error {
	switch {
	case !n.IsSet() && e.isMoot():
	case e.Remove:
		b.emit(jsondiff.OperationRemove, Node{})
	case !n.Exists():
		b.emit(jsondiff.OperationAdd, e.Apply(n))
	case e.Value.Kind() == Object && n.Kind() == Object && !e.Base.Exists():
		return b.diff(n, e.Value)
	case e.Value.Exists() || !n.IsSet():
		b.emit(jsondiff.OperationReplace, e.Apply(n))
	default:
		return b.children(e.Children, n)
	}
	return nil
}

func (b *patchBuilder) children(edits []*Edit, n Node) error {
	name := func(e *Edit) string { return EscapeSegment(e.name()) }
	if n.Kind() == Array {
		positions := map[Node]string{{}: "-"}
		for i, item := range n.Children() {
			positions[item] = strconv.Itoa(i)
		}
		name = func(e *Edit) string { return positions[e.Target] }
		// From the last item to the first, so that a removal moves none still to edit.
		existing := len(edits)
		for existing > 0 && !edits[existing-1].Target.Exists() {
			existing--
		}
		edits = slices.Clone(edits)
		slices.Reverse(edits[:existing])
	}
	for _, child := range edits {
		if child.Quiet {
			continue
		}
		b.path = append(b.path, name(child))
		if err := b.edit(child, child.Target); err != nil {
			return err
		}
		b.path = b.path[:len(b.path)-1]
	}
	return nil
}

// diff adds the operations that turn one object into another.
func (b *patchBuilder) diff(before, after Node) error {
	patch, err := jsondiff.CompareJSON([]byte(before.Raw()), []byte(after.Raw()), jsondiff.UnmarshalFunc(unmarshalExactly))
	prefix := b.pointer()
	for _, operation := range patch {
		operation.Path = prefix + operation.Path
		b.patch = append(b.patch, operation)
	}
	return err
}

// unmarshalExactly keeps the digits that a float64 would lose.
func unmarshalExactly(data []byte, v any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(v)
}
