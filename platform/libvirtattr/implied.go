package libvirtattr

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// implied has, by path, what libvirt leaves out of an element or rewrites because
// of the values beside it. Each function spells such a value in read as it is in
// sent, where libvirt would make the same of both.
var implied = map[string][]func(sent, read *node){
	"":                         {memoryWithoutModules, remainingVCPUs, countedFromStates},
	"/vcpu":                    {allVCPUsOnline},
	"/cputune":                 {schedulerGroups("vcpusched", "@vcpus"), schedulerGroups("iothreadsched", "@iothreads")},
	"/metadata":                {otherPrefixes},
	"/sysinfo/system/entry":    {systemUUID},
	"/seclabel":                {generatedLabels},
	"/devices/graphics":        {automaticPorts},
	"/devices/graphics/listen": {discarded("@address", hasValue("@type", "network"))},
	"/devices/interface":       {generatedTap, discarded("source/@bridge", hasValue("@type", "network"))},
	"/devices/disk":            {readOnlySnapshot, emptyDrive},
	"/devices/disk/source":     {firstLUN},
	"/devices/hostdev/source":  {firstLUN},
	"/devices/serial":          terminalName,
	"/devices/parallel":        terminalName,
	"/devices/console":         terminalName,
	"/devices/channel":         append(terminalName, generatedSocket),
}

var terminalName = []func(sent, read *node){discarded("source", hasValue("@type", "pty")), discarded("@tty", hasValue("@type", "pty"))}

func writeImplied(s sides, path string) {
	if path == "/cputune" { // a set of threads that is dropped or edited is one item too
		for _, group := range implied[path] {
			group(s.previous, s.remote)
		}
	}
	if s.config == nil {
		return
	}
	preferRunning(s, path)
	if path == "/vcpu" {
		claimOnline(s)
	}
	for _, read := range []*node{s.remote, s.echo} {
		for _, write := range implied[path] {
			if read != nil {
				write(s.config, read)
			}
		}
		if alias := s.config.get("alias/@name"); alias != "" && !isUserAlias(alias) && !isUserAlias(read.get("alias/@name")) {
			copyValue(s.config, read, "alias")
		}
	}
	if secret, ok := secretIn[path]; ok {
		recallSecret(s, secret)
	}
}

func isUserAlias(alias string) bool { return strings.HasPrefix(alias, "ua-") }

func copyValue(sent, read *node, path string) {
	if value := sent.at(path); value != nil {
		read.put(path, value)
	}
}

// discarded is for a value that only a running domain has. libvirt does not
// read it from a definition, as when a dump serves as the configuration.
func discarded(path string, applies func(*node) bool) func(sent, read *node) {
	return func(sent, read *node) {
		if applies(sent) && applies(read) {
			copyValue(sent, read, path)
		}
	}
}

// secretIn has what a read without VIR_DOMAIN_XML_SECURE leaves out.
var secretIn = map[string]string{"/devices/graphics": "@passwd", "/devices/disk/source": "cookies"}

// recallSecret takes a missing secret to be the one last sent, unless the echo
// shows that this reader gets secrets. The echo is made from the result, hence the note.
func recallSecret(s sides, path string) {
	getsSecrets := s.echo.at(path) != nil && s.echo.child(recalledKey) == nil
	if s.remote.at(path) == nil && s.previous.at(path) != nil && !getsSecrets {
		copyValue(s.previous, s.remote, path)
		s.remote.put(recalledKey, newText("", path))
	}
}

func allVCPUsOnline(sent, read *node) {
	if sent.child("@current") != nil && read.child("@current") == nil {
		read.put("@current", read.child(textKey))
	}
}

// countedFromStates: with <vcpus>, libvirt counts those that are online itself.
func countedFromStates(sent, read *node) {
	if sent.child("vcpus") != nil && read.child("vcpus") != nil && sent.at("vcpu/@current") == nil {
		read.put("vcpu/@current", nil)
	}
}

// claimOnline reads <vcpu>2</vcpu> as libvirt does, with both online. Otherwise
// virsh setvcpus would only ever add a value that is not the user's.
func claimOnline(s sides) {
	if s.remote.child("@current") != nil && s.remote.get("@current") != s.remote.get(textKey) && s.config.child("@current") == nil {
		s.config.put("@current", s.config.child(textKey))
	}
}

// memoryWithoutModules: with NUMA cells, libvirt adds the modules to <memory>.
func memoryWithoutModules(sent, read *node) {
	modules := bytesAt(read, moduleSizes)
	if modules > 0 && read.at("cpu/numa") != nil && bytesAt(sent, bootSize)+modules == bytesAt(read, bootSize) {
		copyValue(sent, read, "memory")
	}
}

