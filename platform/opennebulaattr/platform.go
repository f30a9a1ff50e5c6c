// Package opennebulaattr plans and updates OpenNebula KVM virtual machines.
//
// Its documents are templates as JSON objects. [Parse] reads one from template
// text or from the XML that the API answers with, and [Format] and [FormatXML]
// write one. [Rules] is the preset for planning, and [UpdateRequest] turns a
// plan into the templates for one.vm.resize and one.vm.updateconf.
//
// [DecodeCPU] and [EncodeCPU] convert to and from a [cpu.Spec], [ApplyCPU] and
// [EditRequest] update it, and [ParseNode] reads a host.
//
// The package is tested against the recorded answers of a real oned 7.4.0.
package opennebulaattr

import (
	"bytes"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/text"
	"github.com/computekit/computekit/platform/preset"
)

// Platform returns the package's functions in the shape that every platform has.
func Platform() preset.Platform[Request] {
	return preset.Platform[Request]{
		Rules: Rules(), CPU: CPU(),
		Parse: parseJSONOrTemplate, Format: Format,
		DecodeMemory: DecodeMemory, EncodeMemory: EncodeMemory,
		UpdateRequest: UpdateRequest, EditRequest: EditRequest,
	}
}

// parseJSONOrTemplate also takes OpenNebula's own forms, neither of which can
// start with a brace.
func parseJSONOrTemplate(data []byte) (computeattr.Blob, error) {
	decoded, err := text.Decode(data)
	if err != nil {
		return computeattr.Blob{}, err
	}
	if blob, err := computeattr.Parse(decoded); err == nil || bytes.HasPrefix(bytes.TrimSpace(decoded), []byte("{")) {
		return blob, err
	}
	return Parse(decoded)
}
