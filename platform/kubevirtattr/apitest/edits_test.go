package apitest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	v1 "kubevirt.io/api/core/v1"

	"github.com/computekit/computekit/computeattr"
)

// setting is a path, and the JSON values that a user may write there.
type setting struct {
	path   string
	values []string
}

var settings = []setting{
	{"/domain/cpu/cores", []string{`1`, `2`, `4`}},
	{"/domain/cpu/model", []string{`"EPYC"`, `"host-passthrough"`}},
	{"/domain/memory/guest", []string{`"1Gi"`, `"2048Mi"`, `4294967296`, `1.5e9`}},
	{"/domain/memory/reservedOverhead/addedOverhead", []string{`"64Mi"`, `"0.5Gi"`}},
	{"/domain/resources/requests/cpu", []string{`0.5`, `"250m"`, `1`}},
	{"/domain/resources/limits/cpu", []string{`2.5`, `"4"`}},
	{"/domain/devices/rng", []string{`{}`}},
	{"/domain/devices/autoattachGraphicsDevice", []string{`false`}},
	{"/domain/firmware/bootloader", []string{`{"bios":{}}`, `{"efi":{"secureBoot":false}}`}},
	{"/hostname", []string{`"a"`, `"b"`}},
	{"/nodeSelector/zone", []string{`"a"`, `"b"`}},
	{"/tolerations", []string{`[{"key":"a"}]`, `[{"key":"b"},{"key":"a","operator":"Exists"}]`}},
	{"/virtualMachine/metadata/labels/tier", []string{`"web"`, `"db"`}},
	{"/virtualMachine/metadata/annotations/example.com~1note", []string{`"<a> & \"b\""`, `"c"`}},
	{"/virtualMachine/spec/template/metadata/labels/app", []string{`"a"`, `"b"`}},
}

// family is some lists that name the same devices, and the forms of an item in each.
type family []setting

var families = []family{
	{
		{"/domain/devices/disks", []string{`"disk":{"bus":"virtio"}`, `"disk":{"bus":"scsi"},"serial":"s"`, `"cdrom":{"bus":"sata"}`}},
		{"/volumes", []string{`"emptyDisk":{"capacity":"2048Mi"}`, `"emptyDisk":{"capacity":1.5e9}`, `"dataVolume":{"name":"d","hotpluggable":true}`,
			`"containerPath":{"path":"/p"}`, `"cloudInitNoCloud":{"userData":"#cloud-config\n"}`}},
	},
	{
		{"/domain/devices/interfaces", []string{`"bridge":{}`, `"masquerade":{},"state":"down"`, `"passtBinding":{}`}},
		{"/networks", []string{`"pod":{}`, `"multus":{"networkName":"n"}`, `"resourceClaim":{"claimName":"c","requestName":"r"}`}},
	},
	{{"/domain/devices/gpus", []string{`"deviceName":"a"`, `"claimName":"c","requestName":"r"`}}},
	{{"/domain/cpu/features", []string{`"policy":"disable"`, `"policy":"force"`}}},
	{{"/utilityVolumes", []string{`"claimName":"a"`, `"claimName":"b","readOnly":true`}}},
	{{"/resourceClaims", []string{`"resourceClaimName":"a"`, `"resourceClaimTemplateName":"b"`}}},
}

// user writes a configuration, and edits it at random.
type user struct {
	random *rand.Rand
	values map[string]string   // by the path of a setting
	items  map[string][]string // by the path of a list
	named  int
}

func (u *user) pick(values []string) string { return values[u.random.IntN(len(values))] }

func (u *user) edit() {
	if u.random.IntN(2) == 0 {
		u.editList(families[u.random.IntN(len(families))])
	} else if s := settings[u.random.IntN(len(settings))]; u.random.IntN(3) == 0 {
		delete(u.values, s.path)
	} else {
		u.values[s.path] = u.pick(s.values)
	}
}

