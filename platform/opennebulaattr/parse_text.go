package opennebulaattr

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/text"
)

var (
	errName     = errors.New("expected a name, made of letters, digits and _")
	errEquals   = errors.New("expected = after the name; a value with a blank or a comma needs double quotes")
	errNoValue  = errors.New(`expected a value; write "" for an empty one`)
	errStray    = errors.New("a value that holds a blank or any of = # , [ ] needs double quotes")
	errUnclosed = errors.New(`the quoted value is never closed; note that \" does not close it`)
	errNoComma  = errors.New("expected , or ] in the section; a value with a blank needs double quotes")
	errTrailing = errors.New("a comma cannot come before ]")
	errNoEnd    = errors.New("the section is never closed with ]")
	errNested   = errors.New("a section holds only text: it cannot nest another section or a list")
	errJSON     = errors.New("this is JSON, not a template: read it with computeattr.Parse")
	errAnswer   = errors.New("this is the API's error message, not a template")
	errEncoding = errors.New("invalid UTF-8; save the template as UTF-8")
)

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// scanner reads template text. Its first error ends the input.
type scanner struct {
	text, rest string
	path       string // of the attribute being read
	err        error
}

func parseText(data []byte) (template, error) {
	text := lineEnds.Replace(string(data))
	s := &scanner{text: text, rest: text}
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\ufffd") {
			s.rest = text[i:]
			s.fail(errEncoding)
			break
		}
	}
	if s.skipSpace(); s.at("{") {
		s.fail(errJSON)
	} else if strings.HasPrefix(s.rest, "[one.") {
		s.fail(errAnswer)
	}
	var attributes template
	for ; s.rest != ""; s.skipSpace() {
		attributes = append(attributes, s.attribute())
	}
	return attributes, s.err
}

func (s *scanner) fail(cause error) {
	if s.err == nil {
		line, column := text.Place([]byte(s.text[:len(s.text)-len(s.rest)]))
		s.err = &computeattr.Error{Path: s.path, Line: line, Column: column, Err: cause}
	}
	s.rest = ""
}

// at reports whether the next character is one of chars.
func (s *scanner) at(chars string) bool {
	return s.rest != "" && strings.IndexByte(chars, s.rest[0]) >= 0
}

func (s *scanner) accept(token string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, token)
	return found
}

func (s *scanner) skipBlanks() { s.rest = strings.TrimLeft(s.rest, " \t") }

func (s *scanner) skipSpace() {
	for s.rest = strings.TrimLeft(s.rest, " \t\n"); s.at("#"); s.rest = strings.TrimLeft(s.rest, " \t\n") {
		_, s.rest, _ = strings.Cut(s.rest, "\n")
	}
}

func (s *scanner) attribute() attribute {
	a := attribute{pair: pair{name: s.assignment("")}}
	switch {
	case s.accept("["):
		a.isSection, a.pairs = true, s.section("/"+a.name)
	case s.rest != "" && !s.at("\n"):
		a.text = s.value()
		if s.skipBlanks(); s.at("=,[]") {
			s.fail(errStray)
		}
	}
	return a
}

// assignment reads NAME=. A word without = may be the tail of a secret, so it
// never enters an error's path.
func (s *scanner) assignment(parent string) string {
	rest := strings.TrimLeftFunc(s.rest, isNameRune)
	name := strings.ToUpper(s.rest[:len(s.rest)-len(rest)])
	if name == "" {
		s.path = parent
		s.fail(errName)
		return ""
	}
	s.rest = rest
	if s.skipBlanks(); !s.accept("=") {
		s.fail(errEquals)
	}
	s.path = parent + "/" + name
	s.skipBlanks()
	return name
}

func isName(text string) bool { return text != "" && strings.TrimLeftFunc(text, isNameRune) == "" }

func isNameRune(r rune) bool {
	return r == '_' || '0' <= r && r <= '9' || 'A' <= r && r <= 'Z' || 'a' <= r && r <= 'z'
}

func (s *scanner) section(path string) []pair {
	var pairs []pair
	for s.skipSpace(); !s.accept("]"); s.skipSpace() {
		if s.rest == "" {
			s.path = path
			s.fail(errNoEnd)
			break
		}
		if len(pairs) > 0 {
			if !s.accept(",") {
				s.fail(errNoComma)
			}
			if s.skipSpace(); s.at("]") {
				s.fail(errTrailing)
			}
		}
		name := s.assignment(path)
		if s.at("[") {
			s.fail(errNested)
		}
		pairs = append(pairs, pair{name, s.value()})
	}
	return pairs
}

func (s *scanner) value() string {
	text, length := "", 0
	if s.at(`"`) {
		if length = quotedLength(s.rest); length == 0 {
			s.fail(errUnclosed)
			return ""
		}
		text = strings.ReplaceAll(s.rest[1:length-1], `\"`, `"`)
	} else {
		if length = strings.IndexAny(s.rest, " \t\n=#,[]"); length < 0 {
			length = len(s.rest)
		}
		if text = s.rest[:length]; text == "" {
			s.fail(errNoValue)
			return ""
		}
	}
	if err := checkStorable(text); err != nil {
		s.fail(err)
		return ""
	}
	s.rest = s.rest[length:]
	return text
}

// quotedLength counts both quotes, and is 0 if the second is missing. \" is the
// only escape, so a backslash cannot escape another.
func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		if text[i] == '"' && text[i-1] != '\\' {
			return i + 1
		}
	}
	return 0
}
