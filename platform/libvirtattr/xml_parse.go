package libvirtattr

import (
	"errors"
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
	root, _, err := xmldoc.Parse(data, "domain")
	if err != nil {
		return computeattr.Blob{}, err
	}
	tree, err := newReader().element(root, "", "")
	if err != nil {
		return computeattr.Blob{}, err
	}
	return tree.blob()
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

var errTooMany = fmt.Errorf("the element is repeated more often than the limit of %d times", maxItems)

func hasTooMany(path string, items []*node) bool {
	l, repeats := lists()[path]
	return repeats && l.key == "" && !l.isSequence && len(items) > maxItems
}

// reader turns elements into nodes. libvirt moves namespace declarations about,
// so each goes to the outermost element that uses it.
type reader struct {
	// written and placed are the namespaces in scope by prefix, in the text and
	// in the document. The last of each counts.
	written, placed map[string][]string
	// origins is filled only for RewriteXML.
	origins map[*node]*xmldoc.Node
}

func newReader() *reader {
	return &reader{written: map[string][]string{}, placed: map[string][]string{}}
}

func innermost(scope map[string][]string, prefix string) string {
	if uris := scope[prefix]; len(uris) > 0 {
		return uris[len(uris)-1]
	}
	return ""
}

func leave(scope map[string][]string, prefix string) {
	scope[prefix] = scope[prefix][:len(scope[prefix])-1]
}

func prefixOf(name string) string {
	if prefix, _, ok := strings.Cut(name, ":"); ok {
		return prefix
	}
	return ""
}

func declaredPrefix(attribute string) (string, bool) {
	if attribute == "xmlns" {
		return "", true
	}
	return strings.CutPrefix(attribute, "xmlns:")
}

func isMetadata(path string) bool { return strings.HasPrefix(path, "/metadata/") }

// element reads e, which lies beneath the path parent. The root has no name.
func (r *reader) element(e *xmldoc.Node, parent, name string) (*node, error) {
	var needed []string
	for _, attr := range e.Attrs {
		if prefix, ok := declaredPrefix(attr.Name); ok {
			r.written[prefix] = append(r.written[prefix], attr.Value)
			defer leave(r.written, prefix)
			if parent == "/metadata" || isMetadata(parent) { // its text may use the prefix
				needed = append(needed, prefix)
			}
		} else if prefix := prefixOf(attr.Name); prefix != "" {
			needed = append(needed, prefix)
		}
	}
	prefix := prefixOf(name)
	uri := innermost(r.written, prefix)
	driver := slices.IndexFunc(driverPrefixes, func(p string) bool { return driverNamespace(p) == uri })
	if driver >= 0 && parent != "/metadata" && !isMetadata(parent) {
		name = driverPrefixes[driver] + ":" + strings.TrimPrefix(name, prefix+":")
	} else if name != "" {
		needed = append(needed, prefix)
	}

	n := newObject(name)
	for _, prefix := range needed {
		switch uri := innermost(r.written, prefix); {
		case uri == "" && prefix != "" && prefix != "xml":
			return nil, lineError(e, errors.New("a namespace prefix is not declared; add its xmlns attribute"))
		case uri != innermost(r.placed, prefix):
			r.placed[prefix] = append(r.placed[prefix], uri)
			defer leave(r.placed, prefix)
			n.children = append(n.children, newText(strings.TrimSuffix("@xmlns:"+prefix, ":"), uri))
		}
	}
	for _, attr := range e.Attrs {
		if _, ok := declaredPrefix(attr.Name); !ok {
			n.children = append(n.children, newText("@"+attr.Name, attr.Value))
		}
	}
	if r.origins != nil {
		r.origins[n] = e
	}
	if name == "" {
		return n, r.content(n, e, "")
	}
	return n, r.content(n, e, pathTo(parent, name))
}

// content groups the children by name, and notes their order if that loses it.
func (r *reader) content(n *node, e *xmldoc.Node, path string) error {
	var names []string
	groups := map[string][]*node{}
	order := &node{name: orderKey, kind: computeattr.Array}
	interleaved := false
	for _, written := range significant(e, path) {
		child := newText(written.Name, written.Text)
		if !strings.HasPrefix(written.Name, "#") {
			var err error
			if child, err = r.element(written, path, written.Name); err != nil {
				return err
			}
		}
		name := child.name
		if groups[name] == nil {
			names = append(names, name)
		}
		// JSON objects have no order, and in metadata it may have a meaning.
		interleaved = interleaved || name != names[len(names)-1] || len(names) > 1 && isMetadata(path)
		groups[name] = append(groups[name], child)
		order.children = append(order.children, newText("", name))
	}
	for _, name := range names {
		items := groups[name]
		if hasTooMany(pathTo(path, name), items) {
			return lineError(e, fmt.Errorf("<%s>: %w", name, errTooMany))
		}
		if len(items) == 1 && !isRepeated(pathTo(path, name)) {
			n.children = append(n.children, items[0])
		} else {
			n.children = append(n.children, newList(name, items))
		}
	}
	if interleaved {
		n.children = append(n.children, order)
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
	if endRun(); hasText || !hasMarkup && isMetadata(path) {
		return children
	}
	return slices.DeleteFunc(children, func(child *xmldoc.Node) bool { return child.Name == xmldoc.Text })
}

func lineError(e *xmldoc.Node, cause error) error { return fmt.Errorf("line %d: %w", e.Line, cause) }
