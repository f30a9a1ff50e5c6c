package opennebulaattr_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/opennebulaattr"
)

// recording is a file of testdata/recordings, or one step of it.
type recording struct {
	Config    computeattr.Blob
	Sent, XML string
	Calls     []struct {
		Method, Result string
		Args           []any
	}
	First *recording
	Steps []recording
}

func loadRecording(t *testing.T, name string) (r recording) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", "recordings", name+".json"))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &r))
	return r
}

func eachRecording(t *testing.T, pattern string, count int, test func(t *testing.T, name string, r recording)) {
	t.Helper()
	files, err := filepath.Glob(filepath.Join("testdata", "recordings", pattern+".json"))
	require.NoError(t, err)
	require.Len(t, files, count)
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".json")
		t.Run(name, func(t *testing.T) { test(t, name, loadRecording(t, name)) })
	}
}

// settings returns a VM without what the scheduler and the security groups write.
func (o *oned) settings() string {
	for _, name := range []string{"AUTOMATIC_REQUIREMENTS", "SECURITY_GROUP_RULE"} {
		delete(o.template, name)
	}
	for _, node := range o.template["NUMA_NODE"] {
		delete(node, "CPUS")
	}
	return o.info()
}

// addUnrecorded does to a VM what was done before a step by calls that are not in its recording.
func addUnrecorded(step string, vm, after *oned) {
	for _, name := range map[string][]string{"probe-boot-detach/0": {"DISK"}, "probe-drift/1": {"DISK", "NIC", "SNAPSHOT"}}[step] {
		vm.template[name] = after.template[name]
	}
}

func TestImitationReproducesRecordings(t *testing.T) {
	eachRecording(t, "[ep]*", 57, func(t *testing.T, name string, r recording) {
		vm := loadVM(t, r.First.XML)
		for i, step := range r.Steps {
			addUnrecorded(fmt.Sprint(name, "/", i), vm, loadVM(t, step.XML))
			for _, call := range step.Calls {
				var args []string
				for _, arg := range call.Args {
					args = append(args, fmt.Sprint(arg))
				}
				err := vm.call(t, call.Method, args...)
				if call.Result == "ok" {
					require.NoError(t, err, "step %d", i)
				} else if assert.Error(t, err, "step %d", i) {
					assert.Contains(t, call.Result, "["+call.Method+"] "+err.Error())
				}
				if name != "probe-back-to-back" {
					vm.waitWhile(vm.busy)
				}
			}
			require.Equal(t, loadVM(t, step.XML).settings(), vm.settings(), "step %d", i)
		}
	})
}

func TestRecordedCreatesPlanEmpty(t *testing.T) {
	eachRecording(t, "create-*", 32, func(t *testing.T, _ string, r recording) {
		initial, err := opennebulaattr.Rules().Initial(r.Config)
		require.NoError(t, err)
		sent, err := opennebulaattr.Format(initial)
		require.NoError(t, err)
		assert.Equal(t, r.Sent, sent)

		var p provider
		outcome := p.record(t, computeattr.Input{Config: r.Config}, r.XML)
		assert.Empty(t, slices.Concat(outcome.Ignored, outcome.Lost, outcome.Adopted))
		plan := p.plan(t, r.Config, r.XML)
		assert.Empty(t, platformtest.Changes(plan))
		assert.Empty(t, plan.Drift())

		_, err = opennebulaattr.DecodeCPU(plan.Input().Remote)
		assert.NoError(t, err)
	})
}

