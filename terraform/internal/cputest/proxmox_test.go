package cputest

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/tftest"
	"github.com/computekit/computekit/platform/proxmoxattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

// proxmoxGuest stores the keys that it is sent, and nothing else.
type proxmoxGuest struct {
	*Core
	config   map[string]any
	template bool   // Create clones config
	sent     string // the last update's form, unescaped
}

func newProxmoxGuest(t *testing.T, block sdkattr.ProxmoxCPUBlock, config string) *proxmoxGuest {
	g := &proxmoxGuest{}
	require.NoError(t, json.Unmarshal([]byte(config), &g.config))
	update := func(d *schema.ResourceData) error {
		plan, err := block.Plan(d, g.document())
		if err != nil {
			return err
		}
		request, err := proxmoxattr.UpdateRequest(plan)
		if err != nil {
			return err
		}
		for key := range request.Params {
			g.config[key] = request.Params.Get(key)
		}
		for key := range strings.SplitSeq(request.Params.Get("delete")+",delete", ",") {
			delete(g.config, key)
		}
		g.sent, err = url.QueryUnescape(request.Params.Encode())
		return err
	}
	create := func(d *schema.ResourceData) error {
		if g.template {
			return update(d)
		}
		initial, err := block.Initial(d)
		if err != nil {
			return err
		}
		return json.Unmarshal([]byte(initial.String()), &g.config)
	}
	read := func(d *schema.ResourceData) diag.Diagnostics { return block.Refresh(d, g.document()) }
	g.Core = NewCore(t, serveGuest(t, block.Wrap(guestResource(create, read, update))))
	return g
}

func (g *proxmoxGuest) document() computeattr.Blob {
	document, err := computeattr.From(g.config)
	require.NoError(g, err)
	return document
}

func (g *proxmoxGuest) update(block, sent string) tftest.Plan {
	g.Helper()
	p := g.Apply(block)
	assert.Equal(g, sent, g.sent)
	return p
}

var olderProxmox = sdkattr.ProxmoxCPUBlock{OlderDefaults: true}

const wholeProxmoxBlock = `{"architecture":"x86_64","cores":4,"flags":["-pcid","+aes"],"hotplugged":2,"limit":1.5,"numa":true,
	"sockets":2,"type":"host","units":200,"affinity":"2,0,1"}`

func TestProxmoxCPUBlockCreates(t *testing.T) {
	for _, test := range []struct {
		block         sdkattr.ProxmoxCPUBlock
		config, wants string
	}{
		{config: "", wants: `{"cpu":"qemu64"}`},
		{config: `{}`, wants: `{"cpu":"qemu64"}`},
		{config: `{"architecture":"","affinity":"","flags":[],"hotplugged":0,"limit":0,"numa":false}`, wants: `{"cpu":"qemu64"}`},
		{config: wholeProxmoxBlock, wants: `{"cores":4,"cpu":"host,flags=+aes;-pcid","vcpus":2,"cpulimit":1.5,"numa":1,
			"sockets":2,"cpuunits":200,"affinity":"2,0,1"}`},
		{olderProxmox, "", `{"cpu":"qemu64","cpuunits":1024}`},
		{olderProxmox, `{"flags":["+aes"]}`, `{"cpu":"qemu64,flags=+aes","cpuunits":1024}`},
		{olderProxmox, `{"architecture":"x86_64"}`, `{"cpu":"qemu64","cpuunits":1024}`}, // only root may send arch
	} {
		g := newProxmoxGuest(t, test.block, `{}`)
		assert.Empty(t, g.Apply(test.config).Warnings)
		assert.JSONEq(t, test.wants, g.document().String(), test.config)
	}
}

