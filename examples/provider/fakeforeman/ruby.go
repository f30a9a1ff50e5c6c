package fakeforeman

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Document is a JSON object. The functions here treat its values as Ruby would.
type Document = map[string]any

func object(value any) Document {
	h, _ := value.(Document)
	return h
}

func toS(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return fmt.Sprint(value)
}

// toInt reads the leading digits, and is 0 without any.
func toInt(value any) int {
	text := strings.TrimSpace(toS(value))
	n, _ := strconv.Atoi(strings.TrimSuffix(text, strings.TrimLeft(text, "0123456789")))
	return n
}

// toFloat is 0 for anything that does not spell a number.
func toFloat(value any) float64 {
	n, err := strconv.ParseFloat(toS(value), 64)
	if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
		return 0
	}
	return n
}

func toBool(value any) bool {
	return slices.Contains([]string{"1", "true"}, strings.ToLower(toS(value)))
}

// or returns a value's text, or fallback if it is blank.
func or(value any, fallback string) string { return cmp.Or(toS(value), fallback) }

func deepMerge(under, over Document) Document {
	merged := Document{}
	maps.Copy(merged, under)
	for key, value := range over {
		if merged[key] = value; object(value) != nil {
			merged[key] = deepMerge(object(under[key]), object(value))
		}
	}
	return merged
}

// nested is Foreman's nested_attributes_for: the items of an array or of
// {"0": …}, without a form's template and those that were deleted in the form.
func nested(collection any) []Document {
	values, _ := collection.([]any)
	byKey := object(collection)
	for _, key := range slices.SortedFunc(maps.Keys(byKey), func(a, b string) int { return cmp.Compare(toInt(a), toInt(b)) }) {
		if !strings.HasPrefix(key, "new_") {
			values = append(values, byKey[key])
		}
	}
	var items []Document
	for _, value := range values {
		if item := object(value); item["_delete"] != "1" || toS(item["id"]) != "" {
			items = append(items, item)
		}
	}
	return items
}

// values is Hash#values, which an array lacks.
func values(collection any) ([]Document, error) {
	if collection != nil && object(collection) == nil {
		return nil, errors.New("undefined method `values' for an Array")
	}
	var items []Document
	for _, key := range slices.Sorted(maps.Keys(object(collection))) {
		items = append(items, object(object(collection)[key]))
	}
	return items, nil
}
