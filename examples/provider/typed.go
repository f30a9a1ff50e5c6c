package main

import (
	"errors"
	"os"

	"github.com/digitalocean/go-libvirt"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
)

// The typed domains plan nothing themselves: they send what is planned, and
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
func (l libvirtd) readTyped(name string) (values typedValues, err error) {
	err = l.withDomain(name, func(d liveDomain) error {
		domain, err := d.document(libvirt.DomainXMLSecure)
		if err == nil {
			values = typedSchema.read(domain.Get)
			values["running"] = d.isRunning()
		}
		return err
	})
	return values, err
}

// writeTyped defines a domain, and starts it anew if it is to run.
func (l libvirtd) writeTyped(values typedValues) (name string, err error) {
	editor := typedSchema.write(`{"@type": "`+domainType+`", "os": {"type": {"#text": "hvm"}}}`, values)
	if uuid, _ := values["uuid"].(string); uuid != "" {
		editor.Set("/uuid/#text", uuid) // Without it, libvirt refuses the name as taken.
	}
	domain, err := editor.Blob()
	if err == nil {
		err = l.define(domain)
	}
	if err != nil {
		return "", err
	}
	name = values["name"].(string)
	return name, errors.Join(l.setRunning(name, false), l.setRunning(name, values["running"] == true))
}
