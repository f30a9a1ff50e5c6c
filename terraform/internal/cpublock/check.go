package cpublock

import (
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// Validate checks a configuration. While any value is unknown only the known ones
// can be errors, each by itself; Terraform asks again once it knows them all.
func (b Block) Validate(config Values) (found []lifecycle.Diagnostic) {
	decided, waiting := config.decided()
	spec, err := decided.spec()
	warnings, together := b.Platform.Validate(spec)
	for _, w := range warnings {
		found = append(found, lifecycle.Diagnostic{Field: string(w.Field), Summary: "Check " + b.address(w.Field), Detail: w.Message})
	}
	if err == nil && len(waiting) == 0 {
		return append(found, b.invalid("", together)...)
	}
	for _, field := range cpu.Fields() {
		if !config.hasUnknown(field) {
			found = append(found, b.ValidateField(field, config[field])...)
		}
	}
	return found
}

// ValidateField checks one known value by itself.
func (b Block) ValidateField(field cpu.Field, value any) []lifecycle.Diagnostic {
	var ranges cpu.Platform
	if b.supports(field) {
		ranges = cpu.Platform{Name: b.Platform.Name, Fields: b.Platform.Fields}
	}
	spec, err := Values{field: value}.spec()
	if err == nil {
		_, err = ranges.Validate(spec)
	}
	return b.invalid(field, err)
}

// invalid returns a diagnostic for each error that err joins. One that names no field is about this one.
func (b Block) invalid(field cpu.Field, err error) (found []lifecycle.Diagnostic) {
	if err == nil {
		return nil
	}
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			found = append(found, b.invalid(field, each)...)
		}
		return found
	}
	if fault, ok := errors.AsType[*cpu.FieldError](err); ok {
		field, err = fault.Field, fault.Err
	}
	return []lifecycle.Diagnostic{{Field: string(field), IsError: true, Summary: "Invalid " + b.address(field), Detail: err.Error()}}
}

// identity is the fields that a host can judge only together: disabling a flag
// can make a model usable.
var identity = []cpu.Field{cpu.FieldArch, cpu.FieldModel, cpu.FieldFeatures}

var hostVerdicts = map[nodeinfo.Severity]string{
	nodeinfo.SeverityError:      " does not fit the host",
	nodeinfo.SeverityWarning:    " suits the host poorly",
	nodeinfo.SeverityUnverified: " could not be checked against the host",
}

// CheckHost runs [nodeinfo.Info.Check] on what is known of the configuration. It
// calls host only if there is something to check.
func (c *Call) CheckHost(host func() (nodeinfo.Info, error)) {
	var guest Values
	if last := c.Record.Remote; last != nil { // What the user does not manage, the machine will keep.
		guest = Block{Fields: identity}.valuesOf(*last)
	}
	guest = guest.where(func(field cpu.Field) bool { return !c.Owned.Has(field) })
	config, _ := c.Config.known()
	for _, group := range [][]cpu.Field{counts, identity} {
		if c.Config.hasUnknown(group...) {
			config, guest = config.without(group...), guest.without(group...)
		}
	}
	if config.Same(nil) {
		return
	}
	maps.Copy(guest, config)
	spec, err := guest.spec()
	if c.Fail(err); c.Err != nil {
		return
	}
	info, err := host()
	if err != nil {
		c.Fail(fmt.Errorf("reading the host to check against: %w", err))
		return
	}
	for _, finding := range info.Check(spec) {
		followsFromUsersCounts := slices.Contains(counts, finding.Field) && len(config.only(counts...)) > 0
		if config.Has(finding.Field) || followsFromUsersCounts {
			c.Note(lifecycle.Diagnostic{
				Field:   string(finding.Field),
				IsError: finding.Severity == nodeinfo.SeverityError,
				Summary: c.address(finding.Field) + hostVerdicts[finding.Severity],
				Detail:  fmt.Sprintf("%s [%s]", finding.Message, finding.Code),
			})
		}
	}
}
