package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"github.com/computekit/computekit/nodeinfo"
)

const pageWidth, labelWidth = 80, 11

// row returns a text beside its label, wrapped to the page, or nothing if there is no text.
func row(label, text string) (lines string) {
	for line := range strings.Lines(wordwrap.WrapString(text, pageWidth-labelWidth)) {
		lines += fmt.Sprintf("%-*s %s\n", labelWidth-1, label, strings.TrimSpace(line))
		label = ""
	}
	return lines
}

// summary has a host's main facts. The rest are in its JSON.
func summary(host nodeinfo.Info) string {
	counts := join(count(new(len(host.Topology)), "NUMA cell"), count(host.Sockets, "socket"),
		count(host.TotalCores, "core"), count(host.LogicalCPUs, "logical CPU"))
	var migration string
	if live := host.LiveMigrationSupport; live != nil && *live {
		migration = "live" + prefixed(", over ", join(host.LiveMigrationTransports...))
	}
	return row("Host", join(host.Name, host.ID)) +
		row("CPU", join(host.Arch, host.Vendor, host.Model, host.Brand)) +
		row("Counts", counts) +
		row("Memory", size(host.MemoryBytes)) +
		row("Migration", migration) +
		flagRows(host.Features, host.FeaturesComplete) +
		prefixed("\n", draw(host, nil))
}

func baselineSummary(common nodeinfo.Common) string {
	text := row("Baseline", join(common.Arch, common.Vendor)) +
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

// count returns nothing for a number that is unknown or 0.
func count(n *int, noun string) string {
	switch {
	case n == nil || *n == 0:
		return ""
	case *n > 1:
		noun += "s"
	}
	return fmt.Sprint(*n, " ", noun)
}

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
