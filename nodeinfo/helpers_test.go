package nodeinfo_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/nodeinfo"
)

func read(t testing.TB, path ...string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	require.NoError(t, err)
	return data
}

func parse[T string | []byte](t testing.TB, document T) nodeinfo.Info {
	t.Helper()
	info, err := nodeinfo.Parse([]byte(document))
	require.NoError(t, err)
	return info
}

func fixture(t testing.TB, name string) nodeinfo.Info {
	t.Helper()
	return parse(t, read(t, "testdata", name))
}

func loadMap(t testing.TB, dir string) *nodeinfo.CPUMap {
	t.Helper()
	cpuMap, err := nodeinfo.LoadCPUMap(os.DirFS(dir))
	require.NoError(t, err)
	return cpuMap
}

func toyMap(t testing.TB) *nodeinfo.CPUMap { return loadMap(t, "testdata/cpu_map") }

func withDomcaps[T string | []byte](t testing.TB, info nodeinfo.Info, document T) nodeinfo.Info {
	t.Helper()
	info, err := info.WithDomainCapabilities([]byte(document))
	require.NoError(t, err)
	return info
}

// document builds x86 capabilities from the extra content of <cpu> and of each <cell>.
func document(processor string, cells ...string) string {
	var numa strings.Builder
	for id, cell := range cells {
		fmt.Fprintf(&numa, "<cell id='%d'>%s</cell>\n", id, cell)
	}
	return "<capabilities><host><cpu><arch>x86_64</arch>" + processor + "</cpu>\n<topology><cells>\n" +
		numa.String() + "</cells></topology></host></capabilities>"
}

// cpus builds a <cpus> element from entries of the form "id socket die core siblings".
// Trailing attributes may be left off, and "_" leaves one out.
func cpus(entries ...string) string {
	var list strings.Builder
	for _, entry := range entries {
		list.WriteString("<cpu")
		for n, value := range strings.Fields(entry) {
			if value != "_" {
				fmt.Fprintf(&list, " %s='%s'", []string{"id", "socket_id", "die_id", "core_id", "siblings"}[n], value)
			}
		}
		list.WriteString("/>\n")
	}
	return "<cpus>" + list.String() + "</cpus>"
}

func summary(sockets, cores, threads int) string {
	return fmt.Sprintf("<topology sockets='%d' cores='%d' threads='%d'/>", sockets, cores, threads)
}

// regularHost has cellsPerSocket cells in each socket, and two threads a core.
func regularHost(processor string, sockets, cellsPerSocket, coresPerCell int) string {
	var cells []string
	for cell := range sockets * cellsPerSocket {
		var entries []string
		for n := range 2 * coresPerCell {
			id := cell*2*coresPerCell + n
			entries = append(entries, fmt.Sprintf("%d %d 0 %d %d-%d", id, cell/cellsPerSocket, n/2, id&^1, id|1))
		}
		cells = append(cells, cpus(entries...))
	}
	return document(processor, cells...)
}

// shape prints the counts as "sockets dies cores threads = total_cores logical_cpus", with ? for unknown.
func shape(info nodeinfo.Info) string {
	show := func(n *int) string {
		if n == nil {
			return "?"
		}
		return fmt.Sprint(*n)
	}
	return fmt.Sprintf("%s %s %s %s = %s %s", show(info.Sockets), show(info.Dies), show(info.Cores), show(info.Threads),
		show(info.TotalCores), show(info.LogicalCPUs))
}
