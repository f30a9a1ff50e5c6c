package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/digitalocean/go-libvirt"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/libvirtattr"
)

// createXML defines a new domain, and returns its name.
func (l libvirtd) createXML(initial computeattr.Blob) (string, error) {
	name, _ := initial.Get("/name/#text")
	// With the same UUID too, defining would overwrite somebody's domain.
	switch err := l.withDomain(name.Text(), func(liveDomain) error { return nil }); {
	case err == nil:
		return "", fmt.Errorf("the domain %q exists already; import it", name.Text())
	case !errors.Is(err, errGone):
		return "", err
	}
	return name.Text(), l.define(initial)
}

// updateXML stores the request, and returns the calls that did not reach the guest.
func (l libvirtd) updateXML(name string, request libvirtattr.Request) (missed []string, err error) {
	if request.XML == "" {
		return nil, nil
	}
	err = l.withDomain(name, func(d liveDomain) error {
		if _, err := d.conn.DomainDefineXML(request.XML); err != nil || !d.isRunning() {
			return err
		}
		detachFailed := false
		for _, call := range request.Calls {
			if call.AfterDetach && detachFailed {
				missed = append(missed, call.Path+": not attached, since the guest may still use its source")
			} else if err := d.call(call); err != nil {
				missed = append(missed, fmt.Sprintf("%s: %v", call.Path, err))
				detachFailed = detachFailed || call.Kind == libvirtattr.DetachDevice
			}
		}
		return nil
	})
	return missed, err
}

func (d liveDomain) call(c libvirtattr.Call) error {
	const live = libvirt.DomainAffectLive
	switch c.Kind {
	case libvirtattr.SetVCPUs:
		return d.conn.DomainSetVcpusFlags(d.Domain, uint32(c.Value), uint32(live))
	case libvirtattr.SetMemory:
		return d.conn.DomainSetMemoryFlags(d.Domain, uint64(c.Value), uint32(live))
	case libvirtattr.PinVCPU:
		return d.conn.DomainPinVcpuFlags(d.Domain, uint32(c.Value), cpuMap(c.CPUs), uint32(live))
	case libvirtattr.PinEmulator:
		return d.conn.DomainPinEmulator(d.Domain, cpuMap(c.CPUs), live)
	case libvirtattr.SetScheduler:
		value := libvirt.NewTypedParamValueUllong(uint64(c.Value))
		if strings.HasSuffix(c.Name, "quota") {
			value = libvirt.NewTypedParamValueLlong(c.Value)
		}
		return d.conn.DomainSetSchedulerParametersFlags(d.Domain, []libvirt.TypedParam{{Field: c.Name, Value: *value}}, uint32(live))
	case libvirtattr.AttachDevice:
		return d.conn.DomainAttachDeviceFlags(d.Domain, c.Text, uint32(live))
	case libvirtattr.DetachDevice:
		return d.detach(c)
	case libvirtattr.UpdateDevice:
		return d.conn.DomainUpdateDeviceFlags(d.Domain, c.Text, libvirt.DomainDeviceModifyLive)
	case libvirtattr.SetTitle:
		return d.setMetadata(libvirt.DomainMetadataTitle, c)
	case libvirtattr.SetDescription:
		return d.setMetadata(libvirt.DomainMetadataDescription, c)
	case libvirtattr.SetMetadata:
		return d.setMetadata(libvirt.DomainMetadataElement, c)
	}
	return fmt.Errorf("this provider cannot call %s", c.Kind)
}

// detach looks afterwards, since libvirt reports success once it has asked the guest.
func (d liveDomain) detach(c libvirtattr.Call) error {
	before, err := d.count(c.Path)
	if err == nil {
		err = d.conn.DomainDetachDeviceFlags(d.Domain, c.Text, uint32(libvirt.DomainAffectLive))
	}
	if err != nil {
		return err
	}
	after, err := d.count(c.Path)
	if err == nil && after >= before {
		return errors.New("the guest has not released the device")
	}
	return err
}

func (d liveDomain) count(pointer string) (count int, err error) {
	live, err := d.document(0)
	devices, _ := live.Get(pointer)
	for range devices.Items() {
		count++
	}
	return count, err
}

func (d liveDomain) setMetadata(kind libvirt.DomainMetadataType, c libvirtattr.Call) error {
	return d.conn.DomainSetMetadata(d.Domain, int32(kind),
		optional(c.Text), optional(c.Name), optional(c.Namespace), libvirt.DomainAffectLive)
}

func optional(text string) libvirt.OptString {
	if text == "" {
		return nil
	}
	return libvirt.OptString{text}
}

// cpuMap has a bit for each host CPU, the lowest first.
func cpuMap(cpus cpu.Set) (bits []byte) {
	for id := range cpus.All() {
		bits = append(bits, make([]byte, id/8+1-len(bits))...)
		bits[id/8] |= 1 << (id % 8)
	}
	return bits
}
