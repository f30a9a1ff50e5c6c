package libvirtattr

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/cpu"
)

// implication is a value that libvirt leaves out or rewrites because of the values
// beside it, which a rule cannot see.
type implication struct {
	// values are paths in the element, with blanks between them.
	values string
	// holds reports whether libvirt would make read of sent, as far as those go.
	holds func(sent, read *node) bool
}

// Only a running domain has the name of its pty.
var ptyName = implication{"source @tty", bothOfType("pty")}

// implications are by the path of the element.
var implications = map[string][]implication{
	"":                         {{"memory", addsModules}},
	"/sysinfo/system/entry":    {{textKey, isSameUUID}},
	"/seclabel":                {{"label", isGeneratedLabel}, {"imagelabel", always}, {"@relabel", neverRelabels}},
	"/devices/graphics":        {{"@port", isAutomatic("@port")}, {"@tlsPort", isAutomatic("@tlsPort")}, {"@autoport", needsNoPort}},
	"/devices/graphics/listen": {{"@address", bothOfType("network")}},
	"/devices/interface":       {{"target/@dev", isGeneratedTap}, {"source/@bridge", bothOfType("network")}},
	"/devices/disk":            {{"@snapshot", hasNoSnapshots}, {"@type", isEmptyDrive}},
	"/devices/disk/source":     {{"@name", isFirstLUN}},
	"/devices/hostdev/source":  {{"@name", isFirstLUN}},
	"/devices/serial":          {ptyName},
	"/devices/parallel":        {ptyName},
	"/devices/console":         {ptyName},
	"/devices/channel":         {ptyName, {"source", isGeneratedSocket}},
}

// spellAsSent rewrites an element that was read, wherever it means the same as the one that was sent.
func spellAsSent(sent, read *node, path string) {
	if sent == nil || read == nil {
		return
	}
	for _, implied := range append(implications[path], implication{"alias", isGeneratedAlias}) {
		if implied.holds(sent, read) {
			for value := range strings.FieldsSeq(implied.values) {
				copyValue(sent, read, value)
			}
		}
	}
	switch path {
	case "":
		spellVCPUsAsSent(sent, read)
	case "/metadata":
		spellPrefixesAsSent(sent, read)
	}
}

// spellKeysAsSent makes vCPU 1 match a key of 01, since the planner compares keys as text.
func spellKeysAsSent(sent, read *node) {
	for path, l := range lists {
		if l.key == "" {
			continue
		}
		key, written := path+"/"+l.key, map[string]string{}
		for _, value := range sent.find(key[1:]) {
			written[spell(key, value.text)] = value.text
		}
		for _, value := range read.find(key[1:]) {
			value.text = cmp.Or(written[spell(key, value.text)], value.text)
		}
	}
}

func copyValue(from, to *node, path string) {
	if value := from.at(path); value != nil {
		to.put(path, value)
	}
}

func always(_, _ *node) bool { return true }

func bothOfType(name string) func(sent, read *node) bool {
	return func(sent, read *node) bool { return sent.get("@type") == name && read.get("@type") == name }
}

// libvirt keeps only an alias that starts with ua-.
func isGeneratedAlias(sent, read *node) bool {
	return !strings.HasPrefix(sent.get("alias/@name"), "ua-") && !strings.HasPrefix(read.get("alias/@name"), "ua-")
}

// In a domain with NUMA cells, libvirt adds the memory modules to <memory>.
func addsModules(sent, read *node) bool {
	modules := bytesAt(read, moduleSizes)
	return modules > 0 && read.has("cpu/numa") && bytesAt(sent, bootSize)+modules == bytesAt(read, bootSize)
}

func isSameUUID(sent, read *node) bool {
	return sent.get("@name") == "uuid" && uuid(sent.get(textKey)) == uuid(read.get(textKey))
}

func isGeneratedLabel(sent, read *node) bool {
	return sent.get("@type") != "static" && read.get("@type") != "static"
}

func neverRelabels(sent, read *node) bool {
	return sent.get("@type") == "none" && sent.get("@relabel") == "no" && !read.has("@relabel")
}

// Under autoport, libvirt forgets the port that it is given, and a running
// domain shows the one that it chose, from 5900 up.
func isAutomatic(port string) func(sent, read *node) bool {
	mayBeChosen := func(display *node) bool {
		return !display.has(port) || display.get(port) == "-1" || display.number(port) >= 5900
	}
	return func(sent, read *node) bool {
		asksForAny := sent.get(port) == "-1" || sent.get("@autoport") == "yes"
		isChosen := read.get("@autoport") == "yes" && mayBeChosen(sent) && mayBeChosen(read)
		return asksForAny && isChosen || listensOnNoPort(sent, read)
	}
}

