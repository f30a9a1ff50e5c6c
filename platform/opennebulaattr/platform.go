// Package opennebulaattr plans and updates OpenNebula KVM virtual machines.
//
// Its documents are templates as JSON objects, which [Parse] reads and [Format] writes. [Rules] is the
// preset for planning, and [UpdateRequest] turns a plan into calls of one.vm.resize and one.vm.updateconf.
package opennebulaattr

import (
	"errors"

	"github.com/computekit/computekit/computeattr"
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

func parseJSONOrTemplate(data []byte) (computeattr.Blob, error) {
	doc, err := computeattr.Parse(data)
	if err != nil {
		if doc, err := Parse(data); !errors.Is(err, errJSON) {
			return doc, err
		}
	}
	return doc, err
}
