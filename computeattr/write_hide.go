package computeattr

import (
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

var hiddenValue = jsontree.FromString("(sensitive value)")

// possibleScopes are the scopes that a path may have been meant to have, its own
// first. A user may write a list in place of an object or the reverse, and a
// secret in it is a secret still.
type possibleScopes []*scope

func (p *planner) possibleScopesAt(at *path) possibleScopes {
	if !p.root.reaches(sensitive) {
		return nil
	}
	if at == nil {
		return possibleScopes{p.root}
	}
	return p.possibleScopesAt(at.parent).child(at.name, at.parent == nil)
}

// child takes one step. The root, and what a codec made, cannot have the wrong shape.
func (r possibleScopes) child(name string, hasItsShape bool) (children possibleScopes) {
	add := func(s *scope) {
		if s.reaches(sensitive) && !slices.Contains(children, s) {
			children = append(children, s)
		}
	}
	_, isPosition := jsontree.Position(name)
	for i, s := range r {
		own := s.child(name)
		if add(own); i == 0 && own.Cleared&sensitive != 0 {
			break
		}
		if isPosition && !hasItsShape && !s.Indexed && s.KeyedBy == nil {
			add(s)
		} else if item := s.child("0"); !isPosition && !hasItsShape && !item.Sensitive {
			add(item.child(name))
		}
	}
	return children
}

// hide returns the edit that makes a value fit to print.
func (s *scope) hide(n node) *edit { return possibleScopes{s}.hide(n, false) }

func (r possibleScopes) hide(n node, hasItsShape bool) *edit {
	if !n.IsSet() || !slices.ContainsFunc(r, func(s *scope) bool { return s.reaches(sensitive) }) {
		return nil
	}
	if slices.ContainsFunc(r, func(s *scope) bool { return s.covers(sensitive, n) }) {
		return &edit{Value: hiddenValue}
	}
	for i, s := range r {
		switch {
		case s.isWrapped(n):
			return r.hideInside(s, n)
		case i == 0 && s.shapeOf(n) > object && hasOnlyNames(n) && s.child("0").reaches(sensitive),
			!n.IsContainer() && s.Cleared&sensitive == 0 && s.child("0").Sensitive:
			return &edit{Value: hiddenValue} // it may be an item in place of the list
		}
	}
	var edits []*edit
	for i, child := range n.Children() {
		name := nameOf(n, i, child)
		if e := r.child(name, hasItsShape).hide(child, false); e != nil {
			edits = append(edits, e.At(child, name))
		}
	}
	return jsontree.Within(edits)
}

func (r possibleScopes) hideInside(s *scope, n node) *edit {
	document, err := s.unwrap(n)
	if err == nil {
		inner := r.hide(document, s.Embedded != JSON)
		if inner == nil {
			return nil
		}
		if document, err = s.wrap(inner.Apply(document), n); err == nil {
			return &edit{Value: document}
		}
	}
	return &edit{Value: hiddenValue} // there is no telling where the secret is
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
