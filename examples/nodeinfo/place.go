package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fatih/color"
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
	// Host and Unsuitable are set when there are several hosts. The second has the reason for each.
	Host       string            `json:"host,omitempty"`
	Unsuitable map[string]string `json:"unsuitable,omitempty"`

	name      string
	hostIndex int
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
	placers := make([]*nodeinfo.Placer, len(hosts))
	for n, host := range hosts {
		if placers[n], err = nodeinfo.NewPlacer(host, nodeinfo.InUse{Reserved: o.Reserved, Taken: *cmp.Or(o.Taken, &cpu.Set{})}); err != nil {
			return fmt.Errorf("%s: %w", cmp.Or(host.Name, strings.Join(o.Files, ""), "the sample"), err)
		}
	}
	outcomes := make([]outcome, len(guests))
	for n, guest := range guests {
		if outcomes[n], err = placeOnBest(guest, hosts, placers); err != nil {
			return fmt.Errorf("%s: %w", o.Place, err)
		}
		isPlaced, host := outcomes[n].Placement != nil, hosts[outcomes[n].hostIndex]
		if o.Strict && !isPlaced {
			result.Status = statusCannotRun
		}
		stays := slices.Contains([]string{"", host.Name, host.ID}, guest.Host)
		if isPlaced && !stays && len(hosts) > 1 {
			result.Warn("guest %q leaves %q: %s", guest.Name, guest.Host, cmp.Or(outcomes[n].Unsuitable[guest.Host], "no suitable host has that name"))
		}
	}
	if o.JSON {
		return result.SetJSON(outcomes)
	}
	result.Output = placementSummary(hosts, outcomes)
	return nil
}

func placeOnBest(guest nodeinfo.Request, hosts []nodeinfo.Info, placers []*nodeinfo.Placer) (outcome, error) {
	choices, err := nodeinfo.Choose(guest, placers...)
	if err != nil {
		return outcome{}, err
	}
	best := choices[0]
	result := outcome{name: guest.Name, hostIndex: best.Index, Unsuitable: map[string]string{}}
	for _, choice := range choices {
		if choice.Err != nil && len(hosts) > 1 {
			result.Unsuitable[hosts[choice.Index].Name] = choice.Err.Error()
		}
	}
	switch {
	case best.Err == nil:
		if len(hosts) > 1 {
			result.Host = hosts[best.Index].Name
		}
		result.Placement = new(nodeinfo.Placement)
		*result.Placement, err = placers[best.Index].Place(guest)
	case len(hosts) > 1:
		result.Error = fmt.Sprintf("guest %q fits on no host", guest.Name)
	default:
		result.Error = best.Err.Error()
	}
	return result, err
}

// placementSummary draws each host with its guests, and then lists the refusals.
func placementSummary(hosts []nodeinfo.Info, outcomes []outcome) string {
	var sections []string
	for n, host := range hosts {
		var t table
		owners := map[int]string{}
		guests := slices.DeleteFunc(slices.Clone(outcomes), func(o outcome) bool { return o.Placement == nil || o.hostIndex != n })
		for position, guest := range guests {
			mark := color.New(color.FgRed+color.Attribute(position%6), color.Bold).Sprint(letters(position))
			for id := range guest.Emulator.All() {
				owners[id] = "*"
			}
			for id := range guest.HostCPUs().All() {
				owners[id] = mark
			}
			t.row(mark+" "+guest.name, describe(*guest.Placement))
			for _, finding := range guest.Findings {
				t.row("", finding.String())
			}
		}
		if slices.Contains(slices.Collect(maps.Values(owners)), "*") {
			t.row("*", "kept for the host, and runs the guests' emulators")
		}
		sections = append(sections, strings.TrimPrefix(host.Name+"\n", "\n")+draw(host, owners)+prefixed("\n", t.String()))
	}
	var refusals strings.Builder
	for _, o := range outcomes {
		if o.Error == "" {
			continue
		}
		refusals.WriteString(o.Error + "\n")
		for _, host := range slices.Sorted(maps.Keys(o.Unsuitable)) {
			refusals.WriteString("  " + host + ": " + o.Unsuitable[host] + "\n")
		}
	}
	return strings.Join(sections, "\n") + prefixed("\n", refusals.String())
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
	parts := []string{count(*spec.Sockets, "socket") + " x " + count(*spec.Cores, "core") + " x " + count(*spec.Threads, "thread")}
	for _, node := range placement.Nodes {
		parts = append(parts, fmt.Sprintf("%s in cell %d", size(node.MemoryBytes), node.HostCell))
	}
	if placement.HugePageBytes != 0 {
		parts = append(parts, size(placement.HugePageBytes)+" pages")
	}
	return join(parts...)
}
