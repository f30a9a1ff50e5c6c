package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/examples/provider/fakeforeman"
)

// hostKnob is a value that a history edits, and that drifts.
type hostKnob struct {
	path, fact string
	// values maps JSON that the user may write to the fact that it means. The key
	// "" lets them drop the value: the fact then takes that value, or "stays".
	values map[string]string
	edit   hostOutcome
	// hidden is set where Foreman does not show the fact, so drift is not undone.
	hidden bool
	// first is the JSON to create the host with. Without it, any value will do.
	first string
}

// hostOutcome is what an edit of a knob takes.
type hostOutcome int

const (
	inPlace     hostOutcome = iota
	growsOnly               // in place, but refused if smaller
	newMachine              // a replacement
	notPossible             // the preset refuses it
	notHeeded               // Foreman answers success, and no preset knows better
)

type hostKind struct {
	name     string
	resource int
	base     string
	nic      map[string]string // The compute attributes of the host's own interface.
	knobs    []hostKnob
	// unmanaged facts drift too, and no configuration names them.
	unmanaged map[string][]string
}

var hostKinds = []hostKind{
	{
		name: "vsphere", resource: fakeforeman.VSphere,
		base: `{"start":"1","firmware":"automatic","volumes_attributes":[{"name":"Hard disk"},{"thin":"true"}]}`,
		knobs: []hostKnob{
			{path: "/cpus", fact: "cpus", values: map[string]string{`2`: "2", `"4"`: "4", `8`: "8"}},
			{path: "/memory_mb", fact: "memory_mb", values: map[string]string{`2048`: "2048", `"4096"`: "4096", ``: "stays"}},
			{path: "/cpuHotAddEnabled", fact: "cpuHotAddEnabled", values: map[string]string{`"1"`: "true", `false`: "false", ``: "false"}},
			{path: "/volumes_attributes/1/size_gb", fact: "disk1.size_gb", values: map[string]string{`20`: "20", `"30"`: "30", `40`: "40"}, edit: growsOnly},
			{path: "/volumes_attributes/0/datastore", fact: "disk0.datastore", values: map[string]string{`"ds-1"`: "ds-1", `"ds-2"`: "ds-2"}, edit: notPossible},
			{path: "/annotation", fact: "annotation", values: map[string]string{`"a"`: "a", `"b"`: "b"}, edit: notPossible},
			{path: "/image_id", fact: "image_id", values: map[string]string{`"t1"`: "t1", `"t2"`: "t2"}, edit: newMachine, hidden: true},
		},
		unmanaged: map[string][]string{"corespersocket": {"1", "2"}, "disk0.size_gb": {"10", "15"}, "cluster": {"A", "B"}, "memoryHotAddEnabled": {"true", "false"}},
	},
	{
		name: "libvirt", resource: fakeforeman.Libvirt,
		base: `{"start":"1","display":{"password":"sample-secret"},"volumes_attributes":{"1":{"allocation":"0G"},"3":{"capacity":"5G"}}}`,
		knobs: []hostKnob{
			{path: "/cpus", fact: "cpus", values: map[string]string{`1`: "1", `"2"`: "2", `4`: "4"}, edit: newMachine},
			{path: "/memory", fact: "max_memory_size", values: map[string]string{`1073741824`: "1048576", `"2147483648"`: "2097152"}, edit: newMachine, hidden: true},
			{path: "/cpu/mode", fact: "cpu", values: map[string]string{`"maximum"`: "maximum", `"host-passthrough"`: "host-passthrough"}, edit: newMachine, hidden: true},
			{path: "/volumes_attributes/1/capacity", fact: "disk0.capacity", values: map[string]string{`"20G"`: "20", `20`: "20", `"30G"`: "30"}, edit: newMachine},
			{path: "/autostart", fact: "autostart", values: map[string]string{`true`: "true", `"0"`: "false"}, edit: notPossible},
		},
		unmanaged: map[string][]string{"memory_size": {"524288", "786432"}, "disk0.allocation": {"1", "7"}, "state": {"running", "shutoff"}},
	},
	{
		name: "proxmox", resource: fakeforeman.Proxmox,
		base: `{"node_id":"a","vmid":0,"config_attributes":{"cipassword":"sample-secret","bios":"ovmf","is_secure_boot":"1"},
			"efidisk_attributes":{"id":"0","volid":"tank:0","efitype":"4m","pre_enrolled_keys":"1"},
			"interfaces_attributes":{"0":{"id":"net0"}},
			"volumes_attributes":{"0":{"id":"scsi0","controller":"scsi","device":"0","storage":"tank"},
				"1":{"id":"scsi1","storage":"tank","size":4,"discard":"on"},"2":{"controller":"scsi","device":"2","storage":"tank","size":4}}}`,
		nic: map[string]string{"bridge": "br-lan"},
		knobs: []hostKnob{
			{path: "/config_attributes/cores", fact: "cores", values: map[string]string{`2`: "2", `"4"`: "4", ``: ""}},
			{path: "/config_attributes/description", fact: "description", values: map[string]string{`"a, b"`: "a, b", `"c"`: "c", `""`: "", ``: ""}},
			{path: "/config_attributes/cpu_type", fact: "cpu", values: map[string]string{`"host"`: "cputype=host", `"EPYC"`: "cputype=EPYC"}, hidden: true},
			{path: "/volumes_attributes/0/size", fact: "disk0.size", values: map[string]string{`8`: "8", `"16"`: "16", `32`: "32"}, edit: growsOnly},
			{path: "/volumes_attributes/2/backup", fact: "disk2.backup", values: map[string]string{`"1"`: "1", `false`: "0"}},
			{path: "/config_attributes/tags", fact: "tags", values: map[string]string{`"x"`: "x", `"y"`: "y", ``: ""}, hidden: true},
			{path: "/config_attributes/tpmstate0", fact: "tpmstate0", values: map[string]string{`"tank:vm-9"`: "tank:vm-9", `"bulk:vm-9"`: "bulk:vm-9"}, edit: notPossible, hidden: true},
			{path: "/volumes_attributes/1/iothread", fact: "disk1.iothread", values: map[string]string{`"1"`: "1", `"0"`: "0"}, edit: notPossible, hidden: true},
			{
				path: "/interfaces_attributes/0/compute_attributes/bridge", fact: "nic0.bridge", first: `"br-lan"`,
				values: map[string]string{`"br-lan"`: "br-lan", `"vmbr1"`: "vmbr1"}, edit: notPossible, hidden: true,
			},
		},
		unmanaged: map[string][]string{"sockets": {"1", "2"}, "disk0.cache": {"writeback", "none"}, "disk2.cache": {"unsafe", "none"}, "tablet": {"0", "1"}},
	},
	{
		name: "container", resource: fakeforeman.Proxmox,
		base: `{"node_id":"a","type":"lxc","config_attributes":{"arch":"amd64"},
			"volumes_attributes":[{"id":"rootfs","storage":"tank"},{"id":"mp0","storage":"tank","size":2,"mp":"/srv/my-data"},{"id":"mp1","storage":"tank","size":2}]}`,
		nic: map[string]string{"name": "eth0", "dhcp": "1"},
		knobs: []hostKnob{
			{path: "/config_attributes/swap", fact: "swap", values: map[string]string{`512`: "512", `"1024"`: "1024", ``: ""}},
			{path: "/config_attributes/arch", fact: "arch", values: map[string]string{`"amd64"`: "amd64", `"i386"`: "i386"}, edit: notPossible},
			{path: "/volumes_attributes/0/size", fact: "disk2.size", values: map[string]string{`8`: "8", `"16"`: "16"}, edit: growsOnly},
			{path: "/volumes_attributes/1/backup", fact: "disk0.backup", values: map[string]string{`"1"`: "1", `"0"`: "0"}},
			{path: "/volumes_attributes/2/mp", fact: "disk1.mp", values: map[string]string{`"/a"`: "/a", `"/b-c"`: "/b-c", `"/b-d"`: "/b-d", `"/b"`: "/b"}, hidden: true},
		},
		unmanaged: map[string][]string{"cores": {"1", "2"}},
	},
	{
		name: "openstack", resource: fakeforeman.OpenStack,
		base: `{"image_ref":"i","config_drive":"1","user_data":"sample-secret"}`,
		knobs: []hostKnob{
			{path: "/flavor_ref", fact: "flavor_ref", values: map[string]string{`"small"`: "small", `"large"`: "large"}, edit: notHeeded, hidden: true},
			{path: "/key_name", fact: "key_name", values: map[string]string{`"k1"`: "k1", `"k2"`: "k2"}, edit: notHeeded, hidden: true},
		},
		unmanaged: map[string][]string{"state": {"ACTIVE", "SHUTOFF"}, "availability_zone": {"nova", "west"}},
	},
}

