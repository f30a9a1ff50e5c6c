// Command nodeinfo describes a virtualization host, finds what several hosts have
// in common, checks a guest's CPU against them, or places guests on them.
// Without a file it reads a sample. Run it with -h for its flags.
package main

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/examples/internal/program"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform"
)

//go:embed sample/capabilities.xml
var sample []byte

type options struct {
	JSON     bool     `help:"print JSON"`
	Platform string   `default:"libvirt" help:"libvirt, proxmox, opennebula, kubevirt or harvester"`
	CPUMap   string   `arg:"--cpu-map" help:"libvirt's cpu_map directory, to complete x86 flags"`
	Domcaps  []string `arg:"separate" help:"a file from virsh domcapabilities, once for each host"`
	Check    string   `help:"a JSON file with a guest's CPU, to check on each host"`
	Place    string   `help:"a JSON file with a list of guests, to place on the hosts"`
	Strict   bool     `help:"exit with 2 if a guest of -check or -place cannot run"`
	Reserved *cpu.Set `help:"for -place, the CPUs that each host keeps in place of its first core"`
	Taken    *cpu.Set `help:"for -place, the CPUs that are in use on each host"`
	Files    []string `arg:"positional" help:"a host's description, such as the output of virsh capabilities"`
}

// statusCannotRun is for -strict. Without it, a guest that cannot run is a result like any other.
const statusCannotRun = 2

func main() { os.Exit(program.Run("nodeinfo", &options{}, os.Args[1:], os.Stdout, os.Stderr)) }

func (o *options) Execute(result *program.Result) error {
	hosts, err := o.loadHosts(result)
	switch {
	case err != nil:
		return err
	case o.Check != "":
		return o.check(hosts, result)
	case o.Place != "":
		return o.place(hosts, result)
	case len(hosts) > 1:
		return o.baseline(hosts, result)
	}
	return o.print(result, hosts[0], summary(hosts[0]))
}

// print makes the value the output with -json, and the text otherwise.
func (o *options) print(result *program.Result, value any, text string) error {
	if o.JSON {
		return result.SetJSON(value)
	}
	result.Output = text
	return nil
}

func (o *options) validate() error {
	switch {
	case o.Check != "" && o.Place != "":
		return errors.New("choose one of -check and -place")
	case o.Strict && o.Check == "" && o.Place == "":
		return errors.New("-strict needs -check or -place")
	case o.Place == "" && cmp.Or(o.Reserved, o.Taken) != nil:
		return errors.New("-reserved and -taken need -place")
	case o.Platform != "libvirt" && (o.CPUMap != "" || len(o.Domcaps) > 0):
		return errors.New("-cpu-map and -domcaps are for -platform libvirt only")
	case o.Platform != "libvirt" && len(o.Files) == 0:
		return errors.New("this platform needs a FILE: the sample is libvirt's")
	case len(o.Domcaps) > 0 && len(o.Domcaps) != max(len(o.Files), 1):
		return errors.New("give -domcaps once for each FILE, in the same order")
	}
	return nil
}

// loadHosts names each of several hosts after its file.
func (o *options) loadHosts(result *program.Result) (hosts []nodeinfo.Info, err error) {
	source, err := platform.Named(o.Platform)
	if err = cmp.Or(err, o.validate()); err != nil {
		return nil, err
	}
	var cpuMap *nodeinfo.CPUMap
	if o.CPUMap != "" {
		if cpuMap, err = nodeinfo.LoadCPUMap(os.DirFS(o.CPUMap)); err != nil {
			return nil, fmt.Errorf("%s: %w", o.CPUMap, err)
		}
	}
	read := func(file string) (nodeinfo.Info, error) { return program.ParseFile(file, source.ParseNode) }
	if len(o.Files) == 0 {
		o.Files, read = []string{"the sample"}, func(string) (nodeinfo.Info, error) { return nodeinfo.Parse(sample) }
	}
	for n, file := range o.Files {
		host, err := read(file)
		if err == nil && len(o.Domcaps) > 0 {
			host, err = program.ParseFile(o.Domcaps[n], host.WithDomainCapabilities)
		}
		if err != nil {
			return nil, err
		}
		if host = host.WithCPUMap(cpuMap); cpuMap != nil && !host.FeaturesComplete {
			result.Warn("%s: the CPU map has no x86 model for it, so its flags stay incomplete", file)
		}
		if host.CountsFromSummary {
			result.Warn("%s: sockets, cores and threads come from libvirt's summary, which is often wrong", file)
		}
		if len(o.Files) > 1 {
			host.Name = file
		}
		hosts = append(hosts, host)
	}
	return hosts, nil
}

func (o *options) baseline(hosts []nodeinfo.Info, result *program.Result) error {
	common, err := nodeinfo.Baseline(hosts...)
	if err != nil {
		return err
	}
	if !common.FeaturesComplete {
		result.Warn("the hosts may share more flags; for libvirt on x86, add -cpu-map /usr/share/libvirt/cpu_map")
	}
	if common.Arch == "" || common.Vendor == "" {
		result.Warn("not every host states its architecture and vendor; guests migrate only if those match")
	}
	return o.print(result, common, baselineSummary(common))
}

// hostFinding names the host when there are several.
type hostFinding struct {
	Host string `json:"host,omitempty"`
	nodeinfo.Finding
}

func (o *options) check(hosts []nodeinfo.Info, result *program.Result) error {
	spec, err := program.ParseFile(o.Check, parseSpec)
	if err != nil {
		return err
	}
	all, text := []hostFinding{}, ""
	for _, host := range hosts {
		if len(hosts) == 1 {
			host.Name = ""
		}
		prefix := strings.TrimPrefix(host.Name+": ", ": ")
		findings := host.Check(spec)
		if len(findings) == 0 {
			text += prefix + "ok: every check passed\n"
		}
		for _, finding := range findings {
			all = append(all, hostFinding{host.Name, finding})
			text += prefix + finding.String() + "\n"
			if o.Strict && finding.Severity == nodeinfo.SeverityError {
				result.Status = statusCannotRun
			}
		}
	}
	return o.print(result, all, text)
}

func parseSpec(data []byte) (cpu.Spec, error) {
	spec, err := cpu.Parse(data)
	if err != nil {
		return cpu.Spec{}, err
	}
	// An empty spec passes every check, which a failed export or lookup must not.
	if !bytes.ContainsRune(data, '{') {
		return cpu.Spec{}, errors.New(`the file is empty or null; want a guest's CPU, such as {"vcpus": 4}`)
	}
	return spec, spec.Validate()
}
