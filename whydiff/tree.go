package whydiff

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// tree finds what a path with wildcards reaches in a document, inside strings
// too. It does not know the rules, so it gives only leads, which a plan confirms.
type tree struct {
	key      string
	value    value
	part     string // in place of value, in a property string
	children []*tree
	byKey    map[string][]*tree // in lower case; nil until needed
}

func newTree(doc computeattr.Blob) *tree {
	root, _ := doc.Get("")
	return &tree{value: root}
}

func (t *tree) text() string { return cmp.Or(t.part, t.value.Text()) }

// find ignores the case of keys.
func (t *tree) find(pattern string) []*tree {
	found := []*tree{t}
	for _, segment := range strings.Split(pattern, "/")[1:] {
		prefix, isWild := strings.CutSuffix(segment, "*")
		prefix = unescape(prefix)
		var next []*tree
		for _, node := range found {
			if node.expand(); !isWild {
				next = append(next, node.byKey[strings.ToLower(prefix)]...)
				continue
			}
			for _, child := range node.children {
				if strings.HasPrefix(child.key, prefix) {
					next = append(next, child)
				}
			}
		}
		found = next
	}
	return found
}

func (t *tree) expand() {
	if t.byKey != nil {
		return
	}
	t.byKey = map[string][]*tree{}
	add := func(child *tree) {
		key := strings.ToLower(child.key)
		t.children, t.byKey[key] = append(t.children, child), append(t.byKey[key], child)
	}
	inner := t.value
	if inner.Kind() == computeattr.String {
		if inner = decodeJSON(t.text()); inner.Kind() == computeattr.Absent {
			for _, part := range propertiesOf(t.text(), "") {
				add(&tree{key: part.Key, part: part.Value})
			}
		}
	}
	for key, member := range inner.Members() {
		add(&tree{key: key, value: member})
	}
	for i, item := range inner.Items() {
		add(&tree{key: strconv.Itoa(i), value: item})
	}
}
