package libvirtattr

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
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

const (
	maxDepth = 250
	// maxItems bounds a list without keys. No machine has as many devices of one kind,
	// and finding an item by its name takes a search of the list.
	maxItems = 1024
)

var tooMany = fmt.Sprintf("the element is repeated more often than the limit of %d times", maxItems)

func hasTooMany(path string, items []*node) bool {
	l, repeats := lists[path]
	return repeats && l.key == "" && !l.isSequence && len(items) > maxItems
}

// readDomain also returns the text as UTF-8, to which the spans of the nodes refer.
func readDomain(data []byte) (domain *node, text []byte, err error) {
	err = xmldoc.Read(data, "domain", func(decoder *xmldoc.Decoder, start xml.StartElement) error {
		text = decoder.Text
		domain, err = reader{decoder, namespaces{}, namespaces{}}.element(start, "", 0)
		return err
	})
	return domain, text, err
}

// reader turns XML into nodes. libvirt moves namespace declarations about,
// so each goes to the outermost element that uses it.
type reader struct {
	*xmldoc.Decoder
	inText, inDocument namespaces
}

// namespaces are the URIs in scope, by the attribute that declares each, such as @xmlns:qemu.
type namespaces map[string]string

func (scope namespaces) declare(attribute, uri string) (undo func()) {
	outer := scope[attribute]
	scope[attribute] = uri
	return func() { scope[attribute] = outer }
}

func prefixOf(name string) string { return name[:max(strings.IndexByte(name, ':'), 0)] }

func localName(name string) string { return name[strings.IndexByte(name, ':')+1:] }

// declarationFor returns the attribute that gives a name its namespace.
func declarationFor(name string) string { return strings.TrimSuffix("@xmlns:"+prefixOf(name), ":") }

func isDeclaration(attribute *node) bool { return strings.HasPrefix(attribute.name+":", "@xmlns:") }

func isMetadata(path string) bool { return strings.HasPrefix(path, "/metadata/") }

// element reads the element whose start tag was just read, and which lies beneath the path parent.
func (r reader) element(start xml.StartElement, parent string, depth int) (*node, error) {
	if depth == maxDepth {
		return nil, fmt.Errorf("elements are nested deeper than the limit of %d levels", maxDepth)
	}
	n, attributes, err := r.startTag(start)
	if err != nil {
		return nil, err
	}
	inMetadata := isWithin(parent, "/metadata")
	var needed []string
	for _, attribute := range attributes {
		if isDeclaration(attribute) {
			defer r.inText.declare(attribute.name, attribute.text)()
			if inMetadata { // An application's text may use the prefix.
				needed = append(needed, attribute.name)
			}
		} else if name := attribute.name[1:]; prefixOf(name) != "" {
			needed = append(needed, declarationFor(name))
		}
	}
	namespace := r.inText[declarationFor(n.name)]
	switch driver := slices.IndexFunc(driverPrefixes, func(prefix string) bool { return driverNamespace(prefix) == namespace }); {
	case depth == 0:
		n.name = "" // Paths start inside <domain>.
	case driver >= 0 && !inMetadata:
		n.name = driverPrefixes[driver] + ":" + localName(n.name)
	default:
		needed = append(needed, declarationFor(n.name))
	}
	for _, declaration := range needed {
		switch uri := r.inText[declaration]; {
		case uri == "" && declaration != "@xmlns" && declaration != "@xmlns:xml":
			return nil, errors.New("a namespace prefix is not declared; add its xmlns attribute")
		case uri != r.inDocument[declaration]:
			defer r.inDocument.declare(declaration, uri)()
			n.children = append(n.children, newText(declaration, uri))
		}
	}
	n.children = append(n.children, slices.DeleteFunc(attributes, isDeclaration)...)
	return n, r.content(n, pathTo(parent, n.name), depth)
}

var (
	attributeSyntax = regexp.MustCompile(`\s*([^\s=]+)\s*=\s*("[^"]*"|'[^']*')`)
	lineBreaks      = strings.NewReplacer("\r\n", " ", "\r", " ", "\n", " ", "\t", " ")
)

