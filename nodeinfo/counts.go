package nodeinfo

import (
	"cmp"
	"slices"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/cpu"
)

const (
	// maxThreads is far above any real core's count. A larger set of siblings is
	// not a core, and would make the comparison of the sets quadratic.
	maxThreads = 64
	// maxSummaryCPUs is the most that a believable summary multiplies out to.
	maxSummaryCPUs = 1 << 20
)

// thread is an online CPU with the first cell that lists it. With fake NUMA,
// every cell lists every CPU.
type thread struct {
	CPU
	cell int
}

// count works out the host's sockets, dies, cores and threads from its cells,
// or from the summary where they do not say where each CPU is.
func (i *Info) count(summary *libvirtxml.CapsHostCPUTopology) error {
	threads := distinctThreads(i.Topology)
	i.LogicalCPUs = known(len(threads))
	if !slices.ContainsFunc(threads, thread.hasPosition) {
		i.countFromSummary(summary, len(threads))
		return nil
	}
	if !siblingsAgree(threads) {
		if err := regroup(threads, i.Topology); err != nil {
			return err
		}
	}

	type die struct{ socket, die int }
	diesInSocket, coresInDie, cores := map[int]int{}, map[die]int{}, map[string]bool{}
	var mostDies, mostCores, mostThreads int
	for _, t := range threads {
		place, core := die{orZero(t.SocketID), orZero(t.DieID)}, t.Siblings.String()
		if _, seen := coresInDie[place]; !seen {
			coresInDie[place] = 0
			diesInSocket[place.socket]++
		}
		if !cores[core] {
			cores[core] = true
			coresInDie[place]++
		}
		mostDies = max(mostDies, diesInSocket[place.socket])
		mostCores = max(mostCores, coresInDie[place])
		mostThreads = max(mostThreads, t.Siblings.Len())
	}

	socketsKnown := !slices.ContainsFunc(threads, func(t thread) bool { return t.SocketID == nil })
	coresKnown := mostThreads > 0
	if socketsKnown {
		i.Sockets, i.Dies = new(len(diesInSocket)), &mostDies
	}
	if coresKnown {
		i.TotalCores, i.Threads = new(len(cores)), &mostThreads
	}
	if socketsKnown && coresKnown {
		i.Cores = &mostCores
	}
	return nil
}

func distinctThreads(cells []Cell) []thread {
	var threads []thread
	seen := map[int]bool{}
	for _, cell := range cells {
		for _, c := range cell.CPUs {
			if !seen[c.ID] {
				seen[c.ID] = true
				threads = append(threads, thread{c, cell.ID})
			}
		}
	}
	return threads
}

// siblingsAgree reports whether the sets of siblings divide the CPUs into cores.
func siblingsAgree(threads []thread) bool {
	coreOf := make(map[int]cpu.Set, len(threads))
	for _, t := range threads {
		if t.Siblings.Len() > maxThreads || !t.Siblings.Contains(t.ID) {
			return false
		}
		for id := range t.Siblings.All() {
			if core, ok := coreOf[id]; ok && !core.Equal(t.Siblings) {
				return false
			}
			coreOf[id] = t.Siblings
		}
	}
	return true
}

// regroup replaces every set of siblings with one worked out from the core
// ids, or with the empty set if those do not tell either.
func regroup(threads []thread, cells []Cell) error {
	type core struct{ cell, socket, die, cluster, core int }
	members := map[core][]int{}
	for _, t := range threads {
		key := core{t.cell, orZero(t.SocketID), orZero(t.DieID), orZero(t.ClusterID), orZero(t.CoreID)}
		members[key] = append(members[key], t.ID)
		if t.CoreID == nil || t.SocketID == nil || len(members[key]) > maxThreads {
			clear(members)
			break
		}
	}
	siblings := make(map[int]cpu.Set, len(threads))
	for _, ids := range members {
		set, err := cpu.NewSet(ids...)
		if err != nil {
			return err
		}
		for _, id := range ids {
			siblings[id] = set
		}
	}
	for n, t := range threads {
		threads[n].Siblings = siblings[t.ID]
	}
	for _, cell := range cells {
		for n, c := range cell.CPUs {
			cell.CPUs[n].Siblings = siblings[c.ID]
		}
	}
	return nil
}

// countFromSummary believes <cpu><topology> only as far as it fits the number
// of CPUs listed. Its sockets are per cell.
func (i *Info) countFromSummary(summary *libvirtxml.CapsHostCPUTopology, listed int) {
	if summary == nil {
		return
	}
	sockets, dies, clusters := summary.Sockets, cmp.Or(summary.Dies, 1), cmp.Or(summary.Clusters, 1)
	product := 1
	for _, factor := range []int{sockets, dies, clusters, summary.Cores, summary.Threads} {
		if factor < 1 || factor > maxSummaryCPUs/product {
			return
		}
		product *= factor
	}
	cells := len(i.Topology)
	// libvirt writes 1 x N x 1 when it cannot make the counts multiply out.
	gaveUp := sockets == 1 && summary.Threads == 1
	isPerCell := listed > 0 && listed%product == 0 && listed/product == cells
	switch {
	case listed == 0 && cells <= 1:
		i.LogicalCPUs = &product
	case isPerCell:
		sockets *= cells
	case listed != product || gaveUp:
		return
	}
	cores := clusters * summary.Cores
	i.Sockets, i.Dies, i.Cores, i.Threads = &sockets, &dies, &cores, new(summary.Threads)
	i.TotalCores = new(sockets * dies * cores)
	i.CountsFromSummary = true
}
