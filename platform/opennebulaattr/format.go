package opennebulaattr

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// Format returns doc as template text, with one attribute a line. Names become
// upper case, an array repeats its name, true and false become YES and NO, and
// nulls are left out. For a switch such as FEATURES/ACPI, so do "true", 1 and
// "on", which the server would take for off.
//
// A value that OpenNebula could not store as it is gives a [*computeattr.Error]:
// one that holds ]]>, a carriage return, or another control character than tab
// and newline, or a $ in CONTEXT that names no attribute or user input of doc. So
// does one that ends in a backslash, which only [FormatXML] can write.
func Format(doc computeattr.Blob) (string, error) {
	attributes, err := templateOf(doc)
	if path := attributes.find(needsXML); path != "" {
		return "", preset.ErrorAt(path, "template text cannot quote a value that ends in a backslash; use the XML form")
	}
	return attributes.text(), err
}

// FormatXML is like [Format], but returns a TEMPLATE element. OpenNebula takes
// it wherever it takes template text.
func FormatXML(doc computeattr.Blob) (string, error) {
	attributes, err := templateOf(doc)
	if err != nil {
		return "", err
	}
	return attributes.xml()
}

func needsXML(a attribute) bool { return strings.HasSuffix(a.text, `\`) }

// forRequest prefers text. But a value that was stored through XML may be one that text cannot quote.
func (t template) forRequest() (string, error) {
	if t.find(needsXML) != "" {
		return t.xml()
	}
	return t.text(), nil
}

func (t template) text() string {
	return t.join(func(a attribute) string { return a.assignment() + "\n" }, "")
}

func (t template) xml() (string, error) {
	if path := t.find(func(a attribute) bool { return unicode.IsDigit(rune(a.name[0])) }); path != "" {
		return "", preset.ErrorAt(path, "in XML a name cannot start with a digit")
	}
	return attribute{name: "TEMPLATE", isSection: true, keys: t}.element(), nil
}

func (a attribute) assignment() string {
	if a.isSection {
		return a.name + "=[" + a.keys.join(attribute.assignment, ",") + "]"
	}
	return a.name + `="` + strings.ReplaceAll(a.text, `"`, `\"`) + `"`
}

func (a attribute) element() string {
	content := "<![CDATA[" + a.text + "]]>"
	if a.isSection {
		content = a.keys.join(attribute.element, "")
	}
	return "<" + a.name + ">" + content + "</" + a.name + ">"
}

func (t template) join(format func(attribute) string, separator string) string {
	parts := make([]string, len(t))
	for i, a := range t {
		parts[i] = format(a)
	}
	return strings.Join(parts, separator)
}

func templateOf(doc computeattr.Blob) (attributes template, err error) {
	seen := names{}
	for key, value := range doc.Members() {
		if err := seen.add(computeattr.Pointer(key), key); err != nil {
			return nil, err
		}
		for _, each := range itemsOf(value) {
			a, err := attributeOf(key, computeattr.Pointer(key)+each.position, each.Value)
			if err := cmp.Or(err, a.spell(computeattr.Input{Config: doc})); err != nil {
				return nil, err
			}
			attributes = append(attributes, a)
		}
	}
	return attributes, nil
}

// attributeOf reads the value that lies at path, as it is.
func attributeOf(name, path string, value computeattr.Value) (attribute, error) {
	if value.Kind() != computeattr.Object {
		return singleOf(name, path, value)
	}
	section, seen := attribute{name: strings.ToUpper(name), isSection: true}, names{}
	for key, member := range value.Members() {
		memberPath := path + computeattr.Pointer(key)
		single, err := singleOf(key, memberPath, member)
		if err := cmp.Or(seen.add(memberPath, key), err); err != nil {
			return attribute{}, err
		}
		section.keys = append(section.keys, single)
	}
	return section, nil
}

func singleOf(name, path string, value computeattr.Value) (attribute, error) {
	text, err := storable(value)
	if err != nil {
		return attribute{}, &computeattr.Error{Path: path, Err: err}
	}
	return attribute{name: strings.ToUpper(name), text: text}, nil
}

// names are those seen so far in one object, in upper case.
type names map[string]bool

func (seen names) add(path, key string) error {
	name := strings.ToUpper(key)
	switch {
	case !isName(key):
		return &computeattr.Error{Path: path, Err: errName}
	case seen[name]:
		return preset.ErrorAt(path, "the name is there twice, in different case")
	}
	seen[name] = true
	return nil
}
