package jsontree

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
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
	patch, err := e.appendOperations(jsondiff.Patch{}, "", n)
	if err != nil {
		return nil, err
	}
	return json.Marshal(patch)
}

func (e *Edit) appendOperations(patch jsondiff.Patch, at jsontext.Pointer, n Node) (_ jsondiff.Patch, err error) {
	switch {
	case e == nil || e.Quiet || !n.IsSet() && e.isMoot():
		return patch, nil
	case e.Remove:
		return append(patch, jsondiff.Operation{Type: jsondiff.OperationRemove, Path: string(at)}), nil
	case e.Value.Kind() == Object && n.Kind() == Object && !e.Base.Exists():
		diff, err := jsondiff.CompareJSON([]byte(n.Raw()), []byte(e.Value.Raw()), jsondiff.UnmarshalFunc(unmarshalExactly))
		for i := range diff {
			diff[i].Path = string(at) + diff[i].Path
		}
		return append(patch, diff...), err
	case e.Value.Exists() || !n.IsSet():
		operation := jsondiff.Operation{Type: jsondiff.OperationReplace, Path: string(at), Value: json.RawMessage(e.Apply(n).Raw())}
		if !n.Exists() {
			operation.Type = jsondiff.OperationAdd
		}
		return append(patch, operation), nil
	}

	edits, positions := e.Children, map[Node]string{}
	if n.Kind() == Array {
		positions[Node{}] = "-"
		for i, item := range n.Children() {
			positions[item] = strconv.Itoa(i)
		}
		// From the last item to the first, so that a removal moves none still to edit.
		edits = slices.SortedStableFunc(slices.Values(edits), func(a, b *Edit) int { return cmp.Compare(b.Target.at, a.Target.at) })
	}
	for _, child := range edits {
		name := cmp.Or(positions[child.Target], child.name())
		if patch, err = child.appendOperations(patch, at.AppendToken(name), child.Target); err != nil {
			break
		}
	}
	return patch, err
}

// unmarshalExactly keeps the digits that a float64 would lose.
func unmarshalExactly(data []byte, v any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decoder.Decode(v)
}
