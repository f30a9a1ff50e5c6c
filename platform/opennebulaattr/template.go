package opennebulaattr

import (
	"encoding/json"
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

// blob gathers repeated names into arrays.
func (t template) blob() (computeattr.Blob, error) {
	var names []string
	values := map[string][]string{}
	for _, a := range t {
		if values[a.name] == nil {
			names = append(names, a.name)
		} else if isAmong(a.name, firstOnlyNames) {
			continue
		}
		values[a.name] = append(values[a.name], a.json())
	}
	members := make([]string, len(names))
	for i, name := range names {
		value := strings.Join(values[name], ",")
		if len(values[name]) > 1 || isAmong(name, listNames) {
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
	isEmptySection := strings.TrimSpace(a.text) == "" && isAmong(a.name, listNames+" "+confNames+" TOPOLOGY")
	if !a.isSection && !isEmptySection {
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
