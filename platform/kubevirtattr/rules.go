package kubevirtattr

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/internal/preset"
	"github.com/computekit/computekit/platform/internal/same"
)

// Rules returns the preset for spec.template.spec, as [Parse] gives it. Add your
// own rules with [computeattr.Rules.Extend].
//
// Quantities compare as amounts, the zero values that the API omits equal their
// absence, and disks, volumes, interfaces, networks and CPU features match by
// name. Setting one of several alternatives, such as cdrom, removes the others.
// Cloud-init data is sensitive. The echo explains what a webhook rewrites.
//
// No change replaces a VirtualMachine. Each counts as a power cycle, since
// whether hotplug applies it sooner depends on the cluster and the running VM.
//
// On Harvester the webhook derives the CPU and memory requests and maxSockets,
// so only an edit of one is a change.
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

// Paths of rules.
const (
	devices   = "/domain/devices"
	disk      = devices + "/disks/*"
	nic       = devices + "/interfaces/*"
	volume    = "/volumes/*"
	cloudInit = volume + "/cloudInit*"
)

func kubeVirtRules() []rule {
	byName := rule{KeyedBy: []string{"name"}, Default: json.RawMessage(`[]`)}
	// The default is not "", which would match any value and so rob its removal of its effect.
	chosen := func(equal same.Func) rule {
		return rule{Equal: same.OrChosen(equal), Default: json.RawMessage(`"(unset)"`)}
	}
	return slices.Concat(
		[]rule{
			{Path: "", Prepare: checkInput, Effect: computeattr.PowerCycle, Refuse: refuseOtherShape, Echo: true, KeepDrift: true},
			// It is kept as text, and names the resource that the pod asks for: only a spelling in use will do.
			{Path: "/domain/memory/hugepages/pageSize", ReadsAs: sameBytes},
		},
		preset.Each("", `domain/resources/*/* domain/memory/guest domain/memory/maxGuest volumes/*/emptyDisk/capacity
			volumes/*/hostDisk/capacity volumes/*/downwardAPI/fields/*/resourceFieldRef/divisor`, rule{Quantity: quantity.Kubernetes}),
		preset.Each("", "volumes networks domain/cpu/features", byName),
		preset.Each(devices, "disks interfaces filesystems gpus hostDevices inputs", byName),
		preset.Each(cloudInit, "userData userDataBase64 networkData networkDataBase64", rule{Sensitive: true}),
		alternativeRules(),
		omittedRules(),

		// What the cluster fills in where the user leaves it empty.
		preset.Each("/domain", "devices/interfaces/*/macAddress firmware/uuid", chosen(same.Folded)),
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
		oneOf(nic, "bridge masquerade sriov slirp macvtap passt binding"),
		oneOf(devices+"/watchdog", "i6300esb diag288"),
		oneOf(devices+"/gpus/*", "deviceName claimName"),
		oneOf(devices+"/gpus/*", "deviceName requestName"),
		oneOf(devices+"/hostDevices/*", "deviceName claimName"),
		oneOf(devices+"/hostDevices/*", "deviceName requestName"),
		oneOf("/domain/firmware/bootloader", "bios efi"),
		oneOf("/domain/clock", "utc timezone"),
		oneOf("/domain/features", "hyperv hypervPassthrough"),
		oneOf("/networks/*", "pod multus"),
		oneOf(volume, `hostDisk persistentVolumeClaim cloudInitNoCloud cloudInitConfigDrive sysprep containerDisk ephemeral
			emptyDisk dataVolume configMap secret downwardAPI serviceAccount downwardMetrics memoryDump`),
		oneOf(volume+"/sysprep", "secret configMap"),
		oneOf(cloudInit, "userData userDataBase64 secretRef"),
		oneOf(cloudInit, "networkData networkDataBase64 networkDataSecretRef"),
		oneOf("/livenessProbe", handlers),
		oneOf("/readinessProbe", handlers),
	}
}

// refuseOtherShape is for a list in place of an object, as Terraform's blocks
// give, or the reverse. It would replace what the user does not own.
func refuseOtherShape(t computeattr.Transition) error {
	was, now := t.Old.Kind(), t.New.Kind()
	if was == computeattr.Object && now == computeattr.Array || was == computeattr.Array && now == computeattr.Object {
		return fmt.Errorf("the API takes a JSON %v here, not a JSON %v", was, now)
	}
	return nil
}

func sameBytes(config, remote computeattr.Value) bool {
	sent, sentErr := bytesOf(config)
	got, gotErr := bytesOf(remote)
	return sentErr == nil && gotErr == nil && sent == got
}
