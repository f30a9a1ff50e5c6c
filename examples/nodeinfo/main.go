// Command nodeinfo describes a virtualization host, finds what several hosts have
// in common, checks a guest's CPU against them, or places guests on them.
//
//	nodeinfo [-json] [-platform NAME] [-cpu-map DIR] [-domcaps FILE] [-check SPEC.json [-strict] | -place GUESTS.json] FILE...
//
// Without a FILE it runs on an embedded sample.
package main

import (
	"bytes"
	"errors"
	"io"
	"os"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/examples/internal/program"
	"github.com/computekit/computekit/nodeinfo"
)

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
	case o.JSON:
		return result.SetJSON(hosts[0])
	}
	result.Output = summary(hosts[0])
	return nil
}

func (o *options) baseline(hosts []nodeinfo.Info, result *program.Result) error {
	common, err := nodeinfo.Baseline(hosts...)
	if err != nil {
		return err
	}
	for _, host := range hosts {
		if !host.FeaturesComplete {
			result.Warn("%s: its list of flags is incomplete, so the hosts may share more than this baseline%s", host.Name, o.cpuMapHint(host))
		}
	}
	if common.Arch == "" || common.Vendor == "" {
		result.Warn("not every host states its architecture and vendor; guests migrate only if those match")
	}
	if o.JSON {
		return result.SetJSON(common)
	}
	result.Output = baselineSummary(common)
	return nil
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
	all := []hostFinding{}
	for _, host := range hosts {
		var name, prefix string
		if len(hosts) > 1 {
			name, prefix = host.Name, host.Name+": "
		}
		findings := host.Check(spec)
		if len(findings) == 0 {
			result.Output += prefix + "ok: every check passed\n"
		}
		for _, finding := range findings {
			all = append(all, hostFinding{name, finding})
			result.Output += prefix + finding.String() + "\n"
			if o.Strict && finding.Severity == nodeinfo.SeverityError {
				result.Status = statusCannotRun
			}
		}
	}
	if o.JSON {
		return result.SetJSON(all)
	}
	return nil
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
