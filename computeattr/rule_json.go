package computeattr

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// ParseRules reads a JSON array of rules, with the JSON names of [Rule]'s
// fields. It takes the same encodings as [Parse], and empty text has no rule.
// An unknown field is an error.
func ParseRules(data []byte) (Rules, error) {
	list, err := parseDocument(data, jsontree.Array)
	if err != nil {
		return Rules{}, err
	}
	if list.Len() > maxRules {
		return Rules{}, errTooManyRules
	}
	rules := make([]Rule, list.Len())
	for i, item := range list.Children() {
		if err := rules[i].decode(item); err != nil {
			return Rules{}, ruleError(i, rules[i].Path, err)
		}
	}
	return NewRules(rules...)
}

// decode differs from encoding/json in that names match exactly, and in that
// an explicit false is kept, in Off.
func (r *Rule) decode(object jsontree.Node) error {
	if object.Kind() != jsontree.Object {
		return fmt.Errorf("a rule is a JSON object, not a JSON %v", object.Kind())
	}
	path := object.Member("path")
	if path.Kind() == jsontree.String {
		r.Path = path.Text()
	}
	var switchedOff []string
	for _, member := range object.Children() {
		name := member.Key()
		if !isJSONField(name) {
			return fmt.Errorf("unknown field %q: the fields are %s", name, jsonFieldNames())
		}
		if !member.IsSet() {
			continue
		}
		field := r.field(firstOf(named(name)))
		if json.Unmarshal([]byte(member.Raw()), field.Addr().Interface()) != nil {
			return fmt.Errorf("%s must be %s", name, describeType(field.Kind()))
		}
		if field.IsZero() && named(name)&settings != 0 {
			switchedOff = append(switchedOff, name)
		}
	}
	if !path.IsSet() {
		return errors.New("path is missing")
	}
	r.Off = append(r.Off, switchedOff...)
	return nil
}

func isJSONField(name string) bool {
	index := slices.Index(fieldNames, name)
	return index >= 0 && ruleFields[index].Type.Kind() != reflect.Func
}

func jsonFieldNames() string {
	names := slices.DeleteFunc(slices.Clone(fieldNames), func(name string) bool { return !isJSONField(name) })
	return strings.Join(names, ", ")
}

func describeType(kind reflect.Kind) string {
	return map[reflect.Kind]string{
		reflect.Bool:   "true or false",
		reflect.String: "a string",
		reflect.Int64:  "a whole number",
		reflect.Slice:  "an array of strings",
		reflect.Map:    "an object of strings",
	}[kind]
}
