package cpu

import (
	"cmp"
	"errors"
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// Platform is what one platform can do with a [Spec]. The zero Platform takes
// every field, has no defaults, and holds that only Online, Shares, Limit,
// Request, Affinity and Pins change without a power cycle.
type Platform struct {
	// Name is what messages call the platform, such as "proxmox" or "foreman-vsphere".
	Name string
	// Fields holds the fields that the platform can express; nil is all of them.
	Fields map[Field]Support
	// Defaults holds what the platform uses for an unset field.
	Defaults Spec
	// Forget lists the fields that a guest cannot lose. Dropping one from Config
	// stops managing it, as it does for every field whose effect is Replace or Refused.
	Forget []Field
	// WriteOnly lists the fields that the server does not report. They are
	// compared with Previous, and taken on trust while that is empty.
	WriteOnly []Field
	// Derive, which may be nil, fills in unset fields that follow from the set ones,
	// before Defaults apply. It gets a normalised copy with valid fields and no reset.
	Derive func(Spec) Spec
	// Verify, which may be nil, checks the platform's own rules. It gets a
	// normalised copy, without the fields that are invalid by themselves.
	Verify func(Spec) ([]Warning, error)
	// Refuse, which may be nil, returns a [*FieldError], or several joined, for each
	// field whose change no update can carry. It gets normalised values that it must
	// not change, and Remote as it was decoded.
	Refuse func(Input) error
	// Codec reads and writes the platform's document. It may be zero; see [Platform.WithCodec].
	Codec Codec

	forbidden []computeattr.Effect
}

// Forbid returns the platform with every change refused that has one of the effects.
func (p Platform) Forbid(effects ...computeattr.Effect) Platform {
	p.forbidden = slices.Concat(p.forbidden, effects)
	return p
}

// Support is how a platform takes one field.
type Support struct {
	// Min and Max bound a number. A Max of 0 is no upper bound. A Limit of 0
	// is no limit, and passes whatever Min is.
	Min, Max float64
	// Effect is what a change to the field needs.
	Effect computeattr.Effect
}

// Validate joins the problems of [Spec.Validate], the numbers outside the platform's
// ranges, and what Verify finds. A field that the platform lacks is refused, unless
// it asks for nothing, as one thread, false or a limit of 0 do.
func (p Platform) Validate(spec Spec) (warnings []Warning, err error) {
	if p.Verify != nil {
		valid, _ := spec.validFields()
		warnings, err = p.Verify(valid.Normalize())
	}
	// One flat list lets a caller put each error on its own attribute.
	return warnings, errors.Join(append(p.problems(spec), flatten(err)...)...)
}

func flatten(err error) []error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return joined.Unwrap()
	} else if err != nil {
		return []error{err}
	}
	return nil
}

// neutral holds the values that ask for nothing. A platform without the field
// takes them, and a server that does not mention the field has them.
var neutral = Spec{
	Model: new(""), Dies: new(1), Clusters: new(1), Threads: new(1),
	NUMA: new(false), Limit: new(0.0), Dedicated: new(false),
}

func (s Spec) asksNothing(f Field) bool {
	if f == FieldOnline && s.Online != nil {
		return *s.Online == s.maximum()
	}
	return !s.has(f) || s.agrees(neutral, f)
}

func (p Platform) problems(spec Spec) []error {
	problems := spec.problems()
	for _, f := range fields {
		if spec.asksNothing(f) || spec.check(f) != nil {
			continue
		}
		support, ok := p.support(f)
		switch n, isNumber := spec.number(f); {
		case !ok:
			problems = append(problems, f.Errorf("%s cannot express this field", p.name()))
		case isNumber && n < support.Min:
			problems = append(problems, f.Errorf("the minimum on %s is %.15g, not %.15g", p.name(), support.Min, n))
		case isNumber && support.Max != 0 && n > support.Max:
			problems = append(problems, f.Errorf("the maximum on %s is %.15g, not %.15g", p.name(), support.Max, n))
		}
	}
	return problems
}

func (s Spec) number(f Field) (n float64, ok bool) {
	if whole, ok := s.value(f).(int); ok {
		return float64(whole), true
	}
	n, ok = s.value(f).(float64)
	return n, ok
}

func (p Platform) name() string { return cmp.Or(p.Name, "the platform") }

func (p Platform) support(f Field) (Support, bool) {
	if p.Fields != nil {
		support, ok := p.Fields[f]
		return support, ok
	}
	switch f {
	case FieldOnline, FieldShares, FieldLimit, FieldRequest, FieldAffinity, FieldPins:
		return Support{Effect: computeattr.Live}, true
	}
	return Support{Effect: computeattr.PowerCycle}, true
}

// Effective returns what a guest made from spec would have. It resolves a reset,
// applies Derive and then Defaults, and works out VCPUs and Online, which the
// result always sets. A default that contradicts the counts in spec is left out.
// The error is that of [Spec.Validate].
func (p Platform) Effective(spec Spec) (Spec, error) {
	if err := spec.Validate(); err != nil {
		return Spec{}, err
	}
	return p.effective(spec), nil
}

// effective needs each field to be valid, but not that they agree.
func (p Platform) effective(spec Spec) Spec {
	spec = spec.Normalize()
	if spec.resetsModel() {
		spec.Model = nil
	}
	if p.Derive != nil {
		spec = p.Derive(spec)
	}
	if slices.ContainsFunc(countFields, spec.has) {
		p.Defaults.unset(FieldVCPUs, FieldOnline)
	}
	out := spec.over(p.Defaults)
	if out.countConflicts() != nil {
		out.take(spec, topologyFields...)
	}
	switch product := out.topologyProduct(); {
	case out.VCPUs != nil:
	case out.hasWholeTopology() || out.Online == nil:
		out.VCPUs = new(product)
	default: // The smallest multiple of the set counts that holds Online.
		out.VCPUs = new((*out.Online + product - 1) / product * product)
	}
	out.Online = cmp.Or(out.Online, new(*out.VCPUs))
	return out
}
