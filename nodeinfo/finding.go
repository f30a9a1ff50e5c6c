package nodeinfo

import (
	"fmt"
	"strings"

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

// passed is what a check returns if it has nothing to say.
var passed Finding

func fail(code Code, format string, args ...any) Finding {
	return Finding{SeverityError, code, "", fmt.Sprintf(format, args...)}
}

func warn(code Code, format string, args ...any) Finding {
	return Finding{SeverityWarning, code, "", fmt.Sprintf(format, args...)}
}

func doubt(code Code, format string, args ...any) Finding {
	return Finding{SeverityUnverified, code, "", "the host's data does not say " + fmt.Sprintf(format, args...)}
}

// some lists the first few items, so that a message stays readable.
func some[T int | string](items []T) string {
	const most = 12
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", some(items[:most]), len(items)-most)
	}
	return strings.Join(transform(items, func(item T) string { return fmt.Sprint(item) }), ", ")
}

// Severity is how much a [Finding] matters.
type Severity string

// The severities, gravest first.
const (
	SeverityError      Severity = "error"      // the guest cannot run here as specified
	SeverityWarning    Severity = "warning"    // it can, but poorly
	SeverityUnverified Severity = "unverified" // the host's data cannot tell, which is not a pass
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
