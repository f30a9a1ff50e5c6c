package nodeattr

import (
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/computekit/computekit/terraform/internal/shape"
)

// column is an attribute, and the way to take its value from a T. Whatever
// nodeinfo leaves nil or "" is unknown, and becomes null.
type column[T any] struct {
	shape.Attribute
	value func(T) tftypes.Value
}

func optional[T any, V bool | int | int64](kind shape.Kind, name, description string, get func(T) *V) column[T] {
	attribute := shape.Attribute{Name: name, Description: description, Kind: kind}
	return column[T]{attribute, func(from T) tftypes.Value { return tftypes.NewValue(attribute.Type(), get(from)) }}
}

func flag[T any](name, description string, get func(T) *bool) column[T] {
	return optional(shape.Bool, name, description, get)
}

func count[T any](name, description string, get func(T) *int) column[T] {
	return optional(shape.Int, name, description, get)
}

func size[T any](name, description string, get func(T) *int64) column[T] {
	return optional(shape.Int64, name, description, get)
}

func text[T any](name, description string, get func(T) string) column[T] {
	attribute := shape.Attribute{Name: name, Description: description, Kind: shape.String}
	return column[T]{attribute, func(from T) tftypes.Value {
		if value := get(from); value != "" {
			return tftypes.NewValue(tftypes.String, value)
		}
		return attribute.Null()
	}}
}

func list[T, E any](element column[E], get func(T) []E) column[T] {
	attribute := element.Attribute
	attribute.Collection = shape.List
	return column[T]{attribute, func(from T) tftypes.Value {
		items := get(from)
		if items == nil {
			return attribute.Null()
		}
		values := make([]tftypes.Value, len(items))
		for i, item := range items {
			values[i] = element.value(item)
		}
		return tftypes.NewValue(attribute.Type(), values)
	}}
}

func texts[T any](name, description string, get func(T) []string) column[T] {
	return list(text(name, description, func(item string) string { return item }), get)
}

func objects[T, E any](name, description string, get func(T) []E, members ...column[E]) column[T] {
	attribute := shape.Attribute{Name: name, Description: description, Kind: shape.Object, Members: attributes(members)}
	objectType := attribute.Type()
	return list(column[E]{attribute, func(item E) tftypes.Value { return tftypes.NewValue(objectType, values(members, item)) }}, get)
}

func mapping[T any, V bool | int](kind shape.Kind, name, description string, get func(T) map[string]V) column[T] {
	attribute := shape.Attribute{Name: name, Description: description, Kind: kind, Collection: shape.Map}
	return column[T]{attribute, func(from T) tftypes.Value {
		entries := get(from)
		if len(entries) == 0 {
			return attribute.Null()
		}
		values := make(map[string]tftypes.Value, len(entries))
		for key, entry := range entries {
			values[key] = tftypes.NewValue(attribute.Element().Type(), entry)
		}
		return tftypes.NewValue(attribute.Type(), values)
	}}
}

func attributes[T any](columns []column[T]) []shape.Attribute {
	all := make([]shape.Attribute, len(columns))
	for i, column := range columns {
		all[i] = column.Attribute
	}
	return all
}

func values[T any](columns []column[T], from T) map[string]tftypes.Value {
	all := make(map[string]tftypes.Value, len(columns))
	for _, column := range columns {
		all[column.Name] = column.value(from)
	}
	return all
}
