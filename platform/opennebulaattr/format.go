package opennebulaattr

import (
	"cmp"
	"fmt"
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
	if err != nil {
		return "", err
	}
	return attributes.text()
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

func (t template) text() (string, error) {
	var out strings.Builder
	for _, a := range t {
		var assignments []string
		for _, p := range a.leaves() {
			if p.needsXML() {
				return "", preset.ErrorAt(a.pathOf(p), "template text cannot quote a value that ends in a backslash; use the XML form")
			}
			assignments = append(assignments, p.name+`="`+strings.ReplaceAll(p.text, `"`, `\"`)+`"`)
		}
		line := strings.Join(assignments, ",")
		if a.isSection {
			line = a.name + "=[" + line + "]"
		}
		out.WriteString(line + "\n")
	}
	return out.String(), nil
}

func (t template) xml() (string, error) {
	var out strings.Builder
	for _, a := range t {
		var elements strings.Builder
		for _, p := range a.leaves() {
			fmt.Fprintf(&elements, "<%s><![CDATA[%s]]></%[1]s>", p.name, p.text)
		}
		for _, p := range append([]pair{a.pair}, a.pairs...) {
			if unicode.IsDigit(rune(p.name[0])) {
				return "", preset.ErrorAt("/"+a.name, "in XML a name cannot start with a digit")
			}
		}
		if a.isSection {
			fmt.Fprintf(&out, "<%s>%s</%[1]s>", a.name, &elements)
		} else {
			out.WriteString(elements.String())
		}
	}
	return "<TEMPLATE>" + out.String() + "</TEMPLATE>", nil
}

func (p pair) needsXML() bool { return strings.HasSuffix(p.text, `\`) }

func (a attribute) leaves() []pair {
	if a.isSection {
		return a.pairs
	}
	return []pair{a.pair}
}

func (a attribute) pathOf(leaf pair) string {
	if a.isSection {
		return "/" + a.name + "/" + leaf.name
	}
	return "/" + a.name
}

func templateOf(doc computeattr.Blob) (template, error) {
	var attributes template
	seen := names{}
	for key, value := range doc.Members() {
		path := computeattr.Pointer(key)
		if err := seen.add(path, key); err != nil {
			return nil, err
		}
		for _, each := range itemsOf(value) {
			a, err := attributeOf(strings.ToUpper(key), path+each.position, each.Value)
			if err == nil {
				err = a.spell(computeattr.Input{Config: doc})
			}
			if err != nil {
				return nil, err
			}
			attributes = append(attributes, a)
		}
	}
	return attributes, nil
}

// spell does [spell] for each of an attribute's values.
func (a *attribute) spell(in computeattr.Input) (err error) {
	a.text, _ = spell("", a.pair, in) // Only a CONTEXT value is ever refused.
	for i, p := range a.pairs {
		if a.pairs[i].text, err = spell(a.name, p, in); err != nil {
			return &computeattr.Error{Path: a.pathOf(p), Err: err}
		}
	}
	return nil
}

func attributeOf(name, path string, value computeattr.Value) (attribute, error) {
	if value.Kind() != computeattr.Object {
		p, err := pairOf(name, path, value)
		return attribute{pair: p}, err
	}
	section, seen := attribute{pair: pair{name: name}, isSection: true}, names{}
	for key, member := range value.Members() {
		memberPath := path + computeattr.Pointer(key)
		p, err := pairOf(strings.ToUpper(key), memberPath, member)
		if err := cmp.Or(seen.add(memberPath, key), err); err != nil {
			return attribute{}, err
		}
		section.pairs = append(section.pairs, p)
	}
	return section, nil
}

func pairOf(name, path string, value computeattr.Value) (pair, error) {
	text, err := storable(value)
	if err != nil {
		return pair{}, &computeattr.Error{Path: path, Err: err}
	}
	return pair{name, text}, nil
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
