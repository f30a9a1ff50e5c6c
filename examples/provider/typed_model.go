package main

import "libvirt.org/go/libvirtxml"

// typedDomain is the state of both typed resources. Nil is null.
type typedDomain struct {
	ID         *string         `tfsdk:"id" json:"id"`
	UUID       *string         `tfsdk:"uuid" json:"uuid"`
	Name       string          `tfsdk:"name" json:"name"`
	Running    *bool           `tfsdk:"running" json:"running"`
	Memory     uint            `tfsdk:"memory" json:"memory"`
	MemoryUnit *string         `tfsdk:"memory_unit" json:"memory_unit"`
	VCPUs      *uint           `tfsdk:"vcpus" json:"vcpus"`
	CPU        []typedCPU      `tfsdk:"cpu" json:"cpu"`
	Pins       []typedPin      `tfsdk:"pin" json:"pin"`
	Cells      []typedCell     `tfsdk:"numa_cell" json:"numa_cell"`
	Disks      []typedDisk     `tfsdk:"disk" json:"disk"`
	NICs       []typedNIC      `tfsdk:"nic" json:"nic"`
	Videos     []typedVideo    `tfsdk:"video" json:"video"`
	Graphics   []typedGraphics `tfsdk:"graphics" json:"graphics"`
}

type typedCPU struct {
	Mode  *string `tfsdk:"mode" json:"mode"`
	Model *string `tfsdk:"model" json:"model"`
}

type typedPin struct {
	VCPU   uint   `tfsdk:"vcpu" json:"vcpu"`
	CPUSet string `tfsdk:"cpuset" json:"cpuset"`
}

type typedCell struct {
	ID         uint    `tfsdk:"id" json:"id"`
	CPUs       string  `tfsdk:"cpus" json:"cpus"`
	Memory     uint    `tfsdk:"memory" json:"memory"`
	MemoryUnit *string `tfsdk:"memory_unit" json:"memory_unit"`
}

type typedDisk struct {
	Target string  `tfsdk:"target" json:"target"`
	File   string  `tfsdk:"file" json:"file"`
	Cache  *string `tfsdk:"cache" json:"cache"`
	Bus    *string `tfsdk:"bus" json:"bus"`
}

type typedNIC struct {
	MAC   *string `tfsdk:"mac" json:"mac"`
	Model *string `tfsdk:"model" json:"model"`
}

type typedVideo struct {
	Model string `tfsdk:"model" json:"model"`
	VRAM  *uint  `tfsdk:"vram" json:"vram"`
}

// typedGraphics is a VNC server.
type typedGraphics struct {
	Port   *int    `tfsdk:"port" json:"port"`
	Listen *string `tfsdk:"listen" json:"listen"`
}

func orZero[T any](pointer *T) (v T) {
	if pointer != nil {
		return *pointer
	}
	return v
}

func nullable[T comparable](v T) *T {
	if v == *new(T) {
		return nil
	}
	return &v
}

func (d typedDomain) toXML() *libvirtxml.Domain {
	domain := &libvirtxml.Domain{
		Type: domainType, Name: d.Name, UUID: orZero(d.UUID),
		Memory:  &libvirtxml.DomainMemory{Value: d.Memory, Unit: orZero(d.MemoryUnit)},
		VCPU:    &libvirtxml.DomainVCPU{Value: max(orZero(d.VCPUs), 1)},
		OS:      &libvirtxml.DomainOS{Type: &libvirtxml.DomainOSType{Type: "hvm"}},
		CPU:     &libvirtxml.DomainCPU{},
		CPUTune: &libvirtxml.DomainCPUTune{},
		Devices: d.devices(),
	}
	for _, cpu := range d.CPU {
		if domain.CPU.Mode = orZero(cpu.Mode); orZero(cpu.Model) != "" {
			domain.CPU.Model = &libvirtxml.DomainCPUModel{Value: *cpu.Model}
		}
	}
	for _, pin := range d.Pins {
		domain.CPUTune.VCPUPin = append(domain.CPUTune.VCPUPin, libvirtxml.DomainCPUTuneVCPUPin{VCPU: pin.VCPU, CPUSet: pin.CPUSet})
	}
	var cells []libvirtxml.DomainCell
	for _, cell := range d.Cells {
		cells = append(cells, libvirtxml.DomainCell{ID: &cell.ID, CPUs: cell.CPUs, Memory: cell.Memory, Unit: orZero(cell.MemoryUnit)})
		domain.CPU.Numa = &libvirtxml.DomainNuma{Cell: cells}
	}
	return domain
}