// hostHistory is one user, one host, and somebody at the hypervisor's console.
type hostHistory struct {
	*hostDriver
	hostKind
	random *rand.Rand
	// wrote is the JSON that each knob has now, and applied what it had when Terraform last succeeded.
	wrote, applied map[string]string
	comment        int
	log            []string
	seen           map[string]int
}

var hostHistories = flag.Uint64("host-histories", 200, "how many histories of a Foreman host to run")

func TestHostHistories(t *testing.T) {
	seen := map[string]int{}
	for seed := range *hostHistories {
		kind := hostKinds[seed%uint64(len(hostKinds))]
		t.Run(fmt.Sprint(kind.name, seed), func(t *testing.T) {
			h := hostHistory{hostDriver: newHostDriver(t), hostKind: kind, random: rand.New(rand.NewPCG(seed, 1)), wrote: map[string]string{}, seen: seen}
			defer func() {
				if t.Failed() {
					t.Log(strings.Join(h.log, "\n"))
				}
			}()
			h.run()
		})
	}
	for _, event := range []string{"update", "replace", "none", "refused", "ignored", "failed", "drift"} {
		require.Greater(t, seen[event], 20, "too few histories have %s", event)
	}
	t.Log(seen)
}

func (h *hostHistory) run() {
	for _, knob := range h.knobs {
		if h.edit(knob); knob.first != "" {
			h.wrote[knob.path] = knob.first
		}
	}
	require.Zero(h, h.Apply(h.Plan(h.config())), "an ordinary configuration gives no warning")
	require.Zero(h, h.Refresh())
	h.applied = maps.Clone(h.wrote)
	h.log = append(h.log, fmt.Sprint("create ", h.wrote))
	for range 16 {
		switch knob := h.knobs[h.random.IntN(len(h.knobs))]; h.random.IntN(10) {
		case 0, 1, 2:
			h.edit(knob)
		case 3:
			h.drift(knob)
		case 4:
			fact := h.pick(slices.Collect(maps.Keys(h.unmanaged)))
			h.setOutside(fact, h.pick(h.unmanaged[fact]))
			h.comment++
		case 5, 6:
			h.terraform([]fakeforeman.Faults{{HypervisorAway: true}, {AwayAfterWrite: true}, {FailUpdates: true}, {FailLookups: true}}[h.random.IntN(4)])
		default:
			h.terraform(fakeforeman.Faults{})
		}
	}
	h.finish()
}