// otherResults are the steps whose recorded calls fail, or do harm. The preset
// either fails with this text, or leaves the VM with this XML.
var otherResults = map[string]struct{ fails, leaves string }{
	"edit-balloon--resize-running/1":        {fails: "MEMORY_MAX of 4096"},
	"edit-hotplug--resize-running/1":        {fails: "MEMORY_MAX of 8192"},
	"edit-topology--resize-running/2":       {fails: "would overwrite TOPOLOGY/CORES with 3"},
	"edit-uefi--bad-boot-running/0":         {fails: "set OS/BOOT to the ids"},
	"edit-windows--video-running/3":         {fails: "VIDEO without TYPE"},
	"probe-boot-detach/0":                   {fails: "set OS/BOOT"},
	"probe-dollar/0":                        {fails: "START_SCRIPT_BASE64"},
	"probe-dollar/1":                        {fails: "START_SCRIPT_BASE64"},
	"edit-nics--nics-running/1":             {fails: "no call for replace /nic/0/model"},
	"edit-pinned--resize-running/0":         {fails: "Cannot resize a pinned VM"},
	"edit-pinned--resize-running/1":         {fails: "Cannot resize a pinned VM"},
	"edit-pinned-auto--resize-running/0":    {fails: "Cannot resize a pinned VM"},
	"edit-pinned-auto--resize-running/1":    {fails: "Cannot resize a pinned VM"},
	"edit-context-files--files-running/0":   {leaves: `<A><![CDATA[2]]></A><DISK_ID><![CDATA[0]]></DISK_ID><FILES_DS><![CDATA[dummy_path:'init.sh' ]]>`},
	"probe-files-ds/0":                      {leaves: `<A><![CDATA[2]]></A><DISK_ID><![CDATA[0]]></DISK_ID><FILES_DS><![CDATA[dummy_path:'init.sh' ]]>`},
	"edit-context-inputs--inputs-running/1": {leaves: `<DB_NAME><![CDATA[blog]]></DB_NAME><DB_PASS>`},
	"edit-context-inputs--inputs-running/3": {leaves: `<C><![CDATA[v]]></C>`},
	"probe-back-to-back/0":                  {leaves: `<ACPI><![CDATA[YES]]></ACPI>`},
	"probe-shadow/1":                        {leaves: "</CPU>\n<FEATURES>"},
}

// released are the removals after which the real server showed a default. A detached disk is none of them.
var released = map[string][]string{
	"edit-backup--backup-running/4": {"/backup_config/fs_freeze"},
	"edit-backup--backup-running/5": {"/backup_config/mode", "/backup_config/backup_volatile"},
}

// Each edit is planned against the real server's answer. Its request must bring the
// imitation to where the real server went, and the real answer must then plan empty.
func TestRecordedEdits(t *testing.T) {
	eachRecording(t, "[ep]*", 57, func(t *testing.T, name string, r recording) {
		var p provider
		info := r.First.XML
		p.record(t, computeattr.Input{Config: r.First.Config}, info)
		for i, step := range r.Steps {
			id, vm := fmt.Sprint(name, "/", i), loadVM(t, info)
			if info = step.XML; step.Config.IsEmpty() {
				continue
			}
			other, isOther := otherResults[id]
			if other.fails == "" {
				addUnrecorded(id, vm, loadVM(t, step.XML))
			}
			plan := p.plan(t, step.Config, vm.info())
			err := vm.send(t, plan)
			if other.fails != "" {
				require.ErrorContains(t, err, other.fails, id)
				continue
			}
			require.NoError(t, err, id)
			after := step.XML
			if isOther {
				after = vm.info()
				require.Contains(t, after, other.leaves, id)
				require.NotContains(t, loadVM(t, step.XML).info(), other.leaves, id)
			}
			require.Equal(t, loadVM(t, after).settings(), vm.settings(), id)
			outcome := p.record(t, plan.Input(), after)
			assert.Empty(t, slices.Concat(outcome.Ignored, outcome.Lost, outcome.Adopted), id)
			assert.Equal(t, released[id], outcome.Released, id)
			again := p.plan(t, step.Config, after)
			assert.Empty(t, platformtest.Changes(again), id)
			assert.Empty(t, again.Drift(), id)
		}
	})
}

func TestRecordedHost(t *testing.T) {
	data, err := os.ReadFile("testdata/recordings/host.xml")
	require.NoError(t, err)
	info, err := opennebulaattr.ParseNode(data)
	require.NoError(t, err)
	assert.Equal(t, "host3", info.Name)
	assert.Equal(t, new(int64(1<<40)), info.MemoryBytes)
	require.Len(t, info.Topology, 2)
	assert.Len(t, info.Topology[0].CPUs, 32)
}
