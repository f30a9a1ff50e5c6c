package cputest

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/platform/kubevirtattr"
	"github.com/computekit/computekit/platform/libvirtattr"
	"github.com/computekit/computekit/platform/proxmoxattr"
	"github.com/computekit/computekit/terraform/internal/cpublock"
)

// Report is a case of testdata/cases/cpu-reports.json.
type Report struct {
	Name  string
	Input json.RawMessage
	Want  struct {
		Valid   *bool
		Sent    map[string]any
		NotSent []string `json:"not_sent"`
	}
}

// Reports returns the named cases, for a test in an adapter's directory.
func Reports(t testing.TB, names string) []Report {
	data, err := os.ReadFile("../../../testdata/cases/cpu-reports.json")
	require.NoError(t, err)
	var all, chosen []Report
	require.NoError(t, json.Unmarshal(data, &all))
	for name := range strings.FieldsSeq(names) {
		for _, report := range all {
			if report.Name == name {
				chosen = append(chosen, report)
			}
		}
	}
	require.Len(t, chosen, len(strings.Fields(names)))
	return chosen
}

// asFields gives a report's input the block's names.
var asFields = strings.NewReplacer(`"type"`, `"model"`, `"units"`, `"shares"`, `"vcpus"`, `"online"`, `"vcpu"`, `"vcpus"`,
	`"mode": "custom",`, "", `"mode"`, `"model"`)

func (s *story) replay(block cpublock.Block, names string) {
	for _, report := range Reports(s.TB, names) {
		s.restart(block, &API{})
		config := asFields.Replace(string(report.Input))
		if report.Want.Valid != nil && !*report.Want.Valid {
			assert.Contains(s, s.Plan(config).Errors, "Invalid cpu.online: 8 exceeds the maximum of 6", report.Name)
			continue
		}
		s.Apply(config)
		s.holds(config) // and no default of the library's
	}
}

var reportStories = map[string]func(*story){
	"reports on Proxmox": func(s *story) {
		s.replay(cpublock.Block{Platform: proxmoxattr.CPU()}, `cpu-units-default-depends-on-host cpu-units-one-is-valid vcpus-above-topology
			cpu-model-newer-than-the-list cpu-model-custom cpu-model-with-dashes-and-capitals cpu-model-lost-in-conversion affinity-ranges`)
	},
	"reports on libvirt": func(s *story) {
		s.replay(cpublock.Block{Platform: libvirtattr.CPU()}, "libvirt-model-needs-custom-mode libvirt-custom-model-and-topology")
	},
	"Harvester's hotplug moves cores to sockets": func(s *story) {
		s.restart(cpublock.Block{Platform: kubevirtattr.Harvester.CPU()}, &API{})
		s.Apply(`{"online":6}`)
		s.outside(`{"sockets":6,"cores":1,"threads":1}`)
		s.Settled(`{"online":6}`)
	},
	"Foreman never reports a libvirt model": func(s *story) {
		s.restart(cpublock.Block{Platform: foremanattr.Libvirt.CPU()}, &API{})
		s.Apply(`{"model":"Haswell","vcpus":2}`)
		s.outside(`{"vcpus":2}`)
		s.Settled(`{"model":"Haswell","vcpus":2}`)
		for _, model := range []string{"", "host-passthrough"} {
			assert.Equal(s, "replace", s.Plan(`{"model":"`+model+`","vcpus":2}`).Action, model)
		}

		// Neither deleting the line nor putting it back destroys the machine.
		for _, block := range []string{`{"vcpus":2}`, `{"model":"Haswell","vcpus":2}`} {
			assert.Equal(s, "update", s.Apply(block).Action, block)
			s.outside(`{"vcpus":2}`)
		}
		s.Import()
		s.update(`{"model":"Haswell","vcpus":2}`)

		// A machine made without a model has the default, so a new model is not taken on trust.
		s.restart(cpublock.Block{Platform: foremanattr.Libvirt.CPU()}, &API{})
		s.Apply("")
		s.outside(`{"vcpus":1}`)
		assert.Equal(s, "replace", s.Plan(`{"model":"Haswell"}`).Action)
		s.update(`{"model":"host-passthrough"}`)
	},
}
