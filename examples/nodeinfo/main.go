// Command nodeinfo describes a virtualization host, finds what several hosts have
// in common, checks a guest's CPU against them, or places guests on them.
//
//	nodeinfo [-json] [-platform NAME] [-cpu-map DIR] [-domcaps FILE] [-check SPEC.json [-strict] | -place GUESTS.json] FILE...
//
// Without a FILE it runs on an embedded sample.
package main

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/examples/internal/program"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform"
)

//go:embed sample/capabilities.xml
var sample []byte

const libvirt = "libvirt"

type options struct {
	JSON     bool     `help:"print JSON"`
	Platform string   `placeholder:"NAME" default:"libvirt" help:"the platform that wrote the files: libvirt, proxmox, opennebula, kubevirt or harvester"`
	CPUMap   string   `arg:"--cpu-map" placeholder:"DIR" help:"libvirt's cpu_map directory, to complete x86 flags"`
	Domcaps  []string `arg:"separate" placeholder:"FILE" help:"the output of virsh domcapabilities; give it once for each host, in order"`
	Check    string   `placeholder:"FILE" help:"a guest's CPU in JSON, to check on each host"`
	Place    string   `placeholder:"FILE" help:"a JSON list of guests, to place on the hosts"`
	Strict   bool     `help:"exit with 2 if -check finds an error, or a guest of -place does not fit"`
	Reserved *cpu.Set `placeholder:"CPUS" help:"for -place, the CPUs that each host keeps in place of its first core"`
	Taken    *cpu.Set `placeholder:"CPUS" help:"for -place, the CPUs that are in use on each host"`
	Files    []string `arg:"positional" placeholder:"FILE" help:"a host's description, such as the output of virsh capabilities"`
}

// statusCannotRun is for -strict. Without it, a guest that cannot run is a result like any other.
const statusCannotRun = 2

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

func run(args []string, stdout, stderr io.Writer) int {
	return program.Run("nodeinfo", &options{}, args, stdout, stderr)
}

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
	case o.Platform != libvirt && (o.CPUMap != "" || len(o.Domcaps) > 0):
		return errors.New("-cpu-map and -domcaps are for -platform libvirt only")
	case o.Platform != libvirt && len(o.Files) == 0:
		return fmt.Errorf("-platform %s needs a FILE: the embedded sample is libvirt's", o.Platform)
	case len(o.Domcaps) > 0 && len(o.Domcaps) != max(len(o.Files), 1):
		return errors.New("domain capabilities describe one host: give -domcaps once for each FILE, in the same order")
	}
	return nil
}

// loadHosts names each of several hosts after its file.
func (o *options) loadHosts(result *program.Result) ([]nodeinfo.Info, error) {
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
	hosts := make([]nodeinfo.Info, max(len(o.Files), 1))
	for n, host := range hosts {
		if len(o.Files) == 0 {
			host, err = nodeinfo.Parse(sample)
		} else {
			host, err = program.ParseFile(o.Files[n], source.ParseNode)
		}
		if err == nil && len(o.Domcaps) > 0 {
			host, err = program.ParseFile(o.Domcaps[n], host.WithDomainCapabilities)
		}
		if err != nil {
			return nil, err
		}
		if host = host.WithCPUMap(cpuMap); cpuMap != nil && needsCPUMap(host) {
			result.Warn("%s: the host names no model that the CPU map has, so its flags stay incomplete", o.fileName(n))
		}
		if host.CountsFromSummary {
			result.Warn("%s: the document does not place each CPU, so sockets, cores and threads come from libvirt's summary", o.fileName(n))
		}
		if len(hosts) > 1 {
			host.Name = o.Files[n]
		}
		hosts[n] = host
	}
	return hosts, nil
}

func (o *options) fileName(n int) string {
	if len(o.Files) == 0 {
		return "the sample"
	}
	return o.Files[n]
}

func needsCPUMap(host nodeinfo.Info) bool {
	return !host.FeaturesComplete && (host.Arch == "x86_64" || host.Arch == "i686")
}

func (o *options) baseline(hosts []nodeinfo.Info, result *program.Result) error {
	common, err := nodeinfo.Baseline(hosts...)
	if err != nil {
		return err
	}
	for _, host := range hosts {
		var hint string
		if o.Platform == libvirt && o.CPUMap == "" && needsCPUMap(host) {
			hint = "; add -cpu-map /usr/share/libvirt/cpu_map"
		}
		if !host.FeaturesComplete {
			result.Warn("%s: its list of flags is incomplete, so the hosts may share more than this baseline%s", host.Name, hint)
		}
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
		var name, prefix string
		if len(hosts) > 1 {
			name, prefix = host.Name, host.Name+": "
		}
		findings := host.Check(spec)
		if len(findings) == 0 {
			text += prefix + "ok: every check passed\n"
		}
		for _, finding := range findings {
			all = append(all, hostFinding{name, finding})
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
