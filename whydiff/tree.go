package whydiff

import (
	"strconv"
	"strings"

	"github.com/computekit/computekit/internal/rulepath"
)

// tree finds what a path with wildcards reaches in a document, inside strings
// too. It does not know the rules, so it gives only leads, which a plan confirms.
type tree struct {
	value
	key      string
	children map[string][]*tree // by their keys in lower case; nil until needed
}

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
	inner := t.value
	if isScalar(inner) {
		if inner = decodeJSON(t.Text()); !isSet(inner) {
			inner = asObject(t.value, "")
		}
	}
	add := func(key string, v value) {
		t.children[strings.ToLower(key)] = append(t.children[strings.ToLower(key)], &tree{value: v, key: key})
	}
	for key, member := range inner.Members() {
		add(key, member)
	}
	for i, item := range inner.Items() {
		add(strconv.Itoa(i), item)
	}
}
