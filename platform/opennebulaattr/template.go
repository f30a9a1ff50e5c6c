package opennebulaattr

import (
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// attribute is NAME="text", or the section NAME=[KEY="text", ...]. Its name is in upper case.
type attribute struct {
	name, text string
	isSection  bool
	keys       template
}

// template is OpenNebula's own model of a document. Names may repeat.
type template []attribute

// find returns the path of the first attribute or key that matches, or "".
func (t template) find(matches func(attribute) bool) string {
	for _, a := range t {
		if inner := a.keys.find(matches); inner != "" {
			return "/" + a.name + inner
		} else if matches(a) {
			return "/" + a.name
		}
	}
	return ""
}

// byName groups the attributes of one name, where the first of them stands.
func (t template) byName() (groups []template) {
	places := map[string]int{}
	for _, a := range t {
		if _, seen := places[a.name]; !seen {
			places[a.name], groups = len(groups), append(groups, nil)
		}
		groups[places[a.name]] = append(groups[places[a.name]], a)
	}
	return groups
}

// blob gathers repeated names into arrays.
func (t template) blob() (computeattr.Blob, error) {
	var doc computeattr.Editor
	for _, group := range t.byName() {
		name := group[0].name
		if isList := isAmong(name, listNames) || len(group) > 1 && !isAmong(name, firstOnlyNames); !isList {
			group[0].store(&doc, "/"+name)
			continue
		}
		doc.Set("/"+name, []string{})
		for i, a := range group {
			a.store(&doc, "/"+name+"/"+strconv.Itoa(i))
		}
	}
	return doc.Blob()
}

func (a attribute) store(doc *computeattr.Editor, path string) {
	// XML cannot tell an empty section from an empty text.
	isEmptySection := strings.TrimSpace(a.text) == "" && isAmong(a.name, listNames+" "+confNames+" TOPOLOGY")
	if !a.isSection && !isEmptySection {
		doc.Set(path, a.text)
		return
	}
	doc.Set(path, computeattr.Blob{})
	for _, same := range a.keys.byName() { // The first wins, as on the server.
		doc.Set(path+"/"+same[0].name, same[0].text)
	}
}
