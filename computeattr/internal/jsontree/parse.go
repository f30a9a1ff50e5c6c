package jsontree

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/computekit/computekit/internal/text"
)

// The limits on a document.
const (
	MaxSize  = 64 << 20
	MaxDepth = 512
)

// ErrTooLarge is the cause given for text past MaxSize.
var ErrTooLarge = fmt.Errorf("the document is larger than the limit of %d MiB", MaxSize>>20)

// SyntaxError says where text stops being acceptable. Err never quotes the text.
type SyntaxError struct {
	Line, Column int
	Path         string // of a duplicate key
	Err          error
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d, column %d: %v", e.Line, e.Column, e.Err)
}

// ErrorAt returns err with the line and column of an offset in data.
func ErrorAt(data []byte, offset int, err error) *SyntaxError {
	line, column := text.Place(data[:min(offset, len(data))])
	return &SyntaxError{Line: line, Column: column, Err: err}
}

var uncheckedKeys = jsontext.AllowDuplicateNames(true)

// Parse validates and indexes one JSON value in UTF-8. It keeps no reference
// to data.
func Parse(data []byte) (Node, *SyntaxError) {
	if len(data) > MaxSize {
		return Node{}, ErrorAt(data, MaxSize, ErrTooLarge)
	}
	if !jsontext.Value(data).IsValid(uncheckedKeys) {
		return Node{}, diagnose(data)
	}
	doc := &document{text: string(bytes.TrimSpace(data))}
	var result verdict
	doc.indexed.Do(func() {
		if result = doc.index(); result == hasBlanks {
			doc.text = withoutBlanks(doc.text)
			result = doc.index()
		}
	})
	if result != sound {
		return Node{}, diagnose(data)
	}
	return doc.node(0), nil
}

// withoutBlanks compacts valid JSON without validating it a second time.
func withoutBlanks(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for pos := 0; pos < len(text); {
		end := pos + 1
		if text[pos] == '"' {
			end = tokenEnd(text, pos)
		}
		if text[pos] > ' ' {
			out.WriteString(text[pos:end])
		}
		pos = end
	}
	return out.String()
}

// diagnose reads refused text again, token by token, to find its first fault.
func diagnose(data []byte) *SyntaxError {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	for {
		_, err := decoder.ReadToken()
		offset := int(decoder.InputOffset())
		var syntax *jsontext.SyntacticError
		switch {
		case errors.As(err, &syntax):
			fault := ErrorAt(data, int(syntax.ByteOffset), causeOf(syntax.Err, data[syntax.ByteOffset:]))
			if errors.Is(err, jsontext.ErrDuplicateName) {
				fault.Path = string(syntax.JSONPointer)
			}
			return fault
		case err != nil:
			return ErrorAt(data, len(data), errTruncated)
		case decoder.StackDepth() > MaxDepth:
			return ErrorAt(data, offset-1, fmt.Errorf("nesting is deeper than the limit of %d levels", MaxDepth))
		case decoder.StackDepth() == 0:
			rest := bytes.TrimLeft(data[offset:], " \t\r\n")
			return ErrorAt(data, len(data)-len(rest), errors.New("invalid JSON: more text after the end of the document"))
		}
	}
}

var (
	errTruncated     = errors.New("invalid JSON: unexpected end of text")
	invalidCharacter = regexp.MustCompile(`^invalid character '.+?' ((?:at|after|in) .*)$`)
)

// causeOf rewords jsontext's error, which may quote part of a secret.
func causeOf(err error, rest []byte) error {
	first, size := utf8.DecodeRune(rest)
	switch {
	case errors.Is(err, jsontext.ErrDuplicateName):
		return errors.New("duplicate key")
	case first == utf8.RuneError && size == 1:
		return errors.New("invalid UTF-8: save the text as UTF-8")
	case errors.Is(err, io.ErrUnexpectedEOF):
		return errTruncated
	case errors.Is(err, jsontext.ErrNonStringName):
		return errors.New("invalid JSON: a key must be a string in double quotes")
	case first == '\\':
		return errors.New(`invalid JSON: invalid escape sequence (a backslash is written \\)`)
	case first == 0:
		return errors.New("invalid JSON: a NUL byte (UTF-16 needs a byte order mark)")
	case first == '#', bytes.HasPrefix(rest, []byte("//")), bytes.HasPrefix(rest, []byte("/*")):
		return errors.New("invalid JSON: comments are not allowed")
	case strings.ContainsRune("'‘’“”", first):
		return errors.New("invalid JSON: a string needs straight double quotes")
	case first == ',' && bytes.IndexAny(bytes.TrimLeft(rest[1:], " \t\r\n"), "}]") == 0:
		return errors.New("invalid JSON: trailing comma")
	case first == '`':
		return errors.New("invalid JSON: a backquote; remove the Markdown fence")
	case bytes.HasPrefix(rest, []byte("NaN")), bytes.HasPrefix(rest, []byte("Infinity")):
		return errors.New("invalid JSON: a number must be finite")
	case first == '\u00a0':
		return errors.New("invalid JSON: a no-break space")
	}
	if match := invalidCharacter.FindStringSubmatch(err.Error()); match != nil {
		return errors.New("invalid JSON: unexpected character " + match[1])
	}
	return errors.New("invalid JSON: unexpected character")
}
