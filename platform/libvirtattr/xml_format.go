package libvirtattr

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// FormatXML writes a document in the form of [ParseXML], such as
// [computeattr.Plan.Merged], as a <domain>. Secrets are as they are. A name or
// a text that XML cannot hold is an error with its path.
func FormatXML(domain computeattr.Blob) ([]byte, error) {
	text, err := formatDomain(treeOf(domain))
	return []byte(text), err
}

func formatDomain(root *node) (string, error) {
	if err := checkForm(root); err != nil {
		return "", err
	}
	for _, prefix := range driverPrefixes {
		if root.uses(prefix+":") && !root.has("@xmlns:"+prefix) {
			root.set("@xmlns:"+prefix, driverNamespace(prefix))
		}
	}
	return documentXML("domain", root), nil
}

func (n *node) uses(prefix string) bool {
	return slices.ContainsFunc(n.children, func(child *node) bool {
		return strings.HasPrefix(child.name, prefix) || child.name != "metadata" && child.uses(prefix)
	})
}

var (
	xmlName = regexp.MustCompile(`^(#text|#comment|@?[\pL_][\pL\pN\pM_.·-]*(:[\pL_][\pL\pN\pM_.·-]*)?)$`)

	textEscaper  = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;")
	valueEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;",
		"\n", "&#10;", "\t", "&#9;", `"`, "&quot;", "'", "&apos;")
)

// checkForm refuses a document that is no domain in the form of ParseXML.
func checkForm(domain *node) error {
	if domain.has("domain") {
		return preset.ErrorAt("/domain", "the document is what lies inside <domain>; read it with ParseXML")
	}
	return checkMembers(domain, "", nil)
}

// checkMembers checks all that is in an element. keys lead to it, for errors.
func checkMembers(element *node, path string, keys []string) (err error) {
	for _, member := range element.all() {
		switch name, path, keys := member.name, pathTo(path, member.name), append(keys, member.name); {
		case err != nil || isNote(name):
		case !xmlName.MatchString(name):
			err = errorAt(keys, "this key is not an XML name")
		case isRepeated(path) && !member.isList():
			err = errorAt(keys, "an element that may repeat must be in an array")
		case hasTooMany(path, member.all()):
			err = errorAt(keys, tooMany)
		case member.isList() && !isAttribute(name):
			for _, item := range member.all() {
				err = cmp.Or(err, checkValue(name, item, path, append(keys, item.name)))
			}
		default:
			err = checkValue(name, member, path, keys)
		}
	}
	return err
}

func checkValue(name string, value *node, path string, keys []string) error {
	switch {
	case isElement(name) && value.isObject():
		return checkMembers(value, path, keys)
	case isElement(name):
		return errorAt(keys, `an element must be an object, with "#text" for its text`)
	case !value.isScalar():
		return errorAt(keys, "an attribute or a text must be a string")
	case strings.ContainsFunc(value.text, isControl):
		return errorAt(keys, "XML cannot hold a control character")
	case name == commentKey && strings.Contains(value.text+"-", "--"):
		return errorAt(keys, "a comment cannot hold --")
	}
	return nil
}

func isControl(r rune) bool {
	return r < ' ' && !strings.ContainsRune(blanks, r) || r == 0xFFFE || r == 0xFFFF
}

func errorAt(keys []string, cause string) error {
	return preset.ErrorAt(computeattr.Pointer(keys...), "%s", cause)
}

func isAttribute(name string) bool { return strings.HasPrefix(name, "@") }
func isElement(name string) bool   { return !isAttribute(name) && !strings.HasPrefix(name, "#") }

// documentXML writes an element that has passed checkForm, such as a device, by itself.
func documentXML(name string, element *node) string {
	return string(appendXML(nil, name, element, "\n")) + "\n"
}

// appendXML writes an element, a text or a comment. newline is the line break and
// the indentation before it. If that is empty, all stays on one line.
func appendXML(out []byte, name string, n *node, newline string) []byte {
	switch name {
	case textKey:
		return append(out, textEscaper.Replace(n.text)...)
	case commentKey:
		return append(out, "<!--"+n.text+"-->"...)
	}
	out = append(out, "<"+name...)
	for _, member := range n.all() {
		if isAttribute(member.name) {
			out = append(out, attributeXML(member, `"`)...)
		}
	}
	content := inOrder(n)
	if len(content) == 0 {
		return append(out, "/>"...)
	}
	inner := newline + "  "
	if newline == "" || n.has(textKey) { // Indentation would be text too.
		newline, inner = "", ""
	}
	out = append(out, '>')
	for _, p := range content {
		out = appendXML(append(out, inner...), p.name, p.value, inner)
	}
	return append(out, newline+"</"+name+">"...)
}

func attributeXML(attribute *node, quote string) string {
	return " " + attribute.name[1:] + "=" + quote + valueEscaper.Replace(attribute.text) + quote
}

// part is a child element, a text or a comment.
type part struct {
	name  string
	value *node
}

// inOrder follows "#order" as far as it goes. What it does not name comes last.
func inOrder(n *node) []part {
	places := map[string][]int{}
	order := n.child(orderKey).all()
	for i, name := range order {
		places[name.text] = append(places[name.text], i)
	}
	placed := make([][]part, len(order)+1)
	for _, member := range n.all() {
		if isNote(member.name) || isAttribute(member.name) {
			continue
		}
		for i, value := range member.items() {
			place := len(order)
			if own := places[member.name]; len(own) > 0 {
				place = own[min(i, len(own)-1)]
			}
			placed[place] = append(placed[place], part{member.name, value})
		}
	}
	return slices.Concat(placed...)
}
