package opennebulaattr

import (
	"errors"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/text"
)

var (
	errName   = errors.New("expected a name, made of letters, digits and _")
	errNested = errors.New("a section holds only text: it cannot nest another section or a list")
)

var (
	lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

	blanks           = regexp.MustCompile(`^[ \t]*`)
	spaceAndComments = regexp.MustCompile(`^([ \t\n]|#.*)*`)
	word             = regexp.MustCompile(`^\w*`)
	// In quotes, \" is the only escape, so a backslash cannot escape another.
	quotedOrBare = regexp.MustCompile(`^("(\\*[^"\\]|\\+")*"|[^" \t\n=#,[\]][^ \t\n=#,[\]]*)`)
)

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
			s.fail(errors.New("invalid UTF-8; save the template as UTF-8"))
			break
		}
	}
	if s.take(spaceAndComments); s.at("{") {
		s.fail(errors.New("this is JSON, not a template: read it with computeattr.Parse"))
	} else if strings.HasPrefix(s.rest, "[one.") {
		s.fail(errors.New("this is the API's error message, not a template"))
	}
	var attributes template
	for ; s.rest != ""; s.take(spaceAndComments) {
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

// take reads what a pattern matches at the start of the rest.
func (s *scanner) take(pattern *regexp.Regexp) string {
	token := pattern.FindString(s.rest)
	s.rest = s.rest[len(token):]
	return token
}

func (s *scanner) attribute() attribute {
	a := attribute{name: s.assignment("")}
	switch {
	case s.accept("["):
		a.isSection, a.keys = true, s.section("/"+a.name)
	case s.rest != "" && !s.at("\n"):
		a.text = s.value()
		if s.take(blanks); s.at("=,[]") {
			s.fail(errors.New("a value that holds a blank or any of = # , [ ] needs double quotes"))
		}
	}
	return a
}

// assignment reads NAME=. A word without = may be the tail of a secret, so it
// never enters an error's path.
func (s *scanner) assignment(parent string) string {
	name := strings.ToUpper(s.take(word))
	if name == "" {
		s.path = parent
		s.fail(errName)
	}
	if s.take(blanks); !s.accept("=") {
		s.fail(errors.New("expected = after the name; a value with a blank or a comma needs double quotes"))
	}
	s.path = parent + "/" + name
	s.take(blanks)
	return name
}

func isName(text string) bool { return text != "" && word.FindString(text) == text }

func (s *scanner) section(path string) (keys template) {
	for s.take(spaceAndComments); !s.accept("]"); s.take(spaceAndComments) {
		if s.rest == "" {
			s.path = path
			s.fail(errors.New("the section is never closed with ]"))
			break
		}
		if len(keys) > 0 {
			if !s.accept(",") {
				s.fail(errors.New("expected , or ] in the section; a value with a blank needs double quotes"))
			}
			if s.take(spaceAndComments); s.at("]") {
				s.fail(errors.New("a comma cannot come before ]"))
			}
		}
		name := s.assignment(path)
		if s.at("[") {
			s.fail(errNested)
		}
		keys = append(keys, attribute{name: name, text: s.value()})
	}
	return keys
}

func (s *scanner) value() string {
	written := quotedOrBare.FindString(s.rest)
	text := written
	switch {
	case written == "" && s.at(`"`):
		s.fail(errors.New(`the quoted value is never closed; note that \" does not close it`))
	case written == "":
		s.fail(errors.New(`expected a value; write "" for an empty one`))
	case s.at(`"`):
		text = strings.ReplaceAll(written[1:len(written)-1], `\"`, `"`)
	}
	if err := checkStorable(text); err != nil {
		s.fail(err)
	}
	s.accept(written)
	return text
}
