package libvirtattr

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/xmldoc"
)

// The members of an element that are neither attributes nor elements.
const (
	textKey  = xmldoc.Text
	orderKey = "#order"

	// These are notes, and no part of the XML.
	runningKey  = "#running"  // the element in the running domain
	recalledKey = "#recalled" // a secret that the read left out
)

func isNote(name string) bool { return name == orderKey || name == runningKey || name == recalledKey }

// node is a value of a document that can be edited in place. A nil node is an
// absent one, and can be read. The items of a list are named by their positions.
type node struct {
	name     string
	kind     computeattr.Kind
	text     string
	children []*node
}

func newText(name, text string) *node { return &node{name: name, kind: computeattr.String, text: text} }

func newObject(name string, children ...*node) *node {
	return &node{name: name, kind: computeattr.Object, children: children}
}

func treeOf(document computeattr.Blob) *node {
	root, _ := document.Get("")
	return nodeOf("", root)
}

func nodeOf(name string, value computeattr.Value) *node {
	n := &node{name: name, kind: value.Kind()}
	if n.isScalar() {
		n.text = value.Text()
	}
	for key, member := range value.Members() {
		n.children = append(n.children, nodeOf(key, member))
	}
	for i, item := range value.Items() {
		n.children = append(n.children, nodeOf(strconv.Itoa(i), item))
	}
	return n
}

func (n *node) blob() (computeattr.Blob, error) { return computeattr.Parse(n.appendJSON(nil)) }

func (n *node) appendJSON(out []byte) []byte {
	switch n.kind {
	case computeattr.String:
		return appendQuoted(out, n.text)
	case computeattr.Number, computeattr.Bool:
		return append(out, n.text...)
	case computeattr.Null, computeattr.Absent:
		return append(out, "null"...)
	}
	brackets := "[]"
	if n.isObject() {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, child := range n.children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.isObject() {
			out = append(appendQuoted(out, child.name), ':')
		}
		out = child.appendJSON(out)
	}
	return append(out, brackets[1])
}

// appendQuoted leaves <, > and & as they are, since plans print this text.
func appendQuoted(out []byte, text string) []byte {
	out = append(out, '"')
	for _, c := range []byte(text) {
		if c >= ' ' && c != '"' && c != '\\' {
			out = append(out, c)
			continue
		}
		escaped, _ := json.Marshal(string(rune(c))) // a string always encodes
		out = append(out, escaped[1:len(escaped)-1]...)
	}
	return append(out, '"')
}

func (n *node) isObject() bool { return n != nil && n.kind == computeattr.Object }

func (n *node) isScalar() bool {
	return n != nil && (n.kind == computeattr.String || n.kind == computeattr.Number || n.kind == computeattr.Bool)
}

func isPosition(name string) bool { return name != "" && strings.Trim(name, "0123456789") == "" }

// all returns the children that are set. Clone the result to change them in a loop over it.
func (n *node) all() []*node {
	isNull := func(child *node) bool { return child.kind == computeattr.Null }
	switch {
	case n == nil:
		return nil
	case slices.ContainsFunc(n.children, isNull):
		return slices.DeleteFunc(slices.Clone(n.children), isNull)
	}
	return n.children
}

// byName is for looking up many children.
func (n *node) byName() map[string]*node {
	children := map[string]*node{}
	for _, child := range n.all() {
		children[child.name] = child
	}
	return children
}

func (n *node) child(name string) *node {
	if n != nil {
		for _, child := range n.children {
			if child.name == name && child.kind != computeattr.Null {
				return child
			}
		}
	}
	return nil
}

// at follows a path of names, such as "target/@dev".
func (n *node) at(path string) *node {
	for name := range strings.SplitSeq(path, "/") {
		n = n.child(name)
	}
	return n
}

// get returns the text at a path, or "".
func (n *node) get(path string) string {
	if found := n.at(path); found != nil {
		return found.text
	}
	return ""
}

// put stores a copy of value at a path, adding the elements above it. A nil
// value removes what is there.
func (n *node) put(path string, value *node) {
	name, rest, nested := strings.Cut(path, "/")
	switch existing := n.child(name); {
	case n == nil || n.isScalar():
	case nested && existing != nil:
		existing.put(rest, value)
	case value == nil:
		n.children = slices.DeleteFunc(n.children, func(child *node) bool { return !nested && child.name == name })
	case nested:
		n.put(name, newObject(name))
		n.child(name).put(rest, value)
	case existing != nil:
		*existing = *value.clone(name)
	default:
		n.put(name, nil) // a null
		n.children = append(n.children, value.clone(name))
	}
}

// equal reports whether the two are spelled alike, or are both absent.
func (n *node) equal(other *node) bool {
	if n == nil || other == nil {
		return n == other
	}
	return n.kind == other.kind && n.text == other.text && slices.EqualFunc(n.children, other.children, func(a, b *node) bool {
		return a.name == b.name && a.equal(b)
	})
}

func (n *node) clone(name string) *node {
	copied := &node{name: name, kind: n.kind, text: n.text}
	for _, child := range n.children {
		copied.children = append(copied.children, child.clone(child.name))
	}
	return copied
}
