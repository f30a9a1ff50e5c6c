package libvirtattr

import (
	"encoding/json"
	"math"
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

func treeOf(document computeattr.Blob) *node { return nodeAt(document, "") }

func nodeAt(document computeattr.Blob, pointer string) *node {
	value, ok := document.Get(pointer)
	if !ok {
		return nil
	}
	return nodeOf("", value)
}

// domainOf is treeOf for a document that may not be in the form of ParseXML.
func domainOf(document computeattr.Blob) (*node, error) {
	domain := treeOf(document)
	return domain, checkForm(domain)
}

// editDomain returns a document as edit leaves it.
func editDomain(document computeattr.Blob, edit func(domain *node) error) (computeattr.Blob, error) {
	domain, err := domainOf(document)
	if err == nil {
		err = edit(domain)
	}
	if err != nil {
		return computeattr.Blob{}, err
	}
	return domain.blob()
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

func (n *node) has(path string) bool { return n.at(path) != nil }

func hasValue(path, text string) func(*node) bool {
	return func(element *node) bool { return element.get(path) == text }
}

func hasText(text string) func(*node) bool { return func(n *node) bool { return n.text == text } }

// differs reports whether after has a value at a path, and before another one.
func differs(before, after *node, path string) bool {
	return after.has(path) && before.get(path) != after.get(path)
}

// isEmpty reports whether an element has no attribute, text or child.
func (n *node) isEmpty() bool { return countOf(n.all(), isContent) == 0 }

func isContent(member *node) bool { return !isNote(member.name) }

// number returns the whole number at a path, or 0.
func (n *node) number(path string) int64 {
	number, _ := wholeNumber(n.get(path))
	return number
}

// count is number as an int. An absurd one stays absurd, where a conversion might wrap it around.
func (n *node) count(path string) int { return int(max(min(n.number(path), math.MaxInt32), -1)) }

func decimal[T int | int64](number T) string { return strconv.FormatInt(int64(number), 10) }

func countOf(nodes []*node, is func(*node) bool) (count int) {
	for _, n := range nodes {
		if is(n) {
			count++
		}
	}
	return count
}

// find is at for a path that leads through lists, or to one. It returns what each item has there.
func (n *node) find(path string) []*node {
	found := []*node{n}
	if path == "." {
		return found
	}
	for name := range strings.SplitSeq(path, "/") {
		var next []*node
		for _, element := range found {
			next = append(next, element.child(name).items("")...)
		}
		found = next
	}
	return found
}

// walk visits all that lies beneath the element at a path, with paths that have no positions.
func (n *node) walk(path string, visit func(path string, parent, value *node)) {
	for _, member := range n.all() {
		if inner := pathTo(path, member.name); isContent(member) {
			for _, value := range member.items(inner) {
				visit(inner, n, value)
				value.walk(inner, visit)
			}
		}
	}
}

// set stores a text at a path.
func (n *node) set(path, text string) { n.put(path, newText("", text)) }

// setList stores the elements of a list at a path. With none, it removes the list.
func (n *node) setList(path string, items []*node) {
	if len(items) == 0 {
		n.remove(path)
	} else {
		n.put(path, newList("", items))
	}
}

func newList(name string, items []*node) *node {
	for i, item := range items {
		item.name = decimal(i)
	}
	return &node{name: name, kind: computeattr.Array, children: items}
}

func (n *node) remove(paths ...string) {
	for _, path := range paths {
		n.put(path, nil)
	}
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
