package opennebulaattr

import "slices"

// numaNodes returns the number under key in each NUMA_NODE, 0 where it has none.
func numaNodes(doc document, key string) (shares []int64, total int64) {
	for _, node := range itemsOf(lookupAll(doc, "NUMA_NODE")) {
		shares, total = append(shares, whole(node, key)), total+whole(node, key)
	}
	return shares, total
}

func isPinned(doc document) bool {
	return pinPolicyOf(lookup(doc, "TOPOLOGY", "PIN_POLICY")) != pinNone
}

// getsNodes reports whether the server gives NUMA nodes to a VM of this template.
func getsNodes(doc document) bool {
	return isPinned(doc) || whole(doc, "TOPOLOGY", "HUGEPAGE_SIZE") != 0 || lookup(doc, "TOPOLOGY", "NODE_AFFINITY").Text() != ""
}

// hasEvenNodes reports whether the NUMA_NODEs are alike, with no distances of their own.
func hasEvenNodes(doc document) bool {
	for _, node := range itemsOf(lookupAll(doc, "NUMA_NODE")) {
		if lookup(node, "DISTANCE").Text() != "" {
			return false
		}
	}
	cpus, _ := numaNodes(doc, "TOTAL_CPUS")
	memory, _ := numaNodes(doc, "MEMORY")
	return len(slices.Compact(cpus)) == 1 && len(slices.Compact(memory)) == 1
}

// hasAutomaticNodes reports whether the NUMA_NODEs are what the server makes by
// itself: one alike for each socket, or one in all on an unpinned VM.
func hasAutomaticNodes(doc document) bool {
	nodes, _ := numaNodes(doc, "MEMORY")
	return hasEvenNodes(doc) && (int64(len(nodes)) == whole(doc, "TOPOLOGY", "SOCKETS") || len(nodes) == 1 && !isPinned(doc))
}

// dropAutomaticNodes leaves it to the server to build them for a new size.
func (w writer) dropAutomaticNodes() {
	if hasAutomaticNodes(w) {
		w.Remove(locateAll(w, "NUMA_NODE"))
	}
}
