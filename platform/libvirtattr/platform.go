// Package libvirtattr plans changes to a libvirt domain of which the user owns a part.
//
// [ParseXML] makes a document of a domain's XML, [Rules] is the preset for it,
// and [UpdateRequest] turns a plan into the XML to define and the calls for a
// running guest.
//
// The functions for the CPU, the memory and a placement work on the same document,
// and keep every element that they do not know. [EditRequest] sends their result.
//
// Compare against the inactive definition: the XML of a running domain shows
// host-model as a named model with a list of flags.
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

func formatText(domain computeattr.Blob) (string, error) { return formatDomain(treeOf(domain)) }
