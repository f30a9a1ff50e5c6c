package whydiff

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/properties"
)

// unknownKey names a bare value whose key neither side spells out.
const unknownKey = "value"

// openString explains a document that both strings hold, if there is one.
func (p pair) openString(given rule) (found []*finding, ok bool) {
	if !strings.ContainsAny(p.sent.String()+p.read.String(), "={[") {
		return nil, false
	}
	opener, inside := p.opened(evidence.Same, rule{Embedded: computeattr.JSON}).because(JSONString), p
	inside.sent, inside.read = decodeJSON(p.sent.Text()), decodeJSON(p.read.Text())
	if isSet(inside.sent) && isSet(inside.read) {
		// A path into a secret would print a part of it.
		ok = !p.isSecret || given.Embedded != "" || inside.sent.Equal(inside.read)
	} else {
		key := cmp.Or(given.DefaultKey, defaultKey(propertiesOf(p.sent.Text(), ""), propertiesOf(p.read.Text(), "")))
		r := rule{Embedded: computeattr.Properties, DefaultKey: key, Loose: p.sent.Kind() != p.read.Kind()}
		opener, ok = p.opened(evidence.Same, r).because("a property string"), !p.isSecret && p.areProperties(key)
		inside.sent, inside.read = asObject(p.sent, key), asObject(p.read, key)
	}
	if isOtherFormat := given.Embedded != "" && given.Embedded != opener.rule.Embedded; !ok || isOtherFormat {
		return nil, false
	}
	if found, ok = inside.open(given); !ok && !inside.sent.Equal(inside.read) {
		if found = []*finding{inside.explainWhole()}; found[0].rule == nil {
			return nil, false
		}
	}
	// A string that is opened only to show real changes needs no rule.
	opener.isIncidental = found != nil && p.hasOnlySentKeys()
	areAllReal := all(found, func(f *finding) bool { return f.kind.Verdict() != evidence.Respelling })
	if given.Embedded != "" || opener.isIncidental && areAllReal {
		return found, true
	}
	return append([]*finding{opener}, found...), true
}

// asObject returns the parts of a property string. A number or a boolean stands for the bare one.
func asObject(v value, defaultKey string) value {
	var object computeattr.Editor
	for _, part := range propertiesOf(v.Text(), defaultKey) {
		object.Set(computeattr.Pointer(part.Key), part.Value)
	}
	if v.Kind() != computeattr.String && defaultKey != "" {
		object.Set(computeattr.Pointer(defaultKey), v)
	}
	root, _ := object.Get("")
	return root
}

func (p pair) areProperties(key string) bool {
	sent, read := propertiesOf(p.sent.Text(), key), propertiesOf(p.read.Text(), key)
	isSent := map[string]bool{}
	for _, part := range sent {
		isSent[strings.ToLower(part.Key)] = true
	}
	sharesNoKey := all(read, func(p properties.Part) bool { return !isSent[strings.ToLower(p.Key)] })
	isOtherWord := key == unknownKey && len(sent) == 1 && sent[0].Bare && !slices.Contains(read, sent[0])
	return !sharesNoKey && !isOtherWord && !all(slices.Concat(sent, read), isBare)
}

// keyText is a key of JSON or of a property string, with the blanks around it.
var keyText = regexp.MustCompile(`\s*"[^"]*"\s*:\s*|[\w.-]+=`)

// hasOnlySentKeys reports whether the server's string has no keys but those that
// were sent, written alike and in the same order.
func (p pair) hasOnlySentKeys() bool {
	sent := keyText.FindAllString(p.sent.Text(), -1)
	read := keyText.FindAllString(p.read.Text(), len(sent)+1)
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
		return !strings.ContainsAny(text, "={[")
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
