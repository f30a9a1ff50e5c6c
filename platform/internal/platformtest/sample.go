package platformtest

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/computekit/computekit/computeattr"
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

// open is the value of a choice among a Setting's Open texts.
const open = -1

// choice is what a configuration says of one Setting.
type choice struct {
	value int
	text  string
}

func (s Sample) config(t testing.TB, choices []choice) computeattr.Blob {
	return s.document(t, s.Config, func(i int) string { return choices[i].text })
}

func (s Sample) remote(t testing.TB, values []int) computeattr.Blob {
	return s.document(t, s.Remote, func(i int) string { return s.Settings[i].Values[values[i]].read() })
}

func (s Sample) document(t testing.TB, base string, patch func(setting int) string) computeattr.Blob {
	return rewrite(t, computeattr.MustParse(base), func(e *computeattr.Editor) {
		for i, setting := range s.Settings {
			mergePatch(e, setting.Path, json.RawMessage(patch(i)))
		}
	})
}

// holds reports whether a change lies at, above or beneath a value of the setting.
func (s Setting) holds(change computeattr.Change) bool {
	return slices.ContainsFunc(s.Values, func(v Value) bool {
		return slices.ContainsFunc(append([]string{v.read()}, v.Wrote...), func(patch string) bool {
			return overlaps(change.Path, s.Path, json.RawMessage(patch))
		})
	})
}

func overlaps(changed, path string, patch json.RawMessage) bool {
	if strings.HasPrefix(path+"/", changed+"/") {
		return true
	}
	if !strings.HasPrefix(changed, path+"/") {
		return false
	}
	var members map[string]json.RawMessage
	if json.Unmarshal(patch, &members) != nil || len(members) == 0 {
		return path != ""
	}
	for key, member := range members {
		if overlaps(changed, path+computeattr.Pointer(key), member) {
			return true
		}
	}
	return false
}
