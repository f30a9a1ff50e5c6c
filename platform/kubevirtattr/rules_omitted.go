package kubevirtattr

import (
	"encoding/json"
	"slices"

	"github.com/computekit/computekit/platform/preset"
)

// omittedRules name the zero values that the API leaves out of its answer. The
// module in apitest holds them to the API's types.
func omittedRules() []rule {
	absentIs := func(value string) rule { return rule{Default: json.RawMessage(value)} }
	reset, zero := rule{Reset: json.RawMessage(`""`)}, rule{Reset: json.RawMessage(`0`)}
	return slices.Concat(
		// An absent sockets or cores is not 1: with no count at all, the size comes
		// from the resources, and to write a 1 shrinks the VM.
		preset.Each(cpuPath, "sockets cores threads maxSockets", zero),
		preset.Each(cpuPath, "threads", absentIs(`1`)),
		preset.Each(featuresPath, "*/policy", absentIs(`"require"`)),
		preset.Each(devicesPath, "interfaces/*/acpiIndex disks/*/blockSize/custom/logical disks/*/blockSize/custom/physical", zero),
		preset.Each("", `hostname subdomain dnsPolicy priorityClassName schedulerName serviceAccountName dnsConfig/options/*/name
			networks/*/pod/vmNetworkCIDR networks/*/pod/vmIPv6NetworkCIDR networks/*/resourceClaim/*`, reset),
		preset.Each("/tolerations/*", "key operator value effect", reset),
		preset.Each("/domain", `cpu/model cpu/features/*/policy cpu/realtime/mask memory/hugepages/pageSize chassis/*
			clock/timer/*/tickPolicy clock/timer/rtc/track features/hyperv/vendorid/vendorid launchSecurity/sev/session launchSecurity/sev/dhCert`, reset),
		preset.Each("/domain/firmware", `acpi/* kernelBoot/kernelArgs kernelBoot/container/imagePull*
			kernelBoot/container/kernelPath kernelBoot/container/initrdPath`, reset),
		preset.Each(devicesPath, `gpus/*/deviceName gpus/*/claimName gpus/*/requestName gpus/*/tag inputs/*/bus
			hostDevices/*/deviceName hostDevices/*/claimName hostDevices/*/requestName hostDevices/*/tag
			sound/model video/type watchdog/*/action`, reset),
		preset.Each(disk, "cache io serial tag */pciAddress cdrom/tray", reset),
		preset.Each(nic, "pciAddress tag state ports/*/name ports/*/protocol dhcpOptions/bootFileName dhcpOptions/tftpServerName", reset),
		preset.Each(cloudInit, "userData* networkData networkDataBase64 secretRef/name networkDataSecretRef/name", reset),
		preset.Each(volume, `containerDisk/imagePull* containerDisk/path */volumeLabel configMap/name secret/secretName
			serviceAccount/serviceAccountName sysprep/*/name`, reset),
		preset.Each(volume+"/downwardAPI/fields/*", "fieldRef/apiVersion resourceFieldRef/containerName", absentIs(`""`)),

		preset.Each("/domain", `cpu/dedicatedCpuPlacement cpu/isolateEmulatorThread resources/overcommitGuestOverhead
			devices/disableHotplug features/kvm/hidden features/apic/endOfInterrupt`, absentIs(`false`)),
		preset.Each(disk, "disk/readonly lun/readonly lun/reservation", absentIs(`false`)),
		preset.Each(volume, "*/hotpluggable persistentVolumeClaim/readOnly memoryDump/readOnly ephemeral/persistentVolumeClaim/readOnly", absentIs(`false`)),
		preset.Each("", "networks/*/multus/default utilityVolumes/*/readOnly", absentIs(`false`)),
		preset.Each(devicesPath, "autoattachPodInterface autoattachGraphicsDevice autoattachSerialConsole autoattachMemBalloon", absentIs(`true`)),

		preset.Each("", "nodeSelector domain/resources/limits domain/resources/requests", absentIs(`{}`)),
		preset.Each("", `tolerations accessCredentials topologySpreadConstraints domain/devices/panicDevices
			dnsConfig/* volumes/*/downwardAPI/fields affinity/*/preferred* affinity/pod*/required*`, absentIs(`[]`)),
		preset.Each(nic, "ports portRanges dhcpOptions/ntpServers dhcpOptions/privateOptions", absentIs(`[]`)),
		preset.Each("/affinity/**", "matchExpressions matchFields matchLabelKeys mismatchLabelKeys namespaces match*/*/values", absentIs(`[]`)),
		preset.Each("/topologySpreadConstraints/**", "matchExpressions matchLabelKeys match*/*/values", absentIs(`[]`)),
		preset.Each("", "affinity/**/matchLabels topologySpreadConstraints/**/matchLabels", absentIs(`{}`)),

		// These ask for something by being there, so they are added even if they hold only zeros.
		preset.Each(disk, "lun cdrom blockSize/custom", absentIs(`false`)),
		preset.Each("", "networks/*/pod networks/*/resourceClaim volumes/*/cloudInit* volumes/*/downwardAPI", absentIs(`false`)),
		preset.Each("/domain", `cpu/realtime clock/timer/* features/apic features/hyperv/vendorid launchSecurity/sev
			devices/watchdog/i6300esb devices/watchdog/diag288`, absentIs(`false`)),

		inProbes("initialDelaySeconds timeoutSeconds periodSeconds successThreshold failureThreshold", zero),
		inProbes("*/host httpGet/path httpGet/scheme", reset),
		inProbes("exec/command httpGet/httpHeaders", absentIs(`[]`)),
	)
}

func inProbes(keys string, r rule) []rule {
	return append(preset.Each("/livenessProbe", keys, r), preset.Each("/readinessProbe", keys, r)...)
}
