package fakeforeman

import (
	"cmp"
	"errors"
	"strings"
)

// The ids of the compute resources. Each also has a host group of that id.
const (
	VSphere = iota + 1
	Libvirt
	Proxmox
	OpenStack
	OVirt
	// Plain is made up, for providers that write their own rules. It has the habits
	// that give false diffs, and takes an update as the whole new document. A host
	// that has compute attributes and names no compute resource is put on it.
	Plain
)

// computeResource is Foreman's model of one kind of hypervisor.
type computeResource struct {
	provider string
	create   func(vm *VM, attrs Document) error
	read     func(vm *VM) Document
	// update is nil where Foreman supports none.
	update func(vm *VM, attrs Document) error
}

var computeResources = map[int]computeResource{
	VSphere:   {"Vmware", createVSphere, readVSphere, updateVSphere},
	Libvirt:   {"Libvirt", createLibvirt, readLibvirt, nil},
	Proxmox:   {"Proxmox", createProxmox, readProxmox, updateProxmox},
	OpenStack: {"Openstack", createOpenStack, readOpenStack, nil},
	OVirt:     {"Ovirt", createOVirt, readWithDevices, updateOVirt},
	Plain:     {"Plain", createPlain, readPlain, updatePlain},
}

type host struct {
	computeResource
	record Document
	vm     *VM // It is nil on bare metal.
}

func (s *Server) onHost(act func(h *host, params Document) (Document, error)) action {
	return func(id int, body Document) (Document, error) {
		if s.hosts[id] == nil {
			return nil, errNotFound
		}
		return act(s.hosts[id], object(body["host"]))
	}
}

func (s *Server) createHost(_ int, body Document) (Document, error) {
	params := object(body["host"])
	resource := cmp.Or(toInt(params["compute_resource_id"]), toInt(params["hostgroup_id"]))
	if resource == 0 && params["compute_attributes"] != nil {
		resource = Plain
	}
	s.lastID++
	h := &host{computeResource: computeResources[resource], record: Document{"id": s.lastID}}
	assign(h.record, params, "name comment hostgroup_id compute_profile_id")
	if resource != 0 {
		if h.create == nil {
			return nil, errors.New("no such compute resource")
		}
		h.record["compute_resource_id"], h.record["compute_resource_provider"] = resource, strings.ToLower(h.provider)
		h.vm = &VM{ID: s.lastID, hostNICs: []Document{{}}}
		for i, nic := range items(params["interfaces_attributes"]) {
			h.vm.hostNICs = append(h.vm.hostNICs[:i], object(nic["compute_attributes"]))
		}
		attrs := deepMerge(vmAttrs(s.profiles[toInt(params["compute_profile_id"])], resource), object(params["compute_attributes"]))
		attrs["name"] = params["name"]
		if err := h.create(h.vm, attrs); err != nil {
			return nil, err
		}
	}
	s.hosts[s.lastID] = h
	return s.afterWrite(h)
}

func (s *Server) afterWrite(h *host) (Document, error) {
	if h.vm != nil && s.rewrite != nil {
		s.rewrite(toS(h.record["name"]), h.vm.Settings)
	}
	return h.record, nil
}

func (s *Server) showVM(h *host, _ Document) (Document, error) {
	if h.vm == nil || s.faults.HypervisorAway {
		return Document{}, nil
	}
	return h.read(h.vm), nil
}

func (s *Server) updateHost(h *host, params Document) (Document, error) {
	attrs := object(params["compute_attributes"])
	updatesVM := attrs != nil && h.update != nil
	if s.faults.FailUpdates || updatesVM && s.faults.HypervisorAway {
		return nil, errInjected
	}
	for i, nic := range items(params["interfaces_attributes"]) {
		if h.vm != nil && i < len(h.vm.hostNICs) { // On Proxmox, the VM gets it with its next update.
			h.vm.hostNICs[i] = deepMerge(h.vm.hostNICs[i], object(nic["compute_attributes"]))
		}
	}
	if updatesVM {
		if err := h.update(h.vm, attrs); err != nil {
			return nil, err
		}
	}
	h.record["name"], h.record["comment"] = or(params["name"], h.record["name"]), params["comment"]
	return s.afterWrite(h)
}

func (s *Server) destroyHost(h *host, _ Document) (Document, error) {
	delete(s.hosts, toInt(h.record["id"]))
	return h.record, nil
}
