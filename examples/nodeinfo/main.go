// Command nodeinfo describes a virtualization host, finds what several hosts
// have in common, or checks a guest's CPU against them.
//
//	nodeinfo [-json] [-platform NAME] [-cpu-map DIR] [-domcaps FILE] [-check SPEC.json [-strict]] FILE...
//
// Without a FILE it runs on an embedded sample.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform"
)

const usage = "usage: nodeinfo [-json] [-platform NAME] [-cpu-map DIR] [-domcaps FILE] [-check SPEC.json [-strict]] FILE..."

type options struct {
	json     bool
	platform string
	cpuMap   string
	domcaps  []string
	check    string
	strict   bool
	files    []string
}

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

// errCannotRun comes with a result to print.
var errCannotRun = errors.New("the guest cannot run as specified")

// run returns the exit status. Findings are results, so without -strict even a
// guest that cannot run gives 0.
func run(args []string, stdout, stderr io.Writer) int {
	var warnings []string
	result, err := execute(args, func(warning string) { warnings = append(warnings, warning) })
	status := 0
	if errors.Is(err, errCannotRun) {
		status, err = 2, nil
	}
	if err == nil {
		_, err = io.WriteString(stdout, result)
	}
	if err != nil {
		_, _ = fmt.Fprintln(stderr, "nodeinfo:", err)
		return 1
	}
	for _, warning := range warnings {
		_, _ = fmt.Fprintln(stderr, "warning:", warning)
	}
	return status
}

func execute(args []string, warn func(string)) (string, error) {
	var opts options
	var help strings.Builder
	flags := opts.flagSet(&help)
	// Parsing again after each file lets a flag follow it.
	for len(args) > 0 {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			return help.String(), nil
		} else if err != nil {
			return "", fmt.Errorf("%w\n%s", err, usage)
		}
		if args = flags.Args(); len(args) > 0 {
			opts.files, args = append(opts.files, args[0]), args[1:]
		}
	}

	hosts, err := loadHosts(opts, warn)
	switch {
	case err != nil:
		return "", err
	case opts.check != "":
		return check(opts, hosts)
	case len(hosts) > 1:
		return baseline(opts, hosts, warn)
	case opts.json:
		return toJSON(hosts[0])
	}
	return summary(hosts[0]), nil
}

func (o *options) flagSet(help io.Writer) *flag.FlagSet {
	flags := flag.NewFlagSet("nodeinfo", flag.ContinueOnError)
	flags.SetOutput(help)
	flags.Usage = func() {
		_, _ = fmt.Fprintln(help, usage)
		flags.PrintDefaults()
	}
	flags.BoolVar(&o.json, "json", false, "print JSON")
	flags.StringVar(&o.platform, "platform", libvirt, "the platform that wrote the files: "+strings.Join(platform.Names(), ", ")+"; Foreman describes no host")
	flags.StringVar(&o.cpuMap, "cpu-map", "", "libvirt's cpu_map `directory`, to complete x86 flags")
	flags.Func("domcaps", "a `file` from \"virsh domcapabilities\"; give it once for each host, in order", func(path string) error {
		o.domcaps = append(o.domcaps, path)
		return nil
	})
	flags.StringVar(&o.check, "check", "", "a JSON `file` with a guest's CPU, to check on each host")
	flags.BoolVar(&o.strict, "strict", false, "exit with 2 if -check finds an error")
	return flags
}

func baseline(opts options, hosts []nodeinfo.Info, warn func(string)) (string, error) {
	for n := range hosts {
		hosts[n].Name = opts.files[n]
	}
	common, err := nodeinfo.Baseline(hosts...)
	if err != nil {
		return "", err
	}
	for _, host := range hosts {
		if !host.FeaturesComplete {
			warn(host.Name + ": its list of flags is incomplete, so the hosts may share more than this baseline" + cpuMapHint(opts, host))
		}
	}
	if common.Arch == "" || common.Vendor == "" {
		warn("not every host states its architecture and vendor; guests migrate only if those match")
	}
	if opts.json {
		return toJSON(common)
	}
	return baselineSummary(common), nil
}

// hostFinding names the host when there are several.
type hostFinding struct {
	Host string `json:"host,omitempty"`
	nodeinfo.Finding
}

func check(opts options, hosts []nodeinfo.Info) (string, error) {
	spec, err := parseFile(opts.check, parseSpec)
	if err != nil {
		return "", err
	}
	all := []hostFinding{}
	var lines strings.Builder
	for n, host := range hosts {
		var name, prefix string
		if len(hosts) > 1 {
			name, prefix = opts.files[n], opts.files[n]+": "
		}
		findings := host.Check(spec)
		if len(findings) == 0 {
			lines.WriteString(prefix + "ok: every check passed\n")
		}
		for _, finding := range findings {
			all = append(all, hostFinding{name, finding})
			lines.WriteString(prefix + finding.String() + "\n")
		}
	}
	result := lines.String()
	if opts.json {
		result, err = toJSON(all)
	}
	if err == nil && opts.strict && slices.ContainsFunc(all, func(f hostFinding) bool { return f.Severity == nodeinfo.SeverityError }) {
		err = errCannotRun
	}
	return result, err
}

func toJSON[T nodeinfo.Info | nodeinfo.Common | []hostFinding](result T) (string, error) {
	data, err := json.MarshalIndent(result, "", "  ")
	return string(data) + "\n", err
}
