package nodeinfo_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
)

func TestARMHost(t *testing.T) {
	got, err := json.Marshal(fixture(t, "arm.xml"))
	require.NoError(t, err)
	assert.JSONEq(t, `{
		"id": "0b9e4c1a-52d7-4f60-8a33-7c5d2e91f4b8", "arch": "aarch64", "model": "cortex-a72", "vendor": "ARM",
		"sockets": 1, "dies": 1, "cores": 2, "threads": 1, "total_cores": 2, "logical_cpus": 2,
		"memory_bytes": 4294967296, "features": ["asimd", "crc32", "fp"], "features_complete": true,
		"live_migration_support": true, "live_migration_transports": ["tcp", "rdma"],
		"topology": [{"id": 0, "memory_bytes": 4294967296, "cpus": [
			{"id": 0, "socket_id": 0, "die_id": 0, "core_id": 0, "siblings": "0"},
			{"id": 1, "socket_id": 0, "die_id": 0, "core_id": 1, "siblings": "1"}]}]}`, string(got))
}

func TestUnknownIsNull(t *testing.T) {
	got, err := json.Marshal(parse(t, document("<features><pae/><vmx/></features>")))
	require.NoError(t, err)
	assert.JSONEq(t, `{
		"id": null, "arch": "x86_64", "model": null, "vendor": null,
		"sockets": null, "dies": null, "cores": null, "threads": null, "total_cores": null, "logical_cpus": null,
		"memory_bytes": null, "features": [], "features_complete": false,
		"live_migration_support": false, "live_migration_transports": [], "topology": null}`, string(got))
}

func TestCounts(t *testing.T) {
	for _, test := range []struct {
		name, document, want string
		fromSummary          bool
	}{
		{name: "summary is per cell", document: regularHost(summary(1, 6, 2), 2, 1, 6), want: "2 1 6 2 = 12 24"},
		{name: "several cells a socket", document: regularHost(summary(1, 24, 1), 2, 2, 3), want: "2 1 6 2 = 12 24"},
		{name: "hybrid", document: document(summary(1, 4, 1), cpus("0 0 0 0 0-1", "1 0 0 0 0-1", "2 0 0 8 2", "3 0 0 9 3")), want: "1 1 3 2 = 3 4"},
		{name: "core ids restart in each die", document: document("", cpus("0 0 0 0 0", "1 0 0 1 1", "2 0 1 0 2", "3 0 1 1 3")), want: "1 2 2 1 = 4 4"},
		{name: "ids are labels", document: document("", cpus("0 36 _ 256 0"), cpus("80 3180 _ 256 80")), want: "2 1 1 1 = 2 2"},
		{name: "bare entries are offline", document: document(summary(1, 1, 4), cpus("0 0 _ 0 0", "1", "2", "3"), cpus("4")), want: "1 1 1 1 = 1 1"},
		{name: "siblings outrank core ids", document: document("", cpus("0 0 _ 0 0-1", "1 0 _ 1 0,1")), want: "1 1 1 2 = 1 2"},
		{name: "overlapping siblings", document: document("", cpus("0 0 _ 0 0-1", "1 0 _ 1 1-2", "2 0 _ 1 2")), want: "1 1 2 2 = 2 3"},
		{name: "siblings without the CPU itself", document: document("", cpus("0 0 _ 0 0", "1 0 _ 1 0")), want: "1 1 2 1 = 2 2"},
		{name: "siblings too many for a core", document: document("", cpus("0 0 _ 0 0-9999", "1 0 _ 1 0-9999")), want: "1 1 2 1 = 2 2"},
		{name: "no siblings", document: document("", cpus("0 0 _ 0", "1 0 _ 0"), cpus("2 0 _ 0", "3 0 _ 0")), want: "1 1 2 2 = 2 4"},
		{name: "only sockets", document: document("", cpus("0 0", "1 1")), want: "2 1 ? ? = ? 2"},
		{name: "only siblings", document: document("", cpus("0 _ _ _ 0-1", "1 _ _ _ 0-1")), want: "? ? ? 2 = 1 2"},
		{name: "fake NUMA repeats the CPUs", document: document("", cpus("0 0 0 0 0", "1 0 0 1 1"), cpus("0 0 0 0 0", "1 0 0 1 1")), want: "1 1 2 1 = 2 2"},
		{name: "a cell without CPUs", document: document(summary(1, 1, 1), cpus("0 0 0 0 0"), "<cpus num='0'/>", ""), want: "1 1 1 1 = 1 1"},
		{name: "no ids, summary fits by cells", document: document(summary(1, 1, 2), cpus("0", "1"), cpus("2", "3")), want: "2 1 1 2 = 2 4", fromSummary: true},
		{name: "no ids, summary fits as it is", document: document(summary(1, 2, 2), cpus("0", "1"), cpus("2", "3")), want: "1 1 2 2 = 2 4", fromSummary: true},
		{name: "no ids, libvirt gave up", document: document(summary(1, 4, 1), cpus("0", "1"), cpus("2", "3")), want: "? ? ? ? = ? 4"},
		{name: "no ids, summary does not fit", document: document(summary(7, 5, 3), cpus("0", "1")), want: "? ? ? ? = ? 2"},
		{name: "no ids, no summary", document: document("", cpus("0", "1")), want: "? ? ? ? = ? 2"},
		{name: "only the summary", document: document(summary(1, 2, 2)), want: "1 1 2 2 = 2 4", fromSummary: true},
		{name: "summary of zeros", document: document(summary(0, 0, 0)), want: "? ? ? ? = ? ?"},
		{name: "summary that overflows", document: document(summary(1<<30, 1<<30, 1<<30)), want: "? ? ? ? = ? ?"},
	} {
		t.Run(test.name, func(t *testing.T) {
			info := parse(t, test.document)
			assert.Equal(t, test.want, shape(info))
			assert.Equal(t, test.fromSummary, info.CountsFromSummary)
		})
	}
}

