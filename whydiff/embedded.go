package whydiff

import (
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/properties"
)

// unknownKey names a bare value whose key neither side spells out.
const unknownKey = "value"

// openString finds a document that both strings hold.
func openString(path string, sent, read value) []*finding {
	if a, ok := decodeJSON(sent); ok {
		b, ok := decodeJSON(read)
		if !ok {
			return nil
		}
		sameLayout := (a.String() == sent.Text()) == (b.String() == read.Text()) && !reshaped(a, b)
		opened := &finding{path: path, cause: JSONString, remedy: remedy{embedded: computeattr.JSON}, incidental: sameLayout}
		if a.Equal(b) || a.Kind() == computeattr.Object && b.Kind() == computeattr.Object {
			return []*finding{opened}
		}
		if cause, r := explainValue(path, a, b, false); r.unordered {
			r.embedded = computeattr.JSON
			return []*finding{{path: path, cause: cause, remedy: r}}
		}
		return append(openList(path, a, b), opened)
	}

	a, aOK := propertiesOf(sent, "")
	b, bOK := propertiesOf(read, "")
	if !aOK || !bOK || all(slices.Concat(a, b), func(p properties.Part) bool { return p.Bare }) {
		return nil
	}
	r := remedy{embedded: computeattr.Properties, defaultKey: defaultKey(a, b), loose: sent.Kind() != read.Kind()}
	a, aOK = propertiesOf(sent, r.defaultKey)
	b, bOK = propertiesOf(read, r.defaultKey)
	inSent := map[string]bool{}
	for _, part := range a {
		inSent[strings.ToLower(part.Key)] = true
	}
	if !aOK || !bOK || all(b, func(p properties.Part) bool { return !inSent[strings.ToLower(p.Key)] }) {
		return nil
	}
	if r.defaultKey == unknownKey && len(a) == 1 && a[0].Bare && !slices.Contains(b, a[0]) {
		return nil // they share nothing but a key that was made up
	}
	return []*finding{{path: path, cause: PropertyString, remedy: r, incidental: isSubsequence(spellingsOf(b), spellingsOf(a))}}
}

func spellingsOf(parts []properties.Part) []properties.Part {
	keys := slices.Clone(parts)
	for i := range keys {
		keys[i].Value = ""
	}
	return keys
}

// decodeJSON returns the object or the list that a string holds.
func decodeJSON(v value) (value, bool) {
	if v.Kind() != computeattr.String {
		return value{}, false
	}
	text := strings.TrimSpace(v.Text())
	if !strings.HasPrefix(text, "{") && !strings.HasPrefix(text, "[") {
		return value{}, false
	}
	wrapper, err := computeattr.Parse([]byte(`{"v":[` + text + `]}`))
	list, _ := wrapper.Get("/v")
	if items := itemsOf(list); err == nil && len(items) == 1 {
		return items[0], true
	}
	return value{}, false
}

// reshaped reports whether read has keys that sent lacks, or has them in another order.
func reshaped(sent, read value) bool {
	var sentKeys, readKeys []string
	inSent := map[string]value{}
	for key, child := range children(sent) {
		sentKeys, inSent[key] = append(sentKeys, key), child
	}
	for key, child := range children(read) {
		if readKeys = append(readKeys, key); inSent[key].Kind() != computeattr.Absent && reshaped(inSent[key], child) {
			return true
		}
	}
	return read.Kind() == computeattr.Object && !isSubsequence(readKeys, sentKeys)
}

func isSubsequence[T comparable](part, whole []T) bool {
	for _, item := range whole {
		if len(part) > 0 && part[0] == item {
			part = part[1:]
		}
	}
	return len(part) == 0
}

var propertyKey = regexp.MustCompile(`^[A-Za-z_][\w.-]*$`)

// propertiesOf refuses what only happens to parse: prose, a URL, base64 with its padding.
func propertiesOf(v value, defaultKey string) ([]properties.Part, bool) {
	if !isScalar(v) || strings.ContainsAny(v.Text(), "\r\n") {
		return nil, false
	}
	parts, err := properties.Parse(v.Text(), defaultKey)
	return parts, err == nil && len(parts) > 0 && all(parts, func(p properties.Part) bool {
		if p.Bare {
			return !strings.Contains(p.Key+p.Value, " ")
		}
		return propertyKey.MatchString(p.Key) && (len(parts) > 1 || strings.Trim(p.Value, "=") != "")
	})
}

// defaultKey returns the key of a bare part, or "" if bare parts are switches.
func defaultKey(a, b []properties.Part) (key string) {
	for _, sides := range [][2][]properties.Part{{a, b}, {b, a}} {
		bare := slices.DeleteFunc(slices.Clone(sides[0]), func(p properties.Part) bool { return !p.Bare })
		if len(bare) > 1 {
			return ""
		}
		if len(bare) == 0 {
			continue
		}
		key = unknownKey
		for _, other := range sides[1] {
			taken := func(p properties.Part) bool { return p.Key == other.Key }
			switch {
			case other.Bare:
			case other.Key == bare[0].Key:
				return ""
			case other.Value == bare[0].Key && !slices.ContainsFunc(sides[0], taken) && all(sides[1], func(p properties.Part) bool { return !p.Bare }):
				return other.Key
			}
		}
	}
	return key
}
