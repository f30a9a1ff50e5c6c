package libvirtattr

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

// The members that hold an element's text and, in the metadata, its comments.
const (
	textKey    = "#text"
	commentKey = "#comment"
)

// Notes are members that are no part of the XML. They travel in the document,
// since a plan has no other input, and are stored with it.
const (
	orderKey    = "#order"    // the names of an element's children, if unlike ones alternate
	runningKey  = "#running"  // what differs in the running domain, from WithRunning
	recalledKey = "#recalled" // a secret that the read left out, from recallSecret
)

func isNote(name string) bool { return name == orderKey || name == runningKey || name == recalledKey }

// node is a value of a document that can be edited in place. A nil node is an
// absent one, and can be read. The items of a list are named by their positions.
// Its methods take paths such as "target/@dev", in which "." is the node itself.
type node struct {
	name     string
	kind     computeattr.Kind
	text     string
	children []*node
	// A node that was read from XML knows where it stands, with and without its tags or quotes.
	whole, inside span
}

func newText(name, text string) *node { return &node{name: name, kind: computeattr.String, text: text} }

func newObject(name string, children ...*node) *node {
	return &node{name: name, kind: computeattr.Object, children: children}
}

func newList(name string, items []*node) *node {
	for i, item := range items {
		item.name = decimal(i)
	}
	return &node{name: name, kind: computeattr.Array, children: items}
}

func treeOf(document computeattr.Blob) *node { return nodeAt(document, "") }

func nodeAt(document computeattr.Blob, pointer string) *node {
	value, _ := document.Get(pointer)
	return nodeOf("", value)
}

// nodeOf leaves out nulls, and reads an object of positions as the list that it stands for.
func nodeOf(name string, value computeattr.Value) *node {
	n := &node{name: name, kind: value.Kind()}
	if n.kind == computeattr.Absent || n.kind == computeattr.Null {
		return nil
	} else if n.isScalar() {
		n.text = value.Text()
	}
	for key, member := range value.Members() {
		n.children = append(n.children, nodeOf(key, member))
	}
	for _, item := range value.Items() {
		n.children = append(n.children, nodeOf("0", item))
	}
	n.children = slices.DeleteFunc(n.children, func(child *node) bool { return child == nil })
	if len(n.children) > 0 && countOf(n.children, (*node).isItem) == len(n.children) {
		return newList(name, n.children)
	}
	return n
}

// editDomain returns a document as edit leaves it.
func editDomain(document computeattr.Blob, edit func(domain *node) error) (computeattr.Blob, error) {
	domain := treeOf(document)
	err := checkForm(domain)
	if err == nil {
		err = edit(domain)
	}
	if err != nil {
		return computeattr.Blob{}, err
	}
	return domain.blob()
}

func (n *node) blob() (computeattr.Blob, error) { return computeattr.Parse(n.appendJSON(nil)) }

func (n *node) appendJSON(out []byte) []byte {
	switch {
	case n == nil:
		return out
	case n.kind == computeattr.String:
		return appendQuoted(out, n.text)
	case n.isScalar():
		return append(out, n.text...)
	}
	opening, closing := byte('['), byte(']')
	if n.isObject() {
		opening, closing = '{', '}'
	}
	out = append(out, opening)
	for i, child := range n.children {
		if i > 0 {
			out = append(out, ',')
		}
		if n.isObject() {
			out = append(appendQuoted(out, child.name), ':')
		}
		out = child.appendJSON(out)
	}
	return append(out, closing)
}

func appendQuoted(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // It fails only on invalid UTF-8, which no document holds.
	return out
}

func (n *node) isObject() bool { return n != nil && n.kind == computeattr.Object }
func (n *node) isList() bool   { return n != nil && n.kind == computeattr.Array }
func (n *node) isScalar() bool { return n != nil && !n.isObject() && !n.isList() }
func (n *node) isItem() bool   { return isPosition(n.name) }

func isPosition(name string) bool { return name != "" && strings.Trim(name, "0123456789") == "" }

func (n *node) all() []*node {
	if n == nil {
		return nil
	}
	return n.children
}

// items returns the elements that a member stands for: those of a list, or itself.
func (n *node) items() []*node {
	if n == nil || n.isList() {
		return n.all()
	}
	return []*node{n}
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
	return n.firstChild(func(child *node) bool { return child.name == name })
}

// itemWith returns the first item of a list that has this text at a path.
func (n *node) itemWith(path, text string) *node {
	return n.firstChild(func(item *node) bool { return item.get(path) == text })
}

func (n *node) firstChild(matches func(*node) bool) *node {
	if i := slices.IndexFunc(n.all(), matches); i >= 0 {
		return n.children[i]
	}
	return nil
}

func (n *node) at(path string) *node {
	for name := range strings.SplitSeq(path, "/") {
		if name != "." {
			n = n.child(name)
		}
	}
	return n
}

func (n *node) has(path string) bool { return n.at(path) != nil }

// get returns the text at a path, or "".
func (n *node) get(path string) string { return vcpus.Value(n.at(path)).text }

// number returns the whole number at a path, or 0.
func (n *node) number(path string) int64 {
	number, _ := wholeNumber(n.get(path))
	return number
}

// count is number as an int. An absurd one stays absurd, where a conversion might wrap it around.
func (n *node) count(path string) int { return int(max(min(n.number(path), math.MaxInt32), -1)) }

func decimal[T int | int64](number T) string { return strconv.FormatInt(int64(number), 10) }

// find is at for a path that leads through lists, or to one. It returns what each item has there.
func (n *node) find(path string) []*node {
	if n == nil || path == "" || path == "." {
		return n.items()
	}
	name, rest, _ := strings.Cut(path, "/")
	var found []*node
	for _, item := range n.child(name).items() {
		found = append(found, item.find(rest)...)
	}
	return found
}

func (n *node) first(path string) *node { return cmp.Or(n.find(path)...) }

func countOf(nodes []*node, is func(*node) bool) (count int) {
	for _, n := range nodes {
		if is(n) {
			count++
		}
	}
	return count
}

// put stores a copy of value at a path, adding the elements above it. A nil
// value removes what is there.
func (n *node) put(path string, value *node) {
	name, rest, isNested := strings.Cut(path, "/")
	switch existing := n.child(name); {
	case n == nil || n.isScalar() || existing == nil && value == nil:
	case existing == nil:
		n.children = append(n.children, newObject(name))
		n.put(path, value)
	case isNested:
		existing.put(rest, value)
	case value == nil:
		n.removeIf(func(child *node) bool { return child == existing })
	default:
		*existing = *value.clone(name)
	}
}

func (n *node) set(path, text string) { n.put(path, newText("", text)) }

// setList stores the elements of a list at a path. With none, it removes the list.
func (n *node) setList(path string, items []*node) {
	if len(items) == 0 {
		n.remove(path)
	} else {
		n.put(path, newList("", items))
	}
}

func (n *node) remove(paths ...string) {
	for _, path := range paths {
		n.put(path, nil)
	}
}

func (n *node) removeIf(matches func(child *node) bool) {
	if n != nil {
		n.children = slices.DeleteFunc(slices.Clone(n.children), matches)
	}
}

// equal reports whether the two are spelled alike, or are both absent.
func (n *node) equal(other *node) bool { return slices.Equal(n.appendJSON(nil), other.appendJSON(nil)) }

func (n *node) clone(name string) *node {
	copied := &node{name: name, kind: n.kind, text: n.text}
	for _, child := range n.children {
		copied.children = append(copied.children, child.clone(child.name))
	}
	return copied
}
