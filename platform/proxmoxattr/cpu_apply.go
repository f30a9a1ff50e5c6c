package proxmoxattr

import (
	"github.com/computekit/computekit/computeattr"
)

// ApplyCPU returns base with a plan from [cpu.Platform.Diff] carried out. base is
// the document that the plan's Remote was decoded from. Unlike [EncodeCPU], it
// removes what the user dropped, and keeps the features that the user never set.
// Pass the result to [EditRequest].
func ApplyCPU(base computeattr.Blob, plan computeattr.Plan) (computeattr.Blob, error) {
	return configOf(base).ApplyCPU(CPU(), plan)
}
