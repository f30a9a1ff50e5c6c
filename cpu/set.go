package cpu

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"
)

// setSize is the number of host CPUs that a Set can name. It is libvirt's.
const setSize = 16384

// Set is an immutable set of host CPUs, numbered from 0 to 16383. The zero Set
// is empty. Compare Sets with [Set.Equal].
type Set struct {
	spans []span // sorted, and neither touching nor overlapping
}

type span struct{ first, last int }

// ParseSet reads a CPU list in libvirt's syntax: items N, N-M and ^N between
// commas. They apply from left to right, so 0-7,^3 lacks CPU 3 and ^3,0-7 has
// it. A list that leaves no CPU is an error.
func ParseSet(text string) (Set, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return Set{}, errors.New("the CPU list is empty")
	}
	var set Set
	for item := range strings.SplitSeq(strings.TrimSuffix(text, ","), ",") {
		item = strings.TrimSpace(item)
		if err := set.apply(item); err != nil {
			return Set{}, fmt.Errorf("CPU list item %.32q: %w", item, err)
		}
	}
	if len(set.spans) == 0 {
		return Set{}, errors.New("no CPU is left in the CPU list")
	}
	return set, nil
}

// MustParseSet is [ParseSet] for text in a program's source. It panics on an error.
func MustParseSet(text string) Set {
	set, err := ParseSet(text)
	if err != nil {
		panic("cpu.MustParseSet: " + err.Error())
	}
	return set
}

// NewSet returns the Set of these CPUs, given in any order.
func NewSet(cpus ...int) (Set, error) {
	var set Set
	for _, n := range slices.Sorted(slices.Values(cpus)) {
		if n < 0 || n >= setSize {
			return Set{}, fmt.Errorf("CPU %d: %w", n, errSetLimit)
		}
		set.add(span{n, n})
	}
	return set, nil
}

// String returns the sorted, merged list, such as 0-2,4-7; "" for the empty Set.
func (s Set) String() string {
	items := make([]string, len(s.spans))
	for i, span := range s.spans {
		items[i] = strconv.Itoa(span.first)
		if span.last > span.first {
			items[i] += "-" + strconv.Itoa(span.last)
		}
	}
	return strings.Join(items, ",")
}

// Len returns the number of CPUs.
func (s Set) Len() (n int) {
	for _, span := range s.spans {
		n += span.last - span.first + 1
	}
	return n
}

// Contains reports whether the Set has this CPU.
func (s Set) Contains(cpu int) bool {
	from, to := s.overlap(span{cpu, cpu})
	return from < to
}

// All yields the CPUs in rising order.
func (s Set) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, span := range s.spans {
			for n := span.first; n <= span.last; n++ {
				if !yield(n) {
					return
				}
			}
		}
	}
}

// Equal reports whether the two have the same CPUs.
func (s Set) Equal(other Set) bool { return slices.Equal(s.spans, other.spans) }

// Union returns the CPUs that are in either Set.
func (s Set) Union(other Set) (either Set) {
	spans := slices.Concat(s.spans, other.spans)
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.first, b.first) })
	for _, next := range spans {
		either.add(next)
	}
	return either
}

// Intersect returns the CPUs that are in both Sets.
func (s Set) Intersect(other Set) Set { return s.Difference(s.Difference(other)) }

// Difference returns the CPUs of s that other lacks.
func (s Set) Difference(other Set) (rest Set) {
	for _, left := range s.spans {
		from, to := other.overlap(left)
		for _, cut := range other.spans[from:to] {
			if left.first < cut.first {
				rest.spans = append(rest.spans, span{left.first, cut.first - 1})
			}
			left.first = cut.last + 1
		}
		if left.first <= left.last {
			rest.spans = append(rest.spans, left)
		}
	}
	return rest
}

// MarshalText returns the text of [Set.String].
func (s Set) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText is [ParseSet], except that empty text is the empty Set.
func (s *Set) UnmarshalText(text []byte) error {
	if len(text) == 0 {
		*s = Set{}
		return nil
	}
	set, err := ParseSet(string(text))
	if err == nil {
		*s = set
	}
	return err
}

var errSetLimit = fmt.Errorf("CPUs are numbered from 0 to the limit of %d", setSize-1)

func (s *Set) apply(item string) error {
	item, excluded := strings.CutPrefix(item, "^")
	low, high, isRange := strings.Cut(item, "-")
	if !isRange {
		high = low
	}
	first, firstErr := parseCPU(strings.TrimRightFunc(low, unicode.IsSpace))
	last, lastErr := parseCPU(strings.TrimSpace(high))
	switch err := cmp.Or(firstErr, lastErr); {
	case err != nil:
		return err
	case excluded && isRange:
		return errors.New("^ takes one number, not a range")
	case last < first:
		return errors.New("the range runs backwards")
	case excluded:
		s.remove(span{first, last})
	default:
		s.add(span{first, last})
	}
	return nil
}

func parseCPU(text string) (int, error) {
	n, err := strconv.ParseUint(text, 10, 32)
	switch {
	case errors.Is(err, strconv.ErrSyntax):
		return 0, errors.New("must be N, N-M or ^N, with commas between items")
	case err != nil || n >= setSize:
		return 0, errSetLimit
	}
	return int(n), nil
}

// overlap returns the bounds of the spans that share a CPU with one.
func (s Set) overlap(with span) (from, to int) {
	from = sort.Search(len(s.spans), func(i int) bool { return s.spans[i].last >= with.first })
	to = sort.Search(len(s.spans), func(i int) bool { return s.spans[i].first > with.last })
	return from, to
}

// add and remove work in place, so they are only for a Set under construction.
func (s *Set) add(more span) {
	from, to := s.overlap(span{more.first - 1, more.last + 1}) // Spans that touch are merged too.
	if from < to {
		more = span{min(more.first, s.spans[from].first), max(more.last, s.spans[to-1].last)}
	}
	s.spans = slices.Replace(s.spans, from, to, more)
}

func (s *Set) remove(cut span) {
	from, to := s.overlap(cut)
	rest := Set{s.spans[from:to]}.Difference(Set{[]span{cut}})
	s.spans = slices.Replace(s.spans, from, to, rest.spans...)
}
