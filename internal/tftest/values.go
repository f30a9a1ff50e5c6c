package tftest

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/convert"
	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/go-cty/cty/msgpack"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// must is for what fails only if a test or a server is broken.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// schema is that of a resource or a provider. Its paths name attributes and
// blocks, and leave out the keys of items, as "/disk/size" does.
type schema struct {
	typ                            cty.Type
	computed, writeOnly, blockList map[string]bool
}

func newSchema(declared *tfprotov6.Schema) schema {
	typ := must(ctyjson.UnmarshalType(must(json.Marshal(declared.ValueType()))))
	s := schema{typ, map[string]bool{}, map[string]bool{}, map[string]bool{}}
	s.add("", declared.Block.Attributes, declared.Block.BlockTypes)
	return s
}

func (s schema) add(parent string, attributes []*tfprotov6.SchemaAttribute, blocks []*tfprotov6.SchemaNestedBlock) {
	for _, a := range attributes {
		path := parent + "/" + a.Name
		if s.computed[path], s.writeOnly[path] = a.Computed, a.WriteOnly; a.NestedType != nil {
			s.add(path, a.NestedType.Attributes, nil)
		}
	}
	for _, b := range blocks {
		path := parent + "/" + b.TypeName
		s.blockList[path] = b.Nesting != tfprotov6.SchemaNestedBlockNestingModeSingle
		s.add(path, b.Block.Attributes, b.Block.BlockTypes)
	}
}

func (s schema) null() cty.Value { return cty.NullVal(s.typ) }

func (s schema) encode(v cty.Value) *tfprotov6.DynamicValue {
	return &tfprotov6.DynamicValue{MsgPack: must(msgpack.Marshal(v, s.typ))}
}

// Decode reads a value that the provider has sent.
func (s schema) Decode(encoded *tfprotov6.DynamicValue) cty.Value {
	if encoded.JSON != nil {
		return must(ctyjson.Unmarshal(encoded.JSON, s.typ))
	}
	return must(msgpack.Unmarshal(encoded.MsgPack, s.typ))
}

// Parse reads a configuration.
func (s schema) Parse(config string) cty.Value {
	// This finds the attributes that the schema lacks.
	must(ctyjson.Unmarshal([]byte(strings.ReplaceAll(config, `"?"`, "null")), s.typ))
	return s.parse("", json.RawMessage(config), s.typ)
}

func (s schema) parse(path string, text json.RawMessage, typ cty.Type) cty.Value {
	var members map[string]json.RawMessage
	var items []json.RawMessage
	isNull := text == nil || string(text) == "null"
	switch {
	case string(text) == `"?"`:
		return cty.UnknownVal(typ)
	case isNull && s.blockList[path]:
		return must(convert.Convert(cty.EmptyTupleVal, typ))
	case isNull:
		return cty.NullVal(typ)
	case typ.IsObjectType() && json.Unmarshal(text, &members) == nil:
		object := map[string]cty.Value{}
		for name, memberType := range typ.AttributeTypes() {
			object[name] = s.parse(path+"/"+name, members[name], memberType)
		}
		return cty.ObjectVal(object)
	case typ.IsMapType() && json.Unmarshal(text, &members) == nil:
		entries := map[string]cty.Value{}
		for key, entry := range members {
			entries[key] = s.parse(path, entry, typ.ElementType())
		}
		return must(convert.Convert(cty.ObjectVal(entries), typ))
	case typ.IsCollectionType() && json.Unmarshal(text, &items) == nil:
		var list []cty.Value
		for _, item := range items {
			list = append(list, s.parse(path, item, typ.ElementType()))
		}
		return must(convert.Convert(cty.TupleVal(list), typ))
	}
	return must(ctyjson.Unmarshal(text, typ))
}

// propose fills a configuration's computed values from the prior state: by
// position in a list, and in a set from the item with the same configured values.
func (s schema) propose(parent string, config, prior cty.Value) cty.Value {
	return must(cty.Transform(config, func(steps cty.Path, v cty.Value) (cty.Value, error) {
		path := parent
		var item cty.IndexStep
		for _, step := range steps {
			if name, isName := step.(cty.GetAttrStep); isName {
				path += "/" + name.Name
			}
			item, _ = step.(cty.IndexStep)
		}
		old, err := steps.Apply(prior)
		switch {
		case s.writeOnly[path]:
			return cty.NullVal(v.Type()), nil
		case v.IsNull() && s.computed[path] && err == nil:
			return old, nil
		case item.Key.Type().IsObjectType(): // The item of a set is its own key.
			set, _ := steps[:len(steps)-1].Apply(prior)
			for _, old := range elements(set) {
				if s.propose(path, v, old).RawEquals(old) {
					return old, nil
				}
			}
		}
		return v, nil
	}))
}

// copyAt returns to with the value that from has at a path. It steps over a list of one block.
func copyAt(path []string, from, to cty.Value) cty.Value {
	switch {
	case len(path) == 0:
		return from
	case to.Type().IsListType():
		return cty.ListVal([]cty.Value{copyAt(path, from.Index(cty.Zero), to.Index(cty.Zero))})
	}
	members := to.AsValueMap()
	members[path[0]] = copyAt(path[1:], from.AsValueMap()[path[0]], members[path[0]])
	return must(convert.Convert(cty.ObjectVal(members), to.Type()))
}

// allows reports whether Terraform takes got as the result of applying planned.
func allows(planned, got cty.Value) bool {
	switch {
	case !planned.IsKnown():
		return true
	case planned.IsWhollyKnown() || got.IsNull():
		return planned.RawEquals(got)
	case planned.Type().IsSetType():
		isMissing := func(item cty.Value) bool {
			return !slices.ContainsFunc(got.AsValueSlice(), func(other cty.Value) bool { return allows(item, other) })
		}
		return planned.LengthInt() == got.LengthInt() && !slices.ContainsFunc(planned.AsValueSlice(), isMissing)
	}
	return maps.EqualFunc(elements(planned), elements(got), allows)
}

// elements returns the members of a value by name, or its items by position. A scalar has none.
func elements(v cty.Value) map[string]cty.Value {
	if v.IsNull() || !v.IsKnown() || !v.CanIterateElements() {
		return nil
	}
	if v.Type().IsObjectType() || v.Type().IsMapType() {
		return v.AsValueMap()
	}
	items := map[string]cty.Value{}
	for i, item := range v.AsValueSlice() {
		items[strconv.Itoa(i)] = item
	}
	return items
}
