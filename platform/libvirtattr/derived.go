package libvirtattr

import (
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// derivation says that libvirt fills in values to suit others. When the user
// changes one of from, those that are not the user's must go: libvirt would
// refuse them, or let them overrule the change.
type derivation struct{ from, values string }

const characterSource = "source protocol"

// derivations are by the path of the element that holds both.
var derivations = map[string][]derivation{
	"":                 {{"vcpu/#text vcpu/@current", "vcpus"}},
	"/vcpu":            {{"@cpuset", "@placement"}},
	"/numatune/memory": {{"@nodeset", "@placement"}},
	"/os":              {{"@firmware firmware", "loader nvram"}},
	"/clock":           {{"@offset", "@adjustment @basis @timezone @start"}},
	"/cpu":             {{"@mode", "@match @check @migratable model vendor"}, {"model/#text", "@mode @migratable"}},
	"/seclabel":        {{"@type", "@relabel"}},

	"/devices/disk": {
		{"@device target/@bus", "address"}, {"@device", "readonly"},
		{"@type", "source/@file source/@dev source/@dir source/@protocol source/@name source/@pool source/@volume source/host"},
		{"@type source/@file source/@dev source/@name source/@volume", "backingStore"},
	},
	"/devices/disk/source":     {{"@protocol", "host/0/@port"}},
	"/devices/controller":      {{"@model", "model target master address"}},
	"/devices/filesystem":      {{"@type", "source"}},
	"/devices/interface":       {{"@type", "source @managed"}, {"virtualport/@type", "virtualport/parameters"}},
	"/devices/hostdev":         {{"@type", "address"}},
	"/devices/input":           {{"@bus", "address"}},
	"/devices/sound":           {{"@model", "address"}},
	"/devices/watchdog":        {{"@model", "address"}},
	"/devices/panic":           {{"@model", "address"}},
	"/devices/tpm":             {{"backend/@type", "backend"}},
	"/devices/rng":             {{"backend/@model", "backend"}},
	"/devices/video/model":     {{"@type", "@ram @vram @vram64 @vgamem"}},
	"/devices/serial":          {{"@type", characterSource}, {"target/@type", "target/model address"}, {"target/model", "target/@type address"}},
	"/devices/parallel":        {{"@type", characterSource}},
	"/devices/console":         {{"@type", characterSource}},
	"/devices/channel":         {{"@type", characterSource}, {"target/@type", "address"}},
	"/devices/redirdev":        {{"@type", characterSource}},
	"/devices/smartcard":       {{"@type @mode", characterSource}},
	"/devices/graphics/listen": {{"@type", "@address @network @socket"}},
	"/devices/graphics": {
		{"@type @autoport", "@port @tlsPort"}, {"@type", "@websocket"}, {"@type @port @tlsPort", "@autoport"},
		{"@listen @socket", "listen @listen @socket"}, {"listen", "@listen @socket"},
	},
}

func dropDerived(s sides, path string) {
	if s.remote == nil {
		return
	}
	// All are asked first, since what one drops may be what another reads.
	var stale []string
	for _, d := range derivations[path] {
		if s.changes(path, d.from) {
			stale = append(stale, strings.Fields(d.values)...)
		}
	}
	switch path {
	case "":
		stale = slices.Concat(stale, staleResources(s), staleBoard(s))
	case "/devices":
		stale = slices.Concat(stale, staleAudio(s), staleUSB(s), staleConsole(s), stalePorts(s, "serial"), stalePorts(s, "parallel"))
	case "/devices/graphics":
		// libvirt's word for SPICE without a port.
		if s.remote.get("listen/0/@type") == "none" && s.changes(path, "@port @tlsPort @autoport") {
			stale = append(stale, "listen")
		}
	case "/devices/video", "/devices/memballoon":
		if model := s.config.get("@model") + s.config.get("model/@type"); (model == "none" || model == "ramfb") && s.changes(path, "@model model/@type") {
			stale = append(stale, "address", "stats", "driver")
		}
	case "/cpu/numa":
		if s.changes(path, "cell") { // cells without ids are numbered by their order
			for _, cell := range s.remote.child("cell").all() {
				stale = append(stale, "cell/"+cell.name+"/@id")
			}
		}
	}
	for _, value := range stale {
		s.disown(value)
	}
}

// changes reports whether the plan will change anything at these paths beneath
// the element at path. Lists beneath them must be aligned already.
func (s sides) changes(path, beneath string) bool {
	for p := range strings.FieldsSeq(beneath) {
		config, remote := valuesAt(s.config, path, p), valuesAt(s.remote, path, p)
		for value, text := range config {
			if stored, ok := remote[value]; ok && stored != text || !ok && (text != "" || s.remote.at(value) == nil) {
				return true
			}
		}
		for value := range valuesAt(s.previous, path, p) {
			_, kept := config[value]
			if _, stored := remote[value]; stored && !kept && !isForgotten(path+"/"+value) {
				return true
			}
		}
	}
	return false
}

// disown takes out of Remote, at a path, whatever the user has not set.
func (s sides) disown(path string) {
	if at := s.at(path); at.config == nil && at.previous == nil {
		s.remote.put(path, nil)
	} else {
		at.keepOwn()
	}
}

func (s sides) keepOwn() {
	if s.remote == nil {
		return
	}
	own := map[*node]bool{}
	for _, member := range s.members() {
		own[member.remote] = true
		member.keepOwn()
	}
	if s.remote.kind == computeattr.Array {
		s.remote.kind = computeattr.Object // the items keep their positions
	}
	s.remote.children = slices.DeleteFunc(slices.Clone(s.remote.children), func(child *node) bool {
		return !own[child] && child.name != "@unit"
	})
}

// removeWhole sees to it that a dropped element goes with what libvirt added to
// it, which alone would be refused, or be a device still.
func removeWhole(s sides, path string) {
	if s.remote == nil || isForgotten(path) {
		return
	}
	// The rules would leave these two behind, and the element with them.
	s.previous.put("address", nil)
	for layer := s.previous; layer != nil && strings.HasSuffix(path, "/backingStore"); layer = layer.child("backingStore") {
		layer.put("@index", nil)
	}
	*s.remote = *s.previous.clone(s.remote.name)
}

// isOwnedWhole reports whether the user who set this element made it what it is,
// as opposed to setting something in it.
func isOwnedWhole(element *node, path string) bool {
	isDevice := strings.HasPrefix(path, "/devices/") && strings.Count(path, "/") == 2
	return !slices.Contains(shared, path) && element.kind == computeattr.Object &&
		(isDevice || path == "/features/hyperv" || len(element.children) == 0 || slices.ContainsFunc(element.children, (*node).isScalar))
}
