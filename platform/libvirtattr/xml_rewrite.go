package libvirtattr

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// RewriteXML returns text edited to hold the document to, such as its projection.
// The rest keeps its comments, quotes and layout, so that drift shows in a
// plan as the lines that drifted. Text that cannot be edited so, empty text
// too, gives what [FormatXML] does.
func RewriteXML(text []byte, to computeattr.Blob) ([]byte, error) {
	formatted, err := FormatXML(to)
	if err != nil {
		return nil, err
	}
	// Read back, it has arrays without gaps, as the text does.
	want, _, err := readDomain(formatted)
	if err != nil {
		return nil, err
	}
	edited := splice(text, want)
	if got, _, err := readDomain(edited); err == nil && unordered(got).Equal(unordered(want)) {
		return edited, nil
	}
	return formatted, nil
}

// unordered takes out the order of unlike elements, which libvirt ignores.
func unordered(domain *node) computeattr.Blob {
	dropOrder(domain)
	document, _ := domain.blob() // It was a document before.
	return document
}

func dropOrder(n *node) {
	n.remove(orderKey)
	for _, child := range n.children {
		if child.name != "metadata" {
			dropOrder(child)
		}
	}
}

// span is a range of bytes in an XML text.
type span struct{ start, end int }

type replacement struct {
	span
	text string
}

// splicer collects the replacements that turn a text into another.
type splicer struct {
	text  []byte
	edits []replacement
}

// splice returns nothing if the text is no domain.
func splice(data []byte, to *node) (out []byte) {
	from, text, err := readDomain(data)
	if err != nil || (sides{previous: from, config: to}).pairItems(Rules(), computeattr.Input{}) != nil {
		return nil
	}
	s := splicer{text: text}
	s.element(from, to, "domain")
	slices.SortStableFunc(s.edits, func(a, b replacement) int { return cmp.Or(a.start-b.start, a.end-b.end) })
	done := 0
	for _, edit := range s.edits {
		out = append(out, text[done:max(done, edit.start)]...)
		out, done = append(out, edit.text...), max(done, edit.end)
	}
	return append(out, text[done:]...)
}

func (s *splicer) replace(at span, text string) { s.edits = append(s.edits, replacement{at, text}) }

// lineBreakBefore returns the blanks that lead up to an offset, from the last line break on.
func (s *splicer) lineBreakBefore(offset int) string {
	start := len(bytes.TrimRight(s.text[:offset], " \t"))
	for _, lineBreak := range []string{"\r\n", "\n"} {
		if bytes.HasSuffix(s.text[:start], []byte(lineBreak)) {
			return string(s.text[start-len(lineBreak) : offset])
		}
	}
	return ""
}

func (s *splicer) element(from, to *node, name string) {
	if from.equal(to) {
		return
	}
	before, after := inOrder(from), inOrder(to)
	needsEndTag := from.inside.start == from.whole.end && len(after) > 0
	mixesTextAndElements := (from.has(textKey) || to.has(textKey)) && len(before)+len(after) > 2
	if needsEndTag || mixesTextAndElements {
		s.replace(from.whole, string(appendXML(nil, name, to, s.lineBreakBefore(from.whole.start))))
		return
	}
	if from.get(textKey) != to.get(textKey) {
		s.replace(from.inside, textEscaper.Replace(to.get(textKey)))
	}
	for _, member := range (sides{previous: from, config: to}).members() {
		if isAttribute(member.name()) {
			s.attribute(from, member.previous, member.config)
		} else if isElement(member.name()) {
			s.children(from, member.previous, member.config, member.name())
		}
	}
}

func (s *splicer) attribute(parent, from, to *node) {
	switch {
	case from == nil: // It comes last, in the quotes of the one before it.
		end, quote := len(bytes.TrimRight(s.text[:parent.inside.start], blanks+"/>")), `"`
		if s.text[end-1] == '\'' {
			quote = "'"
		}
		s.replace(span{end, end}, attributeXML(to, quote))
	case isDeclaration(from): // It may be written in another element.
	case to == nil:
		s.replace(from.whole, "")
	case from.text != to.text:
		s.replace(from.inside, valueEscaper.Replace(to.text))
	}
}

// children edits the elements of one name in parent.
func (s *splicer) children(parent, from, to *node, name string) {
	before, after, kept := from.items(), to.items(), to.byName()
	end := len(bytes.TrimRight(s.text[:parent.inside.end], blanks))
	newline := s.lineBreakBefore(parent.inside.end)
	if newline != "" {
		newline += "  "
	}
	for i, element := range before {
		end, newline = element.whole.end, s.lineBreakBefore(element.whole.start)
		if isDropped := len(before)-i > len(after) && kept[element.name] == nil; isDropped || len(after) == 0 {
			s.replace(span{element.whole.start - len(newline), end}, "")
			continue
		}
		s.element(element, after[0], name)
		after = after[1:]
	}
	for _, element := range after {
		s.replace(span{end, end}, newline+string(appendXML(nil, name, element, newline)))
	}
}
