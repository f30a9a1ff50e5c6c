package libvirtattr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/xmldoc"
)

// ParseXML reads one <domain> of up to 16 MiB as a document for [Rules], whatever
// elements it holds. An element is an object, with "@name" for an attribute and
// "#text" for its text, and one that may repeat is always in an array:
//
//	{"vcpu": {"@current": "1", "#text": "2"}, "devices": {"disk": [{"@type": "file"}]}}
//
// An error gives the line, and never quotes the text.
func ParseXML(data []byte) (computeattr.Blob, error) {
	domain, _, err := readDomain(data)
	if err != nil {
		return computeattr.Blob{}, err
	}
	return domain.blob()
}

// Parse is [ParseXML], under the name that every platform has.
func Parse(data []byte) (computeattr.Blob, error) { return ParseXML(data) }

// driverPrefixes are those under which libvirt returns its own namespaces,
// whatever prefix it was sent.
var driverPrefixes = []string{"qemu", "lxc", "xen", "bhyve", "vmware"}

func driverNamespace(prefix string) string {
	return "http://libvirt.org/schemas/domain/" + prefix + "/1.0"
}

// freeText are the elements in which a blank or empty text is a value.
var freeText = []string{"/title", "/description", "/os/cmdline"}

// maxItems bounds a list without keys. No machine has as many devices of one kind,
// and finding an item by its name takes a search of the list.
const maxItems = 1024

var tooMany = fmt.Sprintf("the element is repeated more often than the limit of %d times", maxItems)

func hasTooMany(path string, items []*node) bool {
	l, repeats := lists[path]
	return repeats && l.key == "" && !l.isSequence && len(items) > maxItems
}

// readDomain also returns the text as UTF-8, in which each element's source lies.
func readDomain(data []byte) (*node, []byte, error) {
	root, text, err := xmldoc.Parse(data, "domain")
	if err != nil {
		return nil, nil, err
	}
	domain, err := reader{namespaces{}, namespaces{}}.element(root, "", "")
	return domain, text, err
}

// reader turns elements into nodes. libvirt moves namespace declarations about,
// so each goes to the outermost element that uses it.
type reader struct{ inText, inDocument namespaces }

// namespaces are the URIs in scope, by the attribute that declares each, such as xmlns:qemu.
type namespaces map[string]string

func (scope namespaces) declare(attribute, uri string) (undo func()) {
	outer := scope[attribute]
	scope[attribute] = uri
	return func() { scope[attribute] = outer }
}

func prefixOf(name string) string { return name[:max(strings.IndexByte(name, ':'), 0)] }

func localName(name string) string { return name[strings.IndexByte(name, ':')+1:] }

// declarationFor returns the attribute that gives a name its namespace.
func declarationFor(name string) string { return strings.TrimSuffix("xmlns:"+prefixOf(name), ":") }

func isMetadata(path string) bool { return strings.HasPrefix(path, "/metadata/") }

// element reads e, which lies beneath the path parent. The root has no name.
func (r reader) element(e *xmldoc.Node, parent, name string) (*node, error) {
	inMetadata := isWithin(parent, "/metadata")
	var needed []string
	var attributes []*node
	for _, attr := range e.Attrs {
		if attr.Name == "xmlns" || prefixOf(attr.Name) == "xmlns" {
			defer r.inText.declare(attr.Name, attr.Value)()
			if inMetadata { // An application's text may use the prefix.
				needed = append(needed, attr.Name)
			}
			continue
		}
		attributes = append(attributes, newText("@"+attr.Name, attr.Value))
		if prefixOf(attr.Name) != "" {
			needed = append(needed, declarationFor(attr.Name))
		}
	}
	namespace := r.inText[declarationFor(name)]
	driver := slices.IndexFunc(driverPrefixes, func(prefix string) bool { return driverNamespace(prefix) == namespace })
	if driver >= 0 && name != "" && !inMetadata {
		name = driverPrefixes[driver] + ":" + localName(name)
	} else if name != "" {
		needed = append(needed, declarationFor(name))
	}

	n := &node{name: name, kind: computeattr.Object, source: e}
	for _, declaration := range needed {
		switch uri := r.inText[declaration]; {
		case uri == "" && declaration != "xmlns" && declaration != "xmlns:xml":
			return nil, fmt.Errorf("line %d: a namespace prefix is not declared; add its xmlns attribute", e.Line)
		case uri != r.inDocument[declaration]:
			defer r.inDocument.declare(declaration, uri)()
			n.children = append(n.children, newText("@"+declaration, uri))
		}
	}
	n.children = append(n.children, attributes...)
	return n, r.content(n, pathTo(parent, name))
}

// content groups the children by name, and notes their order if that loses it.
func (r reader) content(n *node, path string) (err error) {
	var names []string
	var order []*node
	groups, alternate := map[string][]*node{}, false
	for _, written := range significant(n.source, path) {
		child := newText(written.Name, written.Text)
		if isElement(written.Name) {
			if child, err = r.element(written, path, written.Name); err != nil {
				return err
			}
		}
		if groups[child.name] == nil {
			names = append(names, child.name)
		}
		alternate = alternate || child.name != names[len(names)-1]
		groups[child.name], order = append(groups[child.name], child), append(order, newText("", child.name))
	}
	for _, name := range names {
		switch items, path := groups[name], pathTo(path, name); {
		case hasTooMany(path, items):
			return fmt.Errorf("line %d: <%s>: %s", n.source.Line, name, tooMany)
		case len(items) > 1 || isRepeated(path):
			n.children = append(n.children, newList(name, items))
		default:
			n.children = append(n.children, items[0])
		}
	}
	// JSON objects have no order, and in metadata it may have a meaning.
	if hasMeaning := isMetadata(path) && len(names) > 1; alternate || hasMeaning {
		n.children = append(n.children, newList(orderKey, order))
	}
	return nil
}

// significant leaves out what libvirt does not keep: indentation, and comments
// outside the metadata.
func significant(e *xmldoc.Node, path string) []*xmldoc.Node {
	var children []*xmldoc.Node
	var run strings.Builder
	hasText, hasMarkup := false, false
	endRun := func() {
		if run.Len() > 0 {
			children = append(children, &xmldoc.Node{Name: xmldoc.Text, Text: run.String()})
			run.Reset()
		}
	}
	for _, child := range e.Children {
		if child.Name == xmldoc.Text {
			run.WriteString(child.Text)
			hasText = hasText || strings.Trim(child.Text, " \t\r\n") != ""
		} else if child.Name != xmldoc.Comment || isMetadata(path) {
			endRun()
			children, hasMarkup = append(children, child), true
		}
	}
	if !hasMarkup && slices.Contains(freeText, path) {
		return []*xmldoc.Node{{Name: xmldoc.Text, Text: run.String()}}
	}
	endRun()
	if blanksAreText := !hasMarkup && isMetadata(path); hasText || blanksAreText {
		return children
	}
	return slices.DeleteFunc(children, func(child *xmldoc.Node) bool { return child.Name == xmldoc.Text })
}
