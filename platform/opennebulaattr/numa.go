package opennebulaattr

import (
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/scalar"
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

// dropAutomaticNodes removes NUMA_NODEs that are what the server makes by itself,
// one alike for each socket. It builds them again for a new size.
func (w *writer) dropAutomaticNodes() {
	sockets, _ := scalar.Whole(lookup(w.doc, "TOPOLOGY", "SOCKETS").Text())
	for _, key := range []string{"TOTAL_CPUS", "MEMORY"} {
		shares, _ := numaNodes(w.doc, key)
		if len(shares) == 0 || int64(len(shares)) != sockets || len(slices.Compact(shares)) != 1 {
			return
		}
	}
	if w.err == nil {
		w.doc, w.err = w.doc.Without(strings.TrimSuffix(locate(w.doc, "NUMA_NODE"), "/0"))
	}
}
