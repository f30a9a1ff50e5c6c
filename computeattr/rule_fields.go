package computeattr

import (
	"reflect"
	"slices"
	"strings"
)

// fieldNames are the JSON names of Rule's fields, in order. Deriving them from
// the struct means that a new field is parsed, merged and switched off with the rest.
var fieldNames = func() []string {
	var names []string
	for field := range reflect.TypeFor[Rule]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "-" {
			name = strings.ToLower(field.Name)
		}
		names = append(names, name)
	}
	return names
}()

// inheritedFields hold for everything beneath a rule's path.
var inheritedFields = []string{"write_only", "ignore", "forget", "sensitive", "effect", "effectof", "advice"}

// isSetting tells the fields that describe values from those that place the rule.
func isSetting(name string) bool {
	return slices.Contains(fieldNames, name) && name != "path" && name != "off"
}

func (r *Rule) field(name string) reflect.Value {
	return reflect.ValueOf(r).Elem().Field(slices.Index(fieldNames, name))
}

// settings returns the names of the fields that r sets.
func (r *Rule) settings() []string {
	var names []string
	fields := reflect.ValueOf(r).Elem()
	for i, name := range fieldNames {
		if !fields.Field(i).IsZero() && isSetting(name) {
			names = append(names, name)
		}
	}
	return names
}

// override applies a later rule on top of r.
func (r *Rule) override(later *Rule) {
	if later.Effect != Live || slices.Contains(later.Off, "effect") {
		r.EffectOf = nil
	}
	for _, name := range later.Off {
		r.field(name).SetZero()
	}
	for _, name := range later.settings() {
		r.field(name).Set(later.field(name))
	}
}

// inherited returns the part of r that holds beneath its path, or nil.
func (r *Rule) inherited() *Rule {
	var part Rule
	for _, name := range inheritedFields {
		part.field(name).Set(r.field(name))
		if slices.Contains(r.Off, name) {
			part.Off = append(part.Off, name)
		}
	}
	if part.settings() == nil && part.Off == nil {
		return nil
	}
	return &part
}
