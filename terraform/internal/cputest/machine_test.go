package cputest

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/tftest"
	"github.com/computekit/computekit/platform/proxmoxattr"
	"github.com/computekit/computekit/terraform/fwattr"
	"github.com/computekit/computekit/terraform/sdkattr"
)

// guest is a Proxmox guest whose resource has the attribute doc and a cpu block.
type guest struct {
	*Core
	config    computeattr.Blob
	requests  int
	failAfter bool // a request is carried out, and then the update fails
}

func (g *guest) send(plan computeattr.Plan) error {
	if plan.IsEmpty() {
		return nil
	}
	g.requests++
	request, err := proxmoxattr.UpdateRequest(plan)
	config := g.config.Edit()
	config.Fail(err)
	for key := range request.Params {
		config.Set("/"+key, request.Params.Get(key))
	}
	for key := range strings.SplitSeq(strings.TrimPrefix(request.Params.Get("delete")+",delete", ","), ",") {
		config.Remove("/" + key)
	}
	if g.config, err = config.Blob(); err == nil && g.failAfter {
		return errors.New("the resize failed")
	}
	return err
}

// has checks keys, where "" is a key that the guest lacks.
func (g *guest) has(want map[string]string) {
	g.Helper()
	for key, text := range want {
		value, _ := g.config.Get("/" + key)
		assert.Equal(g, text, value.Text(), key)
	}
}

func (g *guest) apply(doc, block string) tftest.Plan {
	g.Helper()
	g.Doc, g.requests = doc, 0
	p := g.Apply(block)
	assert.LessOrEqual(g, g.requests, 1)
	return p
}

