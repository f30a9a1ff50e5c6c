package opennebulaattr

import (
	"cmp"
	"errors"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// Format returns doc as template text. Names become upper case, an array repeats its name, true and false
// become YES and NO, and nulls are left out. For a switch such as FEATURES/ACPI, so do "true", 1 and "on",
// which the server would take for off.
//
// A value that OpenNebula could not store as it is gives a [*computeattr.Error]: one that holds ]]> or a
// control character other than tab and newline, or an unknown variable in CONTEXT. So does one that ends
// in a backslash, which only [FormatXML] can write.
func Format(doc computeattr.Blob) (string, error) {
	return format(doc, computeattr.Input{Config: doc}, nil).text.result()
}

// FormatXML is like [Format], but returns a TEMPLATE element. OpenNebula takes it wherever it takes template text.
func FormatXML(doc computeattr.Blob) (string, error) {
	return format(doc, computeattr.Input{Config: doc}, nil).xml.result()
}

// template writes a document in both of OpenNebula's forms.
type template struct {
	text, xml form
	in        computeattr.Input // for the variables of CONTEXT
	verbatim  names             // each SECTION/KEY that is the server's own, and so is not respelled
}

// form is a template in one syntax, or the first reason why there is none.
type form struct {
	strings.Builder
	err error
}

func (f *form) fail(path string, cause error) {
	if f.err == nil && cause != nil {
		f.err = &computeattr.Error{Path: path, Err: cause}
	}
}

func (f *form) result() (string, error) {
	if f.err != nil {
		return "", f.err
	}
	return f.String(), nil
}

func (t *template) write(text, xml string) {
	t.text.WriteString(text)
	t.xml.WriteString(xml)
}

func (t *template) fail(path string, cause error) {
	t.text.fail(path, cause)
	t.xml.fail(path, cause)
}

func format(doc computeattr.Blob, in computeattr.Input, verbatim names) *template {
	t := &template{in: in, verbatim: verbatim}
	t.write("", "<TEMPLATE>")
	t.members("", "", preset.At(doc, ""))
	t.write("", "</TEMPLATE>")
	return t
}

// members writes a template's attributes, or a section's keys. parent is "", or the section's name and a slash.
func (t *template) members(at, parent string, object computeattr.Value) {
	seen, separator := names{}, ""
	for key, value := range object.Members() {
		name, path := strings.ToUpper(key), at+computeattr.Pointer(key)
		switch {
		case !isName(key):
			t.fail(path, errName)
		case seen[name]:
			t.fail(path, errors.New("the name is there twice, in different case"))
		case key[0] <= '9':
			t.xml.fail(path, errors.New("in XML a name cannot start with a digit"))
		}
		seen[name] = true
		if parent != "" {
			t.write(separator, "")
			t.single(path, parent, name, value)
			separator = ","
			continue
		}
		for _, each := range itemsOf(value) {
			if each.Kind() == computeattr.Object {
				t.write(name+"=[", "<"+name+">")
				t.members(path+each.position, name+"/", each.Value)
				t.write("]", "</"+name+">")
			} else {
				t.single(path+each.position, "", name, each.Value)
			}
			t.write("\n", "")
		}
	}
}

func (t *template) single(path, parent, name string, value computeattr.Value) {
	text, err := storable(value)
	if !t.verbatim[parent+name] {
		on, isBool := preset.Bool(strings.TrimSpace(text))
		if isBool && preset.IsAmong(parent+name, switchNames) && !strings.EqualFold(text, yesOrNo(on)) {
			text = yesOrNo(on)
		}
		if parent == "CONTEXT/" {
			err = cmp.Or(err, checkContextText(name, text, t.in))
		}
	}
	t.fail(path, err)
	if strings.HasSuffix(text, `\`) {
		t.text.fail(path, errors.New("template text cannot quote a value that ends in a backslash; use the XML form"))
	}
	t.write(name+`="`+strings.ReplaceAll(text, `"`, `\"`)+`"`, "<"+name+"><![CDATA["+text+"]]></"+name+">")
}
