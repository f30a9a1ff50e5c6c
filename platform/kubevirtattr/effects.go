package kubevirtattr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// effectRules name what a running VM takes under KubeVirt's default rollout
// strategy, LiveUpdate. Sockets and memory are not among them, since their
// hotplug depends on the running instance, which no document shows.
func effectRules() []rule {
	return slices.Concat(
		[]rule{
			{Path: "", Effect: computeattr.PowerCycle, Refuse: refuse},
			{Path: volumesPath, EffectOf: hotplugEffect(volumesPath)},
			{Path: disksPath, EffectOf: hotplugEffect(disksPath)},
		},
		preset.Each("", "nodeSelector affinity tolerations utilityVolumes domain/devices/interfaces/*/state virtualMachine", preset.Live()),
		preset.Each(vmPath+"/spec", "instancetype preference template", rule{Effect: computeattr.PowerCycle}),
	)
}

// hotplugEffect is for the lists of volumes and of disks, whose items come, go
// and change live if the volume of that name is hotpluggable.
func hotplugEffect(list string) func(computeattr.Transition) computeattr.Effect {
	return func(t computeattr.Transition) computeattr.Effect {
		if t.Path == list {
			if hasItems(t.Old) && hasItems(t.New) { // The order changes.
				return computeattr.PowerCycle
			}
			return computeattr.Live // Each item that comes or goes has its own effect.
		}
		for strings.Count(t.Path, "/") > strings.Count(list, "/")+1 {
			t = t.Parent()
		}
		isRemoved := t.New.Kind() == computeattr.Absent
		name, _ := t.New.Get("/name")
		if isRemoved {
			name, _ = t.Old.Get("/name")
		}
		_, isCDDrive := t.Old.Get("/cdrom")
		if removesCDDrive := isRemoved && isCDDrive; !removesCDDrive && isHotpluggable(t.Input, name) {
			return computeattr.Live
		}
		return computeattr.PowerCycle
	}
}

func hasItems(list computeattr.Value) bool {
	_, ok := list.Get("/0")
	return ok
}

// maxVolumes is the most that the API takes. It keeps the search by name short.
const maxVolumes = 256

// isHotpluggable reports whether there is a volume of that name, and it is
// hotpluggable both on the server and in the configuration, where they have it.
func isHotpluggable(in computeattr.Input, name computeattr.Value) bool {
	found := false
	for _, doc := range []computeattr.Blob{in.Remote, in.Config} {
		volumes, _ := doc.Get(volumesPath)
		for i, volume := range volumes.Items() {
			if i == maxVolumes {
				return false
			}
			if own, _ := volume.Get("/name"); !own.Equal(name) {
				continue
			}
			claim, _ := volume.Get("/persistentVolumeClaim/hotpluggable")
			data, _ := volume.Get("/dataVolume/hotpluggable")
			if found = claim.Text() == "true" || data.Text() == "true"; !found {
				return false
			}
		}
	}
	return found
}

func refuse(t computeattr.Transition) error {
	// Terraform's blocks give a list in place of an object. It would replace what the user does not own.
	was, now := t.Old.Kind(), t.New.Kind()
	if isContainer(was) && isContainer(now) && was != now {
		return fmt.Errorf("the API takes a JSON %v here, not a JSON %v", was, now)
	}
	memoryPaths := []string{guestPath, maxGuestPath, pageSizePath, memoryRequestPath, memoryLimitPath}
	switch {
	case slices.Contains(memoryPaths, t.Path):
		d := afterUpdate(t.Input, memoryPaths...)
		d.checkMemoryFits()
		return d.Err()
	case t.Path == socketsPath || t.Path == maxSocketsPath:
		sockets := afterUpdate(t.Input, socketsPath).count(socketsPath)
		if own := (document{t.Input.Config.Edit()}).count(maxSocketsPath); own != 0 && sockets > own {
			return preset.ErrorAt(maxSocketsPath, "sockets exceeds maxSockets, which must be at least %d", sockets)
		}
	}
	return nil
}

func isContainer(kind computeattr.Kind) bool {
	return kind == computeattr.Object || kind == computeattr.Array
}

// afterUpdate returns the values that these paths will have.
func afterUpdate(in computeattr.Input, paths ...string) document {
	d := document{new(computeattr.Editor)}
	for _, path := range paths {
		value, ok := in.Config.Get(path)
		if !ok && !holds(in.Previous, path) {
			value, ok = in.Remote.Get(path)
		}
		if ok && value.Text() != "" {
			d.Set(path, value)
		}
	}
	return d
}
