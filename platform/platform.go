// Package platform finds a platform by its name, for a program that takes the
// name from its user. A provider for one platform imports that platform's own
// package instead, and compiles none of the others.
package platform

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/platform/kubevirtattr"
	"github.com/computekit/computekit/platform/libvirtattr"
	"github.com/computekit/computekit/platform/opennebulaattr"
	"github.com/computekit/computekit/platform/preset"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

var table = map[string]Platform{
	"libvirt":         from(libvirtattr.Platform(), nodeinfo.Parse),
	"opennebula":      from(opennebulaattr.Platform(), opennebulaattr.ParseNode),
	"proxmox":         from(proxmoxattr.Platform(), proxmoxattr.ParseNode),
	"kubevirt":        from(kubevirtattr.KubeVirt.Platform(), kubevirtattr.ParseNode),
	"harvester":       from(kubevirtattr.Harvester.Platform(), kubevirtattr.ParseNode),
	"foreman":         from(foremanattr.Generic.Platform(), noForemanNode),
	"foreman-vsphere": from(foremanattr.VSphere.Platform(), noForemanNode),
	"foreman-libvirt": from(foremanattr.Libvirt.Platform(), noForemanNode),
	"foreman-proxmox": from(foremanattr.Proxmox.Platform(), noForemanNode),
}

func noForemanNode([]byte) (nodeinfo.Info, error) {
	return nodeinfo.Info{}, errors.New("Foreman does not describe its hypervisors; ask one directly") //nolint:staticcheck // a name
}

// Platform reads and writes one platform's documents. Get one from [Named].
// The zero Platform is plain JSON, with no rules, guests or hosts.
type Platform struct {
	// Rules is the platform's preset.
	Rules computeattr.Rules
	// CPU says which CPU settings the platform has.
	CPU cpu.Platform
	// DecodeMemory and EncodeMemory read and write a guest's memory, in bytes.
	DecodeMemory func(computeattr.Blob) (int64, error)
	EncodeMemory func(computeattr.Blob, int64) (computeattr.Blob, error)

	parse     func([]byte) (computeattr.Blob, error)
	format    func(computeattr.Blob) (string, error)
	parseNode func([]byte) (nodeinfo.Info, error)
}

// from leaves out the requests, whose type differs by platform.
func from[Request any](p preset.Platform[Request], parseNode func([]byte) (nodeinfo.Info, error)) Platform {
	return Platform{
		Rules: p.Rules, CPU: p.CPU, DecodeMemory: p.DecodeMemory, EncodeMemory: p.EncodeMemory,
		parse: p.Parse, format: p.Format, parseNode: parseNode,
	}
}

// Names returns the names that [Named] knows, sorted.
func Names() []string { return slices.Sorted(maps.Keys(table)) }

// Named returns the platform with one of the [Names]. The empty name gives the
// zero Platform.
func Named(name string) (Platform, error) {
	found, ok := table[name]
	if !ok && name != "" {
		return Platform{}, fmt.Errorf("unknown platform %q; choose from %s", name, strings.Join(Names(), ", "))
	}
	return found, nil
}

// Parse reads a guest's document, as the API returns it or as a person saves it.
func (p Platform) Parse(data []byte) (computeattr.Blob, error) {
	if p.parse == nil {
		return computeattr.Parse(data)
	}
	return p.parse(data)
}

// Format writes a guest's document in the platform's own syntax, secrets included.
func (p Platform) Format(doc computeattr.Blob) (string, error) {
	if p.format == nil {
		return preset.FormatJSON(doc)
	}
	return p.format(doc)
}

// ParseNode reads the platform's description of a host.
func (p Platform) ParseNode(data []byte) (nodeinfo.Info, error) {
	if p.parseNode == nil {
		return nodeinfo.Info{}, errors.New("name the platform that wrote this description of a host")
	}
	return p.parseNode(data)
}
