package computeattr

import (
	"strings"

	"dario.cat/mergo"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// Overlay layers documents, such as defaults, then a profile, then a host.
// Objects merge key by key. Any other value in a later layer wins whole, false,
// 0, "" and [] included; null sets nothing. Keys keep the order in which they
// first appear.
func Overlay(layers ...Blob) (Blob, error) {
	merged := layer{}
	roots := make([]jsontree.Node, len(layers))
	for i, blob := range layers {
		roots[i] = blob.root()
		next := newLayer(roots[i])
		dropOverruled(merged, next)
		if err := mergo.Merge(&merged, next, mergo.WithOverride); err != nil {
			return Blob{}, &Error{Err: err}
		}
	}
	var out strings.Builder
	writeLayer(&out, merged, roots)
	return Parse([]byte(out.String()))
}

// layer is an object as mergo sees it. A member is a layer or JSON text, which
// stays exact and which mergo never takes for empty.
type layer = map[string]any

func newLayer(object jsontree.Node) layer {
	members := layer{}
	for _, member := range object.Children() {
		if member.Kind() == jsontree.Object {
			members[member.Key()] = newLayer(member)
		} else if member.IsSet() {
			members[member.Key()] = member.Raw()
		}
	}
	return members
}

// dropOverruled clears the way where next has an object and merged has not,
// because mergo would keep the old value.
func dropOverruled(merged, next layer) {
	for key, member := range next {
		if object, ok := member.(layer); ok {
			if under, ok := merged[key].(layer); ok {
				dropOverruled(under, object)
			} else {
				delete(merged, key)
			}
		}
	}
}

// writeLayer writes merged with its keys in the order of its sources.
func writeLayer(out *strings.Builder, merged layer, sources []jsontree.Node) {
	var keys []string
	sourcesOf := map[string][]jsontree.Node{}
	for _, source := range sources {
		for key, member := range (Value{source}).Members() {
			if _, kept := merged[key]; kept && sourcesOf[key] == nil {
				keys = append(keys, key)
			}
			sourcesOf[key] = append(sourcesOf[key], member.node)
		}
	}
	out.WriteByte('{')
	for i, key := range keys {
		if i > 0 {
			out.WriteByte(',')
		}
		out.WriteString(jsontree.Quote(key) + ":")
		switch member := merged[key].(type) {
		case layer:
			writeLayer(out, member, sourcesOf[key])
		case string:
			out.WriteString(member)
		}
	}
	out.WriteByte('}')
}
