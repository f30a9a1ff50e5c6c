package cpu

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
)

// maxCount bounds every count. It is libvirt's, and the highest of any platform.
const maxCount = 65535

// kind is a type of value: how JSON spells it, and what is valid everywhere.
type kind[T any] struct {
	read   func(computeattr.Value) (T, error)
	check  func(T) error
	equal  func(a, b T) bool
	number func(T) float64 // nil unless a platform can give it a range
}

// keyKind is a type of map key.
type keyKind[K any] struct {
	read  func(string) (K, error)
	check func(K) error
}

var (
	archKind     = kind[string]{read: readText[string], check: checkArch, equal: same[string]}
	modelKind    = kind[string]{read: readText[string], check: checkModel, equal: same[string]}
	policyKind   = kind[Policy]{read: readText[Policy], check: checkPolicy, equal: same[Policy]}
	countKind    = kind[int]{readWhole, between(1, maxCount), same[int], float[int]}
	weightKind   = kind[int]{readWhole, between(1, math.MaxInt32), same[int], float[int]}
	hostCPUsKind = kind[float64]{readNumber, checkHostCPUs, same[float64], float[float64]}
	switchKind   = kind[bool]{read: readBool, check: func(bool) error { return nil }, equal: same[bool]}
	setKind      = kind[Set]{read: readSet, check: checkSet, equal: Set.Equal}

	featureKind = keyKind[string]{func(name string) (string, error) { return name, nil }, checkFeature}
	vcpuKind    = keyKind[int]{readVCPU, between(0, maxCount-1)}
)

func same[T comparable](a, b T) bool     { return a == b }
func float[T int | float64](n T) float64 { return float64(n) }

func wrongType(want string, json computeattr.Value) error {
	return fmt.Errorf("must be %s, not a JSON %v", want, json.Kind())
}

func readText[T ~string](json computeattr.Value) (T, error) {
	if json.Kind() != computeattr.String {
		return "", wrongType("a string", json)
	}
	return T(json.Text()), nil
}

func readWhole(json computeattr.Value) (int, error) {
	if json.Kind() != computeattr.Number {
		return 0, wrongType("a whole number", json)
	}
	amount, err := quantity.Binary.Parse(json.Text())
	n, ok := amount.Int64()
	if err != nil || !ok || n < math.MinInt32 || n > math.MaxInt32 {
		return 0, errors.New("must be a whole number below 2^31")
	}
	return int(n), nil
}

func readNumber(json computeattr.Value) (float64, error) {
	if json.Kind() != computeattr.Number {
		return 0, wrongType("a number", json)
	}
	n, err := strconv.ParseFloat(json.Text(), 64)
	if err != nil {
		return 0, errors.New("the number is too large")
	}
	return n, nil
}

func readBool(json computeattr.Value) (bool, error) {
	if json.Kind() != computeattr.Bool {
		return false, wrongType("true or false", json)
	}
	return json.Text() == "true", nil
}

func readSet(json computeattr.Value) (Set, error) {
	if json.Kind() != computeattr.String && json.Kind() != computeattr.Number {
		return Set{}, wrongType(`a CPU list such as "0-3,8"`, json)
	}
	return ParseSet(json.Text())
}

func readVCPU(key string) (int, error) {
	n, err := strconv.Atoi(key)
	if err != nil || strconv.Itoa(n) != key {
		return 0, errors.New("the key must be a vCPU's number, such as 0 or 12")
	}
	return n, nil
}

func readMap[K comparable, V any](json computeattr.Value, key keyKind[K], k kind[V]) (map[K]V, error) {
	if json.Kind() != computeattr.Object {
		return nil, wrongType("an object", json)
	}
	out := map[K]V{}
	for name, member := range json.Members() {
		parsed, err := key.read(name)
		if err == nil {
			out[parsed], err = k.read(member)
		}
		if err != nil {
			return nil, fmt.Errorf("%.64q: %w", name, err)
		}
	}
	return out, nil
}

func checkMap[K int | string, V any](m map[K]V, key keyKind[K], k kind[V]) []error {
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(m)) {
		for _, err := range []error{key.check(name), k.check(m[name])} {
			if err != nil {
				problems = append(problems, fmt.Errorf("%.64q: %w", fmt.Sprint(name), err))
			}
		}
	}
	return problems
}

func between(low, high int) func(int) error {
	return func(n int) error {
		switch {
		case n < low:
			return fmt.Errorf("the minimum is %d, not %d", low, n)
		case n > high:
			return fmt.Errorf("the maximum is %d, not %d", high, n)
		}
		return nil
	}
}

func checkHostCPUs(n float64) error {
	if !(n >= 0 && n <= maxCount) { // so that NaN fails too
		return fmt.Errorf("must be a number of host CPUs from 0 to %d, not %v", maxCount, n)
	}
	return nil
}

func checkSet(set Set) error {
	if set.Len() == 0 {
		return errors.New("the CPU list is empty; leave it unset to allow every CPU")
	}
	return nil
}

var namePattern = regexp.MustCompile(`^[a-zA-Z0-9][a-zA-Z0-9._-]*$`)

func checkArch(arch string) error {
	if !namePattern.MatchString(arch) {
		return fmt.Errorf("%.64q is not the name of an architecture, such as x86_64 or aarch64", arch)
	}
	return nil
}

// checkModel takes any printable name: servers gain models, and administrators
// define their own.
func checkModel(model string) error {
	switch {
	case !utf8.ValidString(model) || strings.ContainsFunc(model, func(r rune) bool { return !unicode.IsPrint(r) }):
		return fmt.Errorf("%.64q has a character that is not printable", model)
	case strings.TrimSpace(model) != model:
		return fmt.Errorf("%.64q starts or ends with a blank", model)
	}
	return nil
}

func checkFeature(name string) error {
	switch {
	case strings.HasPrefix(name, "+") || strings.HasPrefix(name, "-"):
		return errors.New("a flag's name has no sign: + is the policy require, and - is disable")
	case !namePattern.MatchString(name):
		return errors.New("a flag's name is letters and digits, with . _ or - between them")
	}
	return nil
}

func checkPolicy(policy Policy) error {
	switch policy {
	case Require, Force, Optional, Disable, Forbid:
		return nil
	}
	return fmt.Errorf("no such policy: %.64q; use require, force, optional, disable or forbid", policy)
}
