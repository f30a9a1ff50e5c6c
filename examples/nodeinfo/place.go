package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/examples/internal/program"
	"github.com/computekit/computekit/nodeinfo"
)

// outcome is what became of one guest: a placement, or an error.
type outcome struct {
	*nodeinfo.Placement
	Error string `json:"error,omitempty"`
	// With several hosts, these are the one chosen and the reasons against others.
	Host       string            `json:"host,omitempty"`
	Unsuitable map[string]string `json:"unsuitable,omitempty"`

	name string
}

func parseGuests(data []byte) ([]nodeinfo.Request, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	}
	var items []jsontext.Value
	err = json.Unmarshal(data, &items)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		line := 1 + bytes.Count(data[:syntax.ByteOffset], []byte("\n"))
		return nil, fmt.Errorf("line %d: %w", line, syntax.Err)
	}
	if err != nil || items == nil {
		return nil, errors.New(`want a list of guests, such as [{"vcpus": 8, "memory_bytes": 8589934592}]`)
	}
	guests := make([]nodeinfo.Request, len(items))
	for n, item := range items {
		err := json.Unmarshal(item, &guests[n], json.RejectUnknownMembers(true))
		guests[n].Name = cmp.Or(guests[n].Name, fmt.Sprintf("#%d", n+1))
		if err != nil {
			return nil, fmt.Errorf("guest %q: %w", guests[n].Name, err)
		}
	}
	return guests, nil
}

func (o *options) place(hosts []nodeinfo.Info, result *program.Result) error {
	guests, err := program.ParseFile(o.Place, parseGuests)
	if err != nil {
		return err
	}
	inUse := nodeinfo.InUse{Reserved: o.Reserved, Taken: *cmp.Or(o.Taken, &cpu.Set{})}
	placers := make([]*nodeinfo.Placer, len(hosts))
	for n, host := range hosts {
		if placers[n], err = nodeinfo.NewPlacer(host, inUse); err != nil {
			return fmt.Errorf("%s: %w", o.Files[n], err)
		}
	}

	outcomes, onHost, refusals := []outcome{}, make([][]outcome, len(hosts)), ""
	for _, guest := range guests {
		choices, err := nodeinfo.Choose(guest, placers...)
		if err != nil {
			return fmt.Errorf("%s: %w", o.Place, err)
		}
		best := choices[0].Index
		next := outcome{name: guest.Name, Unsuitable: map[string]string{}}
		if placement, err := placers[best].Place(guest); err != nil {
			next.Error = err.Error()
		} else {
			next.Placement = &placement
			onHost[best] = append(onHost[best], next)
		}
		if len(hosts) > 1 {
			next.explainChoice(guest, hosts, choices, result)
		}
		if next.Placement == nil {
			refusals += next.Error + "\n"
			for _, host := range slices.Sorted(maps.Keys(next.Unsuitable)) {
				refusals += "  " + host + ": " + next.Unsuitable[host] + "\n"
			}
		}
		outcomes = append(outcomes, next)
	}
	if o.Strict && refusals != "" {
		result.Status = statusCannotRun
	}
	var pictures []string
	for n, host := range hosts {
		pictures = append(pictures, drawGuests(host, onHost[n]))
	}
	return o.print(result, outcomes, strings.Join(pictures, "\n")+prefixed("\n", refusals))
}

// explainChoice says which of several hosts the guest got, and why others cannot take it.
func (o *outcome) explainChoice(guest nodeinfo.Request, hosts []nodeinfo.Info, choices []nodeinfo.Choice, result *program.Result) {
	for _, choice := range choices {
		if choice.Err != nil {
			o.Unsuitable[hosts[choice.Index].Name] = choice.Err.Error()
		}
	}
	if o.Placement == nil {
		o.Error = fmt.Sprintf("guest %q fits on no host", guest.Name)
		return
	}
	host := hosts[choices[0].Index]
	o.Host = host.Name
	if guest.Host != "" && guest.Host != host.Name && guest.Host != host.ID {
		reason := cmp.Or(o.Unsuitable[guest.Host], "no suitable host has that name")
		result.Warn("guest %q leaves %q: %s", guest.Name, guest.Host, reason)
	}
}

// drawGuests marks each guest's CPUs with a letter, and explains the letters.
func drawGuests(host nodeinfo.Info, guests []outcome) string {
	marks, legend := map[int]string{}, ""
	for n, guest := range guests {
		mark := letters(n)
		for id := range guest.Emulator.All() {
			marks[id] = "*"
		}
		for id := range guest.HostCPUs().All() {
			marks[id] = mark
		}
		legend += row(mark+" "+guest.name, describe(*guest.Placement))
		for _, finding := range guest.Findings {
			legend += row("", finding.String())
		}
	}
	if slices.Contains(slices.Collect(maps.Values(marks)), "*") {
		legend += row("*", "kept for the host, and runs the guests' emulators")
	}
	return strings.TrimPrefix(host.Name+"\n", "\n") + draw(host, marks) + prefixed("\n", legend)
}

// letters counts from A to Z, and then from AA on.
func letters(n int) string {
	last := string(rune('A' + n%26))
	if n < 26 {
		return last
	}
	return letters(n/26-1) + last
}

func describe(placement nodeinfo.Placement) string {
	spec := placement.CPU
	parts := []string{count(spec.Sockets, "socket") + " x " + count(spec.Cores, "core") + " x " + count(spec.Threads, "thread")}
	for _, node := range placement.Nodes {
		parts = append(parts, fmt.Sprintf("%s in cell %d", size(&node.MemoryBytes), node.HostCell))
	}
	if placement.HugePageBytes != 0 {
		parts = append(parts, size(&placement.HugePageBytes)+" pages")
	}
	return join(parts...)
}
