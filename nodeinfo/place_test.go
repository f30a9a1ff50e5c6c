package nodeinfo_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
)

func newPlacer(t testing.TB, host nodeinfo.Info, inUse nodeinfo.InUse) *nodeinfo.Placer {
	t.Helper()
	placer, err := nodeinfo.NewPlacer(host, inUse)
	require.NoError(t, err)
	return placer
}

// generated gives each cell 16 GiB, of which 4 are huge pages.
func generated(t testing.TB, s shapeOfHost) nodeinfo.Info {
	s.dies, s.cellGiB, s.hugeGiB = max(s.dies, 1), max(s.cellGiB, 16), 4
	return parse(t, s.xml(rand.New(rand.NewPCG(1, 1))))
}

// brief prints a placement as "sockets x cores x threads on CPUs", and each node.
func brief(placement nodeinfo.Placement, err error) string {
	if err != nil {
		return err.Error()
	}
	text := fmt.Sprintf("%dx%dx%d on %s", *placement.CPU.Sockets, *placement.CPU.Cores, *placement.CPU.Threads, placement.HostCPUs())
	for _, node := range placement.Nodes {
		text += fmt.Sprintf("; %s and %d MiB in cell %d", node.VCPUs, node.MemoryBytes/mib, node.HostCell)
	}
	return text
}

func TestPlace(t *testing.T) {
	twoCells := shapeOfHost{cells: 2, cores: 4, threads: 2}
	hybrid := shapeOfHost{cells: 1, cores: 3, threads: 2, smallCores: 6}
	const no = "the guest does not fit: needs "
	const inCells = " in the same cells, and cell 0 has 3 cores and 12GiB free, cell 1 has 4 cores and 12GiB free"
	for _, c := range []struct {
		host    shapeOfHost
		request nodeinfo.Request
		want    string
	}{
		{twoCells, nodeinfo.Request{VCPUs: 4}, "1x2x2 on 2-5; 0-3 and 1024 MiB in cell 0"},
		{twoCells, nodeinfo.Request{VCPUs: 3}, "1x3x1 on 2-4; 0-2 and 1024 MiB in cell 0"},
		{twoCells, nodeinfo.Request{VCPUs: 3, NoSiblings: true}, "1x3x1 on 2,4,6; 0-2 and 1024 MiB in cell 0"},
		{twoCells, nodeinfo.Request{VCPUs: 2, NearCell: new(1)}, "1x1x2 on 8-9; 0-1 and 1024 MiB in cell 1"},
		{twoCells, nodeinfo.Request{VCPUs: 8, NearCell: new(0)}, "1x4x2 on 8-15; 0-7 and 1024 MiB in cell 1"},
		{twoCells, nodeinfo.Request{VCPUs: 12}, "2x3x2 on 2-13; 0-5 and 512 MiB in cell 0; 6-11 and 512 MiB in cell 1"},
		{twoCells, nodeinfo.Request{VCPUs: 14, MemoryBytes: 7 * gib, HugePageBytes: gib}, "1x7x2 on 2-15; 0-5 and 3072 MiB in cell 0; 6-13 and 4096 MiB in cell 1"},
		{twoCells, nodeinfo.Request{VCPUs: 2, MemoryBytes: 20 * gib}, "2x1x1 on 2,8; 0 and 10240 MiB in cell 0; 1 and 10240 MiB in cell 1"},
		{twoCells, nodeinfo.Request{VCPUs: 16}, no + "8 cores, and cell 0 has 3 free, cell 1 has 4 free"},
		{twoCells, nodeinfo.Request{VCPUs: 2, MemoryBytes: 25 * gib}, no + "1 core with 25GiB of memory" + inCells},
		{twoCells, nodeinfo.Request{VCPUs: 2, MemoryBytes: math.MaxInt64}, no + "1 core with 9223372036854775807B of memory" + inCells},
		{twoCells, nodeinfo.Request{VCPUs: 2, HugePageBytes: 2 * mib}, no + "1 core with 1GiB of 2MiB pages" + strings.ReplaceAll(inCells, "12GiB", "0B")},
		{twoCells, nodeinfo.Request{VCPUs: 1, MemoryBytes: 20 * gib}, no + "1 core with 20GiB of memory" + inCells},
		{twoCells, nodeinfo.Request{VCPUs: 1, NearCell: new(2)}, "the guest does not fit: near_cell: the host has no cell 2"},
		{hybrid, nodeinfo.Request{VCPUs: 4}, "1x2x2 on 2-5; 0-3 and 1024 MiB in cell 0"},
		{hybrid, nodeinfo.Request{VCPUs: 6}, "1x6x1 on 6,8,10,12,14,16; 0-5 and 1024 MiB in cell 0"},
		{hybrid, nodeinfo.Request{VCPUs: 8}, "1x8x1 on 2-6,8,10,12; 0-7 and 1024 MiB in cell 0"},
		{hybrid, nodeinfo.Request{VCPUs: 11}, no + "11 CPUs, and cell 0 has 10 free"},
		{shapeOfHost{cells: 1, cores: 4, threads: 8}, nodeinfo.Request{VCPUs: 12}, "1x3x4 on 8-19; 0-11 and 1024 MiB in cell 0"},
		{shapeOfHost{cells: 1, dies: 3, cores: 2, threads: 2}, nodeinfo.Request{VCPUs: 4}, "1x2x2 on 4-7; 0-3 and 1024 MiB in cell 0"},
		{shapeOfHost{cells: 1, dies: 3, cores: 2, threads: 2}, nodeinfo.Request{VCPUs: 8}, "1x4x2 on 4-11; 0-7 and 1024 MiB in cell 0"},
	} {
		if c.request.MemoryBytes == 0 {
			c.request.MemoryBytes = gib
		}
		assert.Equal(t, c.want, brief(newPlacer(t, generated(t, c.host), nodeinfo.InUse{}).Place(c.request)))
	}
}

