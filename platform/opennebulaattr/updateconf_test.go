package opennebulaattr_test

import (
	"fmt"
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
	"OS": {"ARCH", "ROOT", "FIRMWARE_SECURE"}, "FEATURES": {"IOTHREADS", "GIC", "OTHER"},
	"GRAPHICS": {"TYPE", "LISTEN", "RANDOM_PASSWD"}, "CONTEXT": {"A", "B", "TARGET"},
}

// oned returns an imitated VM with these sections.
func (vm sections) oned() *oned {
	o := &oned{template: attributes{}}
	for name, values := range vm {
		o.template[name] = []section{values}
	}
	return o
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
		server := vm.oned()
		require.NoError(t, server.call(t, "one.vm.updateconf", request.UpdateConf, "0"))
		for name, all := range keys {
			for _, key := range all {
				want, _ := plan.Merged().Get("/" + name + "/" + key)
				require.Equal(t, want.Text(), server.template.first(name)[key], "%s/%s after %s for %+v", name, key, strings.TrimSpace(request.UpdateConf), in)
			}
		}
	}
	require.Greater(t, sent, 300)
}

func TestAConfigurationPastTheLimitIsRefused(t *testing.T) {
	context := map[string]string{}
	for i := range 2048 {
		context[fmt.Sprint("KEY", i)] = "x"
	}
	config, err := computeattr.From(map[string]map[string]string{"CONTEXT": context})
	require.NoError(t, err)
	_, err = opennebulaattr.Rules().Plan(computeattr.Input{Config: config})
	require.ErrorContains(t, err, "has 2049 attributes and keys, and the limit is 2048")
}
