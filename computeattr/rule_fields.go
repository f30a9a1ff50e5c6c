package computeattr

import (
	"reflect"
	"slices"
	"strings"
)

// fieldIndex finds a field of Rule by its JSON name. Deriving it from the
// struct means that a new field is parsed, merged and switched off with the rest.
var fieldIndex = func() map[string]int {
	index := map[string]int{}
	for field := range reflect.TypeFor[Rule]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "-" {
			name = strings.ToLower(field.Name)
		}
		index[name] = field.Index[0]
	}
	return index
}()

// inheritedFields hold for everything beneath a rule's path.
var inheritedFields = []string{"write_only", "ignore", "forget", "sensitive", "effect"}

// isSetting tells the fields that describe values from those that place the rule.
func isSetting(name string) bool {
	_, known := fieldIndex[name]
	return known && name != "path" && name != "off"
}

func (r *Rule) field(name string) reflect.Value {
	return reflect.ValueOf(r).Elem().Field(fieldIndex[name])
}

// settings returns the names of the fields that r sets, sorted.
func (r *Rule) settings() []string {
	var names []string
	for name := range fieldIndex {
		if isSetting(name) && !r.field(name).IsZero() {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// override applies a later rule on top of r.
func (r *Rule) override(later *Rule) {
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