func TestProxmoxCPUBlockTakesExistingState(t *testing.T) {
	const today = `{"architecture":"","cores":2,"flags":[],"hotplugged":0,"limit":0,"numa":false,"sockets":1,"type":"qemu64","units":100,"affinity":""}`
	older := strings.NewReplacer(`"architecture":""`, `"architecture":"x86_64"`, `"units":100`, `"units":1024`).Replace(today)
	for name, test := range map[string]struct {
		block                 sdkattr.ProxmoxCPUBlock
		state, config, remote string
	}{
		"defaults":       {state: today, config: `{"cores":2}`, remote: `{"cores":2,"cpu":"cputype=qemu64","cpuunits":100,"cpulimit":"0","numa":0}`},
		"absent keys":    {state: today, config: `{"cores":2}`, remote: `{"cores":2}`},
		"no block":       {state: "", config: "", remote: `{"cores":8,"cpu":"host"}`},
		"older":          {olderProxmox, older, `{"cores":2}`, `{"cores":2,"cpu":"qemu64"}`},
		"older, by root": {olderProxmox, older, `{}`, `{"cores":2,"cpu":"qemu64","arch":"x86_64","cpuunits":1024}`},
		"older, absent":  {olderProxmox, older, "", `{"cores":2}`},
		"everything": {state: wholeProxmoxBlock, config: wholeProxmoxBlock, remote: `{"arch":"x86_64","cores":4,"vcpus":2,"cpulimit":"1.50",
			"cpu":"cputype=host,hidden=1,flags=+aes;-pcid","numa":1,"sockets":2,"cpuunits":200,"affinity":"0-2"}`},
	} {
		t.Run(name, func(t *testing.T) {
			g := newProxmoxGuest(t, test.block, test.remote)
			g.Inherit(test.state)
			assert.Equal(t, "none", g.Plan(test.config).Action)
			g.Settled(test.config)
			g.Title = "renamed"
			assert.Empty(t, g.update(test.config, "").Warnings)
		})
	}
}

func TestProxmoxCPUBlockSendsOnlyWhatChanges(t *testing.T) {
	g := newProxmoxGuest(t, sdkattr.ProxmoxCPUBlock{}, `{}`)
	g.Apply(wholeProxmoxBlock)
	g.config["cpu"] = "host,flags=+aes;-pcid,hidden=1"
	g.Settled(strings.NewReplacer(`"-pcid","+aes"`, `"+aes","-pcid"`, "2,0,1", "0-2").Replace(wholeProxmoxBlock))

	live := strings.NewReplacer("1.5", "0.7", "200", "1").Replace(wholeProxmoxBlock)
	assert.Empty(t, g.update(live, "cpulimit=0.7&cpuunits=1").Warnings)
	assert.Contains(t, g.update(strings.Replace(live, `"-pcid",`, "", 1), "cpu=host,flags=+aes,hidden=1").Warnings,
		"cpu: the change to flags takes effect after a power cycle")
	g.update(`{"architecture":"x86_64","cores":4,"type":"host"}`, "cpu=host,hidden=1&cpulimit=0&delete=affinity,cpuunits,vcpus&numa=0&sockets=1")
	g.config["cpuunits"] = 50
	g.Settled(`{"architecture":"x86_64","cores":4,"type":"host"}`)
	g.update("", "cores=1&cpu=qemu64,hidden=1&delete=cpuunits")
}

func TestProxmoxCPUBlockMendsDrift(t *testing.T) {
	g := newProxmoxGuest(t, sdkattr.ProxmoxCPUBlock{}, `{}`)
	const config = `{"type":"host","cores":2}`
	g.Apply(config)
	g.config = map[string]any{"cores": 2, "vcpus": 8, "cpulimit": "0.7", "cpuunits": 50} // it cannot boot
	require.Zero(t, g.Refresh())
	assert.Equal(t, "kvm64", g.Stored("type"))
	assert.Equal(t, "0.7", g.Stored("limit"))
	g.update(config, "cpu=host&cpulimit=0&delete=vcpus")

	for _, limit := range []string{"NaN", "Inf"} {
		g.config["cpulimit"] = limit
		assert.Contains(t, g.Refresh().Errors, "/cpulimit")
	}
	g.config["cores"] = "two"
	assert.Contains(t, g.Refresh().Errors, "/cores")
}

func TestProxmoxCPUBlockAdoptsAGuest(t *testing.T) {
	const template = `{"cores":4,"cpu":"host,flags=+aes","cpuunits":50}`
	imported := newProxmoxGuest(t, sdkattr.ProxmoxCPUBlock{}, template)
	imported.Import()
	imported.update("", "")
	imported.update(`{"cores":4,"type":"host","flags":["+aes"]}`, "")

	clone := newProxmoxGuest(t, olderProxmox, template)
	clone.template = true
	clone.update(`{"hotplugged":2,"type":"max"}`, "cpu=max,flags=+aes&cpuunits=1024&vcpus=2")
	clone.update(`{"hotplugged":2,"type":"max","flags":[]}`, "cpu=max")
}

