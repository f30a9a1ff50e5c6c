package kubevirtattr

import (
	"encoding/json"
	"slices"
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

// mendForHarvester adds to a patch of remote what the webhook needs with it.
func mendForHarvester(patch document, remote computeattr.Blob, merged document) {
	// The ceiling is the webhook's, unless the user edits it, and must not hold the sockets back.
	if patch.has(socketsPath) && !patch.has(maxSocketsPath) {
		if sockets, ceiling := merged.count(socketsPath), merged.count(maxSocketsPath); ceiling != 0 && sockets > ceiling {
			patch.Set(maxSocketsPath, sockets)
		}
	}
	before, _ := remote.Get(termsPath)
	if after, _ := merged.Get(termsPath); !after.Equal(before) {
		keepCPUManager(patch, remote, after)
	}
}

// keepCPUManager puts remote's cpumanager requirements in place of those in the
// new terms. The webhook rejects an update that has one more or fewer, and
// itself spreads them over the terms.
func keepCPUManager(patch document, remote computeattr.Blob, newTerms computeattr.Value) {
	var theirs []computeattr.Value
	oldTerms, _ := remote.Get(termsPath)
	for _, term := range oldTerms.Items() {
		expressions, _ := term.Get("/matchExpressions")
		theirs = append(theirs, requirements(expressions, isCPUManager)...)
	}
	var terms []map[string]any
	mended := theirs != nil
	for _, term := range newTerms.Items() {
		members := map[string]any{}
		for key, value := range term.Members() {
			members[key] = value
		}
		expressions, _ := term.Get("/matchExpressions")
		if mended = mended || requirements(expressions, isCPUManager) != nil; mended {
			members["matchExpressions"] = append(requirements(expressions, func(key string) bool { return !isCPUManager(key) }), theirs...)
		}
		terms, theirs = append(terms, members), nil
	}
	if theirs != nil {
		terms = append(terms, map[string]any{"matchExpressions": theirs})
	}
	if !mended {
		return
	}
	// A parent that the patch removes must stay now, so its members go one by one.
	for _, path := range parents(termsPath) {
		if parent, existed := remote.Get(path); existed && !patch.has(path) {
			for key := range parent.Members() {
				patch.Set(path+computeattr.Pointer(key), nil)
			}
		}
	}
	patch.Set(termsPath, terms)
}
