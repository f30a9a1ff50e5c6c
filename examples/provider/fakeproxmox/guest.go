package fakeproxmox

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

const defaultMemory = "512"

// guest is a config file.
type guest struct {
	*Server
	id, node string
	// conf is what the guest runs with. pending has the values that wait, and "" for a removal that does.
	conf, pending map[string]string
	running, isHA bool
}

// view is the config with what is pending taken in.
func (g *guest) view() map[string]string {
	view := maps.Clone(g.conf)
	maps.Copy(view, g.pending)
	maps.DeleteFunc(view, func(_, text string) bool { return text == "" })
	return view
}

func (g *guest) digest() string {
	return fmt.Sprintf("%.20x", sha256.Sum256(fmt.Append(nil, g.conf, g.pending)))
}

func (g *guest) checkWritable(form url.Values) error {
	if lock := g.conf["lock"]; lock != "" {
		return fmt.Errorf("VM is locked (%s)", lock)
	}
	if form.Has("digest") && form.Get("digest") != g.digest() {
		return errors.New("checksum mismatch (file change by other user?)")
	}
	return nil
}

// shown is a value as the API's JSON has it.
func shown(key, text string) any {
	if n, err := strconv.Atoi(text); err == nil && oneOf(key, booleanKeys+" "+integerKeys) {
		return n
	}
	if key == "cipassword" {
		return "**********"
	}
	return text
}

func (g *guest) config(form url.Values) map[string]any {
	section := g.view()
	if form.Get("current") == "1" {
		section = g.conf
	}
	config := map[string]any{"digest": g.digest()}
	for key, text := range section {
		config[key] = shown(key, text)
	}
	return config
}

func (g *guest) pendingList() []map[string]any {
	either := maps.Clone(g.conf)
	maps.Copy(either, g.pending)
	items := []map[string]any{{"key": "digest", "value": g.digest()}}
	for _, key := range sorted(either) {
		item := map[string]any{"key": key}
		if text := g.conf[key]; text != "" {
			item["value"] = shown(key, text)
		}
		if text, waits := g.pending[key]; text != "" {
			item["pending"] = shown(key, text)
		} else if waits {
			item["delete"] = 1
		}
		items = append(items, item)
	}
	return items
}

// write is what saving the file does to it: a volume that is in use again is no longer listed as unused.
func (g *guest) write() {
	maps.DeleteFunc(g.conf, func(key, volume string) bool {
		return family(key) == "unused" && g.hasDrive(func(_ string, drive props) bool { return drive["file"] == volume })
	})
}

// hasDrive reports whether one of the guest's drives fits, be it running or pending.
func (g *guest) hasDrive(fits func(key string, drive props) bool) bool {
	for _, section := range []map[string]string{g.conf, g.pending} {
		for key, text := range section {
			if isDrive(key) && fits(key, stored(key, text)) {
				return true
			}
		}
	}
	return false
}

func (s *Server) uuid() string { return fmt.Sprintf("c0ffee00-0000-4000-8000-%012x", s.next()) }

func (s *Server) create(form url.Values) error {
	id := form.Get("vmid")
	if !digits.MatchString(id) || s.guests[id] != nil {
		return errors.New("vmid: it is missing, or the VM already exists")
	}
	g := &guest{Server: s, id: id, node: Node, isHA: form.Get("ha-managed") == "1", conf: props{}, pending: props{}}
	params, err := g.parameters(form, "vmid node pool archive start unique force ha-managed import-working-storage")
	if err != nil {
		return err
	}
	for _, key := range []string{"force", "unique"} {
		if form.Has(key) && !form.Has("archive") {
			return parameterError{"archive", "missing property - '" + key + "' requires this property"}
		}
	}
	if form.Get("archive") == BrokenArchive {
		s.guests[id] = g // nothing cleans up after a restore
		return errors.New("error before or during data restore")
	}
	if form.Has("archive") {
		if form.Get("archive") != Archive || slices.ContainsFunc(sorted(params), isDrive) {
			return errors.New("archive: it does not exist, or a drive conflicts with it")
		}
		backup := props{"cores": "2", "scsi0": "local-lvm:8", "net0": "virtio=BC:24:11:99:99:99,bridge=vmbr0"}
		maps.Copy(backup, params)
		params = backup
	}
	for _, key := range sorted(params) {
		if g.conf[key] = params[key]; isDrive(key) {
			if g.conf[key], err = g.provide(key, params[key]); err != nil {
				g.erase()
				return err
			}
		}
	}
	g.conf["boot"] = cmp.Or(g.conf["boot"], g.defaultBootOrder())
	g.conf["smbios1"] = cmp.Or(g.conf["smbios1"], "uuid="+s.uuid())
	g.conf["vmgenid"] = cmp.Or(g.conf["vmgenid"], s.uuid())
	g.conf["meta"] = "creation-qemu=10.1.2,ctime=1790000000"
	if machine := pinned(g.conf["machine"], g.conf["ostype"]); machine != "" {
		g.conf["machine"] = machine
	}
	s.guests[id] = g
	if form.Get("start") == "1" {
		_ = g.start() // the server only warns
	}
	return nil
}

