package main

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform"
)

//go:embed sample/capabilities.xml
var sample []byte

const libvirt = "libvirt"

// maxRead is just over the largest document that any parser takes, so that an
// endless file gets the parser's refusal.
const maxRead = 64<<20 + 1

func (o options) validate() error {
	switch {
	case o.strict && o.check == "":
		return errors.New("-strict needs -check")
	case o.platform != libvirt && (o.cpuMap != "" || len(o.domcaps) > 0):
		return errors.New("-cpu-map and -domcaps are for -platform libvirt only")
	case o.platform != libvirt && len(o.files) == 0:
		return fmt.Errorf("-platform %s needs a FILE: the embedded sample is libvirt's", o.platform)
	case len(o.domcaps) > 0 && len(o.domcaps) != max(len(o.files), 1):
		return errors.New("domain capabilities describe one host: give -domcaps once for each FILE, in the same order")
	}
	return nil
}

func loadHosts(opts options, warn func(string)) ([]nodeinfo.Info, error) {
	source, err := platform.Named(opts.platform)
	if err == nil {
		err = opts.validate()
	}
	if err != nil {
		return nil, err
	}
	var cpuMap *nodeinfo.CPUMap
	if opts.cpuMap != "" {
		if cpuMap, err = nodeinfo.LoadCPUMap(os.DirFS(opts.cpuMap)); err != nil {
			return nil, fmt.Errorf("%s: %w", opts.cpuMap, err)
		}
	}

	hosts := make([]nodeinfo.Info, max(len(opts.files), 1))
	for n := range hosts {
		name, host, err := opts.parseHost(source, n)
		if err == nil && len(opts.domcaps) > 0 {
			host, err = parseFile(opts.domcaps[n], host.WithDomainCapabilities)
		}
		if err != nil {
			return nil, err
		}
		if cpuMap != nil {
			if host = host.WithCPUMap(cpuMap); isX86(host) && !host.FeaturesComplete {
				warn(name + ": the host names no model that the CPU map has, so its flags stay incomplete")
			}
		}
		if host.CountsFromSummary {
			warn(name + ": the document does not place each CPU, so sockets, cores and threads come from libvirt's summary")
		}
		hosts[n] = host
	}
	return hosts, nil
}

func (o options) parseHost(source platform.Platform, n int) (name string, host nodeinfo.Info, err error) {
	if len(o.files) == 0 {
		host, err = nodeinfo.Parse(sample)
		return "the sample", host, err
	}
	host, err = parseFile(o.files[n], source.ParseNode)
	return o.files[n], host, err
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

func parseFile[T any](path string, parse func([]byte) (T, error)) (result T, err error) {
	file, err := os.Open(path)
	if err != nil {
		return result, err
	}
	data, err := io.ReadAll(io.LimitReader(file, maxRead))
	if err = errors.Join(err, file.Close()); err != nil {
		return result, err
	}
	if result, err = parse(data); err != nil {
		return result, fmt.Errorf("%s: %w", path, err)
	}
	return result, nil
}

func cpuMapHint(opts options, host nodeinfo.Info) string {
	if opts.platform == libvirt && opts.cpuMap == "" && isX86(host) {
		return "; add -cpu-map /usr/share/libvirt/cpu_map"
	}
	return ""
}

func isX86(host nodeinfo.Info) bool { return host.Arch == "x86_64" || host.Arch == "i686" }
