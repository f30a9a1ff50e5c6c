package opennebulaattr

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"regexp"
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
	Percent  number        `xml:"HOST_SHARE>TOTAL_CPU"`
	KiB      number        `xml:"HOST_SHARE>TOTAL_MEM"`
	Nodes    []numaNodeXML `xml:"HOST_SHARE>NUMA_NODES>NODE"`
	Arch     string        `xml:"TEMPLATE>ARCH"`
	Brand    string        `xml:"TEMPLATE>MODELNAME"`
	Model    string        `xml:"TEMPLATE>KVM_CPU_MODEL"`
	Models   string        `xml:"TEMPLATE>KVM_CPU_MODELS"`
	Features string        `xml:"TEMPLATE>KVM_CPU_FEATURES"`
}

type numaNodeXML struct {
	ID    *number `xml:"NODE_ID"`
	KiB   number  `xml:"MEMORY>TOTAL"`
	Cores []struct {
		ID   *number `xml:"ID"`
		CPUs string  `xml:"CPUS"`
	} `xml:"CORE"`
	HugePages []struct {
		KiB   number `xml:"SIZE"`
		Count number `xml:"PAGES"`
	} `xml:"HUGEPAGE"`
}

// number is small enough to be turned from KiB into bytes. The server writes 0 for what it has not measured.
type number int64

func (n *number) UnmarshalXML(d *xml.Decoder, start xml.StartElement) error {
	var text string
	if err := d.DecodeElement(&text, &start); err != nil {
		return err
	}
	value, err := strconv.ParseUint(cmp.Or(strings.TrimSpace(text), "0"), 10, 53)
	if err != nil {
		return fmt.Errorf("<%s>: %.40q is not a whole number below 2^53", start.Name.Local, text)
	}
	*n = number(value)
	return nil
}

func (n number) bytes() int64 { return int64(n) << 10 }

// vmOnCPU matches the second half of each cpu:vm pair in a core's CPUS.
var vmOnCPU = regexp.MustCompile(`:[^,]*`)

// ParseNode reads the answer of one.host.info, or of onehost show -x.
//
// Totals are those of the hardware, before any reservation. A host does not give its sockets, vendor, NUMA
// distances or migration support, so those stay unknown, as does everything before the host is monitored.
func ParseNode(data []byte) (nodeinfo.Info, error) {
	var host hostXML
	if err := xmldoc.Decode(data, "HOST", &host); err != nil {
		return nodeinfo.Info{}, err
	}
	info := nodeinfo.Info{
		ID: strings.TrimSpace(host.ID), Name: strings.TrimSpace(host.Name), Arch: cpu.NormalizeArch(strings.TrimSpace(host.Arch)),
		Model: strings.TrimSpace(host.Model), Brand: strings.TrimSpace(host.Brand), MemoryBytes: vcpus.IfSet(host.KiB.bytes()),
		Features: hosts.Features(strings.Fields(strings.ReplaceAll(host.Features, ",", " "))),
		Models:   hosts.UsableModels(strings.Fields(host.Models)),
	}
	if info.ID+info.Name+info.Arch == "" && host.Percent == 0 && host.Nodes == nil {
		return nodeinfo.Info{}, errors.New("<HOST> describes no host: it has no ID, NAME, HOST_SHARE or TEMPLATE")
	}
	counted := tally{cpus: map[int]bool{}}
	for _, node := range host.Nodes {
		cell, err := node.cell(&counted)
		if err != nil {
			return nodeinfo.Info{}, err
		}
		info.Topology = append(info.Topology, cell)
	}
	slices.SortFunc(info.Topology, func(a, b nodeinfo.Cell) int { return a.ID - b.ID })
	info.TotalCores, info.Threads = vcpus.IfSet(counted.cores), vcpus.IfSet(counted.threads)
	info.LogicalCPUs = vcpus.IfSet(cmp.Or(int(host.Percent/100), len(counted.cpus)))
	info.FeaturesComplete = info.Features != nil
	return info, nil
}

// tally is what the nodes so far have.
type tally struct {
	cpus           map[int]bool
	cores, threads int
}

func (node numaNodeXML) cell(counted *tally) (cell nodeinfo.Cell, err error) {
	if node.ID == nil {
		return cell, errors.New("a <NODE> has no NODE_ID")
	}
	cell.ID, cell.MemoryBytes = int(*node.ID), vcpus.IfSet(node.KiB.bytes())
	for _, pool := range node.HugePages {
		if pool.KiB != 0 {
			cell.HugePages = append(cell.HugePages, nodeinfo.HugePages{SizeBytes: pool.KiB.bytes(), Count: int64(pool.Count)})
		}
	}
	for _, core := range node.Cores {
		siblings, err := cpu.ParseSet(vmOnCPU.ReplaceAllString(core.CPUs, ""))
		if err != nil || siblings.Len() == 0 || core.ID == nil {
			return cell, fmt.Errorf("a <CORE> of node %d needs an ID, and CPUS such as 0:-1,4:-1", cell.ID)
		}
		counted.cores, counted.threads = counted.cores+1, max(counted.threads, siblings.Len())
		for id := range siblings.All() {
			if counted.cpus[id] {
				return cell, fmt.Errorf("<CPUS>: CPU %d is in two cores", id)
			}
			counted.cpus[id] = true
			cell.CPUs = append(cell.CPUs, nodeinfo.CPU{ID: id, CoreID: new(int(*core.ID)), Siblings: siblings})
		}
	}
	slices.SortFunc(cell.CPUs, func(a, b nodeinfo.CPU) int { return a.ID - b.ID })
	return cell, nil
}
