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

// Archive is a backup of a guest with 2 cores, a NIC and an 8 GiB disk at scsi0.
const Archive = "local:backup/vzdump-qemu-900.vma.zst"

// BrokenArchive is a backup whose restore fails half way.
const BrokenArchive = "local:backup/vzdump-qemu-901.vma.zst"

const defaultMemory = "512"

// guest is a config file: its main section, and the values and removals that wait.
type guest struct {
	*Server
	id, node      string
	conf, pending map[string]string
	doomed        map[string]bool // true where the removal is forced
	running, isHA bool
}

func sorted[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// view is the config with what is pending taken in.
func (g *guest) view() map[string]string {
	view := maps.Clone(g.conf)
	maps.Copy(view, g.pending)
	for key := range g.doomed {
		delete(view, key)
	}
	return view
}

func (g *guest) digest() string {
	return fmt.Sprintf("%.20x", sha256.Sum256(fmt.Append(nil, g.conf, g.pending, g.doomed)))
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

func (g *guest) config(form url.Values) (any, error) {
	section := g.view()
	if form.Get("current") == "1" {
		section = g.conf
	}
	config := map[string]any{"digest": g.digest()}
	for key, text := range section {
		config[key] = shown(key, text)
	}
	return config, nil
}

func (g *guest) pendingList(url.Values) (any, error) {
	either := maps.Clone(g.conf)
	maps.Copy(either, g.pending)
	items := []map[string]any{{"key": "digest", "value": g.digest()}}
	for _, key := range sorted(either) {
		item := map[string]any{"key": key}
		for name, section := range map[string]map[string]string{"value": g.conf, "pending": g.pending} {
			if text, set := section[key]; set {
				item[name] = shown(key, text)
			}
		}
		if forced, set := g.doomed[key]; set {
			item["delete"] = map[bool]int{false: 1, true: 2}[forced]
		}
		items = append(items, item)
	}
	return items, nil
}

// write is what saving the file does to it.
func (g *guest) write() {
	if g.conf["smp"] != "" && g.conf["sockets"] == "" {
		g.conf["sockets"] = g.conf["smp"]
		delete(g.conf, "cores")
	}
	delete(g.conf, "smp")
	used := map[string]bool{}
	for _, section := range []map[string]string{g.conf, g.pending} {
		for key, text := range section {
			if isDrive(key) {
				used[fileOf(key, text)] = true
			}
		}
	}
	maps.DeleteFunc(g.conf, func(key, volume string) bool { return family(key) == "unused" && used[volume] })
}

func (s *Server) uuid() string { return fmt.Sprintf("c0ffee00-0000-4000-8000-%012x", s.next()) }

func (s *Server) create(_ *guest, form url.Values) error {
	id := form.Get("vmid")
	if !digits.MatchString(id) || s.guests[id] != nil {
		return errors.New("vmid: it is missing, or the VM already exists")
	}
	g := &guest{Server: s, id: id, node: Node, isHA: form.Get("ha-managed") == "1", conf: map[string]string{}, pending: map[string]string{}, doomed: map[string]bool{}}
	params, err := g.parameters(form, "vmid node pool archive storage start unique force ha-managed import-working-storage")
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
		backup := map[string]string{"cores": "2", "scsi0": cmp.Or(form.Get("storage"), "local-lvm") + ":8", "net0": "virtio=BC:24:11:99:99:99,bridge=vmbr0"}
		maps.Copy(backup, params)
		params = backup
	}
	for _, key := range sorted(params) {
		if g.conf[key] = params[key]; isDrive(key) {
			if g.conf[key], err = g.provide(key, params[key], form.Get("storage")); err != nil {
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
	g.write()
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
	if version := map[string]string{"": "pc-i440fx", "pc": "pc-i440fx", "q35": "pc-q35", "virt": "virt"}[machine]; version != "" && strings.HasPrefix(ostype, "w") {
		return version + "-10.1"
	}
	return machine
}
