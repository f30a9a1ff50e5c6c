package libvirtattr

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/preset"
)

// Request is an update of a domain. Define XML, which is all that a stopped
// domain needs. For a running one, then make the calls in order, each with
// VIR_DOMAIN_AFFECT_LIVE alone. The change of a call that fails is stored all
// the same, and takes hold after a power cycle.
//
// It holds secrets as they are.
type Request struct {
	// XML is for virDomainDefineXML. It is empty if nothing changes.
	XML   string
	Calls []Call
	// PowerCycle has the paths of the changes that the calls do not carry whole.
	PowerCycle []string
}

// Call is one call for a running domain. Its Kind says which fields it uses.
type Call struct {
	Kind CallKind
	// Path is that of the element, without positions, for messages.
	Path            string
	Name, Namespace string
	Text            string
	Value           int64
	CPUs            cpu.Set
	// AfterDetach marks a disk whose source an earlier call detaches. libvirt
	// reports a detach as done once it has asked the guest, so look first, and
	// skip this call unless that disk is gone. The guest would have it twice.
	AfterDetach bool
}

// CallKind names a function of libvirt.
type CallKind string

// The calls.
const (
	SetVCPUs       CallKind = "SetVcpusFlags"          // to the count Value
	SetMemory      CallKind = "SetMemoryFlags"         // the balloon, to Value KiB
	PinVCPU        CallKind = "PinVcpuFlags"           // the vCPU Value, to CPUs
	PinEmulator    CallKind = "PinEmulator"            // to CPUs
	SetScheduler   CallKind = "SetSchedulerParameters" // Name to Value, which is signed only for a quota
	AttachDevice   CallKind = "AttachDeviceFlags"      // the XML in Text
	DetachDevice   CallKind = "DetachDeviceFlags"      // the XML in Text
	UpdateDevice   CallKind = "UpdateDeviceFlags"      // the XML in Text
	SetTitle       CallKind = "SetMetadata(title)"     // to Text
	SetDescription CallKind = "SetMetadata(description)"
	// SetMetadata sets the element of Namespace to the XML in Text, under the
	// prefix Name. An empty Text removes it.
	SetMetadata CallKind = "SetMetadata(element)"
)

// UpdateRequest returns the request for a plan made with [Rules]. A change that
// needs a new domain is an error with its path.
func UpdateRequest(plan computeattr.Plan) (Request, error) {
	if err := plan.Refusal(); err != nil || plan.IsEmpty() {
		return Request{}, err
	}
	var request Request
	changes := plan.Changes()
	for _, change := range changes {
		switch change.Effect {
		case computeattr.Replace:
			return Request{}, preset.ErrorAt(change.Path, "this change needs a new domain")
		case computeattr.PowerCycle:
			request.PowerCycle = append(request.PowerCycle, change.Path)
		}
	}
	in, s, err := prepare(Rules(), plan.Input())
	if err != nil {
		return Request{}, err
	}
	merged := treeOf(plan.Merged())
	assignMACs(merged)
	if request.XML, err = formatDomain(merged); err != nil {
		return Request{}, err
	}
	nameByMAC(s.at("devices/interface"), merged.at("devices/interface"))
	for _, e := range liveElements {
		// The merged domain also differs where it sends again what libvirt did not keep.
		if slices.ContainsFunc(changes, e.isTouchedBy) {
			request.Calls = append(request.Calls, e.callsBetween(s.remote, merged, in)...)
		}
	}
	// Detaching comes first, since it frees a slot, a boot order or an image's lock.
	turn := map[CallKind]int{DetachDevice: -1}
	slices.SortStableFunc(request.Calls, func(a, b Call) int { return turn[a.Kind] - turn[b.Kind] })
	return request, nil
}

// EditRequest returns the request that turns base, a domain as libvirt has it,
// into edited: the result of [ApplyCPU] or [EncodeMemory], say.
func EditRequest(base, edited computeattr.Blob) (Request, error) {
	plan, err := preset.PlanEdit(Rules(), base, edited)
	if err != nil {
		return Request{}, err
	}
	return UpdateRequest(plan)
}

// nameByMAC gives each stored NIC the name of the merged one that it becomes.
// NICs are the only live elements without a key.
func nameByMAC(nics sides, merged *node) {
	wanted, names := nics.config.byName(), map[string]string{}
	for _, nic := range merged.all() {
		names[macOf(nic)] = nic.name
	}
	for _, nic := range nics.remote.all() {
		mac := cmp.Or(macOf(wanted[nic.name]), macOf(nic))
		nic.name = cmp.Or(names[mac], mac)
	}
}

func (e liveElement) isTouchedBy(c computeattr.Change) bool {
	return overlap(pathTo("", c.Path), strings.TrimSuffix(e.path, "/*"))
}

func (e liveElement) callsBetween(before, after *node, in computeattr.Input) []Call {
	earlier, later := e.elementsIn(before), e.elementsIn(after)
	union := maps.Clone(earlier)
	maps.Copy(union, later)
	var calls []Call
	shortestFirst := func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }
	for _, id := range slices.SortedFunc(maps.Keys(union), shortestFirst) {
		if a, b := earlier[id], later[id]; cmp.Or(a, b).isObject() && !a.equal(b) {
			if call := e.call(change{e.path, a, b, in}); call.Kind != "" {
				call.Path = strings.TrimSuffix(e.path, "/*")
				calls = append(calls, call)
			}
		}
	}
	return calls
}

// elementsIn finds the elements by their keys, or else by their names.
func (e liveElement) elementsIn(domain *node) map[string]*node {
	if e.path == "/metadata/*" {
		return byNamespace(domain.child("metadata"))
	}
	elements := map[string]*node{}
	for _, element := range domain.find(e.path[1:]) {
		elements[cmp.Or(element.get(lists[e.path].key), element.name)] = element
	}
	return elements
}

// assignMACs gives each new NIC its address here, since libvirt would generate
// one for the definition and another for the running domain.
func assignMACs(domain *node) {
	nics := domain.at("devices/interface").all()
	taken := map[string]bool{}
	for _, nic := range nics {
		taken[macOf(nic)] = true
	}
	sum := sha256.Sum256(domain.appendJSON(nil)) // with the UUID, so that domains differ
	for _, nic := range nics {
		for ; !nic.has("mac/@address"); sum = sha256.Sum256(sum[:]) {
			if mac := fmt.Sprintf("52:54:00:%02x:%02x:%02x", sum[0], sum[1], sum[2]); !taken[macAddress(mac)] {
				taken[macAddress(mac)] = true
				nic.set("mac/@address", mac)
			}
		}
	}
}
