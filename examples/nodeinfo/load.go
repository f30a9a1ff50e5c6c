package main

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"

	"github.com/computekit/computekit/examples/internal/program"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform"
)

//go:embed sample/capabilities.xml
var sample []byte

const libvirt = "libvirt"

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
	for n := range hosts {
		name, host, err := o.parseHost(source, n)
		if err == nil && len(o.Domcaps) > 0 {
			host, err = program.ParseFile(o.Domcaps[n], host.WithDomainCapabilities)
		}
		if err != nil {
			return nil, err
		}
		if cpuMap != nil {
			if host = host.WithCPUMap(cpuMap); isX86(host) && !host.FeaturesComplete {
				result.Warn("%s: the host names no model that the CPU map has, so its flags stay incomplete", name)
			}
		}
		if host.CountsFromSummary {
			result.Warn("%s: the document does not place each CPU, so sockets, cores and threads come from libvirt's summary", name)
		}
		if len(hosts) > 1 {
			host.Name = name
		}
		hosts[n] = host
	}
	return hosts, nil
}

func (o *options) parseHost(source platform.Platform, n int) (name string, host nodeinfo.Info, err error) {
	if len(o.Files) == 0 {
		host, err = nodeinfo.Parse(sample)
		return "the sample", host, err
	}
	host, err = program.ParseFile(o.Files[n], source.ParseNode)
	return o.Files[n], host, err
}

func (o *options) cpuMapHint(host nodeinfo.Info) string {
	if o.Platform == libvirt && o.CPUMap == "" && isX86(host) {
		return "; add -cpu-map /usr/share/libvirt/cpu_map"
	}
	return ""
}

func isX86(host nodeinfo.Info) bool { return host.Arch == "x86_64" || host.Arch == "i686" }