// defaultBootOrder names the first disk, the first CD and the first NIC.
func (g *guest) defaultBootOrder() string {
	var order []string
	for _, fits := range []func(string, props) bool{
		func(key string, p props) bool { return oneOf(family(key), "ide scsi virtio sata") && !p.isCD() },
		func(_ string, p props) bool { return p.isCD() && !p.isCloudInit() },
		func(key string, _ props) bool { return family(key) == "net" },
	} {
		for _, key := range sorted(g.conf) {
			if fits(key, stored(key, g.conf[key])) {
				order = append(order, key)
				break
			}
		}
	}
	return printBootOrder(order)
}

func printBootOrder(order []string) string {
	if len(order) == 0 {
		return " "
	}
	return "order=" + strings.Join(order, ";")
}

// pinned ties a Windows guest's machine to the version of the day.
func pinned(machine, ostype string) string {
	prefix := props{"": "pc-i440fx", "pc": "pc-i440fx", "q35": "pc-q35"}[machine]
	if prefix != "" && strings.HasPrefix(ostype, "w") {
		return prefix + "-10.1"
	}
	return machine
}

func (g *guest) start() error {
	if g.running {
		return errors.New("the VM is already running")
	}
	g.applyPending()
	err := g.checkStart()
	g.running = err == nil
	return err
}

// checkStart finds what an update stores without a word, and a start then fails on.
func (g *guest) checkStart() error {
	vcpus, nodeMemory := g.count("sockets")*g.count("cores"), 0
	hasNUMA := g.conf["numa"] == "1"
	for key, text := range g.conf {
		if !hasNUMA || key == "numa" || family(key) != "numa" {
			continue
		}
		node := stored(key, text)
		nodeMemory += number(node["memory"])
		for _, id := range list(strings.ReplaceAll(node["cpus"], "-", ";")) {
			if number(id) >= vcpus {
				return errors.New("CPU index should be smaller than maxcpus")
			}
		}
	}
	switch {
	case g.count("vcpus") > vcpus:
		return errors.New("maxcpus must be equal to or greater than smp")
	case !hasNUMA && (g.conf["hugepages"] != "" || g.hotplugs("memory")):
		return errors.New("numa needs to be enabled")
	case nodeMemory != 0 && nodeMemory != number(cmp.Or(g.conf["memory"], defaultMemory)):
		return errors.New("total memory for NUMA nodes must be equal to vm static memory")
	}
	return nil
}

func (g *guest) stop() {
	g.running = false
	g.applyPending()
}

func (g *guest) destroy(form url.Values) error {
	switch {
	case g.conf["protection"] == "1":
		return errors.New("can't remove VM - protection mode enabled")
	case g.isHA && form.Get("purge") != "1":
		return errors.New("used in HA resources and purge parameter not set")
	case g.running:
		return errors.New("VM is running - destroy failed")
	}
	g.erase()
	return nil
}

func (g *guest) erase() {
	maps.DeleteFunc(g.volumes, func(name string, _ *Volume) bool { return strings.Contains(name, "vm-"+g.id+"-") })
	delete(g.guests, g.id)
}

func (g *guest) count(key string) int { return max(number(g.conf[key]), 1) }
