package computeattr

import (
	"fmt"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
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
	var message strings.Builder
	if e.Line > 0 {
		fmt.Fprintf(&message, "line %d, column %d: ", e.Line, e.Column)
	}
	if e.Path != "" {
		message.WriteString(e.Path + ": ")
	}
	fmt.Fprint(&message, e.Err)
	return message.String()
}

// Unwrap returns the cause.
func (e *Error) Unwrap() error { return e.Err }

func syntaxError(fault *jsontree.SyntaxError) *Error {
	return &Error{Path: fault.Path, Line: fault.Line, Column: fault.Column, Err: fault.Err}
}
