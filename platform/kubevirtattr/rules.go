package kubevirtattr

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/internal/preset"
	"github.com/computekit/computekit/platform/internal/same"
)

// Rules returns the preset for spec.template.spec. Add your own rules with
// [computeattr.Rules.Extend].
//
// Quantities compare as amounts, the zero values that the API omits equal their
// absence, and disks, volumes, interfaces, networks and CPU features match by
// name. Cloud-init user data is sensitive.
//
// No change replaces a VirtualMachine. Each counts as a power cycle, since
// whether hotplug applies it sooner depends on the cluster and the running VM.
//
// On Harvester, the CPU and memory requests and maxSockets belong to the webhook
// and are ignored, and the guest's memory may come back 100Mi smaller.
func (f Flavor) Rules() computeattr.Rules {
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
	type literal = json.RawMessage
	const devices, disk, nic = "/domain/devices", "/domain/devices/disks/*", "/domain/devices/interfaces/*"
	byName := rule{KeyedBy: []string{"name"}, Default: literal(`[]`)}
	reset, off := rule{Reset: literal(`""`)}, rule{Default: literal(`false`)}
	// The default is not "", which would match any value and so rob its removal of its effect.
	chosen := func(equal same.Func) rule { return rule{Equal: same.OrChosen(equal), Default: literal(`"(unset)"`)} }
	return slices.Concat(
		[]rule{{Path: "", Effect: computeattr.PowerCycle}},
		preset.Each("", `domain/resources/*/* domain/memory/guest domain/memory/maxGuest domain/memory/hugepages/pageSize
			volumes/*/emptyDisk/capacity volumes/*/hostDisk/capacity`, rule{Quantity: quantity.Kubernetes}),
		preset.Each("", "volumes networks domain/cpu/features", byName),
		preset.Each(devices, "disks interfaces filesystems gpus hostDevices inputs", byName),
		preset.Each("/volumes/*/cloudInit*", "userData userDataBase64", rule{Sensitive: true}),

		// What the API leaves out of its answer.
		// An absent sockets or cores is not 1: with no count at all, the size comes
		// from the resources, and to write a 1 shrinks the VM.
		preset.Each("/domain", "cpu/sockets cpu/cores cpu/threads cpu/maxSockets devices/interfaces/*/acpiIndex", rule{Reset: literal(`0`)}),
		[]rule{{Path: threadsPath, Default: literal(`1`)}, {Path: featuresPath + "/*/policy", Reset: literal(`""`), Default: literal(`"require"`)}},
		preset.Each("", `domain/cpu/model hostname subdomain dnsPolicy priorityClassName schedulerName
			networks/*/pod/vmNetworkCIDR networks/*/pod/vmIPv6NetworkCIDR`, reset),
		preset.Each(disk, "cache io serial tag */pciAddress cdrom/tray", reset),
		preset.Each(nic, "pciAddress tag state", reset),
		preset.Each("/volumes/*/cloudInit*", "userData userDataBase64 networkData networkDataBase64", reset),
		preset.Each("/domain", "cpu/dedicatedCpuPlacement cpu/isolateEmulatorThread resources/overcommitGuestOverhead devices/disableHotplug", off),
		preset.Each(disk, "disk/readonly lun/readonly lun/reservation", off),
		preset.Each("", "volumes/*/*/hotpluggable volumes/*/persistentVolumeClaim/readOnly networks/*/multus/default", off),
		preset.Each(devices, "autoattachPodInterface autoattachGraphicsDevice autoattachSerialConsole autoattachMemBalloon", rule{Default: literal(`true`)}),
		preset.Each("", "nodeSelector domain/resources/limits domain/resources/requests", rule{Default: literal(`{}`)}),
		preset.Each("", "tolerations accessCredentials topologySpreadConstraints domain/devices/interfaces/*/ports", rule{Default: literal(`[]`)}),

		// What the cluster fills in where the user leaves it empty.
		preset.Each("/domain", "devices/interfaces/*/macAddress firmware/uuid", chosen(same.Folded)),
		preset.Each("", `architecture domain/machine/type domain/firmware/serial domain/devices/disks/*/*/bus
			domain/devices/interfaces/*/model`, chosen(computeattr.Value.Equal)),
		preset.Each("", "architecture domain/firmware/uuid domain/firmware/serial domain/devices/interfaces/*/macAddress", rule{Forget: true}),
	)
}

func harvesterRules() []rule {
	const terms = "/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms"
	return slices.Concat(
		preset.Each("/domain", "resources/requests/cpu resources/requests/memory cpu/maxSockets", rule{Ignore: true}),
		preset.Each(cpuPath, "sockets cores", rule{Default: json.RawMessage(`1`)}), // here a missing count is always 1
		[]rule{
			{Path: guestPath, Equal: sameLessReserve, Forget: true},
			{Path: terms + "/*/matchExpressions", Equal: sameButForNetworks},
			{Path: "/terminationGracePeriodSeconds", Forget: true},
		},
	)
}

// defaultReserve is what Harvester keeps of the memory limit for QEMU, where
// neither an annotation nor a setting says otherwise.
const defaultReserve = 100 << 20

func sameLessReserve(config, remote computeattr.Value) bool {
	sent, sentErr := bytesOf(config)
	got, gotErr := bytesOf(remote)
	return config.Equal(remote) || sentErr == nil && gotErr == nil && (got == sent || got == sent-defaultReserve)
}

// sameButForNetworks skips the requirement that Harvester adds to each node
// selector term for each of the VM's networks.
func sameButForNetworks(config, remote computeattr.Value) bool {
	own := func(expressions computeattr.Value) []computeattr.Value {
		var kept []computeattr.Value
		for _, expression := range expressions.Items() {
			if key, _ := expression.Get("/key"); !strings.HasPrefix(key.Text(), "network.harvesterhci.io") {
				kept = append(kept, expression)
			}
		}
		return kept
	}
	return config.Kind() == remote.Kind() && slices.EqualFunc(own(config), own(remote), computeattr.Value.Equal)
}
