package xmldoc

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

const maxDepth = 250

// The names of the nodes that are no elements.
const (
	Text    = "#text"
	Comment = "#comment"
)

// Node is an element, a comment or a piece of text, as it was written. A CDATA
// section is a piece of its own.
type Node struct {
	// Name has its namespace prefix, if any.
	Name     string
	Text     string
	Attrs    []Attr
	Children []*Node
	Line     int
	// Whole is the place of an element with its tags, and Content of what lies
	// between them. In <a/>, Content is empty and at the end of Whole.
	Whole, Content Span
}

// Attr is an attribute. Whole includes the blanks before it, and Quoted the quotes.
type Attr struct {
	Name, Value   string
	Whole, Quoted Span
}

// Span is a range of bytes in the text that Parse returns.
type Span struct{ Start, End int }

// Parse is [Decode] for a document of unknown content. It returns the root
// element, and the input as UTF-8.
func Parse(data []byte, root string) (tree *Node, utf8 []byte, err error) {
	err = read(data, root, func(s *source, start xml.StartElement) error {
		utf8 = s.text
		tree, err = s.element(start, 1)
		return err
	})
	return tree, utf8, err
}

func (s *source) offset() int { return int(s.InputOffset()) }

// element reads up to the end of the element whose start tag was just read.
func (s *source) element(start xml.StartElement, depth int) (*Node, error) {
	if depth > maxDepth {
		return nil, fmt.Errorf("elements are nested deeper than the limit of %d levels", maxDepth)
	}
	n, err := s.startTag(start)
	if err != nil {
		return nil, err
	}
	for {
		n.Content.End = s.offset()
		token, err := s.Token()
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.CharData:
			n.Children = append(n.Children, &Node{Name: Text, Text: string(token)})
		case xml.Comment:
			n.Children = append(n.Children, &Node{Name: Comment, Text: strings.ReplaceAll(string(token), "\r\n", "\n")})
		case xml.StartElement:
			child, err := s.element(token, depth+1)
			if err != nil {
				return nil, err
			}
			n.Children = append(n.Children, child)
		case xml.EndElement:
			n.Whole.End = s.offset()
			return n, nil
		}
	}
}

var attribute = regexp.MustCompile(`\s*([^\s=]+)\s*=\s*("[^"]*"|'[^']*')`)

// startTag reads the tag again, since the decoder keeps neither prefixes nor places.
func (s *source) startTag(start xml.StartElement) (*Node, error) {
	end := s.offset()
	begin := bytes.LastIndexByte(s.text[:end], '<')
	at := begin + bytes.IndexAny(s.text[begin:end], " \t\r\n/>")
	n := &Node{Name: string(s.text[begin+1 : at]), Whole: Span{Start: begin}, Content: Span{Start: end}}
	n.Line, _ = s.InputPos()

	seen := make(map[string]bool, len(start.Attr))
	for i, match := range attribute.FindAllSubmatchIndex(s.text[at:end], len(start.Attr)) {
		attr := Attr{
			Name: string(s.text[at+match[2] : at+match[3]]), Value: start.Attr[i].Value,
			Whole: Span{at + match[0], at + match[1]}, Quoted: Span{at + match[4], at + match[5]},
		}
		if seen[attr.Name] {
			return nil, errors.New("invalid XML: an element has the same attribute twice")
		}
		if quoted := string(s.text[attr.Quoted.Start:attr.Quoted.End]); strings.ContainsAny(quoted, "\t\r\n") {
			if err := blankLineBreaks(quoted, &attr.Value); err != nil {
				return nil, err
			}
		}
		seen[attr.Name], n.Attrs = true, append(n.Attrs, attr)
	}
	return n, nil
}

var lineBreaks = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ")

// blankLineBreaks reads a value as XML prescribes and the decoder does not:
// a tab or a line break is a blank, unless it is written as a reference.
func blankLineBreaks(quoted string, value *string) error {
	element := struct {
		Value *string `xml:"v,attr"`
	}{value}
	return xml.Unmarshal([]byte("<e v="+lineBreaks.Replace(quoted)+"/>"), &element)
}
