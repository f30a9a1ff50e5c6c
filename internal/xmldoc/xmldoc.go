// Package xmldoc reads one XML document from a saved file or an API's answer,
// and says plainly what is wrong with anything else.
package xmldoc

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/ianaindex"

	"github.com/computekit/computekit/internal/text"
)

// MaxSize is the largest input that Decode reads, in bytes.
const MaxSize = 16 << 20

// RootError reports a document of another kind than the one asked for.
type RootError struct{ Got, Want string }

func (e *RootError) Error() string {
	return fmt.Sprintf("the document is <%.60s>, not <%s>", e.Got, e.Want)
}

// Decode unmarshals into v the one document in data, whose root element must be
// named root. Plain text around it, such as a shell prompt, is skipped. After
// an error v may be partly filled.
func Decode(data []byte, root string, v any) error {
	return Read(data, root, func(d *Decoder, start xml.StartElement) error { return d.DecodeElement(v, &start) })
}

// Decoder is an [xml.Decoder], with the UTF-8 text to which its offsets refer.
type Decoder struct {
	*xml.Decoder
	Text    []byte
	root    string
	recoded bool
}

// Read is [Decode] with a function that reads the root element. Its error gets a line number.
func Read(data []byte, root string, consume func(*Decoder, xml.StartElement) error) error {
	if len(data) > MaxSize {
		return fmt.Errorf("the document is larger than the limit of %d MiB", MaxSize>>20)
	}
	decoded, err := text.Decode(data)
	if err != nil {
		return fmt.Errorf("reading the document's text: %w", err)
	}
	d := &Decoder{Decoder: xml.NewDecoder(bytes.NewReader(decoded)), Text: decoded, root: root}
	d.CharsetReader = func(label string, input io.Reader) (io.Reader, error) {
		// A byte order mark outranks the declaration, and text.Decode has obeyed it.
		if !bytes.Equal(data, decoded) || strings.HasPrefix(strings.ToLower(label), "utf") {
			return input, nil
		}
		return d.recode(label)
	}

	start, err := d.nextElement()
	if err != nil || start.Name.Local != root {
		return d.noDocument(start.Name.Local, err)
	}
	if err := consume(d, start); err != nil {
		return d.explain(err)
	}

	second, err := d.nextElement()
	line, _ := d.InputPos()
	switch {
	case errors.Is(err, io.EOF):
		return nil
	case err != nil:
		return fmt.Errorf("line %d: remove the text after </%s>, which is not XML", line, root)
	default:
		return fmt.Errorf("line %d: a second document, <%.60s>, follows </%s>; give one at a time", line, second.Name.Local, root)
	}
}

// recode turns the text after the declaration into UTF-8.
func (d *Decoder) recode(label string) (io.Reader, error) {
	encoding, err := ianaindex.IANA.Encoding(label)
	if err != nil || encoding == nil {
		return nil, errors.New("unknown encoding")
	}
	if d.recoded {
		return nil, errors.New("the encoding is declared twice")
	}
	declaration := d.Text[:d.InputOffset()]
	rest, err := encoding.NewDecoder().Bytes(d.Text[len(declaration):])
	d.Text, d.recoded = slices.Concat(declaration, rest), true
	return bytes.NewReader(rest), err
}

func (d *Decoder) nextElement() (xml.StartElement, error) {
	for {
		token, err := d.Token()
		if start, ok := token.(xml.StartElement); ok || err != nil {
			return start, err
		}
	}
}

// noDocument explains input whose first element, if any, is not the root. It
// quotes only a tool's error line, since other text may hold secrets.
func (d *Decoder) noDocument(first string, err error) error {
	switch input, root := bytes.TrimSpace(d.Text), d.root; {
	case len(input) == 0:
		return fmt.Errorf("the input is empty; want a <%s> document", root)
	case bytes.HasPrefix(input, []byte("error:")):
		line, _, _ := bytes.Cut(input, []byte("\n"))
		return fmt.Errorf("the input is an error message, not XML: %.200q", bytes.TrimSpace(line))
	case err == nil:
		return &RootError{Got: first, Want: root}
	case bytes.IndexByte(input, 0) >= 0:
		return errors.New("the input is not XML: it holds NUL bytes, as UTF-16 without a byte order mark does; save it as UTF-8")
	case errors.Is(err, io.EOF):
		return fmt.Errorf("the input is not XML: it has no <%s> element", root)
	default:
		return fmt.Errorf("the input does not start with a <%s> document: %w", root, d.explain(err))
	}
}

// explain returns a fault's line and cause, and quotes no text but a bad number.
func (d *Decoder) explain(err error) error {
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	number, isNumber := errors.AsType[*strconv.NumError](err)
	switch {
	case isSyntax && strings.HasPrefix(syntax.Msg, "unexpected EOF"):
		err = fmt.Errorf("the document is truncated: it ends before </%s>", d.root)
	case isSyntax:
		known := slices.IndexFunc(syntaxCauses, func(c syntaxCause) bool { return strings.HasPrefix(syntax.Msg, c.prefix) })
		err = errors.New("invalid XML: " + syntaxCauses[known].cause)
	case isNumber:
		err = fmt.Errorf("%.40q is not a number that fits here: %w", number.Num, number.Err)
	case strings.HasPrefix(err.Error(), "xml: unsupported version"), strings.HasPrefix(err.Error(), "xml: opening charset"):
		err = errors.New("invalid XML: the declaration has an unknown encoding or version; save the document as XML 1.0 in UTF-8")
	}
	line, _ := d.InputPos()
	return fmt.Errorf("line %d: %w", line, err)
}

type syntaxCause struct{ prefix, cause string }

// syntaxCauses rewords the decoder's messages, by how they start. Its own quote
// the text at fault, which after a stray &, < or quote is the rest of a password.
var syntaxCauses = []syntaxCause{
	{"invalid character entity", "an & starts no known entity; write &amp; for the character"},
	{"element <", "an end tag does not match the element that is open"},
	{"unexpected end element", "an end tag has no start tag"},
	{"unescaped <", "a quoted value holds a <, or lacks its closing quote; write &lt; for the character"},
	{"unescaped ]]>", "text holds ]]>; write &gt; for its last character"},
	{"unquoted or missing attribute value", "an attribute's value is not in straight quotes"},
	{"attribute name without =", "an attribute has no value, or a value holds its own quote"},
	{"invalid UTF-8", "invalid UTF-8; save the document as UTF-8, or declare its encoding"},
	{"illegal character code", "a control character, which XML cannot hold"},
	{`invalid sequence "--"`, "a comment holds --"},
	{"", "a tag is malformed; in text, write &lt; for the character <"},
}
