package computeattr

import (
	"encoding/json"
	"slices"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// Redact returns document with each [Rule.Sensitive] string, number and boolean
// replaced by the JSON that replace returns for it. Objects and lists keep their
// shape, and an embedded string keeps its other parts. It is for a provider that
// stores a read, and must keep the server's secrets out of it.
func (r Rules) Redact(document Blob, replace func(secret Value) json.RawMessage) (Blob, error) {
	redactor := redactor{replace: replace}
	edits := redactor.inChildren(possibleScopes{r.rootScope()}, document.root(), true)
	if redactor.err != nil {
		return Blob{}, &Error{Err: redactor.err}
	}
	return Blob{edits.Apply(document.root())}, nil
}

type redactor struct {
	replace func(Value) json.RawMessage
	err     error
}

func (x *redactor) inValue(at possibleScopes, n node) *edit {
	if !n.IsSet() || len(at) == 0 {
		return nil
	}
	if n.IsContainer() {
		return x.inChildren(at, n, false)
	}
	// A scalar may stand in place of a list whose items are secret.
	isSecret := func(s *scope) bool { return s.Sensitive || s.Cleared&sensitive == 0 && s.child("0").Sensitive }
	if slices.ContainsFunc(at, isSecret) {
		return x.whole(n)
	}
	if i := slices.IndexFunc(at, func(s *scope) bool { return s.isWrapped(n) }); i >= 0 {
		return x.inString(at, at[i], n)
	}
	return nil
}

func (x *redactor) inChildren(at possibleScopes, n node, hasItsShape bool) *edit {
	var edits []*edit
	for i, child := range n.Children() {
		name := nameOf(n, i, child)
		if e := x.inValue(at.child(name, hasItsShape), child); e != nil {
			edits = append(edits, e.At(child, name))
		}
	}
	return jsontree.Within(edits)
}

// inString redacts the parts of an embedded string. If that cannot be taken apart
// or put together, there is no telling where the secret is, so all of it goes.
func (x *redactor) inString(at possibleScopes, format *scope, n node) *edit {
	parts, err := format.unwrap(n)
	if err != nil {
		return x.whole(n)
	}
	edits := x.inChildren(at, parts, format.Embedded != JSON)
	if edits == nil {
		return nil
	}
	text, err := format.wrap(edits.Apply(parts), n)
	if err != nil {
		return x.whole(n)
	}
	return &edit{Value: text}
}

func (x *redactor) whole(secret node) *edit {
	text := x.replace(Value{secret})
	if string(text) == secret.Raw() {
		return nil
	}
	value, fault := jsontree.Parse(text)
	if fault != nil {
		x.err = fault.Err
		return nil
	}
	return &edit{Value: value}
}