func (u *user) editList(lists family) {
	u.named++
	length := len(u.items[lists[0].path])
	action, at, other := u.random.IntN(6), u.random.IntN(max(length, 1)), u.random.IntN(length+1)
	for _, list := range lists {
		items := u.items[list.path]
		fresh := fmt.Sprintf(`{"name":"n%d",%s}`, u.named, u.pick(list.values))
		switch {
		case action < 2 || length == 0:
			items = slices.Insert(items, other, fresh)
		case action == 2:
			items = slices.Delete(items, at, at+1)
		case action == 3:
			items[at] = fresh
		case action == 4:
			name, _, _ := strings.Cut(items[at], ",")
			items[at] = name + "," + u.pick(list.values) + "}"
		case strings.HasPrefix(lists[0].path, "/domain/devices"): // Moving an item is no change unless a device moves.
			items[at], items[other%length] = items[other%length], items[at]
		}
		u.items[list.path] = items
	}
}

func (u *user) config(t *testing.T) computeattr.Blob {
	var config computeattr.Editor
	config.Set("/virtualMachine/spec/runStrategy", "Halted")
	for _, s := range settings {
		if value, ok := u.values[s.path]; ok {
			config.Set(s.path, json.RawMessage(value))
		}
	}
	for _, list := range slices.Concat(families...) {
		if items := u.items[list.path]; len(items) > 0 {
			config.Set(list.path, json.RawMessage("["+strings.Join(items, ",")+"]"))
		}
	}
	doc, err := config.Blob()
	require.NoError(t, err)
	return doc
}

// typed returns a VM's labels, annotations and spec as KubeVirt's own types write them.
func (m *machine) typed() string {
	_, answer := m.call("GET", m.path, "", "")
	var vm v1.VirtualMachine
	require.NoError(m, json.Unmarshal([]byte(answer), &vm))
	text, err := json.Marshal([]any{vm.Labels, vm.Annotations, vm.Spec})
	require.NoError(m, err)
	return string(text)
}

func TestEachEditLeavesWhatAFreshCreateWould(t *testing.T) {
	const histories, editsEach = 20, 20
	s := connect(t)
	for seed := range uint64(histories) {
		u := &user{random: rand.New(rand.NewPCG(seed, 0)), values: map[string]string{}, items: map[string][]string{}}
		for range seed {
			u.edit()
		}
		config := u.config(t)
		vm := s.create(config)
		for step := range editsEach {
			before := config
			for config.Equal(before) {
				for range 1 + u.random.IntN(3) {
					u.edit()
				}
				config = u.config(t)
			}
			vm.apply(config)
			story := fmt.Sprintf("seed %d, step %d\nfrom %s\nto   %s", seed, step, before, config)
			require.JSONEq(t, s.create(config).typed(), vm.typed(), story)
			next := vm.plan(config)
			require.Empty(t, append(next.Changes(), next.Drift()...), story)
		}
	}
}

func TestDroppingEverythingKeepsWhatTheAPIRequires(t *testing.T) {
	s := connect(t)
	for _, config := range []string{`{}`, `{"domain":{"cpu":{"cores":2}}}`} {
		vm := s.create(computeattr.MustParse(`{"domain":{"cpu":{"cores":2},"devices":{"rng":{}}},
				"virtualMachine":{"metadata":{"labels":{"a":"b"}},"spec":{"template":{"metadata":{"labels":{"c":"d"}}}}}}`))
		vm.apply(computeattr.MustParse(config))
		require.JSONEq(t, s.create(computeattr.MustParse(config)).typed(), vm.typed())
	}
}

func TestMetadataOfOthersSurvivesTheUsersFirstAndLast(t *testing.T) {
	s := connect(t)
	own := computeattr.MustParse(`{"virtualMachine":{"metadata":{"annotations":{"a":"b"}},"spec":{"template":{"metadata":{"labels":{"c":"d"}}}}}}`)
	plain := computeattr.MustParse(`{"hostname":"a"}`)
	vm := s.create(plain)
	vm.addFromOutside("/metadata/annotations", `{"kubectl.kubernetes.io/last-applied-configuration":"{}"}`)
	vm.addFromOutside("/spec/template/metadata", `{"name":"theirs"}`)
	before := vm.typed()
	vm.apply(own)
	vm.apply(plain)
	require.JSONEq(t, before, vm.typed())
}
