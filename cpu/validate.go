package cpu

import (
	"errors"
	"maps"
	"slices"
	"strings"
)

// Validate reports every problem that a Spec would have on any platform, as
// [*FieldError]s joined by [errors.Join].
//
// Counts must agree. Once Sockets and Cores are both set the topology is whole,
// and unset Dies, Clusters and Threads count as 1. Until then, VCPUs need only
// be a multiple of the counts that are set.
func (s Spec) Validate() error { return errors.Join(s.problems()...) }

func (s Spec) problems() []error {
	valid, problems := s.validFields()
	problems = append(problems, spellingConflicts(s.Features)...)
	problems = append(problems, valid.countConflicts()...)
	isLimited := valid.Limit != nil && *valid.Limit > 0
	if isLimited && valid.Request != nil && *valid.Request > *valid.Limit {
		problems = append(problems, fieldErrorf(FieldRequest, "the request of %v exceeds the limit of %v", *valid.Request, *valid.Limit))
	}
	return problems
}

// validFields returns the fields that are valid by themselves, and the problems
// of the others. Checks across fields use the first, so one fault is one error.
func (s Spec) validFields() (valid Spec, problems []error) {
	hasBadTopology := false
	for _, f := range fields {
		faults := f.check(&s)
		for _, err := range faults {
			problems = append(problems, &FieldError{Field: f.name, Err: err})
		}
		if faults == nil {
			f.copy(&valid, &s)
		} else if f.isInTopology() {
			hasBadTopology = true
		}
	}
	// Without one of its counts, the rest of a topology would mislead.
	if hasBadTopology {
		valid.setTopology(Spec{})
	}
	return valid, problems
}

func spellingConflicts(features map[string]Policy) []error {
	var problems []error
	first := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(features)) {
		flag := NormalizeFeature(name)
		if other, seen := first[flag]; !seen {
			first[flag] = name
		} else if features[other] != features[name] {
			problems = append(problems, fieldErrorf(FieldFeatures,
				"%.64q and %.64q are one flag, with the policies %.64q and %.64q", other, name, features[other], features[name]))
		}
	}
	return problems
}

func (s Spec) countConflicts() []error {
	var problems []error
	layout, product := s.topologyText(), s.topologyProduct()
	switch {
	case product > maxCount:
		problems = append(problems, fieldErrorf(FieldVCPUs, "the topology (%v) has more than the maximum of %d vCPUs", layout, maxCount))
	case s.VCPUs == nil:
	case s.hasWholeTopology() && *s.VCPUs != product:
		problems = append(problems, fieldErrorf(FieldVCPUs, "%d differs from the topology's product, %d (%v)", *s.VCPUs, product, layout))
	case *s.VCPUs%product != 0:
		problems = append(problems, fieldErrorf(FieldVCPUs, "%d is not a multiple of %d (%v)", *s.VCPUs, product, layout))
	}
	maximum, known := s.maximum()
	if !known {
		return problems
	}
	if s.Online != nil && *s.Online > maximum {
		problems = append(problems, fieldErrorf(FieldOnline, "%d exceeds the maximum of %d vcpus", *s.Online, maximum))
	}
	for _, vcpu := range slices.Sorted(maps.Keys(s.Pins)) {
		if vcpu >= maximum {
			problems = append(problems, fieldErrorf(FieldPins, "there is no vCPU %d: the last is %d", vcpu, maximum-1))
		}
	}
	return problems
}

// maximum returns the most vCPUs that the guest can have, if s says.
func (s Spec) maximum() (n int, known bool) {
	if s.VCPUs != nil {
		return *s.VCPUs, true
	}
	return s.topologyProduct(), s.hasWholeTopology()
}

func (s Spec) hasWholeTopology() bool { return s.Sockets != nil && s.Cores != nil }

func (s *Spec) setTopology(from Spec) {
	for _, f := range fields {
		if f.isInTopology() {
			f.copy(s, &from)
		}
	}
}

// topologyProduct multiplies valid counts. It stops at maxCount+1, so it cannot overflow.
func (s Spec) topologyProduct() int {
	product := 1.0
	for _, f := range fields {
		if count, isSet := f.number(&s); isSet && f.isInTopology() {
			product = min(product*count, maxCount+1)
		}
	}
	return int(product)
}

// topologyText returns the counts that are set, as in "sockets 2 x cores 4".
func (s Spec) topologyText() string {
	var counts []string
	for _, f := range fields {
		if count, isSet := f.number(&s); isSet && f.isInTopology() {
			counts = append(counts, string(f.name)+" "+decimal(count))
		}
	}
	return strings.Join(counts, " x ")
}