func TestPlaceOnAHostWithManyCells(t *testing.T) {
	placement, err := newPlacer(t, generated(t, shapeOfHost{cells: 64, cores: 2, threads: 2}), nodeinfo.InUse{}).
		Place(nodeinfo.Request{VCPUs: 128, MemoryBytes: 64 * gib})
	require.NoError(t, err)
	assert.Len(t, placement.Nodes, 32)
}

// Two sockets have 16 cells each, which are too many to try every set of them.
func TestAGuestStaysInOneSocketOfManyCells(t *testing.T) {
	host := parse(t, regularHost("", 2, 16, 2))
	for taken := range 16 {
		var inUse nodeinfo.InUse
		for _, cell := range host.Topology[:taken] {
			inUse.Taken = inUse.Taken.Union(cell.CPUs[0].Siblings).Union(cell.CPUs[3].Siblings)
		}
		for cells := 2; cells <= 16; cells++ {
			placement, err := newPlacer(t, host, inUse).Place(nodeinfo.Request{VCPUs: 4 * cells, MemoryBytes: gib})
			require.NoError(t, err)
			require.Len(t, placement.Nodes, cells)
			require.Equal(t, placement.Nodes[0].HostCell/16, placement.Nodes[cells-1].HostCell/16, "%d cells after %d", cells, taken)
		}
	}
}

// With fake NUMA, each part of a real cell lists all of its CPUs.
func TestCellsThatListTheSameCPUs(t *testing.T) {
	host := parse(t, regularHost("", 2, 1, 4))
	var parts []nodeinfo.Cell
	for id := range 8 {
		parts = append(parts, nodeinfo.Cell{ID: id, CPUs: host.Topology[id/4].CPUs, MemoryBytes: new(4 * gib)})
	}
	host.Topology = parts
	_, err := newPlacer(t, host, nodeinfo.InUse{}).Place(nodeinfo.Request{VCPUs: 16, MemoryBytes: gib})
	require.ErrorContains(t, err, "cell 7 has 4 free; some of those cores are the same")
	for want, r := range map[string]nodeinfo.Request{
		"1x4x2 on 8-15; 0-7 and 1024 MiB in cell 4":                             {VCPUs: 8, MemoryBytes: gib},
		"2x1x2 on 8-11; 0-1 and 4096 MiB in cell 4; 2-3 and 4096 MiB in cell 5": {VCPUs: 4, MemoryBytes: 8 * gib, NearCell: new(4)},
		"2x3x2 on 2-13; 0-5 and 512 MiB in cell 0; 6-11 and 512 MiB in cell 4":  {VCPUs: 12, MemoryBytes: gib},
	} {
		assert.Equal(t, want, brief(newPlacer(t, host, nodeinfo.InUse{}).Place(r)))
	}
}

