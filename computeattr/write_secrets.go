package computeattr

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

var hiddenValue = jsontree.FromString("(sensitive value)")

// possibleScopes are the scopes that a path may have been meant to have, its own
// first. A user may write a list in place of an object or the reverse, and a
// secret in it is a secret still.
type possibleScopes []*scope

// possibleScopes returns those that may hold a secret.
func (p *place) possibleScopes() possibleScopes {
	if p.parent != nil {
		return p.parent.possibleScopes().child(p.name, p.parent.parent == nil)
	} else if p.reaches(sensitive) {
		return possibleScopes{p.scope}
	}
	return nil
}

// child takes one step. The root, and what a codec made, cannot have the wrong shape.
func (r possibleScopes) child(name string, hasItsShape bool) (children possibleScopes) {
	add := func(s *scope) {
		if s.reaches(sensitive) && !slices.Contains(children, s) {
			children = append(children, s)
		}
	}
	isItem := isPosition(name)
	for i, s := range r {
		own := s.child(name)
		add(own)
		if i == 0 && own.cleared&sensitive != 0 {
			break
		}
		if isItem && !hasItsShape && !s.Indexed && s.KeyedBy == nil {
			add(s)
		} else if item := s.child("0"); !isItem && !hasItsShape && !item.Sensitive {
			add(item.child(name))
		}
	}
	return children
}

// editChildren gathers the edits of a container's children.
func (r possibleScopes) editChildren(n node, hasItsShape bool, editOf func(possibleScopes, node) *edit) *edit {
	var edits []*edit
	for i, child := range n.Children() {
		name := n.NameOf(i, child)
		if e := editOf(r.child(name, hasItsShape), child); e != nil {
			edits = append(edits, e.At(child, name))
		}
	}
	return jsontree.Within(edits)
}

// editInside edits the document in a wrapped value. If that cannot be taken apart
// or put together it fails, since there is then no telling where the secret is.
func (s *scope) editInside(n node, editOf func(document node, hasItsShape bool) *edit) (_ *edit, ok bool) {
	document, err := s.unwrap(n)
	if err != nil {
		return nil, false
	}
	inner := editOf(document, s.Embedded != JSON)
	if inner == nil {
		return nil, true
	}
	wrapped, err := s.wrap(inner.Apply(document), n)
	return &edit{Value: wrapped}, err == nil
}

// hasSecretItems is asked about a scalar, which may stand in place of a list.
func (s *scope) hasSecretItems() bool { return s.cleared&sensitive == 0 && s.child("0").Sensitive }

// holdsSecret reports whether any part of n is sensitive.
func (s *scope) holdsSecret(n node) bool {
	return s.reaches(sensitive) && possibleScopes{s}.hide(n, false) != nil
}

// hide returns the edit that makes a value fit to print.
func (r possibleScopes) hide(n node, hasItsShape bool) *edit {
	if !n.IsSet() || len(r) == 0 {
		return nil
	}
	whole := &edit{Value: hiddenValue}
	if slices.ContainsFunc(r, func(s *scope) bool { return s.covers(sensitive, n) }) {
		return whole
	}
	for i, s := range r {
		if s.isWrapped(n) {
			if inner, ok := s.editInside(n, r.hide); ok {
				return inner
			}
			return whole
		}
		mayBeAnItem := i == 0 && s.shapeOf(n) > object && hasOnlyNames(n)
		if mayBeAnItem && s.child("0").reaches(sensitive) || isScalar(n) && s.hasSecretItems() {
			return whole
		}
	}
	return r.editChildren(n, hasItsShape, func(at possibleScopes, child node) *edit { return at.hide(child, false) })
}

// keysMayBeSecret reports whether a path into this string could give a secret
// away: a bare word is read as a key, and so is base64 before its padding.
func (s *scope) keysMayBeSecret(document node) bool {
	if s.Embedded != Properties || !s.Sensitive {
		return false
	}
	for _, member := range document.Children() {
		if strings.Trim(member.Text(), "=") == "" {
			return true
		}
	}
	return false
}

// Redact returns document with each [Rule.Sensitive] string, number and boolean
// replaced by the JSON that replace returns for it. Objects and lists keep their
// shape, and an embedded string keeps its other parts. It is for a provider that
// stores a read, and must keep the server's secrets out of it.
func (r Rules) Redact(document Blob, replace func(secret Value) json.RawMessage) (Blob, error) {
	x := redactor{replace: replace}
	edits := possibleScopes{r.rootScope()}.editChildren(document.root(), true, x.redact)
	if x.err != nil {
		return Blob{}, x.err
	}
	return Blob{edits.Apply(document.root())}, nil
}

type redactor struct {
	replace func(Value) json.RawMessage
	err     error
}

func (x *redactor) redact(at possibleScopes, n node) *edit {
	inChildren := func(container node, hasItsShape bool) *edit { return at.editChildren(container, hasItsShape, x.redact) }
	if !n.IsSet() || len(at) == 0 {
		return nil
	} else if n.IsContainer() {
		return inChildren(n, false)
	}
	if !slices.ContainsFunc(at, func(s *scope) bool { return s.Sensitive || s.hasSecretItems() }) {
		i := slices.IndexFunc(at, func(s *scope) bool { return s.isWrapped(n) })
		if i < 0 {
			return nil
		}
		if inner, ok := at[i].editInside(n, inChildren); ok {
			return inner
		}
	}
	text := x.replace(Value{n})
	if string(text) == n.Raw() {
		return nil
	}
	value, fault := parseValue(text)
	if fault != nil {
		x.err = &Error{Err: fault.Err}
		return nil
	}
	return &edit{Value: value}
}
