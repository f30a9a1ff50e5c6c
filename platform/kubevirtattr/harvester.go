package kubevirtattr

import (
	"encoding/json"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

const termsPath = "/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms"

// harvesterRules know what its webhook writes.
func harvesterRules() []rule {
	return slices.Concat(
		// It overwrites the first three on create and when a limit changes, and the last
		// when a halted VM starts. A second patch sticks, so no answer to the first is final.
		preset.Each("", `domain/resources/requests/cpu domain/resources/requests/memory domain/cpu/maxSockets
			virtualMachine/spec/runStrategy`, rule{Forget: true, Off: []string{"echo"}}),
		preset.Each(cpuPath, "sockets cores", rule{Default: json.RawMessage(`1`)}), // Here a missing count is always 1.
		preset.Each(nic, "bridge masquerade", rule{ServerDecides: true}),           // It may turn them into its managedtap binding.
		[]rule{
			{Path: "", Prepare: prepareHarvester},
			{Path: guestPath, ServerDecides: true, ReadsAs: readsLessReserve, Forget: true},
			{Path: maxSocketsPath, Equal: isZeroOrEqual, Default: json.RawMessage(`0`), Off: []string{"reset"}},
			{Path: termsPath + "/*/matchExpressions", Equal: sameOwnRequirements},
			{Path: "/terminationGracePeriodSeconds", Forget: true},
		},
	)
}

// prepareHarvester lets the server decide only on the reserve. The webhook gives the
// guest the memory limit less that, so a user who wrote another size has not got it.
func prepareHarvester(in computeattr.Input) (computeattr.Input, error) {
	in, err := prepare(in)
	guest, _ := in.Config.Get(guestPath)
	limit, hasLimit := in.Echo.Get(memoryLimitPath)
	if err == nil && hasLimit && !sameBytes(guest, limit) {
		in.Echo, err = in.Echo.Without(guestPath)
	}
	return in, err
}

func isZeroOrEqual(config, remote computeattr.Value) bool {
	return config.Text() == "0" || config.Equal(remote)
}

// legacyReserve is what Harvester keeps of the memory limit for QEMU, where
// neither an annotation nor the overhead ratio says otherwise. It explains the
// guest's size where there is no echo, as after an import.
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
	const annotations = vmPath + annotationsPath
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
