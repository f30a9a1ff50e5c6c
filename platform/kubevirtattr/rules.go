package kubevirtattr

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/preset"
)

// Rules returns the preset for the documents that [Parse] gives. Add your own
// rules with [computeattr.Rules.Extend].
//
// Quantities compare as amounts, the zero values that the API omits equal their
// absence, and list items match by name. The order of devices counts. Setting one
// of several alternatives, such as cdrom, removes the others. Cloud-init data is
// sensitive. No change replaces a VirtualMachine.
func (f Flavor) Rules() computeattr.Rules {
	if err := f.check(); err != nil {
		return kubeVirtPreset().MustExtend(rule{Prepare: func(in computeattr.Input) (computeattr.Input, error) { return in, err }})
	}
	if f == Harvester {
		return harvesterPreset()
	}
	return kubeVirtPreset()
}

type rule = computeattr.Rule

var (
	kubeVirtPreset  = preset.Lazy(kubeVirtRules)
	harvesterPreset = preset.Lazy(func() []rule { return append(kubeVirtRules(), harvesterRules()...) })
)

// Paths of rules.
const (
	disk      = disksPath + "/*"
	nic       = devicesPath + "/interfaces/*"
	volume    = volumesPath + "/*"
	cloudInit = volume + "/cloudInit*"
)

func kubeVirtRules() []rule {
	byName := rule{KeyedBy: []string{"name"}, Default: json.RawMessage(`[]`)}
	byNameInOrder := byName
	byNameInOrder.Ordered = true // The guest numbers its devices in the order of their list.
	// With "" as the default, any value would equal its own absence, and removing it would have no effect.
	chosen := func(equal preset.Equal) rule {
		return rule{Equal: preset.OrChosen(equal), Default: json.RawMessage(`"(unset)"`)}
	}
	return slices.Concat(
		[]rule{
			{Path: "", Prepare: prepare, Echo: true, KeepDrift: true},
			// It is kept as text, and names the resource that the pod asks for: only a spelling in use will do.
			{Path: pageSizePath, ReadsAs: sameBytes},
			{Path: "/topologySpreadConstraints", KeyedBy: []string{"topologyKey", "whenUnsatisfiable"}},
			{Path: vmPath + "/spec/dataVolumeTemplates", KeyedBy: []string{"/metadata/name"}},
		},
		preset.Each("", `domain/resources/*/* domain/memory/guest domain/memory/maxGuest domain/memory/reservedOverhead/addedOverhead
			volumes/*/emptyDisk/capacity volumes/*/hostDisk/capacity volumes/*/downwardAPI/fields/*/resourceFieldRef/divisor
			virtualMachine/spec/dataVolumeTemplates/*/spec/*/resources/*/*`, rule{Quantity: quantity.Kubernetes}),
		preset.Each("", "volumes utilityVolumes resourceClaims networks domain/cpu/features", byName),
		preset.Each(devicesPath, "disks interfaces filesystems gpus hostDevices inputs", byNameInOrder),
		// No item is ever renamed, so another name is another item.
		preset.Each("", "volumes/*/name networks/*/name domain/devices/*/*/name", rule{Off: []string{"echo"}}),
		preset.Each(cloudInit, "userData userDataBase64 networkData networkDataBase64", rule{Sensitive: true}),
		alternativeRules(),
		omittedRules(),
		effectRules(),
		// A configuration that was saved from the cluster has these two.
		preset.Each(vmPath+"/metadata", "resourceVersion generation", rule{Ignore: true}),
		// The API needs one of these two, so dropping it leaves the VM as it is.
		preset.Each(vmPath+"/spec", "running runStrategy", rule{Forget: true}),

		// What the cluster fills in where the user leaves it empty.
		preset.Each("/domain", "devices/interfaces/*/macAddress firmware/uuid", chosen(preset.SameFolded)),
		preset.Each("", `architecture domain/machine/type domain/firmware/serial domain/devices/disks/*/*/bus
			domain/devices/interfaces/*/model`, chosen(computeattr.Value.Equal)),
		preset.Each("", "architecture domain/firmware/uuid domain/firmware/serial domain/devices/interfaces/*/macAddress", rule{Forget: true}),
	)
}

// alternativeRules name the members of which the API takes one.
func alternativeRules() []rule {
	const handlers = "exec guestAgentPing httpGet tcpSocket"
	oneOf := func(path, members string) rule { return rule{Path: path, OneOf: strings.Fields(members)} }
	return []rule{
		oneOf(disk, "disk lun cdrom"),
		oneOf(disk+"/blockSize", "custom matchVolume"),
		oneOf(nic, "bridge masquerade sriov slirp macvtap passt passtBinding binding"),
		oneOf(devicesPath+"/watchdog", "i6300esb diag288"),
		oneOf(devicesPath+"/gpus/*", "deviceName claimName"),
		oneOf(devicesPath+"/gpus/*", "deviceName requestName"),
		oneOf(devicesPath+"/hostDevices/*", "deviceName claimName"),
		oneOf(devicesPath+"/hostDevices/*", "deviceName requestName"),
		oneOf("/domain/firmware/bootloader", "bios efi"),
		oneOf("/domain/clock", "utc timezone"),
		oneOf("/domain/features", "hyperv hypervPassthrough"),
		oneOf("/networks/*", "pod multus resourceClaim"),
		oneOf("/resourceClaims/*", "resourceClaimName resourceClaimTemplateName"),
		oneOf("/domain/launchSecurity", "sev snp tdx"),
		oneOf(vmPath+"/spec", "running runStrategy"),
		oneOf(volume, `hostDisk persistentVolumeClaim cloudInitNoCloud cloudInitConfigDrive sysprep containerDisk ephemeral
			emptyDisk dataVolume configMap secret downwardAPI serviceAccount downwardMetrics memoryDump containerPath`),
		oneOf(volume+"/sysprep", "secret configMap"),
		oneOf(cloudInit, "userData userDataBase64 secretRef"),
		oneOf(cloudInit, "networkData networkDataBase64 networkDataSecretRef"),
		oneOf("/livenessProbe", handlers),
		oneOf("/readinessProbe", handlers),
	}
}

func sameBytes(config, remote computeattr.Value) bool {
	sent, sentErr := bytesOf(config)
	got, gotErr := bytesOf(remote)
	return sentErr == nil && gotErr == nil && sent == got
}
