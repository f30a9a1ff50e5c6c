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
func (o *opener) openString(c *change) []finding {
	sent, read := decodeJSON(c.sent.Text()), decodeJSON(c.read.Text())
	areJSON := isSet(sent) && isSet(read)
	opened := []finding{c.found(evidence.Same, &rule{Embedded: computeattr.JSON}).because(JSONString)}
	switch {
	case areJSON && sent.Equal(read):
		return opened
	case c.shown.Sensitive: // A path into a secret would print a part of it.
		return nil
	case !areJSON:
		return openProperties(c)
	case !isList(sent) || !isList(read):
		return opened
	}
	l := pairItems(c.place, sent, read)
	if f := l.compare(evidence.Find); f.rule != nil && !orderMatters(c.path) {
		f.rule.Embedded = computeattr.JSON
		return []finding{f}
	}
	return append(o.openList(l), opened...)
}

func openProperties(c *change) []finding {
	key := defaultKey(propertiesOf(c.sent.Text(), ""), propertiesOf(c.read.Text(), ""))
	sent, read := propertiesOf(c.sent.Text(), key), propertiesOf(c.read.Text(), key)
	isSent := map[string]bool{}
	for _, part := range sent {
		isSent[strings.ToLower(part.Key)] = true
	}
	sharesNoKey := all(read, func(p properties.Part) bool { return !isSent[strings.ToLower(p.Key)] })
	isOtherWord := key == unknownKey && len(sent) == 1 && sent[0].Bare && !slices.Contains(read, sent[0])
	if sharesNoKey || isOtherWord || all(slices.Concat(sent, read), isBare) {
		return nil
	}
	r := &rule{Embedded: computeattr.Properties, DefaultKey: key, Loose: c.sent.Kind() != c.read.Kind()}
	return []finding{c.found(evidence.Same, r).because("a property string")}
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
func canRead(r rule, text string) bool {
	switch r.Embedded {
	case computeattr.JSON:
		return isSet(decodeJSON(text))
	case computeattr.List:
		return !isSet(decodeJSON(text))
	case computeattr.Properties:
		hasKey := r.DefaultKey != "" || strings.Contains(text, "=")
		return hasKey && propertiesOf(text, r.DefaultKey) != nil && !isSet(decodeJSON(text))
	}
	_, err := r.Quantity.Parse(text)
	return err == nil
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
