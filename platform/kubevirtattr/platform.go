package kubevirtattr

import (
	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// Platform returns the flavor's functions in the shape that every platform has.
func (f Flavor) Platform() preset.Platform[computeattr.Blob] {
	return preset.Platform[computeattr.Blob]{
		Rules: f.Rules(), CPU: f.CPU(),
		Parse: Parse, Format: preset.FormatJSON,
		DecodeMemory: f.DecodeMemory, EncodeMemory: f.EncodeMemory,
		UpdateRequest: f.UpdateRequest, EditRequest: f.EditRequest,
	}
}
