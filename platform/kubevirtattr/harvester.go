package kubevirtattr

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

const termsPath = "/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution/nodeSelectorTerms"

// harvesterRules know what its webhook writes.
func harvesterRules() []rule {
	// This much of the memory limit is kept for QEMU, unless an annotation or the overhead ratio says otherwise.
	// It explains the guest's size where there is no echo, as after an import.
	const reserve = 100 << 20
	return []rule{
		{Path: "", Prepare: prepareHarvester},
		// It overwrites the first when a halted VM starts, and the others on create and when a limit changes.
		// A second patch sticks, so no answer to the first is final.
		{Path: "virtualMachine/spec/runStrategy domain: resources/requests/cpu resources/requests/memory cpu/maxSockets",
			Forget: true, Off: []string{"echo"}},
		{Path: "domain/cpu: sockets cores", Default: json.RawMessage(`1`)},
		// It may turn these into its managedtap binding.
		{Path: "domain/devices/interfaces/*: bridge masquerade", ServerDecides: true},
		{Path: guestPath, ServerDecides: true, ReadsAs: smallerBy(reserve), Forget: true},
		{Path: maxSocketsPath, Equal: isZeroOrEqual, Default: json.RawMessage(`0`), Off: []string{"reset"}},
		{Path: termsPath + "/*/matchExpressions", Equal: sameOwnRequirements},
		{Path: "/terminationGracePeriodSeconds", Forget: true},
	}
}

// prepareHarvester lets the server decide only on the reserve. The webhook gives the
// guest the memory limit less that, so a user who wrote another size has not got it.
func prepareHarvester(in computeattr.Input) (computeattr.Input, error) {
	in, err := prepare(in)
	limit, hasLimit := in.Echo.Get(memoryLimitPath)
	if err == nil && hasLimit && !smallerBy(0)(preset.At(in.Config, guestPath), limit) {
		in.Echo, err = in.Echo.Without(guestPath)
	}
	return in, err
}

func isZeroOrEqual(config, remote computeattr.Value) bool {
	return config.Text() == "0" || config.Equal(remote)
}

// requirements returns those of a node selector term whose key is not skipped.
func requirements(expressions computeattr.Value, isSkipped func(key string) bool) (kept []computeattr.Value) {
	for _, expression := range expressions.Items() {
		if !isSkipped(preset.At(expression, "/key").Text()) {
			kept = append(kept, expression)
		}
	}
	return kept
}

func isCPUManager(key string) bool { return key == "cpumanager" }

// sameOwnRequirements skips those that the webhook takes out of each term and
// adds again, for the VM's networks and for dedicated CPUs.
func sameOwnRequirements(config, remote computeattr.Value) bool {
	isAdded := func(key string) bool { return isCPUManager(key) || strings.HasPrefix(key, "network.harvesterhci.io") }
	sent, got := requirements(config, isAdded), requirements(remote, isAdded)
	return config.Kind() == remote.Kind() && slices.EqualFunc(sent, got, computeattr.Value.Equal)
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

// raiseMaxSockets keeps the ceiling that the webhook wrote from holding back the sockets of the wanted VM.
func (d document) raiseMaxSockets(wanted computeattr.Blob) {
	vm := document{wanted.Edit()}
	if sockets := vm.count(socketsPath); checkMaxSockets(sockets, vm.count(maxSocketsPath)) != nil {
		d.Set(maxSocketsPath, sockets)
	}
	d.Fail(vm.Err())
}

// keepCPUManager gives new node selector terms exactly the cpumanager
// requirements of the old ones. The webhook rejects an update that has one more
// or fewer, and itself spreads them over the terms.
func (p patch) keepCPUManager() {
	before, after := preset.At(p.before, termsPath), preset.At(p.after, termsPath)
	held := cpuManagerRequirements(before)
	if before.Equal(after) || held == nil && cpuManagerRequirements(after) == nil {
		return
	}
	p.keepObject(parentOf(termsPath))
	p.Set(termsPath, []computeattr.Value{})
	for i, term := range after.Items() {
		own := requirements(preset.At(term, "/matchExpressions"), isCPUManager)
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
		all = append(all, requirements(preset.At(term, "/matchExpressions"), func(key string) bool { return !isCPUManager(key) })...)
	}
	return all
}
