package pathmatch

import (
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Segment is one step of a pattern.
type Segment struct {
	Kind Kind
	Text string // the key, or its prefix
}

// Kind says which keys a Segment takes.
type Kind uint8

// The kinds.
const (
	Key      Kind = iota
	Prefix        // net*, and * with the empty prefix
	AnyDepth      // **
)

// MaxPathSize is the limit on a path, in bytes.
const MaxPathSize = 16 << 10

var unescaper = strings.NewReplacer("~0", "~", "~1", "/", "~2", "*")

// Parse reads a JSON Pointer with stars.
func Parse(path string) ([]Segment, error) {
	switch {
	case path == "":
		return nil, nil
	case len(path) > MaxPathSize:
		return nil, fmt.Errorf("the path is longer than the limit of %d KiB", MaxPathSize>>10)
	case path[0] != '/':
		return nil, errors.New("a path starts with /")
	case !utf8.ValidString(path):
		return nil, errors.New("the path is invalid UTF-8")
	case strings.Count(path, "~") != strings.Count(path, "~0")+strings.Count(path, "~1")+strings.Count(path, "~2"):
		return nil, errors.New("in a path, ~ is written ~0, / is ~1 and a literal star is ~2")
	}
	var pattern []Segment
	for segment := range strings.SplitSeq(path[1:], "/") {
		text, isPrefix := strings.CutSuffix(segment, "*")
		switch {
		case segment == "**":
			pattern = append(pattern, Segment{Kind: AnyDepth})
		case strings.Contains(text, "*"):
			return nil, errors.New("a star may only end a segment; a literal star is written ~2")
		case isPrefix:
			pattern = append(pattern, Segment{Prefix, unescaper.Replace(text)})
		default:
			pattern = append(pattern, Segment{Key, unescaper.Replace(text)})
		}
	}
	return pattern, nil
}

// Fold maps all strings that strings.EqualFold finds equal to one.
func Fold(text string) string {
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf {
			return unicode.ToUpper(r)
		}
		least := r
		for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
			least = min(least, other)
		}
		return least
	}, text)
}
