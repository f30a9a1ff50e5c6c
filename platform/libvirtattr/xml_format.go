package libvirtattr

import (
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/xmldoc"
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
	for _, prefix := range driverPrefixes {
		if root.uses(prefix+":") && root.child("@xmlns:"+prefix) == nil {
			root.put("@xmlns:"+prefix, newText("", driverNamespace(prefix)))
		}
	}
	return formatElement("domain", root)
}

func (n *node) uses(prefix string) bool {
	return slices.ContainsFunc(n.children, func(child *node) bool {
		return strings.HasPrefix(child.name, prefix) || child.name != "metadata" && child.uses(prefix)
	})
}

// checkForm refuses a document that is no domain in the form of ParseXML.
func checkForm(domain *node) error {
	if domain.has("domain") {
		return preset.ErrorAt("/domain", "the document is what lies inside <domain>; read it with ParseXML")
	}
	_, err := formatElement("domain", domain)
	return err
}

func formatElement(name string, n *node) (string, error) {
	var w writer
	if w.element(name, n, "", layout{}); w.err != nil {
		return "", w.err
	}
	return w.String() + "\n", nil
}

// elementXML is for part of a document that FormatXML has taken.
func elementXML(name string, element *node) string {
	text, _ := formatElement(name, element)
	return text
}

var (
	xmlName = regexp.MustCompile(`^[\pL_][\pL\pN\pM_.·-]*(:[\pL_][\pL\pN\pM_.·-]*)?$`)
	notXML  = regexp.MustCompile(`[\x00-\x08\x0B\x0C\x0E-\x1F\x{FFFE}\x{FFFF}]`)

	textEscaper  = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;")
	valueEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "\r", "&#13;",
		"\n", "&#10;", "\t", "&#9;", `"`, "&quot;", "'", "&apos;")
)

// writer keeps its first error.
type writer struct {
	strings.Builder
	trail []string
	err   error
}

func (w *writer) fail(n *node, cause string) {
	if w.err == nil {
		w.err = preset.ErrorAt(computeattr.Pointer(append(w.trail, n.name)[1:]...), "%s", cause)
	}
}

func (w *writer) name(n *node, name string) string {
	if !xmlName.MatchString(name) {
		w.fail(n, "this key is not an XML name")
	}
	return name
}

func (w *writer) text(n *node) string {
	switch {
	case !n.isScalar():
		w.fail(n, "an attribute or a text must be a string")
	case notXML.MatchString(n.text):
		w.fail(n, "XML cannot hold a control character")
	}
	return n.text
}

// layout says where an element's children start.
type layout struct {
	depth int
	// isAmongText keeps them on one line, since indentation would be text too.
	isAmongText bool
}

func (l layout) lineBreak() string {
	if l.isAmongText {
		return ""
	}
	return "\n" + strings.Repeat("  ", l.depth)
}

func (w *writer) element(name string, n *node, path string, outer layout) {
	if !n.isObject() {
		w.fail(n, `an element must be an object, with "#text" for its text`)
		return
	}
	w.WriteString("<" + w.name(n, name))
	w.trail = append(w.trail, n.name)
	defer w.leave()
	for _, child := range n.all() {
		if attribute, ok := strings.CutPrefix(child.name, "@"); ok {
			w.WriteString(" " + w.name(child, attribute) + `="` + valueEscaper.Replace(w.text(child)) + `"`)
		} else if isRepeated(pathTo(path, child.name)) && !child.isList() {
			w.fail(child, "an element that may repeat must be in an array")
		} else if hasTooMany(pathTo(path, child.name), child.all()) {
			w.fail(child, errTooMany.Error())
		}
	}
	content := inOrder(n)
	if len(content) == 0 {
		w.WriteString("/>")
		return
	}
	outer.isAmongText = outer.isAmongText || n.has(textKey)
	inner := layout{outer.depth + 1, outer.isAmongText}
	w.WriteString(">")
	for _, p := range content {
		w.WriteString(inner.lineBreak())
		w.part(p, path, inner)
	}
	w.WriteString(outer.lineBreak() + "</" + name + ">")
}

func (w *writer) leave() { w.trail = w.trail[:len(w.trail)-1] }

// part is a child element or a text: a member, or an item of that member.
type part struct{ member, value *node }

func (w *writer) part(p part, parent string, l layout) {
	if p.member != p.value {
		w.trail = append(w.trail, p.member.name)
		defer w.leave()
	}
	switch name := p.member.name; name {
	case textKey:
		w.WriteString(textEscaper.Replace(w.text(p.value)))
	case xmldoc.Comment:
		if strings.Contains(w.text(p.value)+"-", "--") {
			w.fail(p.value, "a comment cannot hold --")
		}
		w.WriteString("<!--" + p.value.text + "-->")
	default:
		w.element(name, p.value, pathTo(parent, name), l)
	}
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
		if isNote(member.name) || strings.HasPrefix(member.name, "@") {
			continue
		}
		for i, value := range member.items() {
			place := len(order)
			if own := places[member.name]; len(own) > 0 {
				place = own[min(i, len(own)-1)]
			}
			placed[place] = append(placed[place], part{member, value})
		}
	}
	return slices.Concat(placed...)
}
