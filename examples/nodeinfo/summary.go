package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/mitchellh/go-wordwrap"

	"github.com/computekit/computekit/nodeinfo"
)

const (
	pageWidth  = 80
	labelWidth = 11
	unknown    = "unknown"
)

// table is a list of labelled rows, wrapped to the page.
type table struct{ strings.Builder }

// row adds nothing if there is no text.
func (t *table) row(label, text string) {
	for _, line := range wrap(text, pageWidth-labelWidth) {
		t.WriteString(label + blanks(max(labelWidth-width(label), 1)) + line + "\n")
		label = ""
	}
}

func wrap(text string, width uint) []string {
	return strings.FieldsFunc(wordwrap.WrapString(text, width), func(r rune) bool { return r == '\n' })
}

func summary(host nodeinfo.Info) string {
	var t table
	t.row("Host", identity(host))
	t.row("CPU", cmp.Or(join(host.Arch, host.Vendor, host.Model, host.Brand), unknown))
	t.row("Counts", cmp.Or(counts(host), unknown))
	t.row("Memory", cmp.Or(optionalSize(host.MemoryBytes), unknown))
	t.row("Caches", caches(host.Caches))
	t.row("Migration", migration(host))
	t.row("Guests", guests(host.Guests))
	if h := host.Hypervisor; h != nil {
		t.row("Hypervisor", join(h.Type, h.Arch, h.Machine, prefixed("up to ", optionalCount(h.MaxVCPUs, "vCPU")), prefixed("host-model ", h.HostModel)))
	}
	t.row("Models", models(host.Models))
	t.features(host.Features, host.FeaturesComplete)
	return t.String() + prefixed("\n", draw(host, nil))
}

func baselineSummary(common nodeinfo.Common) string {
	var t table
	t.row("Baseline", join(count(len(common.Hosts), "host"), common.Arch, common.Vendor))
	t.row("Models", strings.Join(common.Models, " "))
	t.features(common.Features, common.FeaturesComplete)
	t.row("Left out", prefixed("shared, but not migratable: ", strings.Join(common.Unmigratable, " ")))
	for _, host := range common.Hosts {
		t.WriteString("\n" + host.Host + "\n")
		if len(host.Missing)+len(host.Unverified) == 0 {
			t.WriteString("  rules out nothing\n")
		}
		t.row("  lacks", strings.Join(host.Missing, " "))
		t.row("  unknown", strings.Join(host.Unverified, " "))
	}
	return t.String()
}

func (t *table) features(names []string, complete bool) {
	switch {
	case complete:
		t.row("Flags", fmt.Sprintf("%d, a complete list", len(names)))
	case len(names) > 0:
		t.row("Flags", fmt.Sprintf("%d, an incomplete list: others may be present", len(names)))
	default:
		t.row("Flags", unknown)
	}
	t.row("", strings.Join(names, " "))
}

func identity(host nodeinfo.Info) string {
	if host.Name != "" && host.ID != "" && host.Name != host.ID {
		return host.Name + ", id " + host.ID
	}
	return cmp.Or(host.Name, host.ID, unknown)
}

func counts(host nodeinfo.Info) string {
	var cells, dies string
	if len(host.Topology) > 0 {
		cells = count(len(host.Topology), "NUMA cell")
	}
	if host.Dies != nil && *host.Dies > 1 {
		dies = count(*host.Dies, "die") + " a socket"
	}
	return join(cells, optionalCount(host.Sockets, "socket"), dies, optionalCount(host.TotalCores, "core"), optionalCount(host.LogicalCPUs, "logical CPU"))
}

func caches(banks []nodeinfo.Cache) string {
	alike := map[string]int{}
	for _, bank := range banks {
		alike[fmt.Sprintf("L%d %s", bank.Level, size(bank.SizeBytes))]++
	}
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(alike)) {
		parts = append(parts, fmt.Sprintf("%d x %s", alike[kind], kind))
	}
	return join(parts...)
}

func migration(host nodeinfo.Info) string {
	switch {
	case host.LiveMigrationSupport == nil:
		return unknown
	case !*host.LiveMigrationSupport:
		return "not live"
	}
	return "live" + prefixed(", over ", join(host.LiveMigrationTransports...))
}

// guests groups the architectures by how they run.
func guests(all []nodeinfo.Guest) string {
	arches := map[string][]string{}
	for _, guest := range all {
		for _, domainType := range guest.DomainTypes {
			arches[domainType] = append(arches[domainType], guest.Arch)
		}
	}
	var parts []string
	for _, domainType := range slices.Sorted(maps.Keys(arches)) {
		slices.Sort(arches[domainType])
		parts = append(parts, domainType+": "+strings.Join(slices.Compact(arches[domainType]), " "))
	}
	return strings.Join(parts, "; ")
}

func models(all []nodeinfo.Model) string {
	var usable []string
	var unusable, open int
	for _, model := range all {
		switch {
		case model.Usable == nil:
			open++
		case *model.Usable:
			usable = append(usable, model.Name)
		default:
			unusable++
		}
	}
	if len(all) == 0 {
		return ""
	}
	return fmt.Sprintf("%d unusable, %d unverified, %d usable%s", unusable, open, len(usable), prefixed(": ", strings.Join(usable, " ")))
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
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func optionalCount(n *int, noun string) string {
	if n == nil {
		return ""
	}
	return count(*n, noun)
}

func optionalSize(bytes *int64) string {
	if bytes == nil {
		return ""
	}
	return size(*bytes)
}

// size rounds to one decimal, for reading.
func size(bytes int64) string {
	amount, units := float64(bytes), []string{"B", "KiB", "MiB", "GiB", "TiB"}
	for amount >= 1024 && len(units) > 1 {
		amount, units = amount/1024, units[1:]
	}
	return strings.TrimSuffix(strconv.FormatFloat(amount, 'f', 1, 64), ".0") + " " + units[0]
}
