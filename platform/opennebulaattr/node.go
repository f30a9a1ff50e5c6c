package opennebulaattr

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/xmldoc"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/internal/hosts"
	"github.com/computekit/computekit/platform/internal/vcpus"
)

type hostXML struct {
	ID       string        `xml:"ID"`
	Name     string        `xml:"NAME"`
	TotalCPU string        `xml:"HOST_SHARE>TOTAL_CPU"`
	TotalMem string        `xml:"HOST_SHARE>TOTAL_MEM"`
	Nodes    []numaNodeXML `xml:"HOST_SHARE>NUMA_NODES>NODE"`
	Arch     string        `xml:"TEMPLATE>ARCH"`
	Brand    string        `xml:"TEMPLATE>MODELNAME"`
	Model    string        `xml:"TEMPLATE>KVM_CPU_MODEL"`
	Models   string        `xml:"TEMPLATE>KVM_CPU_MODELS"`
	Features string        `xml:"TEMPLATE>KVM_CPU_FEATURES"`
}

type numaNodeXML struct {
	ID     string `xml:"NODE_ID"`
	Memory string `xml:"MEMORY>TOTAL"`
	Cores  []struct {
		ID   string `xml:"ID"`
		CPUs string `xml:"CPUS"`
	} `xml:"CORE"`
	HugePages []struct {
		Size  string `xml:"SIZE"`
		Pages string `xml:"PAGES"`
	} `xml:"HUGEPAGE"`
}

// ParseNode reads the answer of one.host.info, or of onehost show -x.
//
// Totals are those of the hardware, before any reservation. A host does not
// give its sockets, vendor, NUMA distances or migration support, so those stay
// unknown, as does everything on a host that has not been monitored yet.
func ParseNode(data []byte) (nodeinfo.Info, error) {
	var host hostXML
	if err := xmldoc.Decode(data, "HOST", &host); err != nil {
		return nodeinfo.Info{}, err
	}
	info := nodeinfo.Info{
		ID: strings.TrimSpace(host.ID), Name: strings.TrimSpace(host.Name),
		Arch: cpu.NormalizeArch(strings.TrimSpace(host.Arch)), Model: strings.TrimSpace(host.Model), Brand: strings.TrimSpace(host.Brand),
	}
	if info.ID+info.Name+info.Arch+host.TotalCPU == "" && host.Nodes == nil {
		return nodeinfo.Info{}, errors.New("<HOST> describes no host: it has no ID, NAME, HOST_SHARE or TEMPLATE")
	}
	info.Features = hosts.Features(strings.Fields(strings.ReplaceAll(host.Features, ",", " ")))
	info.FeaturesComplete = info.Features != nil
	info.Models = hosts.UsableModels(strings.Fields(host.Models))

	r := &hostReader{seen: map[int]bool{}}
	info.MemoryBytes = r.bytes("HOST_SHARE/TOTAL_MEM", host.TotalMem)
	for _, node := range host.Nodes {
		info.Topology = append(info.Topology, r.cell(node))
	}
	slices.SortFunc(info.Topology, func(a, b nodeinfo.Cell) int { return cmp.Compare(a.ID, b.ID) })
	info.TotalCores, info.Threads = vcpus.IfSet(r.cores), vcpus.IfSet(r.threads)
	hundredths := r.number("HOST_SHARE/TOTAL_CPU", cmp.Or(strings.TrimSpace(host.TotalCPU), "0"), math.MaxInt32)
	info.LogicalCPUs = vcpus.IfSet(cmp.Or(int(hundredths/100), len(r.seen)))
	if r.err != nil {
		return nodeinfo.Info{}, r.err
	}
	return info, nil
}

// hostReader counts what it reads, and keeps the first error.
type hostReader struct {
	seen           map[int]bool // logical CPUs
	cores, threads int
	err            error
}

func (r *hostReader) fail(path string, cause error) {
	if r.err == nil && cause != nil {
		r.err = fmt.Errorf("/HOST/%s: %w", path, cause)
	}
}

func (r *hostReader) number(path, text string, limit int64) int64 {
	n, err := strconv.ParseInt(strings.TrimSpace(text), 10, 64)
	if err != nil || n < 0 || n > limit {
		r.fail(path, fmt.Errorf("%.40q is not a whole number from 0 to %d", text, limit))
		return 0
	}
	return n
}

func (r *hostReader) id(path, text string) int { return int(r.number(path, text, math.MaxInt32)) }

// bytes reads KiB. The server writes 0 for what it has not measured.
func (r *hostReader) bytes(path, text string) *int64 {
	kibibytes := r.number(path, cmp.Or(strings.TrimSpace(text), "0"), math.MaxInt64>>10)
	if kibibytes == 0 {
		return nil
	}
	return new(kibibytes << 10)
}

const nodePath = "HOST_SHARE/NUMA_NODES/NODE/"

func (r *hostReader) cell(node numaNodeXML) nodeinfo.Cell {
	cell := nodeinfo.Cell{ID: r.id(nodePath+"NODE_ID", node.ID), MemoryBytes: r.bytes(nodePath+"MEMORY/TOTAL", node.Memory)}
	for _, pool := range node.HugePages {
		if size := r.bytes(nodePath+"HUGEPAGE/SIZE", pool.Size); size != nil {
			count := r.number(nodePath+"HUGEPAGE/PAGES", pool.Pages, math.MaxInt64)
			cell.HugePages = append(cell.HugePages, nodeinfo.HugePages{SizeBytes: *size, Count: count})
		}
	}
	for _, core := range node.Cores {
		cell.CPUs = append(cell.CPUs, r.core(r.id(nodePath+"CORE/ID", core.ID), core.CPUs)...)
	}
	slices.SortFunc(cell.CPUs, func(a, b nodeinfo.CPU) int { return cmp.Compare(a.ID, b.ID) })
	return cell
}

// core reads cpu:vm pairs, in which a shared CPU comes once for each VM.
func (r *hostReader) core(id int, pairs string) []nodeinfo.CPU {
	const path = nodePath + "CORE/CPUS"
	var ids []int
	for pair := range strings.SplitSeq(pairs, ",") {
		logical, _, _ := strings.Cut(pair, ":")
		ids = append(ids, r.id(path, logical))
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	siblings, err := cpu.NewSet(ids...)
	r.fail(path, err)
	r.cores, r.threads = r.cores+1, max(r.threads, len(ids))

	cpus := make([]nodeinfo.CPU, len(ids))
	for i, logical := range ids {
		if r.seen[logical] {
			r.fail(path, fmt.Errorf("CPU %d is in two cores", logical))
		}
		r.seen[logical] = true
		cpus[i] = nodeinfo.CPU{ID: logical, CoreID: new(id), Siblings: siblings}
	}
	return cpus
}
