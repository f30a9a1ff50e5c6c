package kubevirtattr

import (
	"fmt"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// effectRules name what a running VM takes under KubeVirt's default rollout strategy, LiveUpdate. Sockets and
// memory are not among them, since their hotplug depends on the running instance, which no document shows.
func effectRules() []rule {
	return []rule{
		{Path: "", Effect: computeattr.PowerCycle, Refuse: refuseChange},
		{Path: "volumes domain/devices/disks", EffectOf: hotplugEffect},
		{Path: "nodeSelector affinity tolerations utilityVolumes domain/devices/interfaces/*/state virtualMachine",
			Off: []string{"effect"}},
		{Path: "virtualMachine/spec: instancetype preference template", Effect: computeattr.PowerCycle},
	}
}

// hotplugEffect is for volumes and disks, which come, go and change live if the volume of that name is hotpluggable.
func hotplugEffect(t computeattr.Transition) computeattr.Effect {
	if t.Path == volumesPath || t.Path == disksPath {
		if isReordered := preset.Has(t.Old, "/0") && preset.Has(t.New, "/0"); isReordered {
			return computeattr.PowerCycle
		}
		return computeattr.Live // Each item that comes or goes has its own effect.
	}
	for t.Path != "" && parentOf(t.Path) != volumesPath && parentOf(t.Path) != disksPath {
		t = t.Parent()
	}
	item, removesCDDrive := t.New, false
	if item.Kind() == computeattr.Absent {
		item, removesCDDrive = t.Old, preset.Has(t.Old, "/cdrom")
	}
	if !removesCDDrive && isHotpluggable(t.Input, preset.At(item, "/name")) {
		return computeattr.Live
	}
	return computeattr.PowerCycle
}

// isHotpluggable reports whether there is a volume of that name, and it is hotpluggable both on the server and
// in the configuration, where they have it.
func isHotpluggable(in computeattr.Input, name computeattr.Value) (found bool) {
	const maxVolumes = 256 // This is the most that the API takes. It keeps the search short.
	for _, doc := range []computeattr.Blob{in.Remote, in.Config} {
		for i, volume := range preset.At(doc, volumesPath).Items() {
			if i == maxVolumes {
				return false
			}
			if !preset.At(volume, "/name").Equal(name) {
				continue
			}
			isIn := func(source string) bool { return preset.At(volume, source+"/hotpluggable").Text() == "true" }
			if found = isIn("/persistentVolumeClaim") || isIn("/dataVolume"); !found {
				return false
			}
		}
	}
	return found
}

func refuseChange(t computeattr.Transition) error {
	memoryPaths := []string{guestPath, maxGuestPath, pageSizePath, memoryRequestPath, memoryLimitPath}
	switch was, now := t.Old.Kind(), t.New.Kind(); {
	// Terraform's blocks give a list in place of an object. It would replace what the user does not own.
	case preset.IsContainer(t.Old) && preset.IsContainer(t.New) && was != now:
		return fmt.Errorf("the API takes a JSON %v here, not a JSON %v", was, now)
	case slices.Contains(memoryPaths, t.Path):
		after := afterUpdate(t.Input, memoryPaths...)
		after.checkMemoryFits()
		return after.Err()
	case t.Path == socketsPath || t.Path == maxSocketsPath:
		sockets := afterUpdate(t.Input, socketsPath).count(socketsPath)
		return checkMaxSockets(sockets, document{t.Input.Config.Edit()}.count(maxSocketsPath))
	}
	return nil
}

// afterUpdate returns the values that these paths will have.
func afterUpdate(in computeattr.Input, paths ...string) document {
	d := document{new(computeattr.Editor)}
	for _, path := range paths {
		value, ok := in.Config.Get(path)
		if !ok && !preset.Has(in.Previous, path) {
			value = preset.At(in.Remote, path)
		}
		if value.Text() != "" {
			d.Set(path, value)
		}
	}
	return d
}
