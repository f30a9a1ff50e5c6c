package pve

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// The server stores the configs that this file refuses, and then fails to start them.

// guestConfig gives the text of a key, or "".
type guestConfig func(key string) string

func number(text string) float64 {
	n, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return n
}

func (text guestConfig) maxVCPUs() float64 {
	return max(number(cmp.Or(text("smp"), text("sockets"))), 1) * max(number(text("cores")), 1)
}

// couldNotStart says what is wrong with the config after a change. It spares a guest that
// cannot start already, which the change may be a step to mend, and one that a backup has yet to fill in.
func couldNotStart(c Change, fault func(guestConfig) string) string {
	isRestored := c.Wanted.isSet("archive") && c.Input.Remote.IsEmpty()
	if why := fault(c.After); why != "" && !isRestored && fault(c.Held.Text) == "" {
		return "the guest could not start: " + why
	}
	return ""
}

func tooManyOnline(c Change) string {
	// Only in a whole config does a count that is missing stand for 1.
	isNewGuest := c.Wanted.isSet("vmid") && c.Input.Remote.IsEmpty()
	if isWhole := isNewGuest || c.Held.isSet("digest"); !isWhole && !c.Held.isSet("cores") {
		return ""
	}
	return couldNotStart(c, func(text guestConfig) string {
		if number(text("vcpus")) > text.maxVCPUs() {
			return "it would have more vcpus than sockets x cores, so change them together"
		}
		return ""
	})
}

// StartRules returns the rules that also refuse a bad layout of memory. They need
// a Remote that shows every key, which Foreman's does not.
func StartRules() []computeattr.Rule {
	return slices.Concat(
		RefuseIf("", "numa* hugepages hotplug", badLayout),
		RefuseIf("", "memory", badLayout, splitFromNodes),
		RefuseIf("", "sockets smp cores", tooManyOnline, badLayout),
	)
}

func badLayout(c Change) string { return couldNotStart(c, guestConfig.layoutFault) }

// splitFromNodes refuses memory that would wait for the balloon to go while its NUMA nodes do not.
func splitFromNodes(c Change) string {
	balloon := max(number(c.Held.Text("balloon")), number(c.Held.Running("balloon")))
	if c.After("numa0") != "" && c.After("balloon") == "" && balloon > MemoryMiB(c.After("memory")) {
		return "the server checks it against the old balloon: drop the balloon in an apply of its own"
	}
	return ""
}

func (text guestConfig) layoutFault() string {
	hotplugsMemory := slices.Contains(hotplugFeatures(text("hotplug")), "memory")
	if hasNUMA, _ := preset.Bool(text("numa")); !hasNUMA {
		if hotplugsMemory || text("hugepages") != "" {
			return "hugepages and the hotplug of memory need numa = 1"
		}
		return ""
	}
	var inNodes float64
	for i := range numaNodes {
		key := "numa" + strconv.Itoa(i)
		if node := Split(text(key), ""); len(node) > 0 {
			if why := text.nodeFault(node); why != "" {
				return key + " " + why
			}
			inNodes += number(node.Get("memory"))
		}
	}
	switch memory := MemoryMiB(text("memory")); {
	case inNodes > 0 && hotplugsMemory:
		return "memory cannot be hotplugged beside NUMA nodes of your own"
	case inNodes > 0 && inNodes != memory:
		return fmt.Sprintf("its NUMA nodes have %.0f MiB together, and memory is %.0f", inNodes, memory)
	}
	return ""
}

func (text guestConfig) nodeFault(node Parts) string {
	isLacking := func(id string) bool { return number(id) >= text.maxVCPUs() }
	switch hasHostNodes := node.Get("hostnodes") != ""; {
	case slices.ContainsFunc(Words(strings.ReplaceAll(node.Get("cpus"), "-", ";")), isLacking):
		return fmt.Sprintf("lists a vCPU beyond the %.0f of sockets x cores", text.maxVCPUs())
	case number(node.Get("memory")) == 0:
		return "needs memory"
	case hasHostNodes && node.Get("policy") == "":
		return "needs a policy for its hostnodes"
	case !hasHostNodes && text("hugepages") != "":
		return "needs hostnodes for hugepages"
	}
	return ""
}

// MemoryMiB reads the memory key, whose default is 512.
func MemoryMiB(text string) float64 {
	return number(cmp.Or(Split(text, "current").Get("current"), "512"))
}
