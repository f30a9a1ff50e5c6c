package opennebulaattr

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// template is OpenNebula's own model of a document. Names may repeat.
type template []attribute

// attribute is NAME="text", or the section NAME=[KEY="text", ...].
type attribute struct {
	pair
	isSection bool
	pairs     []pair
}

// pair has its name in upper case.
type pair struct{ name, text string }

var (
	// listSections are arrays however many there are, so that attaching a second
	// disk does not change the path of the first.
	listSections = []string{"DISK", "NIC", "NIC_ALIAS", "NUMA_NODE", "PCI", "SCHED_ACTION", "SECURITY_GROUP_RULE", "SNAPSHOT"}
	// firstOnlySections are those whose repetitions a VM discards.
	firstOnlySections = []string{"CPU_MODEL", "TOPOLOGY"}
)

func isSectionName(name string) bool {
	return slices.Contains(listSections, name) || slices.Contains(firstOnlySections, name) ||
		name == contextSection || updatableKeys[name] != nil
}

// blob gathers repeated names into arrays.
func (t template) blob() (computeattr.Blob, error) {
	var names []string
	values := map[string][]string{}
	for _, a := range t {
		if values[a.name] == nil {
			names = append(names, a.name)
		} else if slices.Contains(firstOnlySections, a.name) {
			continue
		}
		values[a.name] = append(values[a.name], a.json())
	}
	members := make([]string, len(names))
	for i, name := range names {
		value := strings.Join(values[name], ",")
		if len(values[name]) > 1 || slices.Contains(listSections, name) {
			value = "[" + value + "]"
		}
		members[i] = quote(name) + ":" + value
	}
	return computeattr.Parse([]byte("{" + strings.Join(members, ",") + "}"))
}

func quote(text string) string {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // a string always encodes, and a Builder never fails
	return strings.TrimSpace(quoted.String())
}

func (a attribute) json() string {
	// XML cannot tell an empty section from an empty text.
	if !a.isSection && (strings.TrimSpace(a.text) != "" || !isSectionName(a.name)) {
		return quote(a.text)
	}
	var members []string
	seen := map[string]bool{}
	for _, p := range a.pairs {
		if !seen[p.name] { // the first wins, as on the server
			seen[p.name] = true
			members = append(members, quote(p.name)+":"+quote(p.text))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

// document is a Blob, a Value or an Editor.
type document interface {
	Get(pointer string) (computeattr.Value, bool)
}

// locate returns the pointer, in doc's own case, of the attribute or the
// section's key with these upper-case names, or the pointer that it would have.
// Of a repeated attribute it takes the first, as the server does.
func locate(doc document, names ...string) string {
	root, _ := doc.Get("")
	pointer, members := "", root.Members()
	for _, name := range names {
		var found computeattr.Value
		for key, value := range members {
			if strings.EqualFold(key, name) {
				name, found = key, value
				break
			}
		}
		pointer += "/" + name
		for _, first := range found.Items() {
			pointer, found = pointer+"/0", first
			break
		}
		members = found.Members()
	}
	return pointer
}

// locateAll is locate for a value with all its repetitions.
func locateAll(doc document, names ...string) string {
	return strings.TrimSuffix(locate(doc, names...), "/0")
}

// lookup returns the value that locate finds, which may be absent.
func lookup(doc document, names ...string) computeattr.Value {
	value, _ := doc.Get(locate(doc, names...))
	return value
}

func isEmptySection(value computeattr.Value) bool {
	for range value.Members() {
		return false
	}
	return value.Kind() == computeattr.Object
}