func TestContradictorySiblingsAreRewritten(t *testing.T) {
	info := parse(t, document("", cpus("2 0 _ 1 2", "0 0 _ 0 0-1", "1 0 _ 1 1-2")))
	var got []string
	for _, c := range info.Topology[0].CPUs {
		got = append(got, c.Siblings.String())
	}
	assert.Equal(t, []string{"0", "1-2", "1-2"}, got)
}

func TestCellsCachesAndGuests(t *testing.T) {
	info := fixture(t, "x86.xml")
	cell := info.Topology[0]
	assert.Equal(t, []nodeinfo.HugePages{{SizeBytes: 2 << 20, Count: 512}}, cell.HugePages)
	assert.Equal(t, map[int]int{0: 10, 1: 21}, cell.Distances)
	assert.Equal(t, nodeinfo.CPU{ID: 5, SocketID: new(0), CoreID: new(1), Siblings: cpu.MustParseSet("1,5")}, cell.CPUs[3])
	assert.Equal(t, []nodeinfo.Cache{{Level: 3, Type: "both", SizeBytes: 6 << 20, CPUs: cpu.MustParseSet("0-1,4-5")}}, info.Caches)
	assert.Equal(t, nodeinfo.Guest{OSType: "hvm", Arch: "x86_64", DomainTypes: []string{"qemu", "kvm"}, Machines: []nodeinfo.Machine{
		{Name: "pc-q35-8.2", MaxVCPUs: new(288)},
		{Name: "q35", Canonical: "pc-q35-8.2", MaxVCPUs: new(288)},
		{Name: "pc-i440fx-2.0", MaxVCPUs: new(255), Deprecated: true},
	}}, info.Guests[0])
	assert.Equal(t, map[string]string{"q35": "pc-q35-8.2"}, info.MachineAliases(""))
	assert.Equal(t, map[string]string{"virt": "virt-8.2"}, info.MachineAliases("arm64"))
}

func TestADomainTypesOwnMachinesWin(t *testing.T) {
	info := parse(t, strings.Replace(document(""), "</host>", `</host><guest><arch name='x86_64'>
		<machine canonical='pc-1.0'>pc</machine>
		<domain type='kvm'><machine canonical='pc-0.9'> pc </machine></domain></arch></guest>`, 1))
	assert.Equal(t, map[string]string{"pc": "pc-0.9"}, info.MachineAliases(""))
}

func TestMemory(t *testing.T) {
	info := parse(t, document("", "<memory> 1024 </memory>", "", "<memory unit='GiB'>2</memory>", "<memory unit='MB'>1</memory>"))
	assert.Equal(t, new(int64(1<<20+2<<30+1e6)), info.MemoryBytes)
	assert.Equal(t, new(int64(1<<20)), info.Topology[0].MemoryBytes)
	assert.Nil(t, info.Topology[1].MemoryBytes)
	assert.Nil(t, parse(t, document("", cpus("0"))).MemoryBytes)
}

func TestHugePagesLeaveOutOnlyTheOrdinarySize(t *testing.T) {
	info := parse(t, document("", "<pages size='64'>3</pages><pages size='4'>9</pages>", "<pages size='2048'>5</pages>"))
	assert.Equal(t, []nodeinfo.HugePages{{SizeBytes: 64 << 10, Count: 3}}, info.Topology[0].HugePages)
	assert.Equal(t, []nodeinfo.HugePages{{SizeBytes: 2 << 20, Count: 5}}, info.Topology[1].HugePages)
}

