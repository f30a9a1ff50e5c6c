package whydiff

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
)

const hiddenText = "(sensitive value)"

// secrets tells which paths are never printed. The two sides may differ in the
// case of a key, in an item's position, or in whether a value is in a list at all.
type secrets struct {
	rules computeattr.Rules
	// shapes has the paths that a plan would hide, as shapeOf writes them.
	shapes map[string]bool
}

var positions = regexp.MustCompile(`/\d+\b`)

func shapeOf(path string) string { return strings.ToLower(positions.ReplaceAllString(path, "")) }

func secretsOf(rules computeattr.Rules, docs ...computeattr.Blob) (s secrets, err error) {
	s.shapes = map[string]bool{}
	for _, doc := range docs {
		redacted, err := rules.Redact(doc, func(value) json.RawMessage { return []byte(`"` + hiddenText + `"`) })
		if err != nil {
			return s, err
		}
		rulepath.Walk("", rootOf(redacted), s.note)
	}
	s.rules, err = rules.Extend(rule{Path: "/**", FoldKeys: true})
	return s, err
}

func (s secrets) note(path string, v value) (holdsSecret bool) {
	if holdsSecret = strings.Contains(v.String(), hiddenText); holdsSecret && isScalar(v) {
		s.shapes[shapeOf(path)] = s.shapes[shapeOf(path)] || v.Text() == hiddenText
		rulepath.Walk(path, decodeJSON(v.Text()), s.note)
	}
	return holdsSecret
}

// has asks the rules too, since no plan looks into a string that they do not declare.
func (s secrets) has(path string) bool {
	return len(s.shapes) > 0 && s.shapes[shapeOf(path)] || s.rules.At(path).Sensitive
}
