package cpu

import (
	"fmt"
	"maps"
	"reflect"
	"slices"

	"dario.cat/mergo"
)

// Spec is a guest's CPU. A nil field is unset: it is neither sent nor compared.
type Spec struct {
	// Arch is the guest's architecture, such as x86_64 or aarch64.
	Arch *string `json:"arch,omitzero"`
	// Model is a name such as Broadwell, or [HostPassthrough], [HostModel] or
	// [Maximum]. The empty string resets it to the platform's default.
	Model *string `json:"model,omitzero"`
	// Features holds the flags that differ from the model's own.
	Features map[string]Policy `json:"features,omitzero"`

	// Sockets, Dies, Clusters, Cores and Threads are the topology. Each counts
	// within the one before, and together they describe the maximum of vCPUs.
	Sockets  *int `json:"sockets,omitzero"`
	Dies     *int `json:"dies,omitzero"`
	Clusters *int `json:"clusters,omitzero"`
	Cores    *int `json:"cores,omitzero"`
	Threads  *int `json:"threads,omitzero"`
	// VCPUs is the maximum number of vCPUs.
	VCPUs *int `json:"vcpus,omitzero"`
	// Online is the number of vCPUs that run; the rest can be plugged in later.
	Online *int `json:"online,omitzero"`

	// NUMA says whether the guest sees NUMA nodes.
	NUMA *bool `json:"numa,omitzero"`
	// Shares is the weight against other guests, as written: it is never rescaled.
	Shares *int `json:"shares,omitzero"`
	// Limit caps the whole guest, in host CPUs. Zero is no cap.
	Limit *float64 `json:"limit,omitzero"`
	// Request is the number of host CPUs that the scheduler reserves.
	Request *float64 `json:"request,omitzero"`
	// Dedicated gives the guest host CPUs of its own, which the platform picks.
	Dedicated *bool `json:"dedicated,omitzero"`
	// Affinity is the host CPUs that the guest may run on.
	Affinity *Set `json:"affinity,omitzero"`
	// Pins maps a vCPU's number, from 0, to the host CPUs that it may run on.
	Pins map[int]Set `json:"pins,omitzero"`
}

// The models that are not names, in libvirt's spelling.
const (
	HostPassthrough = "host-passthrough" // the host's CPU as it is
	HostModel       = "host-model"       // the named model closest to the host's, and its extra flags
	Maximum         = "maximum"          // all that the hypervisor can offer
)

// Policy says what a guest asks of one CPU flag.
type Policy string

// The policies, which are libvirt's.
const (
	Require  Policy = "require"  // on; the guest does not start on a host without it
	Force    Policy = "force"    // on, even if the host lacks it
	Optional Policy = "optional" // on if the host has it
	Disable  Policy = "disable"  // off
	Forbid   Policy = "forbid"   // off; the guest does not start on a host with it
)

// Normalize returns a deep copy with the architecture and the flags in
// libvirt's spelling. If two spellings of one flag disagree on its policy, the
// flags stay as they are, for [Spec.Validate] to report.
func (s Spec) Normalize() Spec {
	for _, f := range fields {
		if held := f.in(&s); held.Kind() == reflect.Pointer && !held.IsNil() {
			copied := reflect.New(held.Type().Elem())
			copied.Elem().Set(held.Elem())
			held.Set(copied)
		}
	}
	if s.Arch != nil {
		s.Arch = new(NormalizeArch(*s.Arch))
	}
	s.Features, s.Pins = normalizeFeatures(s.Features), maps.Clone(s.Pins)
	return s
}

// WithDefaults returns a normalised copy with each unset field taken from defaults,
// and Features and Pins filled in key by key. Zero, false and a reset stay.
func (s Spec) WithDefaults(defaults Spec) (Spec, error) {
	// mergo changes and aliases its arguments, and Normalize copies them.
	merged := s.Normalize()
	if err := mergo.Merge(&merged, defaults.Normalize(), mergo.WithoutDereference); err != nil {
		return Spec{}, fmt.Errorf("merging the CPU defaults: %w", err)
	}
	return merged, nil
}

// over is WithDefaults without the error, which mergo gives only for arguments of two types.
func (s Spec) over(defaults Spec) Spec {
	merged, _ := s.WithDefaults(defaults)
	return merged
}

// Equal reports whether the two set the same fields to the same values, in
// whatever spelling. An empty map equals a nil one.
func (s Spec) Equal(other Spec) bool {
	s, other = s.Normalize(), other.Normalize()
	return !slices.ContainsFunc(fields, func(f Field) bool { return !s.agrees(other, f) })
}

func (s Spec) resetsModel() bool { return s.Model != nil && *s.Model == "" }
