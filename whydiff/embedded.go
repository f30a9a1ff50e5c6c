package whydiff

import (
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/properties"
)

// unknownKey names a bare value whose key neither side spells out.
const unknownKey = "value"

// openString finds a document that both strings hold.
func (o *opener) openString(c *change) []*finding {
	sent, read := decodeJSON(c.sent.Text()), decodeJSON(c.read.Text())
	if sent.Kind() == computeattr.Absent || read.Kind() == computeattr.Absent {
		return openProperties(c)
	}
	opened := newFinding(c.place, evidence.Same, JSONString, &rule{Embedded: computeattr.JSON})
	if !isList(sent) || !isList(read) || sent.Equal(read) {
		return []*finding{opened}
	}
	l := pairItems(c.place, sent, read)
	if kind, unordered := l.compare(evidence.Find); unordered != nil && !orderMatters(c.path) {
		unordered.Embedded = computeattr.JSON
		return []*finding{newFinding(c.place, kind, causes[kind], unordered)}
	}
	return append(o.openList(l), opened)
}

func openProperties(c *change) []*finding {
	sent, read := propertiesOf(c.sent.Text(), ""), propertiesOf(c.read.Text(), "")
	if all(slices.Concat(sent, read), isBare) {
		return nil
	}
	key := defaultKey(sent, read)
	sent, read = propertiesOf(c.sent.Text(), key), propertiesOf(c.read.Text(), key)
	isSent := map[string]bool{}
	for _, part := range sent {
		isSent[strings.ToLower(part.Key)] = true
	}
	sharesNoKey := all(read, func(p properties.Part) bool { return !isSent[strings.ToLower(p.Key)] })
	isOneWord := len(sent) == 1 && sent[0].Bare
	if sharesNoKey || isOneWord && key == unknownKey && !slices.Contains(read, sent[0]) {
		return nil
	}
	r := &rule{Embedded: computeattr.Properties, DefaultKey: key, Loose: c.sent.Kind() != c.read.Kind()}
	return []*finding{newFinding(c.place, evidence.Same, "a property string", r)}
}

// keyText is a key of JSON or of a property string, with the blanks around it.
var keyText = regexp.MustCompile(`\s*"[^"]*"\s*:\s*|[\w.-]+=`)

// isIncidental reports whether a string is opened only for the values in it: the
// server's has no keys but those that were sent, written alike and in the same order.
func (f *finding) isIncidental() bool {
	if f.rule.Embedded == "" || f.rule.Unordered {
		return false
	}
	sent := keyText.FindAllString(f.trigger.sent.Text(), -1)
	read := keyText.FindAllString(f.trigger.read.Text(), len(sent)+1)
	for _, key := range sent {
		if len(read) > 0 && read[0] == key {
			read = read[1:]
		}
	}
	return len(read) == 0
}

// canRead reports whether a text is in the format that a rule gives it.
func canRead(r *rule, text string) bool {
	isJSON := decodeJSON(text).Kind() != computeattr.Absent
	switch r.Embedded {
	case computeattr.JSON:
		return isJSON
	case computeattr.List:
		return !isJSON
	case computeattr.Properties:
		hasKey := r.DefaultKey != "" || strings.Contains(text, "=")
		return !isJSON && hasKey && propertiesOf(text, r.DefaultKey) != nil
	}
	_, err := r.Quantity.Parse(text)
	return err == nil
}

func holdsJSON(v value) bool {
	return v.Kind() == computeattr.String && decodeJSON(v.Text()).Kind() != computeattr.Absent
}

// decodeJSON returns the object or the list that a text holds, or an absent value.
func decodeJSON(text string) value {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return value{}
	}
	wrapper, err := computeattr.Parse([]byte(`{"v":[` + text + `]}`))
	if _, hasSecond := wrapper.Get("/v/1"); err != nil || hasSecond {
		return value{}
	}
	decoded, _ := wrapper.Get("/v/0")
	return decoded
}

var propertyKey = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)

func isBare(p properties.Part) bool { return p.Bare }

// propertiesOf returns nil for what only happens to parse: prose, a URL, base64 with its padding.
func propertiesOf(text, defaultKey string) []properties.Part {
	parts, err := properties.Parse(text, defaultKey)
	isPlausible := func(p properties.Part) bool {
		if p.Bare {
			return !strings.Contains(p.Key+p.Value, " ")
		}
		return propertyKey.MatchString(p.Key) && (len(parts) > 1 || strings.Trim(p.Value, "=") != "")
	}
	if err != nil || strings.ContainsAny(text, "\r\n") || !all(parts, isPlausible) {
		return nil
	}
	return parts
}

// defaultKey returns the key of a bare part, or "" if bare parts are switches.
func defaultKey(a, b []properties.Part) (key string) {
	for _, sides := range [][2][]properties.Part{{a, b}, {b, a}} {
		own, others := sides[0], sides[1]
		i := slices.IndexFunc(own, isBare)
		if i < 0 {
			continue
		}
		word := own[i].Key
		isKeyOfOthers := slices.ContainsFunc(others, func(p properties.Part) bool { return !p.Bare && p.Key == word })
		if isKeyOfOthers || slices.ContainsFunc(own[i+1:], isBare) {
			return ""
		}
		key = unknownKey
		// The other side may spell the word out, under a key that this side lacks.
		for _, other := range others {
			hasItsKey := func(p properties.Part) bool { return p.Key == other.Key }
			if other.Value == word && !slices.ContainsFunc(own, hasItsKey) && !slices.ContainsFunc(others, isBare) {
				return other.Key
			}
		}
	}
	return key
}
