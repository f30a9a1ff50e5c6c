package kubevirtattr

import (
	"encoding/json"
	"slices"
	"strings"
	"sync"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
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

var (
	kubeVirtPreset  = sync.OnceValue(func() computeattr.Rules { return computeattr.MustRules(kubeVirtRules()...) })
	harvesterPreset = sync.OnceValue(func() computeattr.Rules {
		return computeattr.MustRules(append(kubeVirtRules(), harvesterRules()...)...)
	})
)

// at returns one rule for each path.
func at(rule computeattr.Rule, paths ...string) []computeattr.Rule {
	rules := make([]computeattr.Rule, len(paths))
	for i, path := range paths {
		rules[i], rules[i].Path = rule, path
	}
	return rules
}

func kubeVirtRules() []computeattr.Rule {
	type rule = computeattr.Rule
	type literal = json.RawMessage
	const devices, disk, nic = "/domain/devices", "/domain/devices/disks/*", "/domain/devices/interfaces/*"
	return slices.Concat(
		at(rule{Effect: computeattr.PowerCycle}, ""),
		at(rule{Quantity: quantity.Kubernetes},
			"/domain/resources/*/*", guestPath, "/domain/memory/maxGuest", "/domain/memory/hugepages/pageSize",
			"/volumes/*/emptyDisk/capacity", "/volumes/*/hostDisk/capacity"),
		at(rule{KeyedBy: []string{"name"}, Default: literal(`[]`)},
			"/volumes", "/networks", featuresPath, devices+"/disks", devices+"/interfaces",
			devices+"/filesystems", devices+"/gpus", devices+"/hostDevices", devices+"/inputs"),

		// What the API leaves out of its answer.
		// An absent sockets or cores is not 1: with no count at all, the size comes
		// from the resources, and to write a 1 shrinks the VM.
		at(rule{Reset: literal(`0`)}, socketsPath, coresPath, threadsPath, maxSocketsPath, nic+"/acpiIndex"),
		at(rule{Default: literal(`1`)}, threadsPath),
		at(rule{Reset: literal(`""`)},
			modelPath, "/hostname", "/subdomain", "/dnsPolicy", "/priorityClassName", "/schedulerName",
			disk+"/cache", disk+"/io", disk+"/serial", disk+"/tag", disk+"/*/pciAddress", nic+"/pciAddress", nic+"/tag",
			nic+"/state", disk+"/cdrom/tray", "/networks/*/pod/vmNetworkCIDR", "/networks/*/pod/vmIPv6NetworkCIDR",
			"/volumes/*/cloudInit*/userData", "/volumes/*/cloudInit*/userDataBase64",
			"/volumes/*/cloudInit*/networkData", "/volumes/*/cloudInit*/networkDataBase64"),
		at(rule{Reset: literal(`""`), Default: literal(`"require"`)}, featuresPath+"/*/policy"),
		at(rule{Default: literal(`false`)},
			dedicatedPath, isolatePath, "/domain/resources/overcommitGuestOverhead", devices+"/disableHotplug",
			disk+"/disk/readonly", disk+"/lun/readonly", disk+"/lun/reservation",
			"/volumes/*/*/hotpluggable", "/volumes/*/persistentVolumeClaim/readOnly", "/networks/*/multus/default"),
		at(rule{Default: literal(`true`)},
			devices+"/autoattachPodInterface", devices+"/autoattachGraphicsDevice",
			devices+"/autoattachSerialConsole", devices+"/autoattachMemBalloon"),
		at(rule{Default: literal(`{}`)}, "/nodeSelector", "/domain/resources/limits", "/domain/resources/requests"),
		at(rule{Default: literal(`[]`)}, "/tolerations", "/accessCredentials", "/topologySpreadConstraints", nic+"/ports"),

		// What the cluster fills in where the user leaves it empty.
		// The default is not "", which would match any value and so rob its removal of its effect.
		at(rule{Equal: same.OrChosen(same.Folded), Default: literal(`"(unset)"`)}, nic+"/macAddress", "/domain/firmware/uuid"),
		at(rule{Equal: same.OrChosen(computeattr.Value.Equal), Default: literal(`"(unset)"`)},
			archPath, "/domain/machine/type", "/domain/firmware/serial", disk+"/*/bus", nic+"/model"),
		at(rule{Forget: true}, archPath, "/domain/firmware/uuid", "/domain/firmware/serial", nic+"/macAddress"),

		at(rule{Sensitive: true}, "/volumes/*/cloudInit*/userData", "/volumes/*/cloudInit*/userDataBase64"),
	)
}

func harvesterRules() []computeattr.Rule {
	const terms = "/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms"
	return slices.Concat(
		at(computeattr.Rule{Ignore: true}, cpuRequestPath, memoryRequestPath, maxSocketsPath),
		at(computeattr.Rule{Equal: sameLessReserve}, guestPath),
		at(computeattr.Rule{Equal: sameButForNetworks}, terms+"/*/matchExpressions"),
		at(computeattr.Rule{Default: json.RawMessage(`1`)}, socketsPath, coresPath), // here a missing count is always 1
		at(computeattr.Rule{Forget: true}, guestPath, "/terminationGracePeriodSeconds"),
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
