package opennebulaattr

import (
	"errors"
	"regexp"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/text"
)

var (
	errName   = errors.New("expected a name, made of letters, digits and _")
	errNested = errors.New("a section holds only text, and cannot nest a section or a list")
	errJSON   = errors.New("this is JSON, not a template: read it with computeattr.Parse")

	blanks           = regexp.MustCompile(`^[ \t]*`)
	spaceAndComments = regexp.MustCompile(`^([ \t\n]|#.*)*`)
	word             = regexp.MustCompile(`^\w*`)
	// In quotes, \" is the only escape, so a backslash cannot escape another.
	quotedOrBare = regexp.MustCompile(`^("(\\*[^"\\]|\\+")*"|[^" \t\n=#,[\]][^ \t\n=#,[\]]*)`)
)

func isName(text string) bool { return text != "" && word.FindString(text) == text }

// scanner reads template text. Its first error ends the input.
type scanner struct {
	text, rest string
	path       string // of the attribute being read
	err        error
}

func parseText(text string) (attributes []attribute, err error) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	s := &scanner{text: text, rest: text}
	if bad := strings.Index(strings.ToValidUTF8(text, "\r"), "\r"); bad >= 0 { // No other \r is left.
		s.rest = text[bad:]
		s.failIf(true, "invalid UTF-8; save the template as UTF-8")
	}
	s.take(spaceAndComments)
	if s.at("{") {
		s.fail(errJSON)
	}
	s.failIf(strings.HasPrefix(s.rest, "[one."), "this is the API's error message, not a template")
	for ; s.rest != ""; s.take(spaceAndComments) {
		a := s.assignment("")
		if s.accept("[") {
			a.Keys = s.section(s.path)
		} else if s.rest != "" && !s.at("\n") {
			a.Text = s.value()
			s.take(blanks)
			s.failIf(s.at("=,[]"), "a value that holds a blank or any of = # , [ ] needs double quotes")
		}
		attributes = append(attributes, a)
	}
	return attributes, s.err
}

// assignment reads NAME=. A word without = may be the tail of a secret, so it never enters an error's path.
func (s *scanner) assignment(section string) (a attribute) {
	if a.XMLName.Local = s.take(word); a.name() == "" {
		s.path = section
		s.fail(errName)
	}
	s.take(blanks)
	s.failIf(!s.accept("="), "expected = after the name; a value with a blank or a comma needs double quotes")
	s.path = section + "/" + a.name()
	s.take(blanks)
	return a
}

func (s *scanner) section(path string) []attribute {
	keys := []attribute{}
	for s.take(spaceAndComments); s.rest != "" && !s.at("]"); s.take(spaceAndComments) {
		s.failIf(len(keys) > 0 && !s.accept(","), "expected , or ] in the section; a value with a blank needs double quotes")
		s.take(spaceAndComments)
		s.failIf(s.at("]"), "a comma cannot come before ]")
		key := s.assignment(path)
		s.failIf(s.at("["), errNested.Error())
		key.Text = s.value()
		keys = append(keys, key)
	}
	s.path = path
	s.failIf(!s.accept("]"), "the section is never closed with ]")
	return keys
}

func (s *scanner) value() string {
	written := quotedOrBare.FindString(s.rest)
	s.failIf(written == "" && s.at(`"`), `the quoted value is never closed; note that \" does not close it`)
	s.failIf(written == "", `expected a value; write "" for an empty one`)
	text := written
	if s.at(`"`) {
		text = strings.ReplaceAll(written[1:len(written)-1], `\"`, `"`)
	}
	if err := checkStorable(text); err != nil {
		s.fail(err)
	}
	s.accept(written)
	return text
}

func (s *scanner) fail(cause error) {
	if s.err == nil {
		line, column := text.Place([]byte(s.text[:len(s.text)-len(s.rest)]))
		s.err = &computeattr.Error{Path: s.path, Line: line, Column: column, Err: cause}
	}
	s.rest = ""
}

func (s *scanner) failIf(isWrong bool, cause string) {
	if isWrong {
		s.fail(errors.New(cause))
	}
}

// at reports whether the next character is one of chars.
func (s *scanner) at(chars string) bool { return s.rest != "" && strings.Contains(chars, s.rest[:1]) }

func (s *scanner) accept(token string) (found bool) {
	s.rest, found = strings.CutPrefix(s.rest, token)
	return found
}

func (s *scanner) take(pattern *regexp.Regexp) string {
	token := pattern.FindString(s.rest)
	s.accept(token)
	return token
}
