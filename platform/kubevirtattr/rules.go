package kubevirtattr

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/preset"
)

// Rules returns the preset for the documents that [Parse] gives. No change replaces a VirtualMachine.
func (f Flavor) Rules() computeattr.Rules {
	if err := f.check(); err != nil {
		// The rules still know the secrets, for a program that prints a document.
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

func kubeVirtRules() []rule {
	byName, none := []string{"name"}, json.RawMessage(`[]`)
	// With "" as the default, any value would equal its own absence, and removing it would have no effect.
	unset := json.RawMessage(`"(unset)"`)
	return slices.Concat(alternativeRules(), omittedRules(), effectRules(), []rule{
		{Path: "", Prepare: prepare, Echo: true, KeepDrift: true},
		// It is kept as text, and names the resource that the pod asks for: only a spelling in use will do.
		{Path: pageSizePath, ReadsAs: smallerBy(0)},
		{Quantity: quantity.Kubernetes, Path: `virtualMachine/spec/dataVolumeTemplates/*/spec/*/resources/*/*
			domain: resources/*/* memory/guest memory/maxGuest memory/reservedOverhead/addedOverhead
			volumes/*: emptyDisk/capacity hostDisk/capacity downwardAPI/fields/*/resourceFieldRef/divisor`},
		{Path: "volumes/*/cloudInit*: userData userDataBase64 networkData networkDataBase64", Sensitive: true},

		{Path: "/topologySpreadConstraints", KeyedBy: []string{"topologyKey", "whenUnsatisfiable"}},
		{Path: vmPath + "/spec/dataVolumeTemplates", KeyedBy: []string{"/metadata/name"}},
		{Path: "volumes utilityVolumes resourceClaims networks domain/cpu/features", KeyedBy: byName, Default: none},
		// The guest numbers its devices in the order of their list.
		{Path: "domain/devices: disks interfaces filesystems gpus hostDevices inputs", KeyedBy: byName, Default: none, Ordered: true},
		// No item is ever renamed, so another name is another item.
		{Path: "volumes/*/name networks/*/name domain/devices/*/*/name", Off: []string{"echo"}},

		// A configuration that was saved from the cluster has these two.
		{Path: "virtualMachine/metadata: resourceVersion generation", Ignore: true},
		// The API needs one of these two, so dropping it leaves the VM as it is.
		{Path: "virtualMachine/spec: running runStrategy", Forget: true},

		// The cluster fills these in where the user leaves them empty.
		{Path: "domain: devices/interfaces/*/macAddress firmware/uuid", Equal: preset.OrChosen(preset.SameFolded), Default: unset},
		{Path: "architecture domain: machine/type firmware/serial devices/disks/*/*/bus devices/interfaces/*/model",
			Equal: preset.OrChosen(computeattr.Value.Equal), Default: unset},
		{Path: "architecture domain: firmware/uuid firmware/serial devices/interfaces/*/macAddress", Forget: true},
	})
}

// alternativeRules name the members of which the API takes one.
func alternativeRules() []rule {
	oneOf := func(paths, members string) rule { return rule{Path: paths, OneOf: strings.Fields(members)} }
	return []rule{
		oneOf("domain/devices/disks/*", "disk lun cdrom"),
		oneOf("domain/devices/disks/*/blockSize", "custom matchVolume"),
		oneOf("domain/devices/interfaces/*", "bridge masquerade sriov slirp macvtap passt passtBinding binding"),
		oneOf("domain/devices/watchdog", "i6300esb diag288"),
		oneOf("domain/devices: gpus/* hostDevices/*", "deviceName claimName"),
		oneOf("domain/devices: gpus/* hostDevices/*", "deviceName requestName"),
		oneOf("domain/firmware/bootloader", "bios efi"),
		oneOf("domain/clock", "utc timezone"),
		oneOf("domain/features", "hyperv hypervPassthrough"),
		oneOf("domain/launchSecurity", "sev snp tdx"),
		oneOf("networks/*", "pod multus resourceClaim"),
		oneOf("resourceClaims/*", "resourceClaimName resourceClaimTemplateName"),
		oneOf("virtualMachine/spec", "running runStrategy"),
		oneOf("volumes/*", `hostDisk persistentVolumeClaim cloudInitNoCloud cloudInitConfigDrive sysprep containerDisk ephemeral
			emptyDisk dataVolume configMap secret downwardAPI serviceAccount downwardMetrics memoryDump containerPath`),
		oneOf("volumes/*/sysprep", "secret configMap"),
		oneOf("volumes/*/cloudInit*", "userData userDataBase64 secretRef"),
		oneOf("volumes/*/cloudInit*", "networkData networkDataBase64 networkDataSecretRef"),
		oneOf("livenessProbe readinessProbe", "exec guestAgentPing httpGet tcpSocket"),
	}
}

// omittedRules name the zero values that the API leaves out of its answer. The module in apitest holds
// them to the API's types.
func omittedRules() []rule {
	resetBy := func(value, paths string) rule { return rule{Path: paths, Reset: json.RawMessage(value)} }
	absentIs := func(value, paths string) rule { return rule{Path: paths, Default: json.RawMessage(value)} }
	inProbes := func(keys string) string { return "livenessProbe: " + keys + " readinessProbe: " + keys }
	return []rule{
		// An absent sockets or cores is not 1: with no count at all, the size comes from the resources,
		// and to write a 1 shrinks the VM.
		resetBy(`0`, `domain/cpu: sockets cores threads maxSockets
			domain/devices: interfaces/*/acpiIndex disks/*/blockSize/custom/logical disks/*/blockSize/custom/physical`),
		resetBy(`0`, inProbes("initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold")),
		resetBy(`""`, inProbes("*/host httpGet/path httpGet/scheme")),
		resetBy(`""`, `hostname subdomain dnsPolicy priorityClassName schedulerName serviceAccountName dnsConfig/options/*/name
			networks/*: pod/vmNetworkCIDR pod/vmIPv6NetworkCIDR resourceClaim/*
			tolerations/*: key operator value effect
			domain: cpu/model cpu/features/*/policy cpu/realtime/mask memory/hugepages/pageSize chassis/* firmware/acpi/*
				clock/timer/*/tickPolicy clock/timer/rtc/track features/hyperv/vendorid/vendorid
			domain/launchSecurity/sev: session dhCert
			domain/firmware/kernelBoot: kernelArgs container/imagePull* container/kernelPath container/initrdPath
			domain/devices: inputs/*/bus sound/model video/type watchdog/*/action
			domain/devices/gpus/*: deviceName claimName requestName tag
			domain/devices/hostDevices/*: deviceName claimName requestName tag
			domain/devices/disks/*: cache io serial tag */pciAddress cdrom/tray
			domain/devices/interfaces/*: pciAddress tag state ports/*/name ports/*/protocol
				dhcpOptions/bootFileName dhcpOptions/tftpServerName
			volumes/*/cloudInit*: userData* networkData networkDataBase64 secretRef/name networkDataSecretRef/name
			volumes/*: containerDisk/imagePull* containerDisk/path */volumeLabel configMap/name secret/secretName
				serviceAccount/serviceAccountName sysprep/*/name`),

		absentIs(`1`, threadsPath),
		absentIs(`"require"`, featuresPath+"/*/policy"),
		absentIs(`""`, "volumes/*/downwardAPI/fields/*: fieldRef/apiVersion resourceFieldRef/containerName"),
		absentIs(`true`, "domain/devices: autoattachPodInterface autoattachGraphicsDevice autoattachSerialConsole autoattachMemBalloon"),
		absentIs(`false`, `networks/*/multus/default utilityVolumes/*/readOnly
			domain: cpu/dedicatedCpuPlacement cpu/isolateEmulatorThread resources/overcommitGuestOverhead
				devices/disableHotplug features/kvm/hidden features/apic/endOfInterrupt
			domain/devices/disks/*: disk/readonly lun/readonly lun/reservation
			volumes/*: */hotpluggable persistentVolumeClaim/readOnly memoryDump/readOnly ephemeral/persistentVolumeClaim/readOnly`),
		absentIs(`{}`, `nodeSelector affinity/**/matchLabels topologySpreadConstraints/**/matchLabels
			domain/resources: limits requests`),
		absentIs(`[]`, inProbes("exec/command httpGet/httpHeaders")),
		absentIs(`[]`, `tolerations accessCredentials topologySpreadConstraints domain/devices/panicDevices
			dnsConfig/* volumes/*/downwardAPI/fields affinity/*/preferred* affinity/pod*/required*
			domain/devices/interfaces/*: ports portRanges dhcpOptions/ntpServers dhcpOptions/privateOptions
			affinity/**: matchExpressions matchFields matchLabelKeys mismatchLabelKeys namespaces match*/*/values
			topologySpreadConstraints/**: matchExpressions matchLabelKeys match*/*/values`),

		// These ask for something by being there, so they are added even if they hold only zeros.
		absentIs(`false`, `networks/*/pod networks/*/resourceClaim volumes/*/cloudInit* volumes/*/downwardAPI
			domain: cpu/realtime clock/timer/* features/apic features/hyperv/vendorid launchSecurity/sev
			domain/devices: disks/*/lun disks/*/cdrom disks/*/blockSize/custom watchdog/i6300esb watchdog/diag288`),
	}
}