// startTag reads the tag again, since the decoder keeps neither prefixes nor places.
func (r reader) startTag(start xml.StartElement) (n *node, attributes []*node, err error) {
	end := int(r.InputOffset())
	begin := bytes.LastIndexByte(r.Text[:end], '<')
	at := begin + bytes.IndexAny(r.Text[begin:end], " \t\r\n/>")
	n = newObject(string(r.Text[begin+1 : at]))
	n.whole.start, n.inside.start = begin, end

	tag, seen := string(r.Text[at:end]), map[string]bool{}
	for i, match := range attributeSyntax.FindAllStringSubmatchIndex(tag, len(start.Attr)) {
		attribute := newText("@"+tag[match[2]:match[3]], start.Attr[i].Value)
		attribute.whole, attribute.inside = span{at + match[0], at + match[1]}, span{at + match[4] + 1, at + match[5] - 1}
		if !addOnce(&seen, attribute.name, true) {
			return nil, nil, errors.New("invalid XML: an element has the same attribute twice")
		}
		// In XML a tab or a line break in a value is a blank, unless it is written as a reference. The decoder keeps both.
		if quoted := tag[match[4]:match[5]]; strings.ContainsAny(quoted, "\t\r\n") {
			value := struct {
				Text *string `xml:"v,attr"`
			}{&attribute.text}
			err = errors.Join(err, xml.Unmarshal([]byte("<e v="+lineBreaks.Replace(quoted)+"/>"), &value))
		}
		attributes = append(attributes, attribute)
	}
	return n, attributes, err
}

// content reads up to the end tag of n. libvirt keeps comments only in the metadata.
func (r reader) content(n *node, path string, depth int) error {
	var children []*node
	var text []byte // since the last child
	for {
		n.inside.end = int(r.InputOffset())
		token, err := r.Token()
		var child *node
		switch token := token.(type) {
		case xml.CharData:
			text = append(text, token...)
		case xml.Comment:
			if isMetadata(path) {
				child = newText(commentKey, strings.ReplaceAll(string(token), "\r\n", "\n"))
			}
		case xml.StartElement:
			child, err = r.element(token, path, depth+1)
		case xml.EndElement:
			n.whole.end = int(r.InputOffset())
			return n.addByName(withoutIndentation(append(children, newText(textKey, string(text))), path), path)
		}
		if err != nil {
			return err
		}
		if child != nil {
			children, text = append(children, newText(textKey, string(text)), child), nil
		}
	}
}

// freeText are the elements in which a blank or empty text is a value.
var freeText = []string{"/title", "/description", "/os/cmdline"}

// withoutIndentation takes the children of an element, with a text before, between and after the others.
func withoutIndentation(children []*node, path string) []*node {
	isOnlyText := len(children) == 1
	if isOnlyText && slices.Contains(freeText, path) {
		return children
	}
	hasWords := slices.ContainsFunc(children, func(n *node) bool { return n.name == textKey && strings.Trim(n.text, blanks) != "" })
	keepsBlanks := hasWords || isOnlyText && isMetadata(path)
	return slices.DeleteFunc(children, func(n *node) bool { return n.name == textKey && (n.text == "" || !keepsBlanks) })
}

const blanks = " \t\r\n"

// addByName adds a member for each name among the children, and notes their order if that loses it.
func (n *node) addByName(children []*node, path string) error {
	var names []string
	var order []*node
	groups, alternate := map[string][]*node{}, false
	for _, child := range children {
		if groups[child.name] == nil {
			names = append(names, child.name)
		}
		alternate = alternate || child.name != names[len(names)-1]
		groups[child.name], order = append(groups[child.name], child), append(order, newText("", child.name))
	}
	for _, name := range names {
		switch items, path := groups[name], pathTo(path, name); {
		case hasTooMany(path, items):
			return fmt.Errorf("<%s>: %s", name, tooMany)
		case len(items) > 1 || isRepeated(path):
			n.children = append(n.children, newList(name, items))
		default:
			n.children = append(n.children, items[0])
		}
	}
	// JSON objects have no order, and in metadata it may have a meaning.
	if alternate || isMetadata(path) && len(names) > 1 {
		n.children = append(n.children, newList(orderKey, order))
	}
	return nil
}
