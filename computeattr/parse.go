package computeattr

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/internal/text"
)

// Error is a fault at one place in a document. Find it with [errors.As].
// Its message never quotes a value.
type Error struct {
	// Path is the JSON Pointer of the value at fault, or the path of a rule.
	Path string
	// Line and Column count from 1, in characters. They are 0 unless the fault
	// was found while reading text.
	Line, Column int
	// Err is the cause.
	Err error
}

// Error returns the place, then the cause.
func (e *Error) Error() string {
	message := fmt.Sprint(e.Err)
	if e.Path != "" {
		message = e.Path + ": " + message
	}
	if e.Line > 0 {
		return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, message)
	}
	return message
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

func errorAt(data []byte, offset int, cause error) *Error {
	line, column := text.Place(data[:min(offset, len(data))])
	return &Error{Line: line, Column: column, Err: cause}
}

// parseDocument reads a file whose top level is of one kind, or is nothing.
func parseDocument(data []byte, want Kind) (node, error) {
	if len(data) > jsontree.MaxSize {
		return node{}, diagnose(data)
	}
	data, err := text.Decode(data)
	if err != nil {
		return node{}, &Error{Err: err}
	}
	start := len(data) - len(bytes.TrimLeft(data, " \t\r\n"))
	if start == len(data) {
		return node{}, nil
	}
	document, fault := parseValue(data)
	if fault != nil {
		return node{}, fault
	}
	if kind := Kind(document.Kind()); kind != want && kind != Null {
		return node{}, errorAt(data, start, fmt.Errorf("the top level must be a JSON %v, not a JSON %v", want, kind))
	}
	return setOrAbsent(document), nil
}

func parseValue(data []byte) (node, *Error) {
	if value, ok := jsontree.Parse(data); ok {
		return value, nil
	}
	return node{}, diagnose(data)
}

// diagnose reads refused text again, token by token, to find its first fault.
func diagnose(data []byte) *Error {
	if len(data) > jsontree.MaxSize {
		return errorAt(data, jsontree.MaxSize, fmt.Errorf("the document is larger than the limit of %d MiB", jsontree.MaxSize>>20))
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(data))
	for {
		_, err := decoder.ReadToken()
		offset := int(decoder.InputOffset())
		var syntax *jsontext.SyntacticError
		switch {
		case errors.As(err, &syntax):
			fault := errorAt(data, int(syntax.ByteOffset), causeOf(syntax.Err, data[syntax.ByteOffset:]))
			if errors.Is(err, jsontext.ErrDuplicateName) {
				fault.Path = string(syntax.JSONPointer)
			}
			return fault
		case err != nil:
			return errorAt(data, len(data), errTruncated)
		case decoder.StackDepth() > jsontree.MaxDepth:
			return errorAt(data, offset-1, fmt.Errorf("nesting is deeper than the limit of %d levels", jsontree.MaxDepth))
		case decoder.StackDepth() == 0:
			rest := bytes.TrimLeft(data[offset:], " \t\r\n")
			return errorAt(data, len(data)-len(rest), errors.New("invalid JSON: more text after the end of the document"))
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
