package opennebulaattr

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// DecodeMemory returns MEMORY in bytes, or 0 if the template has none. OpenNebula calls its unit MB, but it is MiB.
func DecodeMemory(doc computeattr.Blob) (bytes int64, err error) {
	if !has(doc, "MEMORY") {
		return 0, nil
	}
	path, text := locate(doc, "MEMORY"), textOf(lookup(doc, "MEMORY"))
	size, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, preset.ErrorAt(path, "must be a whole number of MiB, in digits alone")
	}
	// Nodes are sent in MiB, and come back in KiB.
	if n := nodesOf(doc); isPinned(doc) && n.count > 0 && n.memory != size && n.memory != size<<10 {
		return 0, preset.ErrorAt(path, "is %d, but the MEMORY of the NUMA_NODEs sums to %d", size, n.memory)
	}
	return preset.MiB.Parse(path, text)
}

// EncodeMemory returns base with MEMORY set. The amount must be whole MiB.
func EncodeMemory(base computeattr.Blob, bytes int64) (computeattr.Blob, error) {
	e := editor{base.Edit()}
	size, err := preset.MiB.Count(locate(base, "MEMORY"), bytes)
	e.Fail(err)
	if whole(base, "MEMORY") != size {
		e.dropAutomaticNodes()
	}
	e.set(strconv.FormatInt(size, 10), "MEMORY")
	doc, err := e.Blob()
	_, decodeErr := DecodeMemory(doc) // The nodes that stay must agree.
	e.Fail(cmp.Or(err, decodeErr))
	return e.Blob()
}

// nodes sums up the NUMA_NODEs of a template.
type nodes struct {
	count, vcpus, memory int64
	areUneven            bool // They differ, or have distances of their own.
}

func nodesOf(doc preset.Document) (n nodes) {
	var firstVCPUs, firstMemory int64
	for i, node := range itemsOf(lookupAll(doc, "NUMA_NODE")) {
		vcpus, memory := whole(node, "TOTAL_CPUS"), whole(node, "MEMORY")
		n.count, n.vcpus, n.memory = n.count+1, n.vcpus+vcpus, n.memory+memory
		if i == 0 {
			firstVCPUs, firstMemory = vcpus, memory
		}
		if vcpus != firstVCPUs || memory != firstMemory || lookup(node, "DISTANCE").Text() != "" {
			n.areUneven = true
		}
	}
	return n
}

// pinPolicy returns a PIN_POLICY in upper case, or "" for any that the server takes for NONE.
func pinPolicy(value computeattr.Value) string {
	if policy := strings.ToUpper(trimmed(value)); preset.IsAmong(policy, "CORE THREAD SHARED") {
		return policy
	}
	return ""
}

func isPinned(doc preset.Document) bool {
	return pinPolicy(lookup(doc, "TOPOLOGY", "PIN_POLICY")) != ""
}

// hasNUMA reports whether a VM has nodes, or will get them.
func hasNUMA(doc computeattr.Blob) bool {
	hasAffinity := lookup(doc, "TOPOLOGY", "NODE_AFFINITY").Text() != ""
	return nodesOf(doc).count > 0 || isPinned(doc) || whole(doc, "TOPOLOGY", "HUGEPAGE_SIZE") != 0 || hasAffinity
}

// hasAutomaticNodes reports whether the NUMA_NODEs are what the server makes by itself: one alike for
// each socket, or one in all on an unpinned VM.
func hasAutomaticNodes(doc preset.Document) bool {
	n := nodesOf(doc)
	return n.count > 0 && !n.areUneven && (n.count == whole(doc, "TOPOLOGY", "SOCKETS") || n.count == 1 && !isPinned(doc))
}

// dropAutomaticNodes leaves it to the server to make them again for a new size.
func (e editor) dropAutomaticNodes() {
	if hasAutomaticNodes(e) {
		e.Remove(locateAll(e, "NUMA_NODE"))
	}
}
