package apitest

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/intstr"
	v1 "kubevirt.io/api/core/v1"

	"github.com/computekit/computekit/computeattr"
)

// stored returns a document as the API's types write it back. They must know every key.
func stored(t *testing.T, doc computeattr.Blob) computeattr.Blob {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewBufferString(doc.String()))
	decoder.DisallowUnknownFields()
	var spec v1.VirtualMachineInstanceSpec
	require.NoError(t, decoder.Decode(&spec), doc.String())
	back, err := computeattr.From(&spec)
	require.NoError(t, err)
	return back
}

// field is one value of a spec. Its path has * for a list's item and for a map's key.
type field struct {
	path string
	typ  reflect.Type
	// within returns the smallest document that holds a value here.
	within func(value any) any
}

func (f field) document(t *testing.T, value any) computeattr.Blob {
	t.Helper()
	doc, err := computeattr.From(f.within(value))
	require.NoError(t, err)
	return doc
}

var (
	quantityType = reflect.TypeFor[resource.Quantity]()
	portType     = reflect.TypeFor[intstr.IntOrString]()
)

// values returns a field's zero value and two others, or nothing for an object.
func (f field) values() []any {
	switch kind := f.typ.Kind(); {
	case f.typ == quantityType:
		return []any{0, "2048Mi", 0.5}
	case f.typ == portType:
		return []any{0, 22, "ssh"}
	case kind == reflect.String:
		return []any{"", "1Gi", "2Mi"} // a page size is a string
	case kind == reflect.Bool:
		return []any{false, true}
	case kind == reflect.Slice:
		return []any{[]any{}}
	case kind == reflect.Map:
		return []any{map[string]any{}}
	case kind == reflect.Struct:
		return nil
	}
	return []any{0, 2, 3}
}

// fields returns every field of a spec, at any depth.
func fields() []field {
	var all []field
	var walk func(f field)
	walk = func(f field) {
		if f.typ.Kind() == reflect.Pointer {
			f.typ = f.typ.Elem()
		}
		all = append(all, f)
		inner := func(segment string, typ reflect.Type, wrap func(any) any) {
			walk(field{path: f.path + "/" + segment, typ: typ, within: func(value any) any { return f.within(wrap(value)) }})
		}
		switch kind := f.typ.Kind(); {
		case f.typ == quantityType || f.typ == portType:
		case kind == reflect.Slice:
			inner("*", f.typ.Elem(), func(value any) any { return []any{value} })
		case kind == reflect.Map:
			inner("*", f.typ.Elem(), func(value any) any { return map[string]any{"key": value} })
		case kind == reflect.Struct:
			types := members(f.typ)
			for name, typ := range types {
				inner(name, typ, func(value any) any {
					object := map[string]any{name: value}
					for _, key := range []string{"name", "topologyKey", "whenUnsatisfiable"} {
						if strings.HasSuffix(f.path, "/*") && name != key && types[key] != nil {
							object[key] = "item"
						}
					}
					return object
				})
			}
		}
	}
	walk(field{typ: reflect.TypeFor[v1.VirtualMachineInstanceSpec](), within: func(value any) any { return value }})
	return all
}

// members returns a struct's JSON members, with those of its inline parts.
func members(typ reflect.Type) map[string]reflect.Type {
	byName := map[string]reflect.Type{}
	for _, member := range reflect.VisibleFields(typ) {
		if name, _, _ := strings.Cut(member.Tag.Get("json"), ","); name != "" {
			byName[name] = member.Type
		}
	}
	return byName
}
