package cpu

import "github.com/computekit/computekit/computeattr"

// Codec ties a [Spec] to a platform's JSON document. With it, a cpu block and a
// JSON attribute can manage one machine. The platforms under platform/ fill it
// with their DecodeCPU, EncodeCPU and ApplyCPU.
type Codec struct {
	// Decode returns what a document, or a part of one, sets. If its only fault is
	// that the counts disagree, it may return the Spec together with the error.
	Decode func(document computeattr.Blob) (Spec, error)
	// Encode returns base with the set fields of spec written.
	Encode func(base computeattr.Blob, spec Spec) (computeattr.Blob, error)
	// Apply returns base with a plan from [Platform.Diff] carried out.
	Apply func(base computeattr.Blob, plan computeattr.Plan) (computeattr.Blob, error)
}
