// Package vcpus has what the platforms' CPU codecs share. Above all it works out
// a guest's counts when a Spec sets only some of them.
package vcpus

import (
	"cmp"

	"github.com/computekit/computekit/cpu"
)

// MaxCount keeps the product of three counts within an int64.
const MaxCount = 1 << 20

// Layout is a whole topology, of which the first OnlineSockets are running.
type Layout struct {
	Sockets, Cores, Threads, OnlineSockets int
}

// One is the layout of a guest that sets no count.
var One = Layout{Sockets: 1, Cores: 1, Threads: 1, OnlineSockets: 1}

// Maximum returns the number of vCPUs in the topology.
func (l Layout) Maximum() int { return l.Sockets * l.Cores * l.Threads }

// Online returns the number of running vCPUs.
func (l Layout) Online() int { return l.OnlineSockets * l.Cores * l.Threads }

// Growth is the count that takes up a change in the number of vCPUs, if it can.
type Growth int

// The choices.
const (
	BySockets Growth = iota
	ByCores
)

// With returns l with the counts of a valid spec, changing as little else as
// it can. Sockets that are offline stay so, unless spec sets Online.
func (l Layout) With(spec cpu.Spec, growth Growth) (Layout, error) {
	out, step := l, 1
	for count, set := range map[*int]*int{&out.Sockets: spec.Sockets, &out.Cores: spec.Cores, &out.Threads: spec.Threads} {
		if set != nil {
			*count, step = *set, step**set
		}
	}
	hasHeadroom := l.OnlineSockets < l.Sockets
	switch {
	case spec.VCPUs != nil:
		out = out.resized(spec, *spec.VCPUs, growth)
	case spec.Online != nil && !hasHeadroom && (spec.Sockets == nil || spec.Cores == nil):
		out = out.resized(spec, (*spec.Online+step-1)/step*step, growth)
	}

	switch perSocket := out.Cores * out.Threads; {
	case spec.Online == nil && hasHeadroom:
		out.OnlineSockets = min(l.OnlineSockets, out.Sockets)
	case spec.Online == nil:
		out.OnlineSockets = out.Sockets
	case *spec.Online > out.Maximum():
		return Layout{}, cpu.FieldOnline.Errorf("%d exceeds the guest's maximum of %d; set vcpus too", *spec.Online, out.Maximum())
	case *spec.Online%perSocket == 0:
		out.OnlineSockets = *spec.Online / perSocket
	case spec.Sockets == nil && spec.Cores == nil && spec.Threads == nil && !hasHeadroom:
		out = Layout{Sockets: out.Maximum(), Cores: 1, Threads: 1, OnlineSockets: *spec.Online}
	default:
		return Layout{}, cpu.FieldOnline.Errorf("vCPUs come online in whole sockets, so this must be a multiple of %d", perSocket)
	}
	return out, nil
}

// resized changes the counts that spec leaves open until there are total vCPUs.
// If none will do alone, it gives up the threads, and then the other count.
func (l Layout) resized(spec cpu.Spec, total int, growth Growth) Layout {
	var open []*int
	if spec.Sockets == nil {
		open = append(open, &l.Sockets)
	}
	if spec.Cores == nil {
		open = append(open, &l.Cores)
	}
	if len(open) == 2 && growth == ByCores {
		open[0], open[1] = open[1], open[0]
	}
	fits := func() bool {
		for _, count := range open {
			if rest := l.Maximum() / *count; total%rest == 0 {
				*count = total / rest
				break
			}
		}
		return l.Maximum() == total
	}
	if fits() {
		return l
	}
	if spec.Threads == nil {
		l.Threads = 1
	}
	if !fits() && len(open) == 2 {
		*open[1] = 1
		fits()
	}
	return l
}

// Fill returns the layout of a new guest with the counts of spec, all online.
func Fill(spec cpu.Spec, growth Growth) Layout {
	spec.Online = nil
	layout, _ := One.With(spec, growth) // Only Online can be refused.
	return layout
}

// Spread fills in the sockets and cores that follow from VCPUs, for a platform without threads.
func Spread(spec cpu.Spec, growth Growth) cpu.Spec {
	layout := Fill(cpu.Spec{Sockets: spec.Sockets, Cores: spec.Cores, VCPUs: spec.VCPUs}, growth)
	if layout.Maximum() == Value(spec.VCPUs) {
		spec.Sockets, spec.Cores = &layout.Sockets, &layout.Cores
	}
	return spec
}

// IfSet returns nil for a zero value, which in a document means absent.
func IfSet[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}

// Value returns the zero value for nil.
func Value[T any](pointer *T) T { return *cmp.Or(pointer, new(T)) }
