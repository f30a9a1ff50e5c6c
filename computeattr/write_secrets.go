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

// hasSecretItems is asked about a scalar, which may stand in place of a list.
func (s *scope) hasSecretItems() bool { return s.cleared&sensitive == 0 && s.child("0").Sensitive }

func (s *scope) holdsSecret(n node) bool {
	return s.reaches(sensitive) && possibleScopes{s}.hide(n, false) != nil
}

// hide returns the edit that makes a value fit to print.
func (r possibleScopes) hide(n node, hasItsShape bool) *edit {
	return concealer(func(possibleScopes, node) *edit { return &edit{Value: hiddenValue} }).inValue(r, n, hasItsShape)
}

// concealer returns the edit of a value that must be taken for a secret as a whole.
type concealer func(possibleScopes, node) *edit

func (conceal concealer) inValue(r possibleScopes, n node, hasItsShape bool) *edit {
	if !n.IsSet() || len(r) == 0 {
		return nil
	}
	if slices.ContainsFunc(r, func(s *scope) bool { return s.covers(sensitive, n) || isScalar(n) && s.hasSecretItems() }) {
		return conceal(r, n)
	}
	for i, s := range r {
		if s.isWrapped(n) {
			return conceal.inWrapped(r, s, n)
		}
		mayBeAnItem := i == 0 && s.shapeOf(n) > object && hasOnlyNames(n)
		if mayBeAnItem && s.child("0").reaches(sensitive) {
			return conceal(r, n)
		}
	}
	return conceal.inChildren(r, n, hasItsShape)
}

// inWrapped conceals the whole if that cannot be taken apart or put together, since
// there is then no telling where the secret is.
func (conceal concealer) inWrapped(r possibleScopes, wrapper *scope, n node) *edit {
	if document, err := wrapper.unwrap(n); err == nil {
		inner := conceal.inValue(r, document, wrapper.Embedded != JSON)
		if inner == nil {
			return nil
		}
		if wrapped, err := wrapper.wrap(inner.Apply(document), n); err == nil {
			return &edit{Value: wrapped}
		}
	}
	return conceal(r, n)
}

func (conceal concealer) inChildren(r possibleScopes, n node, hasItsShape bool) *edit {
	var edits []*edit
	for i, child := range n.Children() {
		name := n.NameOf(i, child)
		if e := conceal.inValue(r.child(name, hasItsShape), child, false); e != nil {
			edits = append(edits, e.At(child, name))
		}
	}
	return jsontree.Within(edits)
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
	top := place{scope: r.rootScope(), walk: &walk{}}
	var redact concealer
	redact = func(at possibleScopes, n node) *edit {
		if n.IsContainer() {
			return redact.inChildren(at, n, false)
		}
		value, fault := parseValue(replace(Value{n}))
		if fault != nil {
			top.fail(fault.Err)
		}
		if fault != nil || value.Raw() == n.Raw() {
			return nil
		}
		return &edit{Value: value}
	}
	return top.result(redact.inChildren(possibleScopes{top.scope}, document.root(), true).Apply(document.root()))
}
