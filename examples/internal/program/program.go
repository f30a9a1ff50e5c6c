// Package program holds what the example commands share: their arguments, their
// input files and their exit status.
package program

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/alexflint/go-arg"
)

// Result is what a command has to say. Nothing is printed before all of it is known.
type Result struct {
	Output   string
	Warnings []string
	Status   int
}

// Warn adds a warning.
func (r *Result) Warn(format string, args ...any) {
	r.Warnings = append(r.Warnings, fmt.Sprintf(format, args...))
}

// SetJSON makes a value the output.
func (r *Result) SetJSON(value any) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	r.Output = text.String()
	return err
}

// Command is a pointer to a struct of options, with the tags of go-arg.
type Command interface{ Execute(*Result) error }

// Run fills a command's options from args, executes it, and returns the exit
// status, which is 1 after an error.
func Run(name string, command Command, args []string, stdout, stderr io.Writer) int {
	var result Result
	err := execute(name, command, args, &result)
	if err == nil {
		_, err = io.WriteString(stdout, result.Output)
	}
	if err != nil {
		_, _ = fmt.Fprintf(stderr, "%s: %v\n", name, err)
		return 1
	}
	for _, warning := range result.Warnings {
		_, _ = fmt.Fprintln(stderr, "warning:", warning)
	}
	return result.Status
}

func execute(name string, command Command, args []string, result *Result) error {
	parser, err := arg.NewParser(arg.Config{Program: name}, command)
	if err != nil {
		return err
	}
	var help strings.Builder
	switch err := parser.Parse(args); {
	case errors.Is(err, arg.ErrHelp):
		parser.WriteHelp(&help)
		result.Output = help.String()
		return nil
	case err != nil:
		return fmt.Errorf("%w; -h lists the arguments", err)
	}
	return command.Execute(result)
}

// maxFile is the size of the largest document that any parser takes.
const maxFile = 64 << 20

// ParseFile reads and parses a file. It refuses an endless one.
func ParseFile[T any](path string, parse func([]byte) (T, error)) (result T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxFile+1))
	if err = errors.Join(err, file.Close()); err != nil {
		return result, err
	}
	if len(data) > maxFile {
		return result, fmt.Errorf("%s: the file is larger than the limit of 64 MiB", path)
	}
	if result, err = parse(data); err != nil {
		return result, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}
