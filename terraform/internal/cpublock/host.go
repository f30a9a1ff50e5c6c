package cpublock

import (
	"fmt"
	"maps"
	"slices"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// identity is the fields that a host can judge only together: disabling a flag
// can make a model usable.
var identity = []cpu.Field{cpu.FieldArch, cpu.FieldModel, cpu.FieldFeatures}

// CheckHost runs [nodeinfo.Info.Check] on what is known of a configuration. It
// calls host only if there is something to check.
func (b Block) CheckHost(prior Record, config Values, host func() (nodeinfo.Info, error)) ([]lifecycle.Diagnostic, error) {
	undecided := config.undecided(counts, identity)
	config = config.without(undecided...)
	if config.Same(nil) {
		return nil, nil
	}
	guest := Values{}
	if prior.Remote != nil { // What the user does not manage, the machine will keep.
		guest = Block{Fields: identity}.valuesOf(*prior.Remote).without(slices.Collect(maps.Keys(prior.Values))...)
	}
	maps.Copy(guest, config)
	spec, err := guest.without(undecided...).spec()
	if err != nil {
		return nil, b.wrap(err)
	}
	info, err := host()
	if err != nil {
		return nil, b.wrap(fmt.Errorf("reading the host to check against: %w", err))
	}
	var found []lifecycle.Diagnostic
	for _, finding := range info.Check(spec) {
		followsFromUsersCounts := slices.Contains(counts, finding.Field) && len(config.only(counts...)) > 0
		if config.has(finding.Field) || followsFromUsersCounts {
			found = append(found, b.describe(finding))
		}
	}
	return found, nil
}

var findingSummaries = map[nodeinfo.Severity]string{
	nodeinfo.SeverityError:      "%s does not fit the host",
	nodeinfo.SeverityWarning:    "%s suits the host poorly",
	nodeinfo.SeverityUnverified: "%s could not be checked against the host",
}

func (b Block) describe(finding nodeinfo.Finding) lifecycle.Diagnostic {
	return lifecycle.Diagnostic{
		Field:   string(finding.Field),
		IsError: finding.Severity == nodeinfo.SeverityError,
		Summary: fmt.Sprintf(findingSummaries[finding.Severity], b.address(finding.Field)),
		Detail:  fmt.Sprintf("%s [%s]", finding.Message, finding.Code),
	}
}
