// Package kubevirtattr plans and updates KubeVirt and Harvester virtual machines, with no Kubernetes dependency.
//
// A document is spec.template.spec of a VirtualMachine, which [Parse] takes out of the API's answer.
// [Flavor.Rules] is the preset for planning, and [Flavor.UpdateRequest] turns a plan into a patch.
package kubevirtattr

import (
	"fmt"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// Flavor is a distribution of KubeVirt. The zero Flavor is [KubeVirt], and any
// other value than the constants makes plans and conversions fail.
type Flavor string

const (
	// KubeVirt stores a VirtualMachine much as it was sent.
	KubeVirt Flavor = "kubevirt"
	// Harvester sizes a VM by its limits. From them its webhook rewrites the
	// requests and the guest's memory.
	Harvester Flavor = "harvester"
)

func (f Flavor) check() error {
	if f != "" && f != KubeVirt && f != Harvester {
		return fmt.Errorf("there is no flavor %.64q: use %q or %q", string(f), KubeVirt, Harvester)
	}
	return nil
}

// Platform returns the flavor's functions in the shape that every platform has.
func (f Flavor) Platform() preset.Platform[computeattr.Blob] {
	return preset.Platform[computeattr.Blob]{
		Rules: f.Rules(), CPU: f.CPU(),
		Parse: Parse, Format: preset.FormatJSON,
		DecodeMemory: f.DecodeMemory, EncodeMemory: f.EncodeMemory,
		UpdateRequest: f.UpdateRequest, EditRequest: f.EditRequest,
	}
}

// Paths in a document.
const (
	archPath       = "/architecture"
	cpuPath        = "/domain/cpu"
	socketsPath    = cpuPath + "/sockets"
	maxSocketsPath = cpuPath + "/maxSockets"
	coresPath      = cpuPath + "/cores"
	threadsPath    = cpuPath + "/threads"
	modelPath      = cpuPath + "/model"
	featuresPath   = cpuPath + "/features"
	dedicatedPath  = cpuPath + "/dedicatedCpuPlacement"
	isolatePath    = cpuPath + "/isolateEmulatorThread"
	realtimePath   = cpuPath + "/realtime"
	numaPath       = cpuPath + "/numa/guestMappingPassthrough"

	guestPath         = "/domain/memory/guest"
	maxGuestPath      = "/domain/memory/maxGuest"
	pageSizePath      = "/domain/memory/hugepages/pageSize"
	cpuRequestPath    = "/domain/resources/requests/cpu"
	cpuLimitPath      = "/domain/resources/limits/cpu"
	memoryRequestPath = "/domain/resources/requests/memory"
	memoryLimitPath   = "/domain/resources/limits/memory"

	devicesPath = "/domain/devices"
	disksPath   = devicesPath + "/disks"
	volumesPath = "/volumes"

	// vmPath holds what a VirtualMachine has outside spec.template.spec.
	vmPath = "/virtualMachine"
)
