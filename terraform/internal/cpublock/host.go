package cpublock

import (
	"fmt"
	"maps"
	"slices"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
)

// identity is the fields that a host can judge only together: disabling a flag
// can make a model usable.
var identity = []cpu.Field{cpu.FieldArch, cpu.FieldModel, cpu.FieldFeatures}

// CheckHost runs [nodeinfo.Info.Check] on what is known of a configuration. It
// calls host only if there is something to check.
func (b Block) CheckHost(prior Record, config Values, host func() (nodeinfo.Info, error)) ([]Diagnostic, error) {
	undecided := config.undecided(counts, identity)
	config = config.without(undecided...)
	if config.Same(nil) {
		return nil, nil
	}
	guest, err := b.unmanagedIdentity(prior)
	if err != nil {
		return nil, b.wrap(err)
	}
	maps.Copy(guest, config)
	spec, err := guest.without(undecided...).Spec()
	if err != nil {
		return nil, b.wrap(err)
	}
	info, err := host()
	if err != nil {
		return nil, b.wrap(fmt.Errorf("reading the host to check against: %w", err))
	}
	var found []Diagnostic
	for _, finding := range info.Check(spec) {
		if config.has(finding.Field) || slices.Contains(counts, finding.Field) && len(config.only(counts...)) > 0 {
			found = append(found, b.describe(finding))
		}
	}
	return found, nil
}

// unmanagedIdentity returns what the machine has and will keep.
func (b Block) unmanagedIdentity(prior Record) (Values, error) {
	if prior.remote == nil {
		return Values{}, nil
	}
	remote, err := Block{Fields: identity}.valuesOf(*prior.remote)
	return remote.without(slices.Collect(maps.Keys(prior.owned))...), err
}

var findingSummaries = map[nodeinfo.Severity]string{
	nodeinfo.SeverityError:      "%s does not fit the host",
	nodeinfo.SeverityWarning:    "%s suits the host poorly",
	nodeinfo.SeverityUnverified: "%s could not be checked against the host",
}

func (b Block) describe(finding nodeinfo.Finding) Diagnostic {
	return Diagnostic{
		Field:   finding.Field,
		IsError: finding.Severity == nodeinfo.SeverityError,
		Summary: fmt.Sprintf(findingSummaries[finding.Severity], b.address(finding.Field)),
		Detail:  fmt.Sprintf("%s [%s]", finding.Message, finding.Code),
	}
}