var machineStories = map[string]func(*guest){
	"counts that must change together do": func(g *guest) {
		g.apply(`{"cores":2}`, `{"online":2}`)
		assert.NotContains(g, g.apply(`{"cores":8}`, `{"online":6}`).Warnings, "refused")
		g.has(map[string]string{"cores": "8", "vcpus": "6"})
		g.Doc = `{"cores":2}`
		p := g.Plan(`{"online":6}`)
		assert.Contains(g, p.Warnings, "the change to /cores will be refused")
		assert.NotEmpty(g, g.TryApply(p).Errors)
		assert.NotContains(g, g.apply(`{"cores":2}`, `{"online":1}`).Warnings, "refused")
		g.has(map[string]string{"cores": "2", "vcpus": "1"})
	},
	"a dropped online count leaves no cap behind": func(g *guest) {
		g.apply(`{"name":"web"}`, `{"cores":4,"online":4}`)
		g.apply(`{"name":"web"}`, `{"cores":4}`)
		g.has(map[string]string{"cores": "4", "vcpus": ""})
		g.apply(`{"name":"web"}`, "")

		g.failAfter = true
		require.NotEmpty(g, g.TryApply(g.Plan(`{"cores":2,"online":1}`)).Errors)
		g.failAfter = false
		require.Zero(g, g.Refresh())
		g.apply(`{"name":"web"}`, "")
		g.has(map[string]string{"vcpus": ""})
	},
	"a guest that cannot boot can be refreshed and mended": func(g *guest) {
		g.apply(`{"cores":8}`, `{"online":6}`)
		g.config = computeattr.MustParse(`{"cores":2,"vcpus":6}`)
		require.Zero(g, g.Refresh())
		g.apply(`{"cores":8}`, `{"online":6}`)
		g.has(map[string]string{"cores": "8", "vcpus": "6"})

		g.config = computeattr.MustParse(`{"cores":8,"vcpus":"many"}`)
		refreshed := g.Refresh()
		assert.Empty(g, refreshed.Errors)
		assert.Contains(g, refreshed.Warnings, "cpu: the state cannot be compared with the server's document: /vcpus")
	},
	"an import keeps the block's drift while the attribute changes the CPU": func(g *guest) {
		g.config = computeattr.MustParse(`{"cores":2,"arch":"x86_64"}`)
		g.Import()
		g.Doc = `{"cores":4}`
		applied := g.TryApply(g.Plan(`{"arch":"aarch64"}`))
		require.Empty(g, applied.Errors)
		assert.Contains(g, applied.Warnings, "/arch differs from the machine")
		g.has(map[string]string{"cores": "4", "arch": "x86_64"})
	},
	"a key moves from one to the other and stays": func(g *guest) {
		g.apply(`{"cores":4,"cpu":"host,hidden=1"}`, `{"shares":200}`)
		g.Doc = `{"cpuunits":200}`
		require.Empty(g, g.TryApply(g.Plan(`{"cores":4,"model":"host-passthrough"}`)).Errors)
		g.Settled(`{"cores":4,"model":"host-passthrough"}`)
		g.has(map[string]string{"cores": "4", "cpu": "host", "cpuunits": "200"})
		g.apply(`{"name":"web"}`, "")
		g.has(map[string]string{"cpu": "", "cpuunits": ""})
	},
	"both share one string": func(g *guest) {
		g.apply(`{"cpu":"host,hidden=1"}`, `{"features":{"aes":"require"}}`)
		g.apply(`{"cpu":"max"}`, `{"features":{"pcid":"require"}}`)
		g.has(map[string]string{"cpu": "max,flags=+pcid"})
	},
	"a secret is sent only when it changes": func(g *guest) {
		g.apply(`{"cipassword":"p"}`, `{"cores":2}`)
		g.config = computeattr.MustParse(`{"cores":2,"cipassword":"**********"}`)
		g.apply(`{"cipassword":"p"}`, `{"cores":4}`)
		g.has(map[string]string{"cores": "4", "cipassword": "**********"})
	},
	"what a failed update sent is undone with the configuration": func(g *guest) {
		g.apply(`{"name":"web"}`, "")
		g.Doc, g.failAfter = `{"name":"web","net1":"virtio,bridge=vmbr0","cipassword":"hunter2"}`, true
		assert.Contains(g, g.TryApply(g.Plan(`{"shares":200}`)).Errors, "the resize failed")
		g.has(map[string]string{"cipassword": "hunter2", "cpuunits": "200"})
		g.failAfter = false
		require.Zero(g, g.Refresh())
		g.apply(`{"name":"web"}`, "")
		g.has(map[string]string{"name": "web", "net1": "", "cipassword": "", "cpuunits": ""})
	},
	"a secret that a failed update changed is put back beside a change of the block": func(g *guest) {
		g.apply(`{"cipassword":"a"}`, `{"shares":100}`)
		g.Doc, g.failAfter = `{"cipassword":"b"}`, true
		require.NotEmpty(g, g.TryApply(g.Plan(`{"shares":200}`)).Errors)
		g.failAfter = false
		require.Zero(g, g.Refresh())
		g.apply(`{"cipassword":"a"}`, `{"shares":100}`)
		g.has(map[string]string{"cipassword": "a", "cpuunits": "100"})
	},
	"a key that both set warns, and two values fail before anything is sent": func(g *guest) {
		assert.Contains(g, g.apply(`{"cores":4}`, `{"cores":4}`).Warnings, "cpu: /cores is set in doc too")
		for _, c := range []struct{ doc, block string }{
			{`{"cores":8}`, `{"cores":4}`}, {`{"cores":4}`, `{"cores":2}`}, {`{"cores":8}`, `{"vcpus":4}`}, {`{"vcpus":3}`, `{"online":2}`},
		} {
			g.Doc = c.doc
			p := g.Plan(c.block)
			assert.Contains(g, p.Warnings, "is set in doc too", c)
			assert.Contains(g, g.TryApply(p).Errors, "two values; set it in one place", c)
		}
		assert.Zero(g, g.requests)
		g.Doc = `{"sockets":2,"cpu":"host"}`
		assert.NotContains(g, g.Plan(`{"cores":4,"features":{"aes":"require"}}`).Warnings, "too")
	},
	"the provider adds its own warnings": func(g *guest) {
		g.apply(`{"name":"web"}`, "")
		assert.Contains(g, g.apply(`{"name":"db"}`, "").Warnings, "doc: 1 to change")
	},
}

func countChanges(plan computeattr.Plan) []string {
	return []string{fmt.Sprint(len(plan.Changes()), " to change")}
}

