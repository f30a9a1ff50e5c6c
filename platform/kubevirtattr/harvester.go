package kubevirtattr

import (
	"encoding/json"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/preset"
)

const termsPath = "/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms"

// harvesterRules know what its webhook writes.
func harvesterRules() []rule {
	anything := func(_, _ computeattr.Value) bool { return true }
	return slices.Concat(
		// It derives these on create and when a limit changes, and keeps an edit at any other time.
		preset.Each("/domain", "resources/requests/cpu resources/requests/memory cpu/maxSockets", rule{ReadsAs: anything, Forget: true, Off: []string{"reset"}}),
		preset.Each(cpuPath, "sockets cores", rule{Default: json.RawMessage(`1`)}), // here a missing count is always 1
		[]rule{
			{Path: guestPath, ReadsAs: readsLessReserve, Forget: true},
			{Path: termsPath + "/*/matchExpressions", Equal: sameOwnRequirements},
			{Path: "/terminationGracePeriodSeconds", Forget: true},
		},
	)
}

// legacyReserve is what Harvester keeps of the memory limit for QEMU, where
// neither an annotation nor the overhead ratio says otherwise.
const legacyReserve = 100 << 20

func readsLessReserve(config, remote computeattr.Value) bool {
	sent, sentErr := bytesOf(config)
	got, gotErr := bytesOf(remote)
	return sentErr == nil && gotErr == nil && got == sent-legacyReserve
}

// requirements returns those of a node selector term whose key is wanted.
func requirements(expressions computeattr.Value, wanted func(key string) bool) []computeattr.Value {
	var kept []computeattr.Value
	for _, expression := range expressions.Items() {
		if key, _ := expression.Get("/key"); wanted(key.Text()) {
			kept = append(kept, expression)
		}
	}
	return kept
}

func isCPUManager(key string) bool { return key == "cpumanager" }

// sameOwnRequirements skips those that the webhook takes out of each term and
// adds again, for the VM's networks and for dedicated CPUs.
func sameOwnRequirements(config, remote computeattr.Value) bool {
	isOwn := func(key string) bool { return !isCPUManager(key) && !strings.HasPrefix(key, "network.harvesterhci.io") }
	return config.Kind() == remote.Kind() && slices.EqualFunc(requirements(config, isOwn), requirements(remote, isOwn), computeattr.Value.Equal)
}

// hasHarvesterHotplug reads the annotation. A document without annotations has
// hotplug if it has a ceiling for memory, which Harvester sets for nothing else.
func (d document) hasHarvesterHotplug() bool {
	const annotations = vmPath + "/metadata/annotations"
	if !d.has(annotations) {
		return d.has(maxGuestPath)
	}
	return strings.EqualFold(d.text(annotations+"/harvesterhci.io~1enableCPUAndMemoryHotplug"), "true")
}

// raiseMaxSockets keeps the ceiling that the webhook wrote from holding the
// sockets back. The plan has refused sockets above a ceiling of the user's own.
func (p patch) raiseMaxSockets() {
	if p.has(socketsPath) {
		after := document{p.after.Edit()}
		p.makeRoomFor(after.count(socketsPath), after.count(maxSocketsPath))
		p.Fail(after.Err())
	}
}

func (d document) makeRoomFor(sockets, ceiling int) {
	if ceiling != 0 && sockets > ceiling {
		d.Set(maxSocketsPath, sockets)
	}
}

// keepCPUManager gives new node selector terms exactly the cpumanager
// requirements of the old ones. The webhook rejects an update that has one more
// or fewer, and itself spreads them over the terms.
func (p patch) keepCPUManager() {
	before, _ := p.before.Get(termsPath)
	after, _ := p.after.Get(termsPath)
	held := cpuManagerRequirements(before)
	if before.Equal(after) || held == nil && cpuManagerRequirements(after) == nil {
		return
	}
	p.keepObject(path.Dir(termsPath))
	p.Set(termsPath, []computeattr.Value{})
	for i, term := range after.Items() {
		expressions, _ := term.Get("/matchExpressions")
		own := requirements(expressions, func(key string) bool { return !isCPUManager(key) })
		p.Set(termsPath+"/-", term)
		p.Set(termsPath+"/"+strconv.Itoa(i)+"/matchExpressions", append(own, held...))
		held = nil
	}
	if held != nil {
		p.Set(termsPath+"/-", map[string][]computeattr.Value{"matchExpressions": held})
	}
}

func cpuManagerRequirements(terms computeattr.Value) (all []computeattr.Value) {
	for _, term := range terms.Items() {
		expressions, _ := term.Get("/matchExpressions")
		all = append(all, requirements(expressions, isCPUManager)...)
	}
	return all
}