func (h *hostHistory) pick(texts []string) string {
	return slices.Sorted(slices.Values(texts))[h.random.IntN(len(texts))]
}

func (h *hostHistory) edit(knob hostKnob) {
	h.wrote[knob.path] = h.pick(slices.Collect(maps.Keys(knob.values)))
	h.log = append(h.log, "edit "+knob.path+" "+h.wrote[knob.path])
}

func (h *hostHistory) drift(knob hostKnob) {
	if value := h.pick(slices.Collect(maps.Values(knob.values))); value != "stays" && !knob.hidden {
		h.setOutside(knob.fact, value)
		h.seen["drift"]++
	}
}

func (h *hostHistory) setOutside(fact, value string) {
	setFacts(h, h.foreman, "web", fakeforeman.Fields{fact: value})
	h.log = append(h.log, "outside "+fact+" "+value)
}

func (h *hostHistory) config() string {
	document := computeattr.MustParse(h.base).Edit()
	for _, knob := range h.knobs {
		if text := h.wrote[knob.path]; text != "" {
			document.Set(knob.path, json.RawMessage(text))
		}
	}
	attributes, err := document.Blob()
	require.NoError(h, err)
	return marshalConfig(h, map[string]any{
		"name": "web", "comment": strconv.Itoa(h.comment), "hostgroup_id": h.resource,
		"compute_attributes": attributes.String(), "interfaces_attributes": []any{map[string]any{"compute_attributes": h.nic}},
	})
}

func (h *hostHistory) isEdited(knob hostKnob) bool {
	return knob.values[h.wrote[knob.path]] != knob.values[h.applied[knob.path]]
}

// impossible returns the edits that no update of this VM can make.
func (h *hostHistory) impossible(facts fakeforeman.Fields) []hostKnob {
	return slices.DeleteFunc(slices.Clone(h.knobs), func(knob hostKnob) bool {
		want := knob.values[h.wrote[knob.path]]
		return !h.isEdited(knob) || want == facts[knob.fact] || knob.edit < notPossible && !knob.shrinks(want, facts)
	})
}