func TestSavedFilesReadLikeTheCleanOne(t *testing.T) {
	clean := string(read(t, "testdata/x86.xml"))
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	require.NoError(t, err)
	for name, saved := range map[string]string{
		"byte order mark": "\ufeff" + clean,
		"CRLF":            strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":          utf16,
		"prompts":         "$ virsh capabilities\n" + clean + "$ ",
		"padded text":     strings.NewReplacer(">", ">\n ", "</", " </").Replace(clean),
	} {
		assert.Empty(t, cmp.Diff(parse(t, clean), parse(t, saved)), name)
	}
}

func TestBadInput(t *testing.T) {
	clean := string(read(t, "testdata/x86.xml"))
	for want, input := range map[string]string{
		"the input is empty":                       " \n",
		"describes no host":                        "<capabilities/>",
		"has no <host><cpu><arch>":                 "<capabilities><host><cpu/></host></capabilities>",
		"truncated":                                clean[:len(clean)/2],
		"<domainCapabilities>, not <capabilities>": string(read(t, "testdata/domcaps.xml")),
		`<domain>, not <capabilities>; use the`:    "<domain/>",
		"failed to connect to the hypervisor":      "error: failed to connect to the hypervisor\n",
		"a second document":                        clean + clean,
		"limit of 16 MiB":                          clean + strings.Repeat(" ", 16<<20),
		`line 3: "lots" is not a number`:           document("", "<memory>lots</memory>"),
		`cell 0: memory: size 1 with unit "pints"`: document("", "<memory unit='pints'>1</memory>"),
		"total memory is out of range":             document("", "<memory unit='EiB'>7</memory>", "<memory unit='EiB'>7</memory>"),
		"cell 0: pages: size -4":                   document("", "<pages size='-4'>1</pages>"),
		"cell 0: CPU 0: siblings":                  document("", cpus("0 0 0 0 one")),
		"cell 0: CPU 16384: CPUs are numbered":     document("", cpus("16384")),
		"CPU 1 is listed twice":                    document("", cpus("1", "1")),
		"NUMA cell 0 is listed twice":              strings.Replace(clean, "cell id='1'", "cell id='0'", 1),
		"level 3 cache bank 0":                     strings.Replace(clean, "0-1,4-5", "5-4", 1),
	} {
		info, err := nodeinfo.Parse([]byte(input))
		assert.ErrorContains(t, err, want)
		assert.Zero(t, info, want)
	}
}

// The reports give what virNodeGetInfo said; this builds the host that says it.
func TestReportedCases(t *testing.T) {
	var reports []struct {
		Name        string
		Input, Want json.RawMessage
	}
	require.NoError(t, json.Unmarshal(read(t, "../testdata/cases/cpu-reports.json"), &reports))
	ran := 0
	for _, report := range reports {
		if !strings.HasPrefix(report.Name, "nodeinfo-") {
			continue
		}
		ran++
		var in struct {
			CPUs, Nodes, Sockets, Cores, Threads int
			Capabilities                         *struct{ Arch, Model, Vendor string }
			Cells                                int `json:"capabilities_cells"`
			SocketIDs                            int `json:"distinct_socket_ids"`
		}
		require.NoError(t, json.Unmarshal(report.Input, &in))
		var host string
		switch caps := in.Capabilities; {
		case caps != nil:
			host = strings.Replace(document("<model>"+caps.Model+"</model><vendor>"+caps.Vendor+"</vendor>"), "x86_64", caps.Arch, 1)
		case in.Cells > 0:
			host = regularHost(summary(in.Sockets, in.Cores, in.Threads), in.SocketIDs, in.Cells/in.SocketIDs, in.CPUs/in.Cells/2)
		default:
			host = regularHost(summary(in.Sockets, in.Cores, in.Threads), in.Nodes*in.Sockets, 1, in.Cores)
		}
		got := asJSON(t, parse(t, host))
		got["physical_cores"] = got["total_cores"]
		var want map[string]any
		require.NoError(t, json.Unmarshal(report.Want, &want))
		for key, value := range want {
			assert.Equal(t, value, got[key], "%s: %s", report.Name, key)
		}
	}
	assert.Equal(t, 3, ran)
}

func TestAnEmptyIDIsUnknown(t *testing.T) {
	parse := func(cpus string) (nodeinfo.Info, error) {
		return nodeinfo.Parse([]byte(`<capabilities><host><topology><cells><cell id="0"><cpus>` + cpus + `</cpus></cell></cells></topology></host></capabilities>`))
	}
	info, err := parse(`<cpu id="0" socket_id="" core_id="" siblings=""/><cpu id="1" socket_id="" core_id="" siblings=""/>`)
	require.NoError(t, err)
	assert.Equal(t, new(2), info.LogicalCPUs)
	assert.Equal(t, []*int{nil, nil, nil}, []*int{info.Sockets, info.TotalCores, info.Threads})

	_, err = parse(`<cpu id="" socket_id="0"/>`)
	require.ErrorContains(t, err, "a <cpu> has no id")
}
