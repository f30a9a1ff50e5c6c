package kubevirtattr

// Flavor is a distribution of KubeVirt. Any other value than the constants
// behaves as KubeVirt.
type Flavor string

const (
	// KubeVirt stores a VirtualMachine much as it was sent.
	KubeVirt Flavor = "kubevirt"
	// Harvester sizes a VM by its limits. From them its webhook rewrites the
	// requests and the guest's memory.
	Harvester Flavor = "harvester"
)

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
