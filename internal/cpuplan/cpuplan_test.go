package cpuplan_test

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/cpuplan"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/platform/kubevirtattr"
	"github.com/computekit/computekit/platform/opennebulaattr"
	"github.com/computekit/computekit/platform/proxmoxattr"
)

type platform struct {
	cpu.Platform
	codec cpuplan.Codec
}

type flavor interface {
	CPU() cpu.Platform
	Rules() computeattr.Rules
	DecodeCPU(computeattr.Blob) (cpu.Spec, error)
	EncodeCPU(computeattr.Blob, cpu.Spec) (computeattr.Blob, error)
}

func flavored(f flavor) platform {
	return platform{f.CPU(), cpuplan.Codec{CPU: f.CPU(), Rules: f.Rules(), Decode: f.DecodeCPU, Encode: f.EncodeCPU}}
}

var platforms = []platform{
	{proxmoxattr.CPU(), cpuplan.Codec{CPU: proxmoxattr.CPU(), Rules: proxmoxattr.Rules(), Decode: proxmoxattr.DecodeCPU, Encode: proxmoxattr.EncodeCPU}},
	{opennebulaattr.CPU(), cpuplan.Codec{CPU: opennebulaattr.CPU(), Rules: opennebulaattr.Rules(), Decode: opennebulaattr.DecodeCPU, Encode: opennebulaattr.EncodeCPU}},
	flavored(kubevirtattr.KubeVirt), flavored(kubevirtattr.Harvester),
	flavored(foremanattr.VSphere), flavored(foremanattr.Libvirt), flavored(foremanattr.Proxmox),
}

var choices = [][]string{
	{`"model":""`, `"model":"Haswell"`, `"model":"host-passthrough"`},
	{`"features":{"aes":"require"}`, `"features":{"aes":"require","pcid":"require"}`},
	{`"vcpus":4`, `"vcpus":2`, `"sockets":2,"cores":2`, `"cores":4`, `"sockets":2`, `"vcpus":4,"online":2`, `"sockets":4,"cores":1,"online":2`},
	{`"numa":true`, `"numa":false`}, {`"shares":200`, `"shares":300`}, {`"limit":0`, `"limit":4`}, {`"request":1`, `"request":2`},
	{`"dedicated":true`, `"dedicated":false`}, {`"affinity":"0-1"`, `"affinity":"2"`},
}

// pick returns a Spec that the platform can create, and its text.
func (p platform) pick(t *testing.T, random *rand.Rand) (cpu.Spec, string) {
	var members []string
	var spec cpu.Spec
	for _, choice := range choices {
		if random.IntN(2) == 0 {
			continue
		}
		more := append(members, choice[random.IntN(len(choice))]) //nolint:gocritic // A refused member is left out.
		tried, err := cpu.Parse([]byte("{" + strings.Join(more, ",") + "}"))
		require.NoError(t, err)
		if _, err := p.codec.Encode(computeattr.Blob{}, tried); err == nil {
			members, spec = more, tried
		}
	}
	return spec, strings.Join(members, ",")
}

func (p platform) diff(t *testing.T, previous, config cpu.Spec, doc computeattr.Blob) computeattr.Plan {
	remote, err := p.codec.Decode(doc)
	require.NoError(t, err, doc)
	plan, err := p.Diff(cpu.Input{Previous: previous, Config: config, Remote: remote})
	require.NoError(t, err)
	return plan
}

func TestEveryChangeIsCarriedOutOrRefused(t *testing.T) {
	// These two derive or demand some keys, which no update can then set or remove.
	mayRefuse := []string{opennebulaattr.CPU().Name, kubevirtattr.Harvester.CPU().Name}
	for _, p := range platforms {
		t.Run(p.Name, func(t *testing.T) {
			random := rand.New(rand.NewPCG(1, 2))
			for range 100 {
				previous, from := p.pick(t, random)
				config, to := p.pick(t, random)
				doc, err := p.codec.Encode(computeattr.MustParse(`{"note":"kept"}`), previous)
				require.NoError(t, err)
				asked := p.diff(t, previous, config, doc)
				if asked.IsEmpty() || asked.Effect() == computeattr.Replace {
					continue
				}
				plan, err := p.codec.Plan(doc, asked)
				if err != nil && slices.Contains(mayRefuse, p.Name) {
					continue
				}
				story := fmt.Sprintf("{%s} to {%s}: %v became %v", from, to, doc, plan.Merged())
				require.NoError(t, err, story)
				assert.Contains(t, plan.Merged().String(), `"note":"kept"`)
				// Merged leaves out the write-only keys that stay, which only this one has.
				if p.Name != foremanattr.Proxmox.CPU().Name {
					assert.Empty(t, p.diff(t, previous, config, plan.Merged()).Changes(), story)
				}
			}
		})
	}
}

func TestOnlyTheUsersKeysAreSent(t *testing.T) {
	proxmox := platforms[0]
	doc := computeattr.MustParse(`{"cpu":"host,flags=+aes;+pcid,hidden=1","cores":4,"cpuunits":200,"affinity":"1","cipassword":"**********"}`)
	previous := cpu.Spec{Features: map[string]cpu.Policy{"aes": cpu.Require}, Shares: new(200)}
	plan, err := proxmox.codec.Plan(doc, proxmox.diff(t, previous, cpu.Spec{Sockets: new(2)}, doc))
	require.NoError(t, err)
	request, err := proxmoxattr.UpdateRequest(plan)
	require.NoError(t, err)
	assert.Equal(t, url.Values{"cpu": {"host,flags=+pcid,hidden=1"}, "sockets": {"2"}, "delete": {"cpuunits"}}, request.Params)
}

func TestAKeyThatCannotGoIsAnError(t *testing.T) {
	opennebula, doc := platforms[1], computeattr.MustParse(`{"CPU":"2"}`)
	_, err := opennebula.codec.Plan(doc, opennebula.diff(t, cpu.Spec{Request: new(2.0)}, cpu.Spec{}, doc))
	assert.EqualError(t, err, "request: an update on OpenNebula cannot reset it; set the value that you want")
}
