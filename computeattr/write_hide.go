package computeattr

import (
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

var hiddenValue = jsontree.FromString("(sensitive value)")

// hide returns the edit that makes a value fit to print.
func (s *scope) hide(n node) *edit {
	switch {
	case !s.reaches(sensitive) || !n.IsSet():
		return nil
	case s.covers(sensitive, n):
		return &edit{Value: hiddenValue}
	case s.isWrapped(n):
		document, err := s.unwrap(n)
		if err == nil {
			inner := s.hide(document)
			if inner == nil {
				return nil
			}
			if document, err = s.wrap(inner.Apply(document), n); err == nil {
				return &edit{Value: document}
			}
		}
		return &edit{Value: hiddenValue} // there is no telling where the secret is
	case s.shapeOf(n) != object && hasOnlyNames(n) && s.child("0").reaches(sensitive):
		return &edit{Value: hiddenValue} // it may be an item in place of the list
	}
	var edits []*edit
	for i, child := range n.Children() {
		name := nameOf(n, i, child)
		if e := s.child(name).hide(child); e != nil {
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
