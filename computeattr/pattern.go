package computeattr

import (
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// step is one segment of a rule's path, or the path's end.
type step struct {
	kind stepKind
	text string // the key, or its prefix
	rule *Rule
	// sets and clears are the rule's traits, worked out once.
	sets, clears traits
}

type stepKind uint8

const (
	exactKey  stepKind = iota
	keyPrefix          // net*, and * with the empty prefix
	anyDepth           // **
	pathEnd
)

var patternUnescaper = strings.NewReplacer("~0", "~", "~1", "/", "~2", "*")

func parsePattern(path string) ([]step, error) {
	switch {
	case path == "":
		return nil, nil
	case path[0] != '/':
		return nil, errors.New("a path starts with /")
	case !utf8.ValidString(path):
		return nil, errors.New("the path is invalid UTF-8")
	case strings.Count(path, "~") != strings.Count(path, "~0")+strings.Count(path, "~1")+strings.Count(path, "~2"):
		return nil, errors.New("in a path, ~ is written ~0, / is ~1 and a literal star is ~2")
	}
	var pattern []step
	for segment := range strings.SplitSeq(path[1:], "/") {
		text, isPrefix := strings.CutSuffix(segment, "*")
		switch {
		case segment == "**":
			pattern = append(pattern, step{kind: anyDepth})
		case strings.Contains(text, "*"):
			return nil, errors.New("a star may only end a segment; a literal star is written ~2")
		case isPrefix:
			pattern = append(pattern, step{kind: keyPrefix, text: patternUnescaper.Replace(text)})
		default:
			pattern = append(pattern, step{kind: exactKey, text: patternUnescaper.Replace(text)})
		}
	}
	return pattern, nil
}

// appendRuleSteps adds a rule's path; that path followed by /*, for what a list
// of scalars says about its items; and by /**, for the fields that hold beneath it.
func appendRuleSteps(steps, pattern []step, rule *Rule) []step {
	add := func(rule *Rule, tail ...step) {
		sets, clears := traitsOf(rule.settings()), traitsOf(rule.Off)
		for _, s := range slices.Concat(pattern, tail) {
			s.rule, s.sets, s.clears = rule, sets, clears
			steps = append(steps, s)
		}
	}
	add(rule, step{kind: pathEnd})
	if (rule.Unordered || rule.Embedded == List) && (rule.Loose || rule.FoldCase || rule.TrimSpace) {
		add(&Rule{Loose: rule.Loose, FoldCase: rule.FoldCase, TrimSpace: rule.TrimSpace}, step{kind: keyPrefix}, step{kind: pathEnd})
	}
	if inherited := rule.inherited(); inherited != nil {
		add(inherited, step{kind: anyDepth}, step{kind: pathEnd})
	}
	return steps
}

// foldCase maps all strings that strings.EqualFold finds equal to one.
func foldCase(text string) string {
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
