package computeattr

import (
	"cmp"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/embedded"
	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// A value is wrapped if it stands for another document. It is a string in some
// format, a loose number or boolean that is a bare value of one, or a lone item:
// an indexed list's only item without the list, as conversions from XML write it.

func codecOf(r *Rule) embedded.Codec {
	switch r.Embedded {
	case JSON:
		return embedded.JSON{}
	case Properties:
		return embedded.Properties{DefaultKey: r.DefaultKey}
	case List:
		return embedded.List{}
	}
	return nil
}

func (s *scope) isWrapped(n node) bool {
	if s.codec == nil {
		return s.isLoneItem(n)
	}
	return n.Kind() == jsontree.String || s.Embedded == Properties && s.DefaultKey != "" && s.Loose && isScalar(n)
}

func (s *scope) isLoneItem(n node) bool {
	// Where the items are indexed too, the item would be a lone item again.
	return s.Indexed && s.codec == nil && hasOnlyNames(n) && !s.child("0").Indexed && hasOnlyScalars(n)
}

func (s *scope) anyLoneItem(v sides) bool {
	return s.Indexed && (s.isLoneItem(v.previous) || s.isLoneItem(v.config) || s.isLoneItem(v.remote))
}

// comparesInside reports whether the sides are unwrapped before they are compared.
func (s *scope) comparesInside(v sides) bool { return s.isWrapped(v.config) || s.anyLoneItem(v) }

// dropsInside is comparesInside for a removal. The parts of a property string
// describe one thing, such as a NIC, and the server's parts alone are not valid.
func (s *scope) dropsInside(v sides) bool { return s.Embedded == JSON || s.anyLoneItem(v) }

// unwrap returns the document that a wrapped value holds.
func (s *scope) unwrap(n node) (node, error) {
	switch {
	case s.codec == nil:
		return jsontree.FromCompact("[" + n.Raw() + "]"), nil
	case n.Kind() != jsontree.String:
		return jsontree.FromCompact("{" + jsontree.Quote(s.DefaultKey) + ":" + n.Raw() + "}"), nil
	}
	return s.codec.Decode(rewriteWith(s.Expand, n.Text()))
}

// wrap writes a document back, in the spelling of the first of the original
// values that has each part.
func (s *scope) wrap(document node, originals ...node) (node, error) {
	if s.codec == nil {
		if only := document.Child("0"); s.isLoneItem(originals[0]) && document.Len() == 1 && s.isLoneItem(only) {
			return only, nil
		}
		return document, nil
	}
	texts := make([]string, len(originals))
	for i, original := range originals {
		texts[i] = rewriteWith(s.Expand, original.Text())
	}
	text, err := s.codec.Encode(document, texts)
	return jsontree.FromString(rewriteWith(s.Collapse, text)), err
}

func rewriteWith(rewrite func(string) string, text string) string {
	if rewrite == nil {
		return text
	}
	return rewrite(text)
}

// inside returns the object or list that n stands for. It is absent if n is not
// wrapped, does not decode, or holds a scalar.
func (s *scope) inside(n node) node {
	if s.Indexed && s.codec == nil && n.IsContainer() && !hasOnlyNames(n) {
		return n
	}
	if s.isWrapped(n) {
		if document, err := s.unwrap(n); err == nil && document.IsContainer() {
			return document
		}
	}
	return node{}
}

// opened returns what is inside n, or else n.
func (s *scope) opened(n node) node { return cmp.Or(s.inside(n), n) }

// insides is inside for every side. The user's "" is a value that clears a
// property string, not a set of no properties, which any string would satisfy.
func (s *scope) insides(v sides) sides {
	if s.Embedded == Properties && strings.TrimSpace(v.config.Text()) == "" {
		v.config = node{}
	}
	return v.each(s.inside)
}

// rewrap turns an edit of the document inside a value into one of the value.
func (p *planner) rewrap(at *scope, inner *edit, document node, originals ...node) *edit {
	if inner == nil || inner.Remove || document.Exists() && document == originals[0] {
		return inner
	}
	wrapped, err := at.wrap(inner.Apply(document), originals...)
	p.fail(err)
	return &edit{Value: wrapped, Quiet: inner.Quiet}
}
