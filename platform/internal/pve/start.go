package pve

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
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
func (c Change) couldNotStart(fault func(guestConfig) string) string {
	isRestored := c.Wanted.isSet("archive") && c.Input.Remote.IsEmpty()
	if why := fault(c.After); why != "" && !isRestored && fault(c.Held.Text) == "" {
		return "the guest could not start: " + why
	}
	return ""
}

func (c Change) tooManyOnline() string {
	// Only in a whole config does a count that is missing stand for 1.
	isNewGuest := c.Wanted.isSet("vmid") && c.Input.Remote.IsEmpty()
	if isWhole := isNewGuest || c.Held.isSet("digest"); !isWhole && !c.Held.isSet("cores") {
		return ""
	}
	return c.couldNotStart(func(text guestConfig) string {
		if number(text("vcpus")) > text.maxVCPUs() {
			return "it would have more vcpus than sockets x cores, so change them together"
		}
		return ""
	})
}

// LayoutRefusal says why the guest's memory could not be laid out after the change, or "".
// It needs a Held that shows every key, which Foreman's does not.
func (c Change) LayoutRefusal() string {
	if !IsOneOf(Family(c.Key), "numa hugepages hotplug memory sockets smp cores") {
		return ""
	}
	if why := c.couldNotStart(guestConfig.layoutFault); why != "" {
		return why
	}
	// Memory below the old balloon would wait for that to go, while its NUMA nodes would not.
	waitsForBalloon := c.After("balloon") == "" && c.Held.BalloonExceeds(c.After("memory"))
	if c.Key == "memory" && c.After("numa0") != "" && waitsForBalloon {
		return "the server checks it against the old balloon: drop the balloon in an apply of its own"
	}
	return ""
}

// BalloonExceeds reports whether the guest's balloon, running or pending, is above a value of the memory key.
func (c Config) BalloonExceeds(memory string) bool {
	return max(number(c.Text("balloon")), number(c.Running("balloon"))) > memoryMiB(memory)
}

func (text guestConfig) layoutFault() string {
	hotplugsMemory := slices.Contains(hotplugFeatures(text("hotplug")), "memory")
	if !IsOn(text("numa")) {
		if hotplugsMemory || text("hugepages") != "" {
			return "hugepages and the hotplug of memory need numa = 1"
		}
		return ""
	}
	var inNodes float64
	for i := range NUMANodes {
		key := "numa" + strconv.Itoa(i)
		if node := Split(text(key), ""); len(node) > 0 {
			if why := text.nodeFault(node); why != "" {
				return key + " " + why
			}
			inNodes += number(node.Get("memory"))
		}
	}
	switch memory := memoryMiB(text("memory")); {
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

// memoryMiB reads the memory key, whose default is 512.
func memoryMiB(text string) float64 {
	return number(cmp.Or(Split(text, "current").Get("current"), "512"))
}
