package opennebulaattr

import (
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/scalar"
)

// numaNodes returns the number under key in each NUMA_NODE, 0 where it has none.
func numaNodes(doc computeattr.Blob, key string) (shares []int64, total int64) {
	for name, value := range doc.Members() {
		if !strings.EqualFold(name, "NUMA_NODE") {
			continue
		}
		for _, node := range repetitions(value) {
			var share int64
			for member, number := range node.Members() {
				if strings.EqualFold(member, key) {
					share, _ = scalar.Whole(number.Text())
				}
			}
			shares, total = append(shares, share), total+share
		}
	}
	return shares, total
}

func isPinned(doc computeattr.Blob) bool {
	return pinPolicyOf(lookup(doc, "TOPOLOGY", "PIN_POLICY")) != pinNone
}

// hasAutomaticNodes reports whether the NUMA_NODEs are what the server makes by
// itself: one alike for each socket.
func hasAutomaticNodes(doc computeattr.Blob) bool {
	sockets, _ := scalar.Whole(lookup(doc, "TOPOLOGY", "SOCKETS").Text())
	for _, key := range []string{"TOTAL_CPUS", "MEMORY"} {
		shares, _ := numaNodes(doc, key)
		if len(shares) == 0 || int64(len(shares)) != sockets || len(slices.Compact(shares)) != 1 {
			return false
		}
	}
	return true
}

// dropAutomaticNodes leaves it to the server to build them for a new size.
func (w *writer) dropAutomaticNodes() {
	if w.err == nil && hasAutomaticNodes(w.doc) {
		w.doc, w.err = w.doc.Without(strings.TrimSuffix(locate(w.doc, "NUMA_NODE"), "/0"))
	}
}
