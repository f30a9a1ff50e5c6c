package cpu

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
)

// Parse reads a Spec from JSON, as [computeattr.Parse] does, and does not validate it.
// A null is unset. Each unknown field or value of the wrong type is a [*FieldError].
func Parse(data []byte) (Spec, error) {
	doc, err := computeattr.Parse(data)
	if err != nil {
		return Spec{}, err
	}
	var spec Spec
	var problems []error
	unknown := fmt.Errorf("unknown field; a CPU has %v", fields)
	for name, value := range doc.Members() {
		f, err := Field(name), unknown
		if slices.Contains(fields, f) {
			err = read(value, f.in(&spec))
		}
		if err != nil {
			problems = append(problems, &FieldError{Field: f, Err: err})
		}
	}
	if problems != nil {
		return Spec{}, errors.Join(problems...)
	}
	return spec, nil
}

func read(json computeattr.Value, target reflect.Value) error {
	expect := func(want string, kinds ...computeattr.Kind) error {
		if slices.Contains(kinds, json.Kind()) {
			return nil
		}
		return fmt.Errorf("must be %s, not a JSON %v", want, json.Kind())
	}
	switch target.Kind() {
	case reflect.Pointer:
		target.Set(reflect.New(target.Type().Elem()))
		return read(json, target.Elem())
	case reflect.Map:
		return cmp.Or(expect("an object", computeattr.Object), readMap(json, target))
	case reflect.String:
		target.SetString(json.Text())
		return expect("a string", computeattr.String)
	case reflect.Bool:
		target.SetBool(json.Text() == "true")
		return expect("true or false", computeattr.Bool)
	case reflect.Int:
		amount, err := quantity.Binary.Parse(json.Text())
		n, ok := amount.Int64()
		if err != nil || !ok || n < math.MinInt32 || n > math.MaxInt32 {
			err = errors.New("must be a whole number below 2^31")
		}
		target.SetInt(n)
		return cmp.Or(expect("a whole number", computeattr.Number), err)
	case reflect.Float64:
		n, err := strconv.ParseFloat(json.Text(), 64)
		if err != nil {
			err = errors.New("the number is too large")
		}
		target.SetFloat(n)
		return cmp.Or(expect("a number", computeattr.Number), err)
	}
	set, err := ParseSet(json.Text())
	target.Set(reflect.ValueOf(set))
	return cmp.Or(expect(`a CPU list such as "0-3,8"`, computeattr.String, computeattr.Number), err)
}

func readMap(json computeattr.Value, target reflect.Value) error {
	target.Set(reflect.MakeMap(target.Type()))
	for name, member := range json.Members() {
		key, value := reflect.ValueOf(name), reflect.New(target.Type().Elem()).Elem()
		if target.Type().Key().Kind() == reflect.Int {
			vcpu, err := strconv.Atoi(name)
			if err != nil || strconv.Itoa(vcpu) != name {
				return fmt.Errorf("%.64q: the key must be a vCPU's number, such as 0 or 12", name)
			}
			key = reflect.ValueOf(vcpu)
		}
		if err := read(member, value); err != nil {
			return fmt.Errorf("%.64q: %w", name, err)
		}
		target.SetMapIndex(key, value)
	}
	return nil
}
