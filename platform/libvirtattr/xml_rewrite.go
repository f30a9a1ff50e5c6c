package libvirtattr

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/xmldoc"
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
	var strip func(*node)
	strip = func(n *node) {
		n.remove(orderKey)
		for _, child := range n.children {
			if child.name != "metadata" {
				strip(child)
			}
		}
	}
	strip(domain)
	stripped, _ := domain.blob() // It was a document before.
	return stripped
}

type replacement struct {
	xmldoc.Span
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
	slices.SortStableFunc(s.edits, func(a, b replacement) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	done := 0
	for _, edit := range s.edits {
		out = append(out, text[done:max(done, edit.Start)]...)
		out, done = append(out, edit.text...), max(done, edit.End)
	}
	return append(out, text[done:]...)
}

func (s *splicer) replace(start, end int, text string) {
	s.edits = append(s.edits, replacement{xmldoc.Span{Start: start, End: end}, text})
}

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
	e := from.source
	before, after := inOrder(from), inOrder(to)
	needsEndTag := e.Content.Start == e.Whole.End && len(after) > 0
	mixesTextAndElements := (from.has(textKey) || to.has(textKey)) && len(before)+len(after) > 2
	if needsEndTag || mixesTextAndElements {
		s.replace(e.Whole.Start, e.Whole.End, string(appendXML(nil, name, to, s.lineBreakBefore(e.Whole.Start))))
		return
	}
	s.attributes(e, from, to)
	if from.get(textKey) != to.get(textKey) {
		s.replace(e.Content.Start, e.Content.End, textEscaper.Replace(to.get(textKey)))
	}
	for _, member := range (sides{previous: from, config: to}).members() {
		if isElement(member.name()) {
			s.children(e, member.previous, member.config, member.name())
		}
	}
}

func (s *splicer) attributes(e *xmldoc.Node, from, to *node) {
	earlier, later := from.byName(), to.byName()
	end, quote := e.Whole.Start+len("<"+e.Name), `"`
	for _, attr := range e.Attrs {
		end, quote = attr.Whole.End, string(s.text[attr.Quoted.Start])
		switch value := later["@"+attr.Name]; {
		case strings.HasPrefix(attr.Name, "xmlns"):
		case value == nil:
			s.replace(attr.Whole.Start, end, "")
		case value.text != attr.Value:
			s.replace(attr.Quoted.Start, end, quote+valueEscaper.Replace(value.text)+quote)
		}
	}
	for _, value := range to.all() {
		if isAttribute(value.name) && earlier[value.name] == nil {
			s.replace(end, end, attributeXML(value, quote))
		}
	}
}

// children edits the elements of one name in parent.
func (s *splicer) children(parent *xmldoc.Node, from, to *node, name string) {
	before, after := from.items(), to.items()
	kept := to.byName()
	end := len(bytes.TrimRight(s.text[:parent.Content.End], " \t\r\n"))
	newline := s.lineBreakBefore(parent.Content.End)
	if newline != "" {
		newline += "  "
	}
	for i, element := range before {
		e := element.source
		end, newline = e.Whole.End, s.lineBreakBefore(e.Whole.Start)
		if isDropped := len(before)-i > len(after) && kept[element.name] == nil; isDropped || len(after) == 0 {
			s.replace(e.Whole.Start-len(newline), end, "")
			continue
		}
		s.element(element, after[0], name)
		after = after[1:]
	}
	for _, element := range after {
		s.replace(end, end, newline+string(appendXML(nil, name, element, newline)))
	}
}