func TestACoreThatTwoCellsDivideCountsWithItsLargerPart(t *testing.T) {
	host := parse(t, document("", cpus("0 0 0 0 0-3"), cpus("1 0 0 0 0-3", "2 0 0 0 0-3", "3 0 0 0 0-3")))
	placer := newPlacer(t, host, nodeinfo.InUse{Reserved: &cpu.Set{}})
	assert.Equal(t, "1x1x3 on 1-3; 0-2 and 1024 MiB in cell 1", brief(placer.Place(nodeinfo.Request{VCPUs: 3, MemoryBytes: gib})))
}

func TestATopologyWrittenByHand(t *testing.T) {
	only := nodeinfo.CPU{ID: 0, Siblings: cpu.MustParseSet("0")}
	cell := nodeinfo.Cell{CPUs: []nodeinfo.CPU{only}, MemoryBytes: new(gib)}
	placer := newPlacer(t, nodeinfo.Info{Topology: []nodeinfo.Cell{cell}}, nodeinfo.InUse{Reserved: &cpu.Set{}})
	placement, err := placer.Place(nodeinfo.Request{VCPUs: 1, MemoryBytes: gib})
	require.NoError(t, err)
	assert.Empty(t, placement.Findings)

	many := []nodeinfo.Cell{cell}
	for id := range 1024 {
		many = append(many, nodeinfo.Cell{ID: id + 1})
	}
	for want, cells := range map[string][]nodeinfo.Cell{
		"cell 0 is listed twice": {cell, cell},
		"CPU 0 is listed twice":  {{CPUs: []nodeinfo.CPU{only, only}}},
		"limit of 1024":          many,
		"sibling threads":        {cell, {ID: 1, CPUs: []nodeinfo.CPU{{ID: 0}}}},
	} {
		_, err := nodeinfo.NewPlacer(nodeinfo.Info{Topology: cells}, nodeinfo.InUse{})
		assert.ErrorContains(t, err, want)
	}
}

func TestCellsInOneSocketAreNearWithoutDistances(t *testing.T) {
	placement, err := newPlacer(t, parse(t, regularHost("", 2, 2, 2)), nodeinfo.InUse{}).Place(nodeinfo.Request{VCPUs: 8, MemoryBytes: gib})
	assert.Equal(t, "2x2x2 on 8-15; 0-3 and 512 MiB in cell 2; 4-7 and 512 MiB in cell 3", brief(placement, err))
	require.Len(t, placement.Findings, 1)
	assert.Equal(t, nodeinfo.CodeMemoryUnverified, placement.Findings[0].Code)
}

func TestInUse(t *testing.T) {
	host := generated(t, shapeOfHost{cells: 2, cores: 2, threads: 2})
	request := nodeinfo.Request{VCPUs: 2, MemoryBytes: 8 * gib}
	for _, c := range []struct {
		inUse          nodeinfo.InUse
		want, emulator string
	}{
		{nodeinfo.InUse{Reserved: &cpu.Set{}}, "on 0-1", "0-1"},
		{nodeinfo.InUse{Reserved: new(cpu.MustParseSet("0-3,5"))}, "on 6-7", "5"},
		{nodeinfo.InUse{Taken: cpu.MustParseSet("3")}, "on 4-5", "0-1"},
		{nodeinfo.InUse{ReservedMemoryBytes: 9 * gib}, "cell 0 has 1 core and 3GiB free", ""},
	} {
		placement, err := newPlacer(t, host, c.inUse).Place(request)
		assert.Contains(t, brief(placement, err), c.want)
		assert.Equal(t, c.emulator, placement.Emulator.String())
	}

	elsewhere := nodeinfo.Placement{
		CPU:   cpu.Spec{VCPUs: new(1), Pins: map[int]cpu.Set{0: cpu.MustParseSet("2")}},
		Nodes: []nodeinfo.GuestNode{{VCPUs: cpu.MustParseSet("0"), MemoryBytes: gib, HostCell: 7}},
	}
	for want, inUse := range map[string]nodeinfo.InUse{
		"no online CPU 8-9":                       {Taken: cpu.MustParseSet("7-9")},
		"no online CPU 64":                        {Reserved: new(cpu.MustParseSet("64"))},
		"0 or more":                               {ReservedMemoryBytes: -1},
		"guest 1 of those in use: a placement":    {Guests: []nodeinfo.Placement{{}}},
		"guest 1 of those in use: the host has n": {Guests: []nodeinfo.Placement{elsewhere}},
	} {
		_, err := nodeinfo.NewPlacer(host, inUse)
		assert.ErrorContains(t, err, want)
	}
}