func (d typedDomain) devices() *libvirtxml.DomainDeviceList {
	var devices libvirtxml.DomainDeviceList
	for _, disk := range d.Disks {
		devices.Disks = append(devices.Disks, libvirtxml.DomainDisk{
			Driver: &libvirtxml.DomainDiskDriver{Name: "qemu", Type: "raw", Cache: orZero(disk.Cache)},
			Source: &libvirtxml.DomainDiskSource{File: &libvirtxml.DomainDiskSourceFile{File: disk.File}},
			Target: &libvirtxml.DomainDiskTarget{Dev: disk.Target},
		})
	}
	for _, nic := range d.NICs {
		device := libvirtxml.DomainInterface{Source: &libvirtxml.DomainInterfaceSource{User: &libvirtxml.DomainInterfaceSourceUser{}}}
		if orZero(nic.MAC) != "" {
			device.MAC = &libvirtxml.DomainInterfaceMAC{Address: *nic.MAC}
		}
		if orZero(nic.Model) != "" {
			device.Model = &libvirtxml.DomainInterfaceModel{Type: *nic.Model}
		}
		devices.Interfaces = append(devices.Interfaces, device)
	}
	for _, video := range d.Videos {
		devices.Videos = append(devices.Videos, libvirtxml.DomainVideo{Model: libvirtxml.DomainVideoModel{Type: video.Model, VRam: orZero(video.VRAM)}})
	}
	for _, graphics := range d.Graphics {
		devices.Graphics = append(devices.Graphics, libvirtxml.DomainGraphic{VNC: &libvirtxml.DomainGraphicVNC{Port: orZero(graphics.Port), Listen: orZero(graphics.Listen)}})
	}
	return &devices
}

// typedFromXML is a plain copy, which knows nothing of what the user wrote.
func typedFromXML(domain *libvirtxml.Domain, running bool) typedDomain {
	d := typedDomain{
		ID: &domain.Name, UUID: &domain.UUID, Name: domain.Name, Running: &running,
		Memory: orZero(domain.Memory).Value, MemoryUnit: nullable(orZero(domain.Memory).Unit), VCPUs: nullable(orZero(domain.VCPU).Value),
		CPU: []typedCPU{}, Pins: []typedPin{}, Cells: []typedCell{},
		Disks: []typedDisk{}, NICs: []typedNIC{}, Videos: []typedVideo{}, Graphics: []typedGraphics{},
	}
	if cpu := domain.CPU; cpu != nil {
		d.CPU = append(d.CPU, typedCPU{nullable(cpu.Mode), nullable(orZero(cpu.Model).Value)})
		for _, cell := range orZero(cpu.Numa).Cell {
			d.Cells = append(d.Cells, typedCell{orZero(cell.ID), cell.CPUs, cell.Memory, nullable(cell.Unit)})
		}
	}
	for _, pin := range orZero(domain.CPUTune).VCPUPin {
		d.Pins = append(d.Pins, typedPin{pin.VCPU, pin.CPUSet})
	}
	devices := orZero(domain.Devices)
	for _, disk := range devices.Disks {
		target := orZero(disk.Target)
		d.Disks = append(d.Disks, typedDisk{target.Dev, orZero(orZero(disk.Source).File).File, nullable(orZero(disk.Driver).Cache), nullable(target.Bus)})
	}
	for _, nic := range devices.Interfaces {
		d.NICs = append(d.NICs, typedNIC{nullable(orZero(nic.MAC).Address), nullable(orZero(nic.Model).Type)})
	}
	for _, video := range devices.Videos {
		d.Videos = append(d.Videos, typedVideo{video.Model.Type, nullable(video.Model.VRam)})
	}
	for _, graphics := range devices.Graphics {
		if vnc := graphics.VNC; vnc != nil {
			d.Graphics = append(d.Graphics, typedGraphics{nullable(vnc.Port), nullable(vnc.Listen)})
		}
	}
	return d
}
