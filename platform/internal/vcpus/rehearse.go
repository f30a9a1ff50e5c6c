package vcpus

import (
	"errors"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

var countFields = []cpu.Field{cpu.FieldSockets, cpu.FieldCores, cpu.FieldThreads, cpu.FieldVCPUs, cpu.FieldOnline}

// Rehearsed returns platform with more refusals: it tries new counts on a guest
// made from Remote, so that a plan refuses them where its update would. send, if
// not nil, says why no request makes an edit.
func Rehearsed(platform cpu.Platform, send func(base, edited computeattr.Blob) error) cpu.Platform {
	strict, lenient := platform, platform
	lenient.Refuse = nil
	strict.Refuse = func(in cpu.Input) error {
		refusals := rehearse(lenient, in, send)
		if platform.Refuse != nil {
			refusals = append(refusals, platform.Refuse(in))
		}
		return errors.Join(refusals...)
	}
	return strict
}

func rehearse(platform cpu.Platform, in cpu.Input, send func(base, edited computeattr.Blob) error) []error {
	// Only a whole document tells whether a guest can have NUMA nodes.
	in.Previous.NUMA, in.Config.NUMA, in.Remote.NUMA = nil, nil, nil
	plan, planErr := platform.Diff(in)
	var changed []cpu.Field
	for _, change := range plan.Changes() {
		if field := cpu.Field(change.Path[1:]); slices.Contains(countFields, field) {
			changed = append(changed, field)
		}
	}
	if changed == nil || plan.Effect() == computeattr.Replace {
		return []error{planErr}
	}
	base, err := platform.Codec.Encode(computeattr.Blob{}, in.Remote)
	if err != nil {
		return nil // the guest is broken already, and the update may mend it
	}
	edited, err := platform.Codec.Apply(base, plan)
	if err == nil && send != nil {
		err = send(base, edited)
	}
	if err == nil {
		return nil
	}
	if fault, ok := errors.AsType[*cpu.FieldError](err); ok && slices.Contains(changed, fault.Field) {
		return []error{fault}
	}
	var refusals []error
	for _, field := range changed {
		refusals = append(refusals, &cpu.FieldError{Field: field, Err: err})
	}
	return refusals
}