func TestAHostThatSaysTooLittleIsAnError(t *testing.T) {
	_, err := nodeinfo.NewPlacer(nodeinfo.Info{LogicalCPUs: new(8)}, nodeinfo.InUse{})
	require.ErrorContains(t, err, "lists no NUMA cells")
	_, err = nodeinfo.NewPlacer(parse(t, document(summary(1, 1, 2), cpus("0", "1"))), nodeinfo.InUse{})
	require.ErrorContains(t, err, "sibling threads")
	_, err = new(nodeinfo.Placer).Place(nodeinfo.Request{VCPUs: 1, MemoryBytes: gib})
	require.ErrorContains(t, err, "NewPlacer")
}

func TestBadRequestsNameTheGuestAndTheField(t *testing.T) {
	placer := newPlacer(t, fixture(t, "x86.xml"), nodeinfo.InUse{})
	for _, c := range []struct {
		field   string
		request nodeinfo.Request
	}{
		{"vcpus", nodeinfo.Request{MemoryBytes: gib}},
		{"vcpus", nodeinfo.Request{VCPUs: math.MaxInt, MemoryBytes: gib}},
		{"memory_bytes", nodeinfo.Request{VCPUs: 1}},
		{"memory_bytes", nodeinfo.Request{VCPUs: 1, MemoryBytes: gib + mib, HugePageBytes: gib}},
		{"huge_page_bytes", nodeinfo.Request{VCPUs: 1, MemoryBytes: gib, HugePageBytes: 2048}},
		{"huge_page_bytes", nodeinfo.Request{VCPUs: 1, MemoryBytes: gib, HugePageBytes: -2 * mib}},
		{"near_cell", nodeinfo.Request{VCPUs: 1, MemoryBytes: gib, NearCell: new(-1)}},
		{"features", nodeinfo.Request{VCPUs: 1, MemoryBytes: gib, Features: map[string]cpu.Policy{"aes": "on"}}},
	} {
		c.request.Name = "db"
		_, err := placer.Place(c.request)
		require.ErrorContains(t, err, `guest "db": `+c.field)
		assert.NotErrorIs(t, err, nodeinfo.ErrDoesNotFit)
		_, chooseErr := nodeinfo.Choose(c.request, placer)
		assert.Equal(t, err, chooseErr)
	}
}

func TestTopoext(t *testing.T) {
	amd := parse(t, regularHost("<model>Haswell</model><vendor>AMD</vendor><feature name='topoext'/>", 1, 1, 4)).WithCPUMap(toyMap(t))
	warns := func(host nodeinfo.Info, spec cpu.Spec) bool {
		return strings.Contains(fmt.Sprint(host.Check(spec)), "warning: threads: on an AMD host")
	}
	assert.True(t, warns(amd, cpu.Spec{Threads: new(2)}))
	assert.True(t, warns(amd, cpu.Spec{Threads: new(2), Features: map[string]cpu.Policy{"topoext": cpu.Disable}}))
	assert.False(t, warns(amd, cpu.Spec{Threads: new(2), Features: map[string]cpu.Policy{"topoext": cpu.Require}}))
	assert.False(t, warns(amd, cpu.Spec{Threads: new(1)}))
	assert.False(t, warns(fixture(t, "x86.xml"), cpu.Spec{Threads: new(2)}))

	flagFor := func(host nodeinfo.Info, r nodeinfo.Request) cpu.Policy {
		r.MemoryBytes = gib
		placement, err := newPlacer(t, host, nodeinfo.InUse{}).Place(r)
		require.NoError(t, err)
		return placement.CPU.Features["topoext"]
	}
	domcaps := string(read(t, "testdata", "domcaps.xml"))
	assert.Equal(t, cpu.Require, flagFor(amd, nodeinfo.Request{VCPUs: 2}))
	assert.Equal(t, cpu.Require, flagFor(withDomcaps(t, amd, domcaps), nodeinfo.Request{VCPUs: 2}), "KVM has the flag, and does not list it")
	assert.Empty(t, flagFor(withDomcaps(t, amd, strings.Replace(domcaps, ">kvm<", ">qemu<", 1)), nodeinfo.Request{VCPUs: 2}))
	assert.Empty(t, flagFor(amd, nodeinfo.Request{VCPUs: 2, NoSiblings: true}))
	assert.Equal(t, cpu.Disable, flagFor(amd, nodeinfo.Request{VCPUs: 2, Features: map[string]cpu.Policy{"topoext": cpu.Disable}}))
}

