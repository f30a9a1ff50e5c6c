package libvirtattr

import (
	"path"
	"slices"
	"strings"
)

// derivation says that libvirt fills in values to suit others. When the user
// changes one of the causes, the values that are not the user's must go: libvirt
// would refuse them, or let them overrule the change.
type derivation struct{ causes, values string }

var characterSource = derivation{"@type", "source protocol"}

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
	"/devices/serial":          {characterSource, {"target/@type", "target/model address"}, {"target/model", "target/@type address"}},
	"/devices/parallel":        {characterSource},
	"/devices/console":         {characterSource},
	"/devices/channel":         {characterSource, {"target/@type", "address"}},
	"/devices/redirdev":        {characterSource},
	"/devices/smartcard":       {{"@type @mode", characterSource.values}},
	"/devices/graphics/listen": {{"@type", "@address @network @socket"}},
	"/devices/graphics": {
		{"@type @autoport", "@port @tlsPort"}, {"@type", "@websocket"}, {"@type @port @tlsPort", "@autoport"},
		{"@listen @socket", "listen @listen @socket"}, {"listen", "@listen @socket"},
	},
}

func (s sides) dropDerived() {
	if s.remote == nil {
		return
	}
	// Nothing is dropped until all causes are known, since one value may be both.
	var stale string
	for _, d := range derivations[s.path] {
		if s.changes(d.causes) {
			stale += " " + d.values
		}
	}
	s.dropDerivedByCondition()
	s.dropGenerated(stale)
}

// changes reports whether the plan will change anything at these paths in the element.
func (s sides) changes(paths string) bool {
	config, remote := valuesAt(s.config, s.path, paths), valuesAt(s.remote, s.path, paths)
	for at, text := range config {
		stored, isStored := remote[at]
		isSame := isStored && stored == text
		isFilledIn := text == "" && !isStored && s.remote.has(at) // libvirt added to an empty element.
		if !isSame && !isFilledIn {
			return true
		}
	}
	for at := range valuesAt(s.previous, s.path, paths) {
		_, isKept := config[at]
		if _, isStored := remote[at]; isStored && !isKept && !isForgotten(pathTo(s.path, at)) {
			return true
		}
	}
	return false
}

// valuesAt returns the attributes and texts that lie at these paths in an element, by path,
// in one spelling and without defaults. An empty element has the value "".
func valuesAt(element *node, elementPath, paths string) map[string]string {
	found := map[string]string{}
	var collect func(parent, n *node, at string)
	collect = func(parent, n *node, at string) {
		switch {
		case n == nil || isNote(n.name) || len(at) > longestPath:
		case n.isScalar():
			if text, ok := meaningOf(parent, n, pathTo(elementPath, at)); ok {
				found[at] = text
			}
		case len(n.children) == 0 && !n.isItem():
			found[at] = ""
		default:
			for _, child := range n.children {
				collect(n, child, at+"/"+child.name)
			}
		}
	}
	for at := range strings.FieldsSeq(paths) {
		collect(element.at(path.Dir(at)), element.at(at), at)
	}
	return found
}

// meaningOf spells an attribute or a text in one way. It reports false for one
// that says nothing by itself: a default, or the unit of an amount.
func meaningOf(element, value *node, path string) (string, bool) {
	key := strings.TrimSuffix(path, "/"+textKey)
	if a, ok := amounts[key]; ok {
		if bytes, err := a.in(element, value.name); err == nil {
			return decimal(bytes), true
		}
	}
	text := spell(path, value.text)
	omitted, hasDefault := defaults[key]
	isDefault, isUnit := hasDefault && text == omitted, value.name == "@unit" && element.name != "address"
	return text, !isDefault && !isUnit
}

// dropGenerated takes out of Remote, at these paths, whatever the user has not set.
func (s sides) dropGenerated(paths string) {
	for path := range strings.FieldsSeq(paths) {
		if at := s.at(path); at.config == nil && at.previous == nil {
			s.remote.remove(path)
		} else {
			at.dropGeneratedInside()
		}
	}
}

// dropGeneratedInItems is dropGenerated for each item of a list.
func (s sides) dropGeneratedInItems(path string) {
	for _, item := range s.remote.all() {
		s.at(item.name).dropGenerated(path)
	}
}

func (s sides) dropGeneratedInside() {
	own := map[*node]bool{}
	for _, member := range s.members() {
		own[member.remote] = true
		member.dropGeneratedInside()
	}
	s.remote.removeIf(func(child *node) bool { return !own[child] && child.name != "@unit" })
}

// removeWhole makes a dropped element go with all that libvirt added to it.
// libvirt would refuse those remains, or take them for a device.
func (s sides) removeWhole() {
	if s.remote == nil || isForgotten(s.path) {
		return
	}
	*s.remote = *s.previous.clone(s.remote.name)
	// The rules would leave these two behind, and the element with them.
	s.remote.remove("address")
	for layer := s.remote; layer != nil && s.name() == "backingStore"; layer = layer.child("backingStore") {
		layer.remove("@index")
	}
}

// isOwnedWhole reports whether the element is the user's, and not only some settings in it.
func (s sides) isOwnedWhole() bool {
	isDevice := strings.HasPrefix(s.path, "/devices/") && strings.Count(s.path, "/") == 2
	hasValues := len(s.previous.children) == 0 || slices.ContainsFunc(s.previous.children, (*node).isScalar)
	isWhole := isDevice || hasValues || s.path == "/features/hyperv"
	return isWhole && !slices.Contains(strings.Fields(containers), s.path)
}
