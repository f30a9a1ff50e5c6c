package nodeinfo

import (
	"fmt"

	"github.com/computekit/computekit/cpu"
)

// Finding is one thing that [Info.Check] has to say about a guest on a host.
type Finding struct {
	Severity Severity  `json:"severity"`
	Code     Code      `json:"code"`
	Field    cpu.Field `json:"field"`
	// Message says what is wrong and what to do. Its wording may change.
	Message string `json:"message"`
}

// String returns the finding as one line.
func (f Finding) String() string {
	return fmt.Sprintf("%s: %s: %s [%s]", f.Severity, f.Field, f.Message, f.Code)
}

// Severity is how much a [Finding] matters.
type Severity string

// The severities, gravest first.
const (
	// SeverityError means that the guest cannot run here as specified.
	SeverityError Severity = "error"
	// SeverityWarning means that it can, but slower or otherwise than expected.
	SeverityWarning Severity = "warning"
	// SeverityUnverified means that the host's data cannot tell. It is not a pass.
	SeverityUnverified Severity = "unverified"
)

// Code names a kind of [Finding]. A code keeps its meaning; later releases may add more.
type Code string

// The codes. Those that end in "unverified" have [SeverityUnverified].
const (
	CodeInvalidSpec       Code = "invalid_spec"       // the Spec fails its own validation
	CodeArchUnsupported   Code = "arch_unsupported"   // the host cannot run the architecture
	CodeArchEmulated      Code = "arch_emulated"      // it can, but only by emulation
	CodeArchUnverified    Code = "arch_unverified"    // the host's architectures are unknown
	CodeVCPUsOverLimit    Code = "vcpus_over_limit"   // more vCPUs than the hypervisor allows
	CodeVCPUsOverHost     Code = "vcpus_over_host"    // more vCPUs than the host has CPUs
	CodeVCPUsUnverified   Code = "vcpus_unverified"   // the host's CPU count is unknown
	CodeCPUMissing        Code = "cpu_missing"        // affinity or a pin names a CPU that is absent or offline
	CodeCPUUnverified     Code = "cpu_unverified"     // the host's CPU numbers are unknown
	CodeNUMAStraddle      Code = "numa_straddle"      // affinity or pins span NUMA cells
	CodeFeatureMissing    Code = "feature_missing"    // the host lacks a required flag
	CodeFeatureForbidden  Code = "feature_forbidden"  // the host has a forbidden flag
	CodeFeatureUnknown    Code = "feature_unknown"    // the CPU map has no flag of this name
	CodeFeatureUnverified Code = "feature_unverified" // the host's list of flags is incomplete
	CodeTopoextMissing    Code = "topoext_missing"    // the guest cannot see its threads on an AMD host
	CodeMemoryUnverified  Code = "memory_unverified"  // a placed guest's memory could not be counted
	CodeModelUnusable     Code = "model_unusable"     // the host cannot provide the model or mode
	CodeModelUnknown      Code = "model_unknown"      // the hypervisor has no model of this name
	CodeModelUnverified   Code = "model_unverified"   // nothing says whether the model is usable
)
