package opennebulaattr

import "slices"

// numaNodes returns the number under key in each NUMA_NODE, 0 where it has none.
func numaNodes(doc document, key string) (shares []int64, total int64) {
	if nodes, ok := doc.Get(locateAll(doc, "NUMA_NODE")); ok {
		for _, node := range repetitions(nodes) {
			shares, total = append(shares, whole(node, key)), total+whole(node, key)
		}
	}
	return shares, total
}

func isPinned(doc document) bool {
	return pinPolicyOf(lookup(doc, "TOPOLOGY", "PIN_POLICY")) != pinNone
}

// hasAutomaticNodes reports whether the NUMA_NODEs are what the server makes by
// itself: one alike for each socket.
func hasAutomaticNodes(doc document) bool {
	sockets := whole(doc, "TOPOLOGY", "SOCKETS")
	for _, key := range []string{"TOTAL_CPUS", "MEMORY"} {
		shares, _ := numaNodes(doc, key)
		if len(shares) == 0 || int64(len(shares)) != sockets || len(slices.Compact(shares)) != 1 {
			return false
		}
	}
	return true
}

// dropAutomaticNodes leaves it to the server to build them for a new size.
func (w writer) dropAutomaticNodes() {
	if hasAutomaticNodes(w) {
		w.Remove(locateAll(w, "NUMA_NODE"))
	}
}
