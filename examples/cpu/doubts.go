package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// The codecs also read parts of documents, and those of newer servers, so they
// pass over keys that are missing or unknown. In a whole guest, either is more
// likely a mistake.

// doubts are warnings about a document, as opposed to its Spec.
type doubts []string

func (d *doubts) addIf(applies bool, format string, args ...any) {
	if applies {
		*d = append(*d, fmt.Sprintf(format, args...))
	}
}

// addSpelling is for a server that stores a name as typed, and finds no such thing later.
func (d *doubts) addSpelling(field cpu.Field, written string, normalize func(string) string) {
	d.addIf(normalize(written) != written, "%s: libvirt does not know %q, which is read here as %q: write that", field, written, normalize(written))
}

func (d *doubts) addAbout(platform string, doc computeattr.Blob, g guest) {
	if sizeKeys[platform] != nil {
		d.addForeignKeys(platform, doc)
	}
	switch platform {
	case "libvirt":
		d.addIf(g.MemoryBytes == 0, "<memory> is missing, and libvirt defines no domain without it")
		d.addFlagSpellings(doc, "/cpu/feature", "/@name")
	case "opennebula":
		d.addOpenNebula(doc, g)
	case "kubevirt", "harvester":
		d.addKubeVirt(doc)
	case "proxmox":
		d.addProxmox(doc, "")
	case "foreman-proxmox":
		d.addProxmox(doc, "/config_attributes")
	case "foreman-vsphere":
		d.addIf(g.Set.VCPUs == nil && *g.Effective.Cores > 1, "/cpus is missing: unless a compute profile gives it, it is 1, which is no multiple of corespersocket")
		d.addIf(g.MemoryBytes%(4<<20) != 0, "/memory_mb: vSphere may refuse an amount that is no multiple of 4")
	}
}

func (d *doubts) addFlagSpellings(doc computeattr.Blob, listPath, namePath string) {
	features, _ := doc.Get(listPath)
	for _, feature := range features.Items() {
		name, _ := feature.Get(namePath)
		d.addSpelling(cpu.FieldFeatures, name.Text(), cpu.NormalizeFeature)
	}
}

// sizeKeys are the top-level keys for CPU and memory of each platform with JSON documents.
var sizeKeys = map[string][]string{
	"proxmox":         strings.Fields("cpu sockets smp cores vcpus cpulimit cpuunits numa affinity arch memory"),
	"kubevirt":        {"domain", "architecture"},
	"harvester":       {"domain", "architecture"},
	"foreman-vsphere": {"cpus", "corespersocket", "memory_mb"},
	"foreman-libvirt": {"cpus", "cpu", "arch", "memory", "memory_size", "max_memory_size"},
	"foreman-proxmox": {"config_attributes"},
}

func isSizeKey(key string) bool {
	for _, keys := range sizeKeys {
		if slices.Contains(keys, key) {
			return true
		}
	}
	// No platform reads these. The last is in Foreman's renamed view of a compute profile.
	return key == "threads" || key == "dies" || key == "cores_per_socket"
}

// addForeignKeys notices a document that was written for another platform.
func (d *doubts) addForeignKeys(platform string, doc computeattr.Blob) {
	hasSize := false
	for key := range doc.Members() {
		isOwn := slices.Contains(sizeKeys[platform], key)
		hasSize = hasSize || isSizeKey(key)
		d.addIf(!isOwn && isSizeKey(key), "/%s: %s has no such setting, so it is ignored; is this another platform's document?", key, platform)
	}
	d.addIf(!hasSize && !doc.IsEmpty(), "the document has no key for CPU or memory on %s, so everything is the default; is it another platform's?", platform)
}

var proxmoxCPUKeys = strings.Fields("cputype flags hidden hv-vendor-id phys-bits guest-phys-bits level")

func (d *doubts) addProxmox(doc computeattr.Blob, root string) {
	options, _ := doc.Get(root + "/cpu")
	for option := range strings.SplitSeq(options.Text(), ",") {
		key, _, hasKey := strings.Cut(option, "=")
		key = strings.TrimSpace(key)
		d.addIf(hasKey && !slices.Contains(proxmoxCPUKeys, key), "%s/cpu: unknown key %q, which Proxmox refuses unless it is newer than this library", root, key)
	}
	hotplug, _ := doc.Get(root + "/hotplug")
	for _, item := range strings.FieldsFunc(strings.ToLower(hotplug.Text()), func(r rune) bool { return strings.ContainsRune(",; ", r) }) {
		d.addIf(!slices.Contains(strings.Fields("0 1 network disk cpu memory usb cloudinit"), item), "%s/hotplug: unknown item %q", root, item)
	}
}

var kubevirtCPUKeys = strings.Fields("sockets maxSockets cores threads model features dedicatedCpuPlacement isolateEmulatorThread numa realtime")

func (d *doubts) addKubeVirt(doc computeattr.Blob) {
	settings, _ := doc.Get("/domain/cpu")
	for key := range settings.Members() {
		d.addIf(!slices.Contains(kubevirtCPUKeys, key), "/domain/cpu: KubeVirt is not known to have %q, so it is ignored", key)
	}
	d.addFlagSpellings(doc, "/domain/cpu/features", "/name")
}

func (d *doubts) addOpenNebula(doc computeattr.Blob, g guest) {
	text := func(path string) string {
		value, _ := doc.Get(path)
		return value.Text()
	}
	// With a count, CPU().Validate says this itself.
	d.addIf(g.Effective.Request == nil && g.Set.VCPUs == nil, "CPU is missing: a VM needs CPU above 0 (the host CPUs to reserve)")
	d.addIf(g.MemoryBytes == 0, "MEMORY is missing: a VM needs MEMORY above 0")
	d.addIf(text("/CPUMODEL") != "", "/CPUMODEL has no effect: the name is CPU_MODEL")
	d.addSpelling(cpu.FieldArch, text("/OS/ARCH"), cpu.NormalizeArch)
	for name := range strings.SplitSeq(text("/CPU_MODEL/FEATURES"), ",") {
		d.addSpelling(cpu.FieldFeatures, strings.TrimSpace(name), cpu.NormalizeFeature)
	}
	for _, path := range []string{"/MEMORY_MAX", "/MEMORY_SLOTS", "/TOPOLOGY/HUGEPAGE_SIZE"} {
		d.addIf(strings.Trim(text(path), "0123456789") != "", "%s must be a whole number, with no suffix", path)
	}
	d.addIf(!slices.Contains([]string{"", "BALLOONING", "HOTPLUG"}, strings.ToUpper(text("/MEMORY_RESIZE_MODE"))), "/MEMORY_RESIZE_MODE must be BALLOONING or HOTPLUG")
	d.addIf(!slices.Contains([]string{"", "shared", "private"}, strings.ToLower(text("/TOPOLOGY/MEMORY_ACCESS"))), "/TOPOLOGY/MEMORY_ACCESS must be shared or private")
}
