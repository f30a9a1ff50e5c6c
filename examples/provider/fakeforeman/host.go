package fakeforeman

import (
	"cmp"
	"errors"
	"strings"
)

// computeResource is Foreman's model of one kind of hypervisor.
type computeResource struct {
	provider string
	// create makes the VM, which has a blank NIC for each of the host's.
	create func(vm *VM, attrs Document, nics []Document) error
	read   func(vm *VM) Document
	// needsUpdate and update are nil where Foreman supports no update.
	needsUpdate func(read, attrs Document) bool
	update      func(vm *VM, attrs Document) error
}

var computeResources = map[int]computeResource{
	VSphere:   {"Vmware", createVSphere, readVSphere, sharedKeyDiffers, updateVSphere},
	Libvirt:   {provider: "Libvirt", create: createLibvirt, read: readLibvirt},
	Proxmox:   {"Proxmox", createProxmox, readProxmox, anyKeyDiffers, updateProxmox},
	OpenStack: {provider: "Openstack", create: createOpenStack, read: readOpenStack},
	OVirt:     {"Ovirt", createOVirt, readOVirt, oVirtNeedsUpdate, updateOVirt},
	Plain:     {"Plain", createPlain, readPlain, func(_, _ Document) bool { return true }, updatePlain},
}

type host struct {
	id, resource, group, profile int
	name, comment                string
	vm                           *VM // nil on bare metal
}

func (s *Server) onHost(act func(h *host, params Document) (Document, error)) action {
	return func(id int, body Document) (Document, error) {
		h, ok := s.hosts[id]
		if !ok {
			return nil, errNotFound
		}
		return act(h, object(body["host"]))
	}
}

func (s *Server) createHost(_ int, body Document) (Document, error) {
	params := object(body["host"])
	s.lastID++
	h := &host{
		id: s.lastID, name: toS(params["name"]), comment: toS(params["comment"]),
		group: toInt(params["hostgroup_id"]), profile: toInt(params["compute_profile_id"]),
	}
	h.resource = cmp.Or(toInt(params["compute_resource_id"]), h.group)
	if h.resource == 0 && params["compute_attributes"] != nil {
		h.resource = Plain
	}
	if h.resource != 0 {
		resource, ok := computeResources[h.resource]
		if !ok {
			return nil, errors.New("no such compute resource")
		}
		attrs := deepMerge(s.profileAttrs(h.profile, h.resource), object(params["compute_attributes"]))
		attrs["name"] = h.name
		// The host's own interfaces take the place of any in the compute attributes.
		nics := []Document{{}}
		for i, nic := range nested(params["interfaces_attributes"]) {
			nics = append(nics[:i], object(nic["compute_attributes"]))
		}
		h.vm = &VM{ID: h.id, Settings: Fields{}}
		if err := resource.create(h.vm, attrs, nics); err != nil {
			return nil, err
		}
	}
	s.hosts[h.id] = h
	return s.afterWrite(h)
}

func (s *Server) afterWrite(h *host) (Document, error) {
	if h.resource == Plain && s.rewrite != nil {
		s.rewrite(h.name, h.vm.document)
	}
	return showHost(h, nil)
}

func showHost(h *host, _ Document) (Document, error) {
	answer := Document{"id": h.id, "name": h.name, "comment": h.comment, "compute_resource_provider": nil}
	for key, id := range map[string]int{"compute_resource_id": h.resource, "hostgroup_id": h.group, "compute_profile_id": h.profile} {
		if answer[key] = id; id == 0 {
			answer[key] = nil
		}
	}
	if h.vm != nil {
		answer["compute_resource_provider"] = strings.ToLower(computeResources[h.resource].provider)
	}
	return answer, nil
}

func (s *Server) showVM(h *host, _ Document) (Document, error) {
	if h.vm == nil || s.faults.HypervisorAway {
		return Document{}, nil
	}
	return computeResources[h.resource].read(h.vm), nil
}

func (s *Server) updateHost(h *host, params Document) (Document, error) {
	if s.faults.FailUpdates {
		return nil, errInjected
	}
	for i, nic := range nested(params["interfaces_attributes"]) {
		if h.vm != nil && i < len(h.vm.hostNICs) { // The VM gets it with its next update.
			h.vm.hostNICs[i] = deepMerge(h.vm.hostNICs[i], object(nic["compute_attributes"]))
		}
	}
	read, err := s.showVM(h, nil)
	resource, attrs := computeResources[h.resource], object(params["compute_attributes"])
	if attrs != nil && resource.update != nil && resource.needsUpdate(read, attrs) {
		if err = errInjected; !s.faults.HypervisorAway {
			err = resource.update(h.vm, attrs)
		}
	}
	if err != nil {
		return nil, err
	}
	if comment, ok := params["comment"]; ok {
		h.comment = toS(comment)
	}
	h.name = or(params["name"], h.name)
	return s.afterWrite(h)
}

func (s *Server) destroyHost(h *host, _ Document) (Document, error) {
	delete(s.hosts, h.id)
	return showHost(h, nil)
}

// sharedKeyDiffers is Foreman's test for a change. It compares text, and does
// not see a key that only the request has.
func sharedKeyDiffers(read, attrs Document) bool { return differs(read, attrs, false) }

// anyKeyDiffers is the Proxmox plugin's, which does.
func anyKeyDiffers(read, attrs Document) bool { return differs(read, attrs, true) }

func differs(read, attrs Document, seesNewKeys bool) bool {
	for key, value := range attrs {
		switch old, isShared := read[key]; {
		case !isShared && !seesNewKeys:
		case object(old) != nil && object(value) != nil:
			if differs(object(old), object(value), seesNewKeys) {
				return true
			}
		case toS(old) != toS(value):
			return true
		}
	}
	return false
}