// remainingVCPUs: the first NUMA cell gets the vCPUs that no cell has.
func remainingVCPUs(sent, read *node) {
	firstCell := func(domain *node) *node {
		cells := domain.at("cpu/numa/cell").all()
		if i := slices.IndexFunc(cells, hasValue("@id", "0")); i >= 0 {
			return cells[i]
		}
		return domain.at("cpu/numa/cell/0")
	}
	count, _ := strconv.Atoi(read.get("vcpu/#text"))
	remaining, err := cpu.ParseSet("0-" + strconv.Itoa(count-1))
	for _, cell := range sent.at("cpu/numa/cell").all() {
		if cpus, err := cpu.ParseSet(cell.get("@cpus")); err == nil && cell != firstCell(sent) {
			remaining = remaining.Difference(cpus)
		}
	}
	own, ownErr := cpu.ParseSet(firstCell(sent).get("@cpus"))
	if err == nil && ownErr == nil && own.Union(remaining).String() == firstCell(read).get("@cpus") {
		copyValue(firstCell(sent), firstCell(read), "@cpus")
	}
}

// schedulerGroups: libvirt writes an element for each thread of a set.
func schedulerGroups(name, threads string) func(sent, read *node) {
	return func(sent, read *node) {
		list := read.child(name)
		singles := map[string]*node{}
		for _, single := range list.all() {
			singles[single.get(threads)] = single
		}
		for _, group := range sent.child(name).all() {
			set, _ := cpu.ParseSet(group.get(threads)) // empty if malformed
			var members []*node
			for id := range set.All() {
				single := singles[strconv.Itoa(id)]
				if single == nil || len(members) > 0 && !slices.Equal(policyOf(single), policyOf(members[0])) {
					break
				}
				members = append(members, single)
			}
			if len(members) > 1 && len(members) == set.Len() {
				members[0].put(threads, group.child(threads))
				for _, member := range members[1:] {
					*member = node{name: member.name, kind: computeattr.Null}
				}
			}
		}
	}
}

func policyOf(thread *node) []string {
	return []string{thread.get("@scheduler"), thread.get("@priority")}
}

func systemUUID(sent, read *node) {
	if sent.get("@name") == "uuid" && uuid(sent.get(textKey)) == uuid(read.get(textKey)) {
		copyValue(sent, read, textKey)
	}
}

func generatedLabels(sent, read *node) {
	if sent.get("@type") != "static" && read.get("@type") != "static" {
		copyValue(sent, read, "label")
	}
	copyValue(sent, read, "imagelabel")
	if sent.get("@type") == "none" && read.child("@relabel") == nil && sent.get("@relabel") == "no" {
		copyValue(sent, read, "@relabel")
	}
}

// automaticPorts: under autoport, libvirt forgets the ports that it is given,
// and a running domain shows those that it chose. With no listener there are none.
func automaticPorts(sent, read *node) {
	asked := func(port string) bool { return sent.get(port) == "-1" || sent.get("@autoport") == "yes" }
	listener := read.get("listen/0/@type")
	unused := (listener == "none" || listener == "socket") && (sent.get("listen/0/@type") == listener || sent.child("@socket") != nil)
	for _, port := range []string{"@port", "@tlsPort"} {
		if unused || read.get("@autoport") == "yes" && asked(port) && mayBeChosen(sent.get(port)) && mayBeChosen(read.get(port)) {
			copyValue(sent, read, port)
		}
	}
	if unused || listener == "none" && sent.get("@autoport") == "no" {
		copyValue(sent, read, "@autoport")
	}
}

// mayBeChosen reports whether a port is unset, or in the range from which libvirt chooses.
func mayBeChosen(port string) bool {
	n, _ := strconv.Atoi(port)
	return port == "" || n == -1 || n >= 5900
}

var tapPrefix = regexp.MustCompile(`^(vnet|macvtap|macvlan)`)

// generatedTap: libvirt discards a name that it could have chosen itself.
func generatedTap(sent, read *node) {
	const name = "target/@dev"
	if tapPrefix.MatchString(sent.get(name)) && sent.get("target/@managed") != "no" && (read.at(name) == nil || tapPrefix.MatchString(read.get(name))) {
		copyValue(sent, read, name)
	}
}

var socketFolder = regexp.MustCompile(`/domain-[^/]+/$`)

// generatedSocket: the same goes for the socket of a channel.
func generatedSocket(sent, read *node) {
	isGenerated := func(channel *node) bool {
		folder, ok := strings.CutSuffix(channel.get("source/0/@path"), channel.get("target/@name"))
		return channel.at("source/0/@path") == nil || ok && socketFolder.MatchString(folder)
	}
	if sent.get("@type") == "unix" && read.get("@type") == "unix" && isGenerated(sent) && isGenerated(read) && read.at("source/0/@path") == nil {
		copyValue(sent, read, "source")
	}
}

func readOnlySnapshot(sent, read *node) {
	if sent.get("@snapshot") == "no" && read.child("@snapshot") == nil && read.child("readonly") != nil {
		copyValue(sent, read, "@snapshot")
	}
}

// emptyDrive: a drive with no medium loses a type that needs a source.
func emptyDrive(sent, read *node) {
	if kind := sent.get("@type"); (kind == "network" || kind == "volume") && sent.child("source") == nil && read.child("source") == nil {
		copyValue(sent, read, "@type")
	}
}

func firstLUN(sent, read *node) {
	if read.get("@protocol") == "iscsi" && sent.get("@name")+"/0" == read.get("@name") {
		copyValue(sent, read, "@name")
	}
}
