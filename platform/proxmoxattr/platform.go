package proxmoxattr

import (
	"github.com/computekit/computekit/platform/preset"
)

// Platform returns the package's functions in the shape that every platform has.
func Platform() preset.Platform[Request] {
	return preset.Platform[Request]{
		Rules: Rules(), CPU: CPU(),
		Parse: Parse, Format: preset.FormatJSON,
		DecodeMemory: DecodeMemory, EncodeMemory: EncodeMemory,
		UpdateRequest: UpdateRequest, EditRequest: EditRequest,
	}
}
