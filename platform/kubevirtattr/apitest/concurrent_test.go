package apitest

import (
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

var (
	twoDisks = computeattr.MustParse(`{"domain":{"devices":{"disks":[{"name":"root"},{"name":"data"}]}},"nodeSelector":{"zone":"a"}}`)
	oneDisk  = computeattr.MustParse(`{"domain":{"devices":{"disks":[{"name":"root","serial":"mine"}]}}}`)
)

func (m *machine) addFromOutside(path, value string) {
	m.must(http.MethodPatch, m.path, jsonPatch, fmt.Sprintf(`[{"op":"add","path":%q,"value":%s}]`, path, value))
}

func TestAnEditBetweenReadAndPatchSurvives(t *testing.T) {
	s := connect(t)
	for path, value := range map[string]string{
		"/domain/devices/disks/-":     `{"name":"theirs"}`,
		"/domain/devices/disks/0":     `{"name":"theirs"}`,
		"/domain/devices/disks/0/tag": `"theirs"`,
		"/nodeSelector/rack":          `"theirs"`,
	} {
		vm := s.create(twoDisks)
		stale := vm.plan(oneDisk)
		vm.addFromOutside("/spec/template/spec"+path, value)
		status, answer := vm.send(stale)
		require.Equal(t, http.StatusConflict, status, answer)

		vm.apply(oneDisk)
		assert.Regexp(t, `mine.*theirs|theirs.*mine`, vm.read().String(), path)
		assert.NotContains(t, vm.read().String(), `"data"`)
	}
}

func TestALabelBetweenReadAndPatchSurvives(t *testing.T) {
	s := connect(t)
	labelled := computeattr.MustParse(`{"virtualMachine":{"metadata":{"labels":{"a":"mine"}}}}`)
	vm := s.create(twoDisks)
	config, err := computeattr.Overlay(twoDisks, labelled)
	require.NoError(t, err)
	stale := vm.plan(config)
	vm.addFromOutside("/metadata/labels", `{"b":"theirs"}`)
	status, answer := vm.send(stale)
	require.Equal(t, http.StatusConflict, status, answer)

	vm.apply(config)
	assert.Contains(t, vm.read().String(), `{"a":"mine","b":"theirs"}`)
}

func TestANewPlanPassesAfterAStatusWrite(t *testing.T) {
	vm := connect(t).create(twoDisks)
	stale := vm.plan(oneDisk)
	vm.must(http.MethodPatch, vm.path+"/status", mergePatch, `{"status":{"ready":true}}`)
	status, answer := vm.send(stale)
	require.Equal(t, http.StatusConflict, status, answer)
	vm.apply(oneDisk)
}

// Each client manages disks of its own in one list, and plans again after a conflict.
func TestRacingClientsLoseNoDisk(t *testing.T) {
	const clients, disksEach = 4, 10
	shared := connect(t).create(twoDisks)
	var group sync.WaitGroup
	for client := range clients {
		group.Go(func() {
			vm := &machine{server: shared.server, path: shared.path}
			var disks []map[string]string
			for i := range disksEach {
				disks = append(disks, map[string]string{"name": fmt.Sprintf("disk-%d-%d", client, i)})
				config, err := computeattr.Blob{}.With("/domain/devices/disks", disks)
				assert.NoError(t, err)
				status, answer := vm.send(vm.plan(config))
				for tries := 0; status == http.StatusConflict && tries < clients*disksEach; tries++ {
					status, answer = vm.send(vm.plan(config))
				}
				assert.Equal(t, http.StatusOK, status, answer)
			}
		})
	}
	group.Wait()
	disks, _ := shared.read().Get("/domain/devices/disks")
	names := map[string]bool{}
	for _, disk := range disks.Items() {
		names[disk.String()] = true
	}
	assert.Len(t, names, 2+clients*disksEach)
}
