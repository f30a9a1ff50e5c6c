package cpu

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"math/bits"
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
// it. Blanks around commas and dashes, and a comma at the end, are allowed.
// A list that leaves no CPU is an error, and so is a number above 16383.
func ParseSet(text string) (Set, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return Set{}, errors.New("the CPU list is empty")
	}
	var cpus bitmap
	for item := range strings.SplitSeq(strings.TrimSuffix(text, ","), ",") {
		item = strings.TrimSpace(item)
		if err := cpus.apply(item); err != nil {
			return Set{}, fmt.Errorf("CPU list item %.32q: %w", item, err)
		}
	}
	set := cpus.set()
	if set.spans == nil {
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
	var all bitmap
	for _, n := range cpus {
		if n < 0 || n >= setSize {
			return Set{}, fmt.Errorf("CPU %d: %w", n, errSetLimit)
		}
		all.add(span{n, n})
	}
	return all.set(), nil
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
func (s Set) Len() int {
	n := 0
	for _, span := range s.spans {
		n += span.last - span.first + 1
	}
	return n
}

// Contains reports whether the Set has this CPU.
func (s Set) Contains(cpu int) bool {
	i, _ := slices.BinarySearchFunc(s.spans, cpu, func(s span, cpu int) int { return cmp.Compare(s.last, cpu) })
	return i < len(s.spans) && s.spans[i].first <= cpu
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
func (s Set) Union(other Set) Set {
	return s.combine(other, func(a, b uint64) uint64 { return a | b })
}

// Intersect returns the CPUs that are in both Sets.
func (s Set) Intersect(other Set) Set {
	return s.combine(other.near(s), func(a, b uint64) uint64 { return a & b })
}

// Difference returns the CPUs of s that other lacks.
func (s Set) Difference(other Set) Set {
	return s.combine(other.near(s), func(a, b uint64) uint64 { return a &^ b })
}

// near drops the spans that lie before or after all of other, so that a small
// Set costs little to check against a large, sparse one.
func (s Set) near(other Set) Set {
	if len(other.spans) == 0 {
		return Set{}
	}
	from := sort.Search(len(s.spans), func(i int) bool { return s.spans[i].last >= other.spans[0].first })
	to := sort.Search(len(s.spans), func(i int) bool { return s.spans[i].first > other.spans[len(other.spans)-1].last })
	return Set{s.spans[from:to]}
}

func (s Set) combine(other Set, op func(a, b uint64) uint64) Set {
	var a, b bitmap
	a.add(s.spans...)
	b.add(other.spans...)
	for i := range a {
		a[i] = op(a[i], b[i])
	}
	return a.set()
}

// MarshalText returns the text of [Set.String].
func (s Set) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText is [ParseSet], except that empty text is the empty Set. After
// an error the Set is as it was.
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

// bitmap is a Set under construction. Its fixed size bounds the work for any item.
type bitmap [setSize / 64]uint64

var errSetLimit = fmt.Errorf("CPUs are numbered from 0 to the limit of %d", setSize-1)

func (b *bitmap) apply(item string) error {
	item, excluded := strings.CutPrefix(item, "^")
	from, to, isRange := strings.Cut(item, "-")
	if !isRange {
		to = from
	}
	first, err := parseCPU(strings.TrimRightFunc(from, unicode.IsSpace))
	if err != nil {
		return err
	}
	last, err := parseCPU(strings.TrimSpace(to))
	switch {
	case err != nil:
		return err
	case excluded && isRange:
		return errors.New("^ takes one number, not a range")
	case last < first:
		return errors.New("the range runs backwards")
	case excluded:
		b[first/64] &^= 1 << (first % 64)
	default:
		b.add(span{first, last})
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

func (b *bitmap) add(spans ...span) {
	const ones = ^uint64(0)
	for _, s := range spans {
		for word := s.first / 64; word <= s.last/64; word++ {
			low, high := max(s.first-word*64, 0), min(s.last-word*64, 63)
			b[word] |= ones << low & (ones >> (63 - high))
		}
	}
}

func (b *bitmap) set() Set {
	var spans []span
	for i, word := range b {
		for word != 0 {
			low := bits.TrailingZeros64(word)
			end := low + bits.TrailingZeros64(^(word >> low))
			word = word >> end << end
			run := span{i*64 + low, i*64 + end - 1}
			if n := len(spans); n > 0 && spans[n-1].last+1 == run.first {
				spans[n-1].last = run.last
			} else {
				spans = append(spans, run)
			}
		}
	}
	return Set{spans}
}
