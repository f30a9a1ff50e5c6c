package libvirtattr

import (
	"path"
	"strconv"
	"strings"
)

// values are what an element holds, by path, in one spelling and without
// defaults. An empty element has the value "".
type values map[string]string

// valuesOf reads the element at a path without positions.
func valuesOf(element *node, at string) values {
	v := values{}
	for _, child := range element.all() {
		v.collect(element, child, at, "")
	}
	return v
}

// valuesAt reads only what lies at one path beneath the element.
func valuesAt(element *node, at, beneath string) values {
	v, prefix := values{}, ""
	above, name := path.Split(beneath)
	if above != "" {
		element, at, prefix = element.at(strings.TrimSuffix(above, "/")), at+"/"+strings.TrimSuffix(above, "/"), above
	}
	if child := element.child(name); child != nil {
		v.collect(element, child, at, prefix)
	}
	return v
}

// collect adds what a child of the element at a path holds.
func (v values) collect(element, child *node, at, prefix string) {
	switch {
	case isNote(child.name) || child.name == "@unit" && path.Base(at) != "address" || len(prefix) > longestPath:
	case child.isScalar():
		if text, isDefault := canonical(element, child, at); !isDefault {
			v[prefix+child.name] = text
		}
	case len(child.children) == 0 && !isPosition(child.name):
		v[prefix+child.name] = ""
	default:
		if !isPosition(child.name) {
			at = pathTo(at, child.name)
		}
		for _, grandchild := range child.all() {
			v.collect(child, grandchild, at, prefix+child.name+"/")
		}
	}
}

// canonical spells one attribute or text of the element at a path.
func canonical(element, value *node, at string) (text string, isDefault bool) {
	name, text, full := value.name, value.text, at+"/"+value.name
	if a, ok := amounts()[full]; ok {
		if bytes, err := a.in(element, name); err == nil {
			return strconv.FormatInt(bytes, 10), false
		}
	}
	owner := at[strings.LastIndexByte(at, '/')+1:]
	if spell, ok := spellings().find(owner, name); ok {
		text = spell(text)
	}
	omitted, ok := defaults()[full]
	return text, ok && text == omitted
}

// contradiction is the weight of a value that differs, which says more than
// any number that are merely missing.
const contradiction = 1 << 10

// lackedBy weighs the values that other does not have. It is 0 if it has all.
func (v values) lackedBy(other values) int {
	weight := 0
	for path, text := range v {
		if found, ok := other[path]; !ok {
			weight++
		} else if found != text {
			weight += contradiction
		}
	}
	return weight
}

func (v values) areAllIn(other values) bool {
	for path, text := range v {
		if found, ok := other[path]; !ok || found != text {
			return false
		}
	}
	return true
}