func listenerOf(display *node) string { return display.first("listen").get("@type") }

func listensOnNoPort(sent, read *node) bool {
	isAsked := listenerOf(sent) == listenerOf(read) || sent.has("@socket")
	return isAsked && (listenerOf(read) == "none" || listenerOf(read) == "socket")
}

func needsNoPort(sent, read *node) bool {
	return listensOnNoPort(sent, read) || listenerOf(read) == "none" && sent.get("@autoport") == "no"
}

var generatedTap = regexp.MustCompile(`^(vnet|macvtap|macvlan)`)

// libvirt discards a NIC's name that it could have chosen itself.
func isGeneratedTap(sent, read *node) bool {
	isDiscarded := generatedTap.MatchString(sent.get("target/@dev")) && sent.get("target/@managed") != "no"
	return isDiscarded && (!read.has("target/@dev") || generatedTap.MatchString(read.get("target/@dev")))
}

var socketFolder = regexp.MustCompile(`/domain-[^/]+/$`)

// It does the same with the socket of a channel.
func isGeneratedSocket(sent, read *node) bool {
	socket := sent.first("source").get("@path")
	folder, isNamedAfterTarget := strings.CutSuffix(socket, sent.get("target/@name"))
	isDiscarded := socket == "" || isNamedAfterTarget && socketFolder.MatchString(folder)
	return bothOfType("unix")(sent, read) && isDiscarded && !read.first("source").has("@path")
}

func hasNoSnapshots(sent, read *node) bool {
	return sent.get("@snapshot") == "no" && read.has("readonly") && !read.has("@snapshot")
}

// A drive with no medium loses a type that needs a source.
func isEmptyDrive(sent, read *node) bool {
	return slices.Contains([]string{"block", "network", "volume"}, sent.get("@type")) && !sent.has("source") && !read.has("source")
}

func isFirstLUN(sent, read *node) bool {
	return read.get("@protocol") == "iscsi" && sent.get("@name")+"/0" == read.get("@name")
}

func spellVCPUsAsSent(sent, read *node) {
	switch {
	case sent.has("vcpu/@current") && !read.has("vcpu/@current"): // All are online.
		read.put("vcpu/@current", read.at("vcpu/#text"))
	case !sent.has("vcpu/@current") && sent.has("vcpus") && read.has("vcpus"): // libvirt counted the states.
		read.remove("vcpu/@current")
	}
	// The first NUMA cell gets the vCPUs that no other cell has.
	first := firstCell(sent)
	expected, _ := cpu.ParseSet(allVCPUs(maximumIn(read)))
	for _, cell := range cellsIn(sent) {
		if cpus, err := cpu.ParseSet(cell.get("@cpus")); err == nil && cell != first {
			expected = expected.Difference(cpus)
		}
	}
	if own, err := cpu.ParseSet(first.get("@cpus")); err == nil && own.Union(expected).String() == firstCell(read).get("@cpus") {
		copyValue(first, firstCell(read), "@cpus")
	}
}

func firstCell(domain *node) *node {
	return cmp.Or(domain.at("cpu/numa/cell").itemWith("@id", "0"), domain.first("cpu/numa/cell"))
}

// joinSchedulers undoes libvirt's writing one <vcpusched> or <iothreadsched> for each thread of a set.
func joinSchedulers(sent, read *node) {
	for name, threads := range map[string]string{"vcpusched": "@vcpus", "iothreadsched": "@iothreads"} {
		singles, joined := map[string]*node{}, map[*node]bool{}
		for _, single := range read.child(name).all() {
			singles[single.get(threads)] = single
		}
		for _, group := range sent.child(name).all() {
			if members := schedulersOf(group.get(threads), singles); len(members) > 1 {
				copyValue(group, members[0], threads)
				for _, member := range members[1:] {
					joined[member] = true
				}
			}
		}
		read.setList(name, slices.DeleteFunc(read.child(name).all(), func(single *node) bool { return joined[single] }))
	}
}

// schedulersOf returns the element of each thread in a set, if all have the same policy.
func schedulersOf(threads string, singles map[string]*node) (members []*node) {
	set, _ := cpu.ParseSet(threads) // A malformed one is empty.
	for id := range set.All() {
		single := singles[decimal(id)]
		members = append(members, single)
		if single == nil || policyOf(single) != policyOf(members[0]) {
			return nil
		}
	}
	return members
}

func policyOf(scheduler *node) string {
	return scheduler.get("@scheduler") + " " + scheduler.get("@priority")
}
