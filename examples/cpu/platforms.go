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
}

// platform hides the type of a platform's documents.
type platform interface {
	read(data []byte) (guest, []cpu.Warning, error)
	write(spec cpu.Spec, memoryBytes int64) (string, error)
}

var platforms = map[string]platform{
	"libvirt": codec[*libvirtxml.Domain]{
		libvirtattr.CPU(), libvirtattr.Parse, (*libvirtxml.Domain).Marshal,
		libvirtattr.DecodeCPU, libvirtattr.EncodeCPU, libvirtattr.DecodeMemory, libvirtattr.EncodeMemory,
	},
	"opennebula": codec[computeattr.Blob]{
		opennebulaattr.CPU(), opennebulaattr.Parse, opennebulaattr.Format,
		opennebulaattr.DecodeCPU, opennebulaattr.EncodeCPU, opennebulaattr.DecodeMemory, opennebulaattr.EncodeMemory,
	},
	"proxmox": codec[computeattr.Blob]{
		proxmoxattr.CPU(), computeattr.Parse, indented[computeattr.Blob],
		proxmoxattr.DecodeCPU, proxmoxattr.EncodeCPU, proxmoxattr.DecodeMemory, proxmoxattr.EncodeMemory,
	},
	"kubevirt":        ofFlavor(kubevirtattr.KubeVirt),
	"harvester":       ofFlavor(kubevirtattr.Harvester),
	"foreman":         ofFlavor(foremanattr.Generic), // which answers with the flavors to choose from
	"foreman-vsphere": ofFlavor(foremanattr.VSphere),
	"foreman-libvirt": ofFlavor(foremanattr.Libvirt),
	"foreman-proxmox": ofFlavor(foremanattr.Proxmox),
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

func ofFlavor(f flavor) platform {
	return codec[computeattr.Blob]{f.CPU(), computeattr.Parse, indented[computeattr.Blob], f.DecodeCPU, f.EncodeCPU, f.DecodeMemory, f.EncodeMemory}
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
	return guest{Set: set, Effective: effective, MemoryBytes: memory}, warnings, err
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
