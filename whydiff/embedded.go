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
	sent, read := c.sent.Text(), c.read.Text()
	opened := &finding{place: c.place, cause: JSONString, remedy: remedy{embedded: computeattr.JSON}}
	if a, b := decodeJSON(sent), decodeJSON(read); a.Kind() != computeattr.Absent && b.Kind() != computeattr.Absent {
		if a.Kind() != computeattr.Array || b.Kind() != computeattr.Array || a.Equal(b) {
			return []*finding{opened}
		}
		if kind, r := explainList(c.place, a, b, evidence.Find); r.unordered && !orderMatters(c.path) {
			r.embedded = computeattr.JSON
			return []*finding{{place: c.place, cause: causes[kind], remedy: r}}
		}
		return append(o.openList(c.place, a, b), opened)
	}

	a, b := propertiesOf(sent, ""), propertiesOf(read, "")
	if all(slices.Concat(a, b), isBare) {
		return nil
	}
	key := defaultKey(a, b)
	a, b = propertiesOf(sent, key), propertiesOf(read, key)
	inSent := map[string]bool{}
	for _, part := range a {
		inSent[strings.ToLower(part.Key)] = true
	}
	sharesNoKey := all(b, func(p properties.Part) bool { return !inSent[strings.ToLower(p.Key)] })
	sharesOnlyMadeUpKey := key == unknownKey && len(a) == 1 && a[0].Bare && !slices.Contains(b, a[0])
	if sharesNoKey || sharesOnlyMadeUpKey {
		return nil
	}
	opened.cause = "a property string"
	opened.remedy = remedy{embedded: computeattr.Properties, defaultKey: key, loose: c.sent.Kind() != c.read.Kind()}
	return []*finding{opened}
}

// keyText is a key of JSON or of a property string, with the blanks around it.
var keyText = regexp.MustCompile(`\s*"[^"]*"\s*:\s*|[\w.-]+=`)

// isIncidental reports whether a string is opened only for the values in it: the
// server's has no keys but those that were sent, written alike and in the same order.
func (f *finding) isIncidental() bool {
	if f.remedy.embedded == "" || f.remedy.unordered {
		return false
	}
	keys := keyText.FindAllString(f.trigger.read.Text(), -1)
	for _, key := range keyText.FindAllString(f.trigger.sent.Text(), -1) {
		if len(keys) > 0 && keys[0] == key {
			keys = keys[1:]
		}
	}
	return len(keys) == 0
}

func holdsJSON(v value) bool {
	return v.Kind() == computeattr.String && decodeJSON(v.Text()).Kind() != computeattr.Absent
}

func isSameJSON(a, b value) bool {
	return holdsJSON(a) && decodeJSON(a.Text()).Equal(decodeJSON(b.Text()))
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
		bare := slices.DeleteFunc(slices.Clone(own), func(p properties.Part) bool { return !p.Bare })
		if len(bare) > 1 {
			return ""
		} else if len(bare) == 0 {
			continue
		}
		key = unknownKey
		for _, other := range others {
			hasItsKey := func(p properties.Part) bool { return p.Key == other.Key }
			switch {
			case other.Bare:
			case other.Key == bare[0].Key:
				return ""
			case other.Value == bare[0].Key && !slices.ContainsFunc(own, hasItsKey) && !slices.ContainsFunc(others, isBare):
				return other.Key
			}
		}
	}
	return key
}
