package main

import (
	"errors"
	"os"

	"github.com/digitalocean/go-libvirt"
	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
)

// The typed domains know nothing of computekit: they send what is planned, and
// store what libvirtd returns. main.go wraps them with these rules.
var typedRules = computeattr.MustRules([]computeattr.Rule{
	{Path: "/**/memory", Quantity: quantity.Libvirt, Unit: "KiB", UnitFrom: "memory_unit"},
	{Path: "/cpu", Indexed: true},
	{Path: "/pin", KeyedBy: []string{"vcpu"}},
	{Path: "/numa_cell", KeyedBy: []string{"id"}},
	{Path: "/disk", KeyedBy: []string{"target"}},
	{Path: "/disk/*/cache", Default: []byte(`"default"`)},
	{Path: "/nic", Indexed: true}, // libvirt keeps their order
	{Path: "/nic/*/mac", FoldCase: true},
	{Path: "/video", Indexed: true},
	{Path: "/graphics", Indexed: true},
	{Path: "/graphics/*/port", ReadsAs: func(config, _ computeattr.Value) bool { return config.Text() == "-1" }},
	{Path: "", Shared: true, Effect: computeattr.PowerCycle},
	{Path: "/running", Off: []string{"effect"}},
}...)

// chosenRules lets the acceptance tests, and the curious, do without the rules or forbid restarts.
func chosenRules() computeattr.Rules {
	switch {
	case os.Getenv("EXAMPLE_NO_RULES") != "":
		return computeattr.Rules{}
	case os.Getenv("EXAMPLE_NO_RESTARTS") != "":
		return typedRules.Forbid(computeattr.PowerCycle)
	}
	return typedRules
}

// readTyped returns a domain as it runs, or else as it is defined.
func (l libvirtd) readTyped(name string) (typedDomain, error) {
	domain := new(libvirtxml.Domain)
	var active int32
	err := l.connected(func(conn *libvirt.Libvirt) error {
		found, err := conn.DomainLookupByName(name)
		if err != nil {
			return err
		}
		text, err := conn.DomainGetXMLDesc(found, libvirt.DomainXMLSecure)
		if err != nil {
			return err
		}
		if active, err = conn.DomainIsActive(found); err == nil {
			err = domain.Unmarshal(text)
		}
		return err
	})
	if err != nil {
		return typedDomain{}, err
	}
	return typedFromXML(domain, active == 1), nil
}

// writeTyped defines a domain, starts it anew if it is to run, and reads it.
func (l libvirtd) writeTyped(d typedDomain) (typedDomain, error) {
	if err := l.define(d.toXML()); err != nil {
		return typedDomain{}, err
	}
	if err := l.powerTyped(d.Name, orZero(d.Running)); err != nil {
		return typedDomain{}, err
	}
	return l.readTyped(d.Name)
}

func (l libvirtd) deleteTyped(name string) error {
	if err := l.powerTyped(name, false); !isGone(err) {
		return errors.Join(err, l.undefine(name))
	}
	return nil
}

// powerTyped pulls the plug of a running domain, and then starts it if on is set.
func (l libvirtd) powerTyped(name string, on bool) error {
	return l.connected(func(conn *libvirt.Libvirt) error {
		domain, err := conn.DomainLookupByName(name)
		if err != nil {
			return err
		}
		active, err := conn.DomainIsActive(domain)
		if err == nil && active == 1 {
			err = conn.DomainDestroy(domain)
		}
		if err == nil && on {
			err = conn.DomainCreate(domain)
		}
		return err
	})
}
