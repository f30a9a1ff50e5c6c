package cpu

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// maxCount bounds every count. It is libvirt's, and the highest of any platform.
const maxCount = 65535

// Validate reports every problem that a Spec would have on any platform, as
// [*FieldError]s joined by [errors.Join].
//
// Once Sockets and Cores are both set, VCPUs must be the topology's product.
// Until then it need only be a multiple of the counts that are set.
func (s Spec) Validate() error { return errors.Join(s.problems()...) }

func (s Spec) problems() []error {
	valid, problems := s.validFields()
	problems = append(problems, valid.countConflicts()...)
	isLimited := valid.Limit != nil && *valid.Limit > 0
	if isLimited && valid.Request != nil && *valid.Request > *valid.Limit {
		problems = append(problems, FieldRequest.Errorf("the request of %v exceeds the limit of %v", *valid.Request, *valid.Limit))
	}
	return problems
}

// validFields returns the fields that are valid by themselves, and the problems
// of the others. Checks across fields use the first, so one fault is one error.
func (s Spec) validFields() (valid Spec, problems []error) {
	valid = s
	for _, f := range fields {
		for _, err := range flatten(s.check(f)) {
			problems = append(problems, &FieldError{Field: f, Err: err})
			valid.unset(f)
			if slices.Contains(topologyFields, f) {
				valid.unset(topologyFields...) // Without one of its counts, the rest would mislead.
			}
		}
	}
	return valid, problems
}

// check returns what is wrong with a field by itself.
func (s Spec) check(f Field) error {
	switch value := s.value(f).(type) {
	case string:
		return checkName(f, value)
	case int:
		if f == FieldShares {
			return checkRange(value, 1, math.MaxInt32)
		}
		return checkRange(value, 1, maxCount)
	case float64:
		if math.IsNaN(value) || value < 0 || value > maxCount {
			return fmt.Errorf("must be a number of host CPUs from 0 to %d, not %v", maxCount, value)
		}
	case Set:
		return checkSet(value)
	case map[string]Policy:
		return errors.Join(append(checkEntries(value, checkFeature, checkPolicy), spellingConflicts(value)...)...)
	case map[int]Set:
		return errors.Join(checkEntries(value, checkVCPU, checkSet)...)
	}
	return nil
}

func checkEntries[K int | string, V any](m map[K]V, checkKey func(K) error, checkValue func(V) error) (problems []error) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		for _, err := range flatten(errors.Join(checkKey(key), checkValue(m[key]))) {
			problems = append(problems, fmt.Errorf("%.64q: %w", fmt.Sprint(key), err))
		}
	}
	return problems
}

func checkVCPU(n int) error { return checkRange(n, 0, maxCount-1) }

func checkRange(n, low, high int) error {
	switch {
	case n < low:
		return fmt.Errorf("the minimum is %d, not %d", low, n)
	case n > high:
		return fmt.Errorf("the maximum is %d, not %d", high, n)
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

// checkName takes any printable model: servers gain models, and administrators define their own.
func checkName(f Field, name string) error {
	switch {
	case f == FieldArch && !namePattern.MatchString(name):
		return fmt.Errorf("%.64q is not the name of an architecture, such as x86_64 or aarch64", name)
	case !utf8.ValidString(name) || strings.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) }):
		return fmt.Errorf("%.64q has a character that is not printable", name)
	case strings.TrimSpace(name) != name:
		return fmt.Errorf("%.64q starts or ends with a blank", name)
	}
	return nil
}

func checkFeature(name string) error {
	if !namePattern.MatchString(name) {
		return errors.New("a flag's name is letters and digits with . _ or -, and has no sign: + is require, and - is disable")
	}
	return nil
}

func checkPolicy(policy Policy) error {
	if !slices.Contains([]Policy{Require, Force, Optional, Disable, Forbid}, policy) {
		return fmt.Errorf("no such policy: %.64q; use require, force, optional, disable or forbid", policy)
	}
	return nil
}

func spellingConflicts(features map[string]Policy) (problems []error) {
	first := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(features)) {
		flag := NormalizeFeature(name)
		if other, seen := first[flag]; !seen {
			first[flag] = name
		} else if features[other] != features[name] {
			problems = append(problems, fmt.Errorf("%.64q and %.64q are one flag, with two policies", other, name))
		}
	}
	return problems
}

func (s Spec) countConflicts() (problems []error) {
	refuse := func(f Field, format string, args ...any) { problems = append(problems, f.Errorf(format, args...)) }
	switch product := s.topologyProduct(); {
	case product > maxCount:
		refuse(FieldVCPUs, "the topology (%v) has more than the maximum of %d vCPUs", s.topologyText(), maxCount)
	case s.VCPUs == nil:
	case s.hasWholeTopology() && *s.VCPUs != product:
		refuse(FieldVCPUs, "%d differs from the topology's product, %d (%v)", *s.VCPUs, product, s.topologyText())
	case *s.VCPUs%product != 0:
		refuse(FieldVCPUs, "%d is not a multiple of %d (%v)", *s.VCPUs, product, s.topologyText())
	}
	maximum := s.maximum()
	if maximum == 0 {
		return problems
	}
	if s.Online != nil && *s.Online > maximum {
		refuse(FieldOnline, "%d exceeds the maximum of %d vcpus", *s.Online, maximum)
	}
	for _, vcpu := range slices.Sorted(maps.Keys(s.Pins)) {
		if vcpu >= maximum {
			refuse(FieldPins, "there is no vCPU %d: the last is %d", vcpu, maximum-1)
		}
	}
	return problems
}

// maximum returns the most vCPUs that the guest can have, or 0 if s does not say.
func (s Spec) maximum() int {
	switch {
	case s.VCPUs != nil:
		return *s.VCPUs
	case s.hasWholeTopology():
		return s.topologyProduct()
	}
	return 0
}

func (s Spec) hasWholeTopology() bool { return s.Sockets != nil && s.Cores != nil }

// topologyProduct multiplies valid counts. It stops at maxCount+1, so it cannot overflow.
func (s Spec) topologyProduct() int {
	product := int64(1)
	for _, f := range topologyFields {
		count, _ := s.value(f).(int)
		product = min(product*int64(max(count, 1)), maxCount+1)
	}
	return int(product)
}

func (s Spec) topologyText() string {
	var counts []string
	for _, f := range topologyFields {
		if s.has(f) {
			counts = append(counts, fmt.Sprint(f, " ", s.value(f)))
		}
	}
	return strings.Join(counts, " x ")
}
