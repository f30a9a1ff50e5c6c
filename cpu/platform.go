package cpu

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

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
	// Derive fills in unset fields that follow from the set ones, before
	// Defaults apply. It may be nil. It is given a normalised copy in which
	// each field is valid by itself, and a reset model is unset.
	Derive func(Spec) Spec
	// Verify checks the platform's own rules. It may be nil. It is given a
	// normalised copy, without the fields that are invalid by themselves.
	Verify func(Spec) ([]Warning, error)
	// Refuse is for changes that no update can carry, depending on the values. It
	// returns a [*FieldError], or several joined, that says why and what to do instead;
	// [Platform.Diff] marks that field's change as refused. It may be nil. It is
	// given normalised values that it must not change, and Remote as it was decoded.
	Refuse func(Input) error
	// Codec reads and writes the platform's document, if that is JSON. It may be zero.
	Codec Codec

	forbidden []computeattr.Effect
}

// Forbid returns the platform with every change refused that has one of the
// effects, as [computeattr.Rules.Forbid] does.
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

// Validate reports the problems of [Spec.Validate], the numbers outside the
// platform's ranges, and what Verify finds, all in one joined error.
//
// A field that the platform lacks is refused by name, unless it asks for
// nothing: one die, cluster or thread, false, a limit of 0, a reset model, as
// many online as there are vCPUs, or an empty map.
func (p Platform) Validate(spec Spec) ([]Warning, error) {
	problems := p.problems(spec)
	var warnings []Warning
	if p.Verify != nil {
		valid, _ := spec.validFields()
		var err error
		warnings, err = p.Verify(valid.Normalize())
		// One flat list lets a caller put each error on its own attribute.
		problems = append(problems, flatten(err)...)
	}
	return warnings, errors.Join(problems...)
}

// flatten returns the errors that err joins, or err itself, or none.
func flatten(err error) []error {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		return joined.Unwrap()
	} else if err != nil {
		return []error{err}
	}
	return nil
}

func (p Platform) problems(spec Spec) []error {
	problems := spec.problems()
	name := p.name()
	for _, f := range fields {
		if !f.isSet(&spec) || f.check(&spec) != nil || f.asksNothing(&spec) {
			continue
		}
		support, ok := p.support(f)
		n, isNumber := f.number(&spec)
		switch {
		case !ok:
			problems = append(problems, fieldErrorf(f.name, "%s cannot express this field", name))
		case isNumber && n < support.Min:
			problems = append(problems, fieldErrorf(f.name, "the minimum on %s is %s, not %s", name, decimal(support.Min), decimal(n)))
		case isNumber && support.Max != 0 && n > support.Max:
			problems = append(problems, fieldErrorf(f.name, "the maximum on %s is %s, not %s", name, decimal(support.Max), decimal(n)))
		}
	}
	return problems
}

func (p Platform) name() string { return cmp.Or(p.Name, "the platform") }

func decimal(n float64) string { return strconv.FormatFloat(n, 'f', -1, 64) }

func (p Platform) support(f field) (Support, bool) {
	switch {
	case p.Fields != nil:
		support, ok := p.Fields[f.name]
		return support, ok
	case slices.Contains(liveFields, f.name):
		return Support{Effect: computeattr.Live}, true
	}
	return Support{Effect: computeattr.PowerCycle}, true
}

func (f field) asksNothing(spec *Spec) bool {
	if f.name == FieldOnline && spec.Online != nil {
		maximum, known := spec.maximum()
		return known && *spec.Online == maximum
	}
	return f.equal(spec, &neutral)
}

// Effective returns what a guest made from spec would have. It resolves a reset,
// applies Derive and then Defaults, and works out VCPUs and Online, which the
// result always sets. A default that contradicts the counts in spec is left out.
// The error is that of [Spec.Validate].
func (p Platform) Effective(spec Spec) (Spec, error) {
	if err := spec.Validate(); err != nil {
		return Spec{}, err
	}
	return p.effective(spec)
}

// effective needs each field to be valid, but not that they agree.
func (p Platform) effective(spec Spec) (Spec, error) {
	spec = spec.Normalize()
	if spec.resetsModel() {
		spec.Model = nil
	}
	if p.Derive != nil {
		spec = p.Derive(spec)
	}
	defaults := p.Defaults
	if slices.ContainsFunc(fields, func(f field) bool { return f.isCount() && f.isSet(&spec) }) {
		defaults.VCPUs, defaults.Online = nil, nil
	}
	out, err := spec.WithDefaults(defaults)
	if err != nil {
		return Spec{}, err
	}
	if out.countConflicts() != nil {
		out.setTopology(spec)
	}
	switch product := out.topologyProduct(); {
	case out.VCPUs != nil:
	case out.hasWholeTopology() || out.Online == nil:
		out.VCPUs = new(product)
	default: // The smallest multiple of the set counts that holds Online.
		step := max(product, 1)
		out.VCPUs = new((*out.Online + step - 1) / step * step)
	}
	if out.Online == nil {
		out.Online = new(*out.VCPUs)
	}
	return out, nil
}

func (s Spec) resetsModel() bool { return s.Model != nil && *s.Model == "" }
