package whydiff

import (
	"iter"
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

// numbered ends a segment that matches a prefix and then digits only.
const numbered = "~3"

var unescape = strings.NewReplacer("~0", "~", "~1", "/", "~2", "*").Replace

// find ignores the case of keys.
func (t *tree) find(pattern string) []*tree {
	found := []*tree{t}
	for _, segment := range strings.Split(pattern, "/")[1:] {
		prefix, isWild := strings.CutSuffix(segment, "*")
		prefix, isNumbered := strings.CutSuffix(prefix, numbered)
		prefix = unescape(prefix)
		var next []*tree
		for _, node := range found {
			if node.expand(); !isWild && !isNumbered {
				next = append(next, node.byKey[strings.ToLower(prefix)]...)
				continue
			}
			for _, child := range node.children {
				if rest, ok := strings.CutPrefix(child.key, prefix); ok && (isWild || isNumber(rest)) {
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
	inner, isJSON := decodeJSON(t.value)
	if !isJSON {
		inner = t.value
		parts, _ := propertiesOf(t.value, "")
		for _, part := range parts {
			add(&tree{key: part.Key, part: part.Value})
		}
	}
	for key, child := range children(inner) {
		add(&tree{key: key, value: child})
	}
}

func children(v value) iter.Seq2[string, value] {
	if v.Kind() != computeattr.Array {
		return v.Members()
	}
	return func(yield func(string, value) bool) {
		for i, item := range v.Items() {
			if !yield(strconv.Itoa(i), item) {
				return
			}
		}
	}
}

func itemsOf(list value) (items []value) {
	for _, item := range list.Items() {
		items = append(items, item)
	}
	return items
}

func isNumber(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func parent(path string) string { return path[:max(strings.LastIndexByte(path, '/'), 0)] }

func lastKey(path string) string { return unescape(path[strings.LastIndexByte(path, '/')+1:]) }

// anyItem puts a star in place of each position.
func anyItem(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if isNumber(segment) {
			segments[i] = "*"
		}
	}
	return strings.Join(segments, "/")
}

// paths is a set of JSON Pointers that also knows what lies above them.
type paths map[string]bool // true for a member, false for an ancestor of one

func (s paths) add(path string) {
	for s[path] = true; path != ""; {
		path = parent(path)
		if _, known := s[path]; known {
			return
		}
		s[path] = false
	}
}

// within reports whether a member is at or beneath path.
func (s paths) within(path string) bool {
	_, found := s[path]
	return found
}

// touches reports whether a member is at, beneath or above path.
func (s paths) touches(path string) bool {
	for above := path; above != ""; above = parent(above) {
		if s[above] {
			return true
		}
	}
	return s.within(path) || s[""]
}