func (k hostKnob) shrinks(want string, facts fakeforeman.Fields) bool {
	to, _ := strconv.Atoi(want)
	from, _ := strconv.Atoi(facts[k.fact])
	return k.edit == growsOnly && to < from
}

// terraform refreshes, plans and applies, and judges what that did to the VM.
func (h *hostHistory) terraform(faults fakeforeman.Faults) {
	h.foreman.Inject(faults)
	defer h.foreman.Inject(fakeforeman.Faults{})
	before := vmFacts(h, h.foreman, "web")
	read := h.Refresh()
	require.Empty(h, read.Errors)
	plan := h.Plan(h.config())
	if plan.Action == "replace" {
		require.True(h, slices.ContainsFunc(h.knobs, func(k hostKnob) bool { return k.edit == newMachine && h.isEdited(k) }), "a replacement without an edit")
		h.foreman.Inject(fakeforeman.Faults{AwayAfterWrite: faults.AwayAfterWrite})
	}
	reply := h.Apply(plan)
	h.log = append(h.log, fmt.Sprintf("terraform %+v: %s %q %q %q", faults, plan.Action, read, plan.Outcome, reply))
	require.NotContains(h, h.log[len(h.log)-1], "sample-secret")
	after, impossible := vmFacts(h, h.foreman, "web"), h.impossible(before)

	switch {
	case reply.Errors != "":
		require.Equal(h, before, after, "a failed apply changed the VM")
		if h.seen["failed"]++; faults == (fakeforeman.Faults{}) {
			require.NotEmpty(h, impossible, "nothing was wrong")
			require.Contains(h, plan.Warnings, impossible[0].path, "the plan promised what the apply refused")
			h.seen["refused"]++
			h.revert(impossible)
		}
		return
	case plan.Action == "replace":
		h.checkNewMachine(after)
	case faults.HypervisorAway && plan.Action == "none":
		return // nothing was compared
	default:
		h.checkUpdate(before, after, impossible)
	}
	h.seen[plan.Action]++
	if plan.Action == "update" && len(impossible) > 0 {
		if !faults.AwayAfterWrite {
			require.Contains(h, reply.Warnings, impossible[0].path, "an edit was ignored in silence")
		}
		h.foreman.Inject(fakeforeman.Faults{})
		require.Empty(h, h.Refresh().Errors)
		require.Equal(h, "update", h.Plan(h.config()).Action, "an edit that was ignored is lost")
		h.seen["ignored"]++
		h.revert(impossible)
	}
	h.applied = maps.Clone(h.wrote)
}

func (h *hostHistory) revert(knobs []hostKnob) {
	for _, knob := range knobs {
		h.wrote[knob.path] = h.applied[knob.path]
	}
}

func (h *hostHistory) checkNewMachine(facts fakeforeman.Fields) {
	for _, knob := range h.knobs {
		if text := h.wrote[knob.path]; text != "" {
			require.Equal(h, knob.values[text], facts[knob.fact], "the new VM's %s", knob.fact)
		}
	}
}

// checkUpdate wants each edit made, the drift undone that an update can undo, and all else as it was.
func (h *hostHistory) checkUpdate(before, after fakeforeman.Fields, impossible []hostKnob) {
	want := maps.Clone(before)
	for _, knob := range h.knobs {
		text := h.wrote[knob.path]
		value := knob.values[text]
		isImpossible := slices.ContainsFunc(impossible, func(k hostKnob) bool { return k.path == knob.path })
		switch {
		case isImpossible:
			require.Equal(h, notHeeded, knob.edit, "the edit of %s is lost", knob.path)
		case value == "stays", text == "" && h.applied[knob.path] == "":
		case h.isEdited(knob), knob.edit <= growsOnly && !knob.shrinks(value, before):
			want[knob.fact] = value
		}
	}
	maps.DeleteFunc(want, func(_, value string) bool { return value == "" })
	require.Equal(h, want, after)
}

func (h *hostHistory) finish() {
	h.revert(h.impossible(vmFacts(h, h.foreman, "web")))
	h.terraform(fakeforeman.Faults{})
	require.Empty(h, h.Refresh().Errors)
	require.Equal(h, "none", h.Plan(h.config()).Action, "the last plan")
}
