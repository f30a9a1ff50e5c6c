// Package nodeattr describes the node data source once, for both adapters. Its
// attributes follow from the fields of [nodeinfo.Info], and have their JSON names.
package nodeattr

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/internal/shape"
)

// Attributes returns the data source's attributes.
func Attributes() []shape.Attribute { return attributesOf(reflect.TypeFor[nodeinfo.Info](), "") }

// Values returns the value of each attribute, null where info does not say.
func Values(info nodeinfo.Info) map[string]tftypes.Value {
	return membersOf(reflect.ValueOf(info), shape.Attribute{Kind: shape.Object, Members: Attributes()}.Type().(tftypes.Object))
}

var kinds = map[reflect.Type]shape.Kind{
	reflect.TypeFor[string](): shape.String, reflect.TypeFor[cpu.Set](): shape.String,
	reflect.TypeFor[bool](): shape.Bool, reflect.TypeFor[int](): shape.Int, reflect.TypeFor[int64](): shape.Int64,
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

func attributesOf(object reflect.Type, prefix string) (attributes []shape.Attribute) {
	for field := range object.Fields() {
		name, element := jsonName(field), field.Type
		if name == "-" {
			continue
		}
		attribute := shape.Attribute{Name: name, Description: descriptions[prefix+name]}
		switch element.Kind() {
		case reflect.Map:
			attribute.Collection, element = shape.Map, element.Elem()
		case reflect.Slice:
			attribute.Collection, element = shape.List, element.Elem()
		case reflect.Pointer:
			element = element.Elem()
		}
		if kind, isScalar := kinds[element]; isScalar {
			attribute.Kind = kind
		} else {
			// Even a single object is in a list, because SDKv2 has no other way to hold one.
			attribute.Kind, attribute.Collection, attribute.Members = shape.Object, shape.List, attributesOf(element, prefix+name+".")
		}
		attributes = append(attributes, attribute)
	}
	return attributes
}

func membersOf(object reflect.Value, typ tftypes.Object) map[string]tftypes.Value {
	members := map[string]tftypes.Value{}
	for field, value := range object.Fields() {
		if memberType, ok := typ.AttributeTypes[jsonName(field)]; ok {
			members[jsonName(field)] = valueOf(value, memberType)
		}
	}
	return members
}

// valueOf gives null for whatever nodeinfo leaves nil or "", and for an empty map.
func valueOf(value reflect.Value, typ tftypes.Type) tftypes.Value {
	null := tftypes.NewValue(typ, nil)
	if value = reflect.Indirect(value); !value.IsValid() {
		return null
	}
	switch typ := typ.(type) {
	case tftypes.Object:
		return tftypes.NewValue(typ, membersOf(value, typ))
	case tftypes.List:
		if value.Kind() == reflect.Struct {
			return tftypes.NewValue(typ, []tftypes.Value{valueOf(value, typ.ElementType)})
		}
		if value.IsNil() {
			return null
		}
		items := []tftypes.Value{}
		for _, item := range value.Seq2() {
			items = append(items, valueOf(item, typ.ElementType))
		}
		return tftypes.NewValue(typ, items)
	case tftypes.Map:
		if value.Len() == 0 {
			return null
		}
		entries := map[string]tftypes.Value{}
		for key, entry := range value.Seq2() {
			entries[fmt.Sprint(key)] = valueOf(entry, typ.ElementType)
		}
		return tftypes.NewValue(typ, entries)
	}
	if !typ.Is(tftypes.String) {
		return tftypes.NewValue(typ, value.Interface())
	}
	if text := fmt.Sprint(value); text != "" {
		return tftypes.NewValue(typ, text)
	}
	return null
}
