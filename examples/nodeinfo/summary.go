package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"github.com/computekit/computekit/nodeinfo"
)

const (
	pageWidth  = 80
	labelWidth = 11
	unknown    = "unknown"
)

// row returns a text beside its label, wrapped to the page, or nothing if there is no text.
func row(label, text string) (lines string) {
	for _, line := range wrap(text, pageWidth-labelWidth) {
		lines += label + padding(label, labelWidth-1) + " " + line + "\n"
		label = ""
	}
	return lines
}

func wrap(text string, width uint) []string {
	return strings.FieldsFunc(wordwrap.WrapString(text, width), func(r rune) bool { return r == '\n' })
}

// summary has a host's main facts. The rest are in its JSON.
func summary(host nodeinfo.Info) string {
	counts := join(count(len(host.Topology), "NUMA cell"), countIfKnown(host.Sockets, "socket"),
		countIfKnown(host.TotalCores, "core"), countIfKnown(host.LogicalCPUs, "logical CPU"))
	migration := unknown
	if live := host.LiveMigrationSupport; live != nil && *live {
		migration = "live" + prefixed(", over ", join(host.LiveMigrationTransports...))
	} else if live != nil {
		migration = "not live"
	}
	var hypervisor string
	if h := host.Hypervisor; h != nil {
		hypervisor = join(h.Type, h.Arch, h.Machine, prefixed("up to ", countIfKnown(h.MaxVCPUs, "vCPU")), prefixed("host-model ", h.HostModel))
	}
	var caches, usable []string
	for _, alike := range groupBy(host.Caches, cacheName) {
		caches = append(caches, fmt.Sprintf("%d x %s", len(alike), cacheName(alike[0])))
	}
	for _, model := range host.Models {
		if model.Usable != nil && *model.Usable {
			usable = append(usable, model.Name)
		}
	}
	return row("Host", cmp.Or(join(host.Name, prefixed("id ", host.ID)), unknown)) +
		row("CPU", cmp.Or(join(host.Arch, host.Vendor, host.Model, host.Brand), unknown)) +
		row("Counts", cmp.Or(counts, unknown)) +
		row("Memory", cmp.Or(size(host.MemoryBytes), unknown)) +
		row("Caches", join(caches...)) +
		row("Migration", migration) +
		row("Hypervisor", hypervisor) +
		row("Models", prefixed("usable: ", strings.Join(usable, " "))) +
		flagRows(host.Features, host.FeaturesComplete) +
		prefixed("\n", draw(host, nil))
}

func cacheName(c nodeinfo.Cache) string { return fmt.Sprintf("L%d %s", c.Level, size(&c.SizeBytes)) }

func baselineSummary(common nodeinfo.Common) string {
	text := row("Baseline", join(count(len(common.Hosts), "host"), common.Arch, common.Vendor)) +
		row("Models", strings.Join(common.Models, " ")) +
		flagRows(common.Features, common.FeaturesComplete) +
		row("Left out", prefixed("shared, but not migratable: ", strings.Join(common.Unmigratable, " ")))
	for _, host := range common.Hosts {
		ruledOut := row("  lacks", strings.Join(host.Missing, " ")) + row("  unknown", strings.Join(host.Unverified, " "))
		text += "\n" + host.Host + "\n" + cmp.Or(ruledOut, "  rules out nothing\n")
	}
	return text
}

func flagRows(names []string, isComplete bool) string {
	kind := "an incomplete list: others may be present"
	if isComplete {
		kind = "a complete list"
	}
	return row("Flags", fmt.Sprintf("%d, %s\n%s", len(names), kind, strings.Join(names, " ")))
}

// join separates the parts that are not empty with commas.
func join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), ", ")
}

func prefixed(prefix, text string) string {
	if text == "" {
		return ""
	}
	return prefix + text
}

func count(n int, noun string) string {
	switch n {
	case 0:
		return ""
	case 1:
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func countIfKnown(n *int, noun string) string { return count(*cmp.Or(n, new(0)), noun) }

// size rounds to one decimal, for reading.
func size(bytes *int64) string {
	if bytes == nil {
		return ""
	}
	amount, units := float64(*bytes), []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for amount >= 1024 && len(units) > 1 {
		amount, units = amount/1024, units[1:]
	}
	return strings.TrimSuffix(fmt.Sprintf("%.1f", amount), ".0") + " " + units[0]
}
