package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// doubts collects warnings about a document. The codecs also read parts of documents,
// and those of newer servers, so they pass over keys that are missing or unknown.
// In a whole guest, either is more likely a mistake.
type doubts struct {
	doc   computeattr.Blob
	found []string
}

func doubtsAbout(platform string, doc computeattr.Blob, g guest) []string {
	d := doubts{doc: doc}
	d.checkSizeKeys(platform)
	switch platform {
	case "libvirt":
		d.addIf(g.MemoryBytes == 0, "<memory> is missing, and libvirt defines no domain without it")
		d.checkFlags("/cpu/feature", "/@name")
	case "opennebula":
		d.checkOpenNebula(g)
	case "kubevirt", "harvester":
		for key := range d.at("/domain/cpu").Members() {
			d.checkWord("/domain/cpu", key, kubevirtCPUKeys)
		}
		d.checkFlags("/domain/cpu/features", "/name")
	case "proxmox":
		d.checkProxmox("")
	case "foreman-proxmox":
		d.checkProxmox("/config_attributes")
	case "foreman-vsphere":
		d.addIf(g.Set.VCPUs == nil && *g.Effective.Cores > 1, "/cpus is missing, and 1 is no multiple of corespersocket")
		d.addIf(g.MemoryBytes%(4<<20) != 0, "/memory_mb: vSphere may refuse an amount that is no multiple of 4")
	}
	return d.found
}

const (
	kubevirtCPUKeys = "sockets maxSockets cores threads model features dedicatedCpuPlacement isolateEmulatorThread numa realtime"
	proxmoxCPUKeys  = "cputype flags hidden hv-vendor-id phys-bits guest-phys-bits level"
)

func isAmong(word, words string) bool { return slices.Contains(strings.Fields(words), word) }

func (d *doubts) at(path string) computeattr.Value {
	value, _ := d.doc.Get(path)
	return value
}

func (d *doubts) addIf(applies bool, format string, args ...any) {
	if applies {
		d.found = append(d.found, fmt.Sprintf(format, args...))
	}
}

func (d *doubts) checkWord(path, word, known string) {
	d.addIf(word != "" && !isAmong(word, known), "%s: %q is none of the known words: %s", path, word, known)
}

// checkSpelling is for a server that stores a name as typed, and finds no such thing later.
func (d *doubts) checkSpelling(field cpu.Field, written string, normalize func(string) string) {
	d.addIf(normalize(written) != written, "%s: libvirt does not know %q; write it as %q", field, written, normalize(written))
}

func (d *doubts) checkFlags(listPath, namePath string) {
	for _, feature := range d.at(listPath).Items() {
		name, _ := feature.Get(namePath)
		d.checkSpelling(cpu.FieldFeatures, name.Text(), cpu.NormalizeFeature)
	}
}

// sizeKeys are the top-level keys for CPU and memory of each platform with JSON documents.
var sizeKeys = map[string]string{
	"proxmox":         "cpu sockets smp cores vcpus cpulimit cpuunits numa affinity arch memory",
	"kubevirt":        "domain architecture",
	"harvester":       "domain architecture",
	"foreman-vsphere": "cpus corespersocket memory_mb",
	"foreman-libvirt": "cpus cpu arch memory memory_size max_memory_size",
	"foreman-proxmox": "config_attributes",
}

// No platform reads the first three. The third is in Foreman's renamed view of a compute profile.
var allSizeKeys = strings.Fields("threads dies cores_per_socket " + strings.Join(slices.Collect(maps.Values(sizeKeys)), " "))

// checkSizeKeys notices a document that was written for another platform.
func (d *doubts) checkSizeKeys(platform string) {
	if sizeKeys[platform] == "" || d.doc.IsEmpty() {
		return
	}
	hasSize := false
	for key := range d.doc.Members() {
		if slices.Contains(allSizeKeys, key) {
			hasSize = true
			d.addIf(!isAmong(key, sizeKeys[platform]), "/%s: %s has no such setting; is it another platform's?", key, platform)
		}
	}
	d.addIf(!hasSize, "the document has no key for CPU or memory on %s; is it another platform's?", platform)
}

func (d *doubts) checkProxmox(root string) {
	for option := range strings.SplitSeq(d.at(root+"/cpu").Text(), ",") {
		if key, _, hasKey := strings.Cut(option, "="); hasKey {
			d.checkWord(root+"/cpu", strings.TrimSpace(key), proxmoxCPUKeys)
		}
	}
	hotplug := strings.NewReplacer(",", " ", ";", " ").Replace(d.at(root + "/hotplug").Text())
	for item := range strings.FieldsSeq(strings.ToLower(hotplug)) {
		d.checkWord(root+"/hotplug", item, "0 1 network disk cpu memory usb cloudinit")
	}
}

func (d *doubts) checkOpenNebula(g guest) {
	// With a count, CPU().Validate says this itself.
	d.addIf(g.Effective.Request == nil && g.Set.VCPUs == nil, "CPU is missing: a VM needs CPU above 0")
	d.addIf(g.MemoryBytes == 0, "MEMORY is missing: a VM needs MEMORY above 0")
	d.addIf(d.at("/CPUMODEL").Text() != "", "/CPUMODEL has no effect: the name is CPU_MODEL")
	d.checkSpelling(cpu.FieldArch, d.at("/OS/ARCH").Text(), cpu.NormalizeArch)
	for name := range strings.SplitSeq(d.at("/CPU_MODEL/FEATURES").Text(), ",") {
		d.checkSpelling(cpu.FieldFeatures, strings.TrimSpace(name), cpu.NormalizeFeature)
	}
	for _, path := range []string{"/MEMORY_MAX", "/MEMORY_SLOTS", "/TOPOLOGY/HUGEPAGE_SIZE"} {
		d.addIf(strings.Trim(d.at(path).Text(), "0123456789") != "", "%s must be a whole number, with no suffix", path)
	}
	const resizeMode, access = "/MEMORY_RESIZE_MODE", "/TOPOLOGY/MEMORY_ACCESS"
	d.checkWord(resizeMode, strings.ToUpper(d.at(resizeMode).Text()), "BALLOONING HOTPLUG")
	d.checkWord(access, strings.ToLower(d.at(access).Text()), "shared private")
}
