package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/platform/kubevirtattr"
	"github.com/computekit/computekit/platform/libvirtattr"
	"github.com/computekit/computekit/platform/opennebulaattr"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

// guest is what a document says, and is what the program prints.
type guest struct {
	Set         cpu.Spec `json:"set"`
	Effective   cpu.Spec `json:"effective"`
	MemoryBytes int64    `json:"memory_bytes"` // 0 if the document does not say
	doubts      doubts
}

// platform hides the type of a platform's documents.
type platform interface {
	read(data []byte) (guest, []cpu.Warning, error)
	write(spec cpu.Spec, memoryBytes int64) (string, error)
}

var platforms = map[string]platform{
	"libvirt": codec[*libvirtxml.Domain]{
		libvirtattr.CPU(), libvirtattr.Parse, (*libvirtxml.Domain).Marshal,
		libvirtattr.DecodeCPU, libvirtattr.EncodeCPU, libvirtattr.DecodeMemory, libvirtattr.EncodeMemory, libvirtDoubts,
	},
	"opennebula": codec[computeattr.Blob]{
		opennebulaattr.CPU(), opennebulaattr.Parse, opennebulaattr.Format,
		opennebulaattr.DecodeCPU, opennebulaattr.EncodeCPU, opennebulaattr.DecodeMemory, opennebulaattr.EncodeMemory, opennebulaDoubts,
	},
	"proxmox": codec[computeattr.Blob]{
		proxmoxattr.CPU(), proxmoxattr.Parse, indented[computeattr.Blob],
		proxmoxattr.DecodeCPU, proxmoxattr.EncodeCPU, proxmoxattr.DecodeMemory, proxmoxattr.EncodeMemory, proxmoxDoubts,
	},
	"kubevirt":        ofFlavor(kubevirtattr.KubeVirt, kubevirtDoubts),
	"harvester":       ofFlavor(kubevirtattr.Harvester, kubevirtDoubts),
	"foreman":         ofFlavor(foremanattr.Generic, foremanDoubts), // which answers with the flavors to choose from
	"foreman-vsphere": ofFlavor(foremanattr.VSphere, foremanDoubts),
	"foreman-libvirt": ofFlavor(foremanattr.Libvirt, foremanDoubts),
	"foreman-proxmox": ofFlavor(foremanattr.Proxmox, foremanDoubts),
}

func platformNames() string { return strings.Join(slices.Sorted(maps.Keys(platforms)), ", ") }

func platformNamed(name string) (platform, error) {
	found, ok := platforms[name]
	if !ok {
		return nil, fmt.Errorf("unknown platform %q; choose from %s", name, platformNames())
	}
	return found, nil
}

// flavor is one variant of a platform whose documents are JSON.
type flavor interface {
	CPU() cpu.Platform
	DecodeCPU(computeattr.Blob) (cpu.Spec, error)
	EncodeCPU(computeattr.Blob, cpu.Spec) (computeattr.Blob, error)
	DecodeMemory(computeattr.Blob) (int64, error)
	EncodeMemory(computeattr.Blob, int64) (computeattr.Blob, error)
}

func ofFlavor[F flavor](f F, doubtsOf func(F) func(computeattr.Blob, guest) doubts) platform {
	return codec[computeattr.Blob]{f.CPU(), computeattr.Parse, indented[computeattr.Blob], f.DecodeCPU, f.EncodeCPU, f.DecodeMemory, f.EncodeMemory, doubtsOf(f)}
}

// codec is the functions that every platform's package has.
type codec[Doc any] struct {
	cpu          cpu.Platform
	parse        func([]byte) (Doc, error)
	format       func(Doc) (string, error)
	decodeCPU    func(Doc) (cpu.Spec, error)
	encodeCPU    func(Doc, cpu.Spec) (Doc, error)
	decodeMemory func(Doc) (int64, error)
	encodeMemory func(Doc, int64) (Doc, error)
	doubts       func(Doc, guest) doubts
}

func (c codec[Doc]) read(data []byte) (guest, []cpu.Warning, error) {
	doc, err := c.parse(data)
	if err != nil {
		return guest{}, nil, err
	}
	set, err := c.decodeCPU(doc)
	if err != nil {
		return guest{}, nil, err
	}
	warnings, cpuErr := c.cpu.Validate(set)
	memory, memoryErr := c.decodeMemory(doc)
	if err := errors.Join(cpuErr, memoryErr); err != nil {
		return guest{}, warnings, err
	}
	effective, err := c.cpu.Effective(set)
	if err != nil {
		return guest{}, warnings, err
	}
	found := guest{Set: set, Effective: effective, MemoryBytes: memory}
	found.doubts = c.doubts(doc, found)
	return found, warnings, nil
}

func (c codec[Doc]) write(spec cpu.Spec, memoryBytes int64) (string, error) {
	var empty Doc
	doc, err := c.encodeCPU(empty, spec)
	if err != nil {
		return "", err
	}
	if memoryBytes != 0 {
		if doc, err = c.encodeMemory(doc, memoryBytes); err != nil {
			return "", fmt.Errorf("memory: %w", err)
		}
	}
	text, err := c.format(doc)
	return strings.TrimSuffix(text, "\n"), err
}
