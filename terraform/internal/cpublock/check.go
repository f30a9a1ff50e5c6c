package cpublock

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// Validate checks Config. While any value is unknown only the known ones can be
// errors, each by itself; Terraform asks again once it knows them all.
func (b *Block) Validate() {
	decided, waiting := b.Config.decided()
	spec, err := decided.spec()
	warnings, together := b.Platform.Validate(spec)
	if err == nil && len(waiting) == 0 {
		b.NoteFaults(warnings, together)
		return
	}
	b.NoteFaults(warnings, nil)
	for _, field := range b.Fields {
		if !b.Config.hasUnknown(field) {
			b.ValidateField(field, b.Config[field])
		}
	}
}

// ValidateField checks one known value by itself.
func (b *Block) ValidateField(field cpu.Field, value any) {
	var ranges cpu.Platform
	if b.supports(field) {
		ranges = cpu.Platform{Name: b.Platform.Name, Fields: b.Platform.Fields}
	}
	spec, err := Values{field: value}.spec()
	_, outOfRange := ranges.Validate(spec)
	b.noteInvalid(field, cmp.Or(err, outOfRange))
}

// NoteFaults notes what [cpu.Platform.Validate] has found.
func (b *Block) NoteFaults(warnings []cpu.Warning, err error) {
	for _, w := range warnings {
		b.noteAt(w.Field, lifecycle.Diagnostic{Summary: "Check %s", Detail: w.Message})
	}
	b.noteInvalid("", err)
}

// noteInvalid notes each error that err joins. One that names no field is about this one.
func (b *Block) noteInvalid(field cpu.Field, err error) {
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		for _, each := range joined.Unwrap() {
			b.noteInvalid(field, each)
		}
		return
	}
	if fault, ok := errors.AsType[*cpu.FieldError](err); ok {
		field, err = fault.Field, fault.Err
	}
	if err != nil {
		b.noteAt(field, lifecycle.Diagnostic{IsError: true, Summary: "Invalid %s", Detail: err.Error()})
	}
}

// noteAt notes a diagnostic whose summary has %s in place of the field, which may be "".
func (b *Block) noteAt(field cpu.Field, found lifecycle.Diagnostic) {
	found.Field = cmp.Or(b.FieldNames[field], string(field))
	found.Summary = fmt.Sprintf(found.Summary, strings.TrimSuffix(b.Name+"."+found.Field, "."))
	b.Note(found)
}

// identity is the fields that a host can judge only together: disabling a flag
// can make a model usable.
var identity = []cpu.Field{cpu.FieldArch, cpu.FieldModel, cpu.FieldFeatures}

var hostVerdicts = map[nodeinfo.Severity]string{
	nodeinfo.SeverityError:      "%s does not fit the host",
	nodeinfo.SeverityWarning:    "%s suits the host poorly",
	nodeinfo.SeverityUnverified: "%s could not be checked against the host",
}

// CheckHost runs [nodeinfo.Info.Check] on what is known of the configuration. It
// calls host only if there is something to check.
func (b *Block) CheckHost(host func() (nodeinfo.Info, error)) {
	var guest Values
	if last := b.Record.Remote; last != nil { // What the user does not manage, the machine will keep.
		guest = valuesOf(*last, identity)
	}
	guest = guest.where(func(field cpu.Field) bool { return !b.Owned.Has(field) })
	config, _ := b.Config.known()
	for _, group := range [][]cpu.Field{counts, identity} {
		if b.Config.hasUnknown(group...) {
			config, guest = config.without(group...), guest.without(group...)
		}
	}
	if config.Same(nil) {
		return
	}
	maps.Copy(guest, config)
	spec, err := guest.spec()
	if b.Fail(err); b.Err != nil {
		return
	}
	info, err := host()
	if b.Fail(lifecycle.Wrap("reading the host to check against", err)); b.Err != nil {
		return
	}
	for _, finding := range info.Check(spec) {
		followsFromUsersCounts := slices.Contains(counts, finding.Field) && len(config.only(counts...)) > 0
		if config.Has(finding.Field) || followsFromUsersCounts {
			b.noteAt(finding.Field, lifecycle.Diagnostic{
				IsError: finding.Severity == nodeinfo.SeverityError,
				Summary: hostVerdicts[finding.Severity],
				Detail:  fmt.Sprintf("%s [%s]", finding.Message, finding.Code),
			})
		}
	}
}