func TestProxmoxCPUBlockValidates(t *testing.T) {
	g := newProxmoxGuest(t, sdkattr.ProxmoxCPUBlock{}, `{}`)
	for _, block := range []string{`{"cores":2304,"sockets":16,"hotplugged":2304,"limit":128}`, `{"cores":"?","hotplugged":8,"flags":["?"]}`, `"?"`} {
		assert.Equal(t, "create", g.Plan(block).Action, block)
	}
	for block, want := range map[string]string{
		`{"cores":0}`: "cores", `{"cores":2305}`: "cores", `{"sockets":17}`: "sockets", `{"hotplugged":2305}`: "hotplugged",
		`{"limit":128.5}`: "limit", `{"units":0}`: "units", `{"units":262145}`: "units", `{"architecture":"amd64"}`: "architecture",
		`{"type":""}`: "no model name", `{"type":"host,hidden=1"}`: "no model name", `{"type":"host-passthrough"}`: `Proxmox says "host"`,
		`{"flags":["aes"]}`: "+ or -", `{"flags":["+aes;+pcid"]}`: "+ or -", `{"flags":[""]}`: "+ or -", `{"flags":[null]}`: "ull", `{"affinity":"5-2"}`: "affinity",
	} {
		assert.Contains(t, g.Plan(block).Errors, want, block)
	}
	assert.Contains(t, g.Plan(`{"type":"EPYC-Future"}`).Warnings, "Check cpu.type")
	assert.Contains(t, g.Plan(`{"type":"EPYC-Future","cores":"?"}`).Warnings, "Check cpu.type")
}

func TestProxmoxCPUBlockReports(t *testing.T) {
	for _, report := range Reports(t, `cpu-units-default-depends-on-host cpu-units-one-is-valid vcpus-above-topology
		cpu-model-newer-than-the-list cpu-model-custom cpu-model-with-dashes-and-capitals cpu-model-lost-in-conversion
		affinity-ranges affinity-unset-is-not-sent architecture-unset-is-not-sent`) {
		t.Run(report.Name, func(t *testing.T) {
			g := newProxmoxGuest(t, sdkattr.ProxmoxCPUBlock{}, `{}`)
			block := strings.Replace(string(report.Input), "vcpus", "hotplugged", 1)
			if report.Want.Valid != nil && !*report.Want.Valid {
				assert.Contains(t, g.Plan(block).Errors, "Invalid cpu.hotplugged: 8 exceeds the maximum of 6")
				return
			}
			g.Apply(block)
			for key, value := range report.Want.Sent {
				assert.Equal(t, value, g.config[key])
			}
			for _, key := range report.Want.NotSent {
				assert.NotContains(t, g.config, key)
			}
			g.update(strings.Replace(block, "{", `{"limit":1,`, 1), "cpulimit=1")
		})
	}
	t.Run("only-vcpus-hotplug", func(t *testing.T) {
		g := newProxmoxGuest(t, sdkattr.ProxmoxCPUBlock{}, `{}`)
		g.Apply(`{"cores":2,"hotplugged":2}`)
		assert.Contains(t, g.Plan(`{"cores":4,"hotplugged":2}`).Warnings, "the change to cores takes effect after a power cycle")
	})
}

func TestProxmoxCPUBlockRemovesDeletedUnits(t *testing.T) {
	g := newProxmoxGuest(t, sdkattr.ProxmoxCPUBlock{}, `{}`)
	g.Apply(`{"units":200}`)
	g.update(`{}`, "delete=cpuunits")

	older := newProxmoxGuest(t, sdkattr.ProxmoxCPUBlock{}, `{"cpu":"qemu64","cpuunits":200}`)
	older.Inherit(`{"architecture":"","cores":1,"flags":[],"hotplugged":0,"limit":0,"numa":false,"sockets":1,"type":"qemu64","units":200,"affinity":""}`)
	older.Settled(`{"units":200}`)
	older.update(`{"units":200,"cores":2}`, "cores=2")
	older.update(`{"cores":2}`, "delete=cpuunits")
}
