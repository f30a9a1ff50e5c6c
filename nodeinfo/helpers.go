package nodeinfo

import (
	"cmp"
	"reflect"
	"slices"
)

// known returns nil for the zero value.
func known[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

func orZero[T any](pointer *T) (value T) {
	if pointer != nil {
		value = *pointer
	}
	return value
}

func filter[T any](items []T, passes func(T) bool) (kept []T) {
	for _, item := range items {
		if passes(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func transform[T, R any](items []T, result func(T) R) (results []R) {
	for _, item := range items {
		results = append(results, result(item))
	}
	return results
}

// sortBy sorts in place. Items with equal keys keep their order.
func sortBy[T any, K cmp.Ordered](items []T, key func(T) K) {
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
}

// groupBy divides items by their keys, in the order in which those first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	position := map[K]int{}
	for _, item := range items {
		n, seen := position[key(item)]
		if !seen {
			n, groups = len(groups), append(groups, nil)
			position[key(item)] = n
		}
		groups[n] = append(groups[n], item)
	}
	return groups
}

// distinct returns the first item with each key.
func distinct[T any, K comparable](items []T, key func(T) K) []T {
	return transform(groupBy(items, key), func(group []T) T { return group[0] })
}

// clone returns a copy that shares nothing mutable with i.
func (i Info) clone() Info {
	detach(reflect.ValueOf(&i).Elem())
	return i
}

// detach replaces each exported pointer, slice and map within v with a copy.
// The maps of an Info hold only scalars.
func detach(v reflect.Value) {
	if !v.CanSet() || v.IsZero() {
		return
	}
	switch old := reflect.ValueOf(v.Interface()); v.Kind() {
	case reflect.Struct:
		for n := range v.NumField() {
			detach(v.Field(n))
		}
	case reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		v.Elem().Set(old.Elem())
		detach(v.Elem())
	case reflect.Slice:
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), old))
		for _, item := range v.Seq2() {
			detach(item)
		}
	case reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
		for key, value := range old.Seq2() {
			v.SetMapIndex(key, value)
		}
	}
}
