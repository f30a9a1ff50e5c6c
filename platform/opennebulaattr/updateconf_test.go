package opennebulaattr_test

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/opennebulaattr"
)

type sections map[string]map[string]string

// keys are a few of each section. updateconf reads all but the last.
var keys = map[string][]string{
	"OS": {"ARCH", "BOOT", "FIRMWARE_SECURE"}, "FEATURES": {"IOTHREADS", "GIC", "OTHER"},
	"GRAPHICS": {"TYPE", "LISTEN", "RANDOM_PASSWD"}, "CONTEXT": {"A", "B", "TARGET"},
}

// updateconf is the server's replace mode, from its source.
func (vm sections) updateconf(t *testing.T, template string) {
	var sent sections
	require.NoError(t, json.Unmarshal([]byte(parse(t, template).String()), &sent))
	for name, all := range keys {
		readable, fixed := all[:len(all)-1], all[len(all)-1]
		section := sent[name]
		if name != "CONTEXT" {
			maps.DeleteFunc(section, func(key, value string) bool { return value == "" || !slices.Contains(readable, key) })
		}
		switch {
		case name == "CONTEXT" && section == nil:
		case name != "CONTEXT" && len(section) == 0:
			delete(vm, name)
		default:
			require.False(t, name == "CONTEXT" && vm[name] == nil, "the server refuses a first CONTEXT")
			delete(section, fixed)
			if value, ok := vm[name][fixed]; ok {
				section[fixed] = value
			}
			vm[name] = section
		}
	}
}

func randomSections(random *rand.Rand, values ...string) sections {
	doc := sections{}
	for _, name := range slices.Sorted(maps.Keys(keys)) {
		for i, key := range keys[name] {
			if random.IntN(3+i*i) > 0 {
				continue
			}
			if doc[name] == nil {
				doc[name] = map[string]string{}
			}
			doc[name][key] = values[random.IntN(len(values))]
		}
	}
	return doc
}

func (vm sections) blob(t *testing.T) computeattr.Blob {
	doc, err := computeattr.From(vm)
	require.NoError(t, err)
	return doc
}

func TestUpdateConfDoesWhatWasPlannedAndNoMore(t *testing.T) {
	random, sent := rand.New(rand.NewPCG(1, 2)), 0
	for range 3000 {
		vm, config := randomSections(random, "2", "3"), randomSections(random, "2", "3", "")
		in := computeattr.Input{Previous: randomSections(random, "2", "3").blob(t), Config: config.blob(t), Remote: vm.blob(t)}
		plan, err := opennebulaattr.Rules().Plan(in)
		require.NoError(t, err)
		request, err := opennebulaattr.UpdateRequest(plan)
		require.Equal(t, plan.Effect() == computeattr.Refused, err != nil, "%+v: %v", in, err)
		if err != nil || plan.IsEmpty() {
			continue
		}
		sent++
		vm.updateconf(t, request.UpdateConf)
		for name, all := range keys {
			for _, key := range all {
				want, _ := plan.Merged().Get("/" + name + "/" + key)
				require.Equal(t, want.Text(), vm[name][key], "%s/%s after %s for %+v", name, key, strings.TrimSpace(request.UpdateConf), in)
			}
		}
	}
	require.Greater(t, sent, 300)
}
