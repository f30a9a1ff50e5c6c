package platformtest

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"testing"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
)

// Sample is a configuration, the machine made from it, and what can vary in both.
type Sample struct {
	Config, Remote string
	// Settings must be independent: any mix of their values is a valid machine.
	Settings []Setting
}

// Setting is one thing that the user, or somebody else, can change. Its texts
// are JSON merge patches at Path, in which "0" also steps into an array.
type Setting struct {
	Path string
	// Values are states that the platform stores differently from each other.
	Values []Value
	// Open are texts by which the user leaves the machine as it is: a blank that
	// accepts the server's choice, or the null that drops a forgotten key.
	Open []string
}

// Value is one state of a [Setting].
type Value struct {
	// Wrote are its spellings in a configuration.
	Wrote []string
	// Read is how the API returns it, if not as the first spelling.
	Read string
	// Sent, if set, is a regular expression that a request for it must match.
	Sent string
}

// Plain returns a Setting whose values come back as they were written.
func Plain(path string, values ...string) Setting {
	setting := Setting{Path: path}
	for _, value := range values {
		setting.Values = append(setting.Values, Value{Wrote: []string{value}})
	}
	return setting
}

func (v Value) read() string { return cmp.Or(v.Read, v.Wrote[0]) }

// document returns base with a patch for each setting.
func (s Sample) document(t testing.TB, base string, patch func(setting int) string) computeattr.Blob {
	doc := computeattr.MustParse(base)
	for i, setting := range s.Settings {
		doc = Patch(t, doc, setting.Path, []byte(patch(i)))
	}
	return doc
}

// holds reports whether a change lies at, above or beneath a value of the setting.
func (s Setting) holds(change computeattr.Change) (found bool) {
	for _, v := range s.Values {
		for _, patch := range append([]string{v.read()}, v.Wrote...) {
			eachLeaf(s.Path, []byte(patch), func(path string, _ json.RawMessage) { found = found || rulepath.Overlaps(path, change.Path) })
		}
	}
	return found
}

// Patch applies a JSON merge patch (RFC 7386) at a pointer of doc.
func Patch(_ testing.TB, doc computeattr.Blob, path string, patch json.RawMessage) computeattr.Blob {
	e := doc.Edit()
	eachLeaf(path, patch, func(path string, leaf json.RawMessage) {
		if string(leaf) == "null" {
			e.Remove(path)
		} else {
			e.Set(path, leaf)
		}
	})
	return must(e.Blob())
}

// eachLeaf visits what a merge patch sets or removes.
func eachLeaf(path string, patch json.RawMessage, visit func(path string, leaf json.RawMessage)) {
	var members map[string]json.RawMessage
	if json.Unmarshal(patch, &members) != nil || len(members) == 0 && path != "" {
		visit(path, patch)
	}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		eachLeaf(path+computeattr.Pointer(key), members[key], visit)
	}
}
