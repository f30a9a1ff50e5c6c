package libvirtattr

import (
	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// Platform returns the package's functions in the shape that every platform has.
func Platform() preset.Platform[Request] {
	return preset.Platform[Request]{
		Rules: Rules(), CPU: CPU(),
		Parse: Parse, Format: formatText,
		DecodeMemory: DecodeMemory, EncodeMemory: EncodeMemory,
		UpdateRequest: UpdateRequest, EditRequest: EditRequest,
	}
}

func formatText(domain computeattr.Blob) (string, error) {
	text, err := FormatXML(domain)
	return string(text), err
}