func TestMachine(t *testing.T) {
	for name, tell := range machineStories {
		for adapter, serve := range map[string]func(*testing.T, *guest) tfprotov5.ProviderServer{"SDK": serveSDKMachine, "Framework": serveFrameworkMachine} {
			t.Run(adapter+"/"+name, func(t *testing.T) {
				g := &guest{}
				g.Core = NewCore(t, serve(t, g))
				tell(g)
			})
		}
	}
}

func serveSDKMachine(t *testing.T, g *guest) tfprotov5.ProviderServer {
	m := sdkattr.Machine{
		Attribute: sdkattr.Attribute{Name: "doc", Rules: proxmoxattr.Rules(), Warn: countChanges},
		CPU:       sdkattr.CPUBlock{Platform: fixedArch()},
	}
	return serveGuest(t, m.Wrap(guestResource(func(d *schema.ResourceData) (err error) {
		g.config, err = m.Initial(d)
		return err
	}, func(d *schema.ResourceData) diag.Diagnostics {
		return m.Refresh(d, g.config)
	}, func(d *schema.ResourceData) error {
		plan, err := m.Plan(d, g.config)
		if err != nil {
			return err
		}
		return g.send(plan)
	})))
}

func serveFrameworkMachine(_ *testing.T, g *guest) tfprotov5.ProviderServer {
	m := fwattr.Machine{
		Attribute: fwattr.Attribute{Name: "doc", Rules: proxmoxattr.Rules(), Warn: countChanges},
		CPU:       fwattr.CPUBlock{Platform: fixedArch()},
	}
	return providerserver.NewProtocol5(machineProvider{guestProvider{}, frameworkMachine{frameworkGuest{block: m.CPU, api: &API{}}, m, g}})()
}

type machineProvider struct {
	provider.Provider
	resource frameworkMachine
}

func (p machineProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{func() resource.Resource { return p.resource }}
}

type frameworkMachine struct {
	frameworkGuest
	machine fwattr.Machine
	guest   *guest
}

func (r frameworkMachine) Schema(ctx context.Context, req resource.SchemaRequest, resp *resource.SchemaResponse) {
	r.frameworkGuest.Schema(ctx, req, resp)
	resp.Schema.Attributes["doc"] = r.machine.Attribute.Schema()
}

func (r frameworkMachine) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	r.guest.config, _ = r.machine.Initial(ctx, req, resp)
	resp.State.Raw = req.Plan.Raw
	resp.Diagnostics.Append(resp.State.SetAttribute(ctx, path.Root("id"), "1")...)
	r.machine.Created(ctx, req, resp, r.guest.config)
}

func (r frameworkMachine) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	r.machine.Refresh(ctx, req, resp, r.guest.config)
}

func (r frameworkMachine) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	plan, ok := r.machine.Plan(ctx, req, resp, r.guest.config)
	if ok && apiWorked(&resp.Diagnostics, r.guest.send(plan)) {
		resp.State.Raw = req.Plan.Raw
		r.machine.Updated(ctx, req, resp, r.guest.config)
	}
}

// A provider need not use Machine, and may send the attribute first.
func TestSDKOverlapFailsBeforeUpdateRuns(t *testing.T) {
	attribute, block := sdkattr.Attribute{Name: "doc"}, sdkattr.CPUBlock{Platform: fixedArch()}
	c := NewCore(t, serveGuest(t, block.Wrap(attribute.Wrap(guestResource(nil, nil, func(*schema.ResourceData) error {
		return errors.New("it ran")
	})))))
	c.Inherit("")
	c.Doc = `{"cores":8}`
	assert.Equal(t, "cpu: the block and doc give /cores two values; set it in one place: \n", c.TryApply(c.Plan(`{"cores":4}`)).Errors)
}

// fixedArch is Proxmox with a field that needs a new machine, which the real one lacks.
func fixedArch() cpu.Platform {
	p := proxmoxattr.CPU()
	p.Fields = maps.Clone(p.Fields)
	p.Fields[cpu.FieldArch] = cpu.Support{Effect: computeattr.Replace}
	return p
}
