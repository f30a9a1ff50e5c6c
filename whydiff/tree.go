package whydiff

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
)

// tree finds what a path with wildcards reaches in a document, inside strings
// too. It does not know the rules, so it gives only leads, which a plan confirms.
type tree struct {
	value
	key      string
	part     string             // in place of value, in a property string
	children map[string][]*tree // by their keys in lower case; nil until needed
}

func newTree(doc computeattr.Blob) *tree {
	root, _ := doc.Get("")
	return &tree{value: root}
}

func (t *tree) text() string { return cmp.Or(t.part, t.Text()) }

// find ignores the case of keys.
func (t *tree) find(pattern string) []*tree {
	found := []*tree{t}
	for _, segment := range strings.Split(strings.ToLower(pattern), "/")[1:] {
		prefix, isWild := strings.CutSuffix(segment, "*")
		prefix = rulepath.LastKey(prefix)
		var next []*tree
		for _, node := range found {
			if node.expand(); !isWild {
				next = append(next, node.children[prefix]...)
				continue
			}
			for key, children := range node.children {
				if strings.HasPrefix(key, prefix) {
					next = append(next, children...)
				}
			}
		}
		found = next
	}
	return found
}

func (t *tree) expand() {
	if t.children != nil {
		return
	}
	t.children = map[string][]*tree{}
	add := func(child *tree) {
		key := strings.ToLower(child.key)
		t.children[key] = append(t.children[key], child)
	}
	inner := t.value
	if inner.Kind() == computeattr.String {
		if inner = decodeJSON(t.Text()); inner.Kind() == computeattr.Absent {
			for _, part := range propertiesOf(t.Text(), "") {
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