func TestAnS390GuestHasNoThreads(t *testing.T) {
	host := parse(t, strings.Replace(regularHost("", 1, 1, 4), "x86_64", "s390x", 1))
	assert.Contains(t, brief(newPlacer(t, host, nodeinfo.InUse{}).Place(nodeinfo.Request{VCPUs: 4, MemoryBytes: gib})), "1x4x1 on 2-5")
}

func TestChoose(t *testing.T) {
	var placers []*nodeinfo.Placer
	names := strings.Fields("full split small unsure lacking large")
	for n, s := range []shapeOfHost{{cells: 1, cores: 2}, {cells: 8, cores: 3}, {cells: 1, cores: 6}, {cells: 1, cores: 32}, {cells: 1, cores: 32}, {cells: 2, cores: 8}} {
		s.threads = 2
		host := generated(t, s)
		host.Name, host.Features, host.FeaturesComplete = names[n], []string{"avx2"}, names[n] != "unsure"
		if names[n] == "unsure" || names[n] == "lacking" {
			host.Features = nil
		}
		placers = append(placers, newPlacer(t, host, nodeinfo.InUse{}))
	}
	for current, want := range map[string]string{"": "large small split unsure", "split": "split large small unsure", "full": "large small split unsure"} {
		choices, err := nodeinfo.Choose(nodeinfo.Request{VCPUs: 8, MemoryBytes: gib, Features: map[string]cpu.Policy{"avx2": cpu.Require}, Host: current}, placers...)
		require.NoError(t, err)
		var order []string
		for _, choice := range choices {
			order = append(order, names[choice.Index])
		}
		require.Equal(t, want+" full lacking", strings.Join(order, " "))
		assert.NoError(t, choices[3].Err)
		assert.ErrorContains(t, choices[4].Err, "needs 4 cores, and cell 0 has 1 free")
		assert.ErrorContains(t, choices[5].Err, "required flag avx2")
	}
	_, err := nodeinfo.Choose(nodeinfo.Request{VCPUs: 1, MemoryBytes: gib}, nil)
	assert.ErrorContains(t, err, "NewPlacer")
}

// BenchmarkFleet chooses among 100 hosts of 512 CPUs for each of 1,000 guests, and
// places them. It reports the time as a multiple of that for parsing those hosts.
// Guests of up to 256 vCPUs need several cells, and more than fill the hosts.
func BenchmarkFleet(b *testing.B) {
	for _, cells := range []int{2, 8, 16, 32} {
		shape := shapeOfHost{cells: cells, dies: 32 / cells, cores: 8, threads: 2, cellGiB: 2048 / cells, hugeGiB: 512 / cells}
		data := []byte(shape.xml(rand.New(rand.NewPCG(1, 1))))
		for _, most := range []int{64, 256} {
			b.Run(fmt.Sprintf("cells=%d/vcpus=1-%d", cells, most), func(b *testing.B) {
				var parsing, placing time.Duration
				for b.Loop() {
					start, hosts := time.Now(), make([]nodeinfo.Info, 100)
					for n := range hosts {
						hosts[n] = parse(b, data)
					}
					parsed := time.Now()
					placeFleet(b, hosts, most)
					parsing, placing = parsing+parsed.Sub(start), placing+time.Since(parsed)
				}
				b.ReportMetric(float64(placing)/float64(parsing), "x-parse")
			})
		}
	}
}

func placeFleet(b *testing.B, hosts []nodeinfo.Info, mostVCPUs int) {
	cpuMap, placers := toyMap(b), make([]*nodeinfo.Placer, len(hosts))
	for n, host := range hosts {
		host.Model = "Haswell"
		placers[n] = newPlacer(b, host.WithCPUMap(cpuMap), nodeinfo.InUse{})
	}
	random, placed := rand.New(rand.NewPCG(2, 2)), 0
	for range 1000 {
		vcpus := 1 + random.IntN(mostVCPUs)
		r := nodeinfo.Request{VCPUs: vcpus, MemoryBytes: int64(vcpus) * 2 * gib, Model: "Haswell", Features: map[string]cpu.Policy{"aes": cpu.Require}}
		choices, err := nodeinfo.Choose(r, placers...)
		require.NoError(b, err)
		if choices[0].Err == nil {
			_, err = placers[choices[0].Index].Place(r)
			require.NoError(b, err)
			placed++
		}
	}
	b.ReportMetric(float64(placed), "placed")
}
