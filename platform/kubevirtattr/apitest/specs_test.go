package apitest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	jsonpatch "gopkg.in/evanphx/json-patch.v4"
	v1 "kubevirt.io/api/core/v1"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// patched sends a plan's request as the API server takes it, and returns what it stores.
func patched(t *testing.T, plan computeattr.Plan) computeattr.Blob {
	t.Helper()
	request, err := flavor.UpdateRequest(plan)
	require.NoError(t, err)
	vm, err := jsonpatch.MergePatch(fmt.Appendf(nil, `{"spec":{"template":{"spec":%s}}}`, plan.Input().Remote), []byte(request.String()))
	require.NoError(t, err)
	spec, _ := computeattr.MustParse(string(vm)).Get("/spec/template/spec")
	return stored(t, computeattr.MustParse(spec.String()))
}

// unions are the API's types of which its admission takes one member.
var unions = map[string]reflect.Type{
	"/domain/devices/disks/*":      reflect.TypeFor[v1.DiskDevice](),
	"/domain/devices/interfaces/*": reflect.TypeFor[v1.InterfaceBindingMethod](),
	"/domain/devices/watchdog":     reflect.TypeFor[v1.WatchdogDevice](),
	"/domain/firmware/bootloader":  reflect.TypeFor[v1.Bootloader](),
	"/volumes/*":                   reflect.TypeFor[v1.VolumeSource](),
	"/networks/*":                  reflect.TypeFor[v1.NetworkSource](),
	"/readinessProbe":              reflect.TypeFor[v1.Handler](),
	"/livenessProbe":               reflect.TypeFor[v1.Handler](),
}

func TestOneMemberOfAUnionStays(t *testing.T) {
	all := fields()
	for path, union := range unions {
		f := all[slices.IndexFunc(all, func(f field) bool { return f.path == path })]
		holding := func(member string) computeattr.Blob {
			object := map[string]any{member: struct{}{}}
			if strings.HasSuffix(path, "*") {
				object["name"] = "item"
			}
			return f.document(t, object)
		}
		for theirs := range members(union) {
			for mine := range members(union) {
				got := patched(t, plan(t, computeattr.Input{Config: holding(mine), Remote: stored(t, holding(theirs))}))
				assert.JSONEq(t, stored(t, holding(mine)).String(), got.String(), "%s: %s in place of %s", path, mine, theirs)
			}
		}
	}
}

// generate returns a spec of some random fields, no two of which exclude each other.
func generate(t *testing.T, random *rand.Rand, all []field) computeattr.Blob {
	var spec computeattr.Blob
	for range 25 {
		f := all[random.IntN(len(all))]
		values := f.values()
		limitsMemory := strings.HasSuffix(f.path, "/pageSize") || strings.HasSuffix(f.path, "/maxGuest")
		if values == nil || limitsMemory { // Random amounts would not fit those.
			continue
		}
		more, err := computeattr.Overlay(spec, f.document(t, values[random.IntN(len(values))]))
		require.NoError(t, err)
		if _, err := flavor.Rules().Initial(more); err == nil && !holdsAlternatives(more) {
			spec = more
		}
	}
	return spec
}

func holdsAlternatives(spec computeattr.Blob) bool {
	return slices.ContainsFunc(flavor.Rules().All(), func(rule computeattr.Rule) bool {
		object, _ := spec.Get(strings.ReplaceAll(rule.Path, "/*", "/0"))
		held := 0
		for name := range object.Members() {
			if slices.Contains(rule.OneOf, name) {
				held++
			}
		}
		return held > 1
	})
}

func TestGeneratedSpecsConverge(t *testing.T) {
	random, all := rand.New(rand.NewPCG(1, 2)), fields()
	slices.SortFunc(all, func(a, b field) int { return strings.Compare(a.path, b.path) })
	var previous, remote computeattr.Blob
	for range 200 {
		config := generate(t, random, all)
		require.Empty(t, plan(t, computeattr.Input{Config: config, Remote: stored(t, config)}).Changes(), config.String())
		remote = patched(t, plan(t, computeattr.Input{Previous: previous, Config: config, Remote: remote}))
		require.Empty(t, plan(t, computeattr.Input{Previous: config, Config: config, Remote: remote}).Changes(), "%s\nagainst %s", config, remote)
		previous = config
	}
}

func TestEncodedCPUIsTheAPIs(t *testing.T) {
	doc, err := flavor.EncodeCPU(computeattr.Blob{}, cpu.Spec{
		Arch: new("x86_64"), Model: new("EPYC"), Features: map[string]cpu.Policy{"hle": cpu.Disable},
		Sockets: new(4), Cores: new(3), Threads: new(2), Online: new(12), Request: new(0.25), Limit: new(1.5),
	})
	require.NoError(t, err)
	doc, err = flavor.EncodeMemory(doc, 3<<29)
	require.NoError(t, err)
	var spec v1.VirtualMachineInstanceSpec
	require.NoError(t, json.Unmarshal([]byte(stored(t, doc).String()), &spec))
	assert.Equal(t, "amd64", spec.Architecture)
	assert.Equal(t, &v1.CPU{Sockets: 2, MaxSockets: 4, Cores: 3, Threads: 2, Model: "EPYC", Features: []v1.CPUFeature{{Name: "hle", Policy: "disable"}}}, spec.Domain.CPU)
	assert.EqualValues(t, 250, spec.Domain.Resources.Requests.Cpu().MilliValue())
	assert.EqualValues(t, 1500, spec.Domain.Resources.Limits.Cpu().MilliValue())
	assert.EqualValues(t, 3<<29, spec.Domain.Memory.Guest.Value())
}
