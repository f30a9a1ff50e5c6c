package foremanattr_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/platform/internal/platformtest"
)

func applying(f foremanattr.Flavor) platformtest.Codec {
	return platformtest.Codec{Platform: f.CPU()}
}

func TestVSphereCPUHistories(t *testing.T) {
	platformtest.History{
		Codec: applying(foremanattr.VSphere),
		Send: func(t *testing.T, doc, edited computeattr.Blob) computeattr.Blob {
			request, err := foremanattr.VSphere.EditRequest(doc, edited)
			require.NoError(t, err)
			doc, err = computeattr.Overlay(doc, request) // what is left out keeps its value
			require.NoError(t, err)
			return doc
		},
		Base:      `{"cpus":1,"corespersocket":1,"memory_mb":2048,"guest_id":"a","volumes_attributes":{"0":{"id":"d","size_gb":4}}}`,
		Unmanaged: []string{"/memory_mb", "/guest_id", "/volumes_attributes"},
		Groups:    [][]string{{`{"vcpus":3}`, `{"vcpus":8}`, `{"sockets":2,"cores":3}`, `{"sockets":4}`, `{"vcpus":8,"cores":2}`, `{"vcpus":8,"sockets":2}`}},
	}.Run(t)
}

func TestProxmoxCPUHistories(t *testing.T) {
	platformtest.History{
		Codec: applying(foremanattr.Proxmox),
		Send: func(t *testing.T, doc, edited computeattr.Blob) computeattr.Blob {
			request, err := foremanattr.Proxmox.EditRequest(doc, edited)
			require.NoError(t, err)
			config, _ := request.Get("/config_attributes")
			var flags []string
			for key, value := range config.Members() {
				switch key {
				case "delete":
					for name := range strings.SplitSeq(value.Text(), ",") {
						doc = platformtest.Patch(t, doc, "/config_attributes/"+name, []byte("null"))
					}
				case "aes", "pcid":
					flags = append(flags, value.Text()[:1]+key)
				case "cpu_type":
				default:
					doc = platformtest.Patch(t, doc, "/config_attributes/"+key, []byte(value.String()))
				}
			}
			if model, ok := config.Get("/cpu_type"); ok { // the plugin builds the string from the request alone
				doc, err = doc.With("/config_attributes/cpu", strings.TrimSuffix("cputype="+model.Text()+",flags="+strings.Join(flags, ";"), ",flags="))
				require.NoError(t, err)
			}
			return doc
		},
		Base:      `{"vmid":100,"node_id":"a","config_attributes":{"memory":"2048","cipassword":"**********"},"volumes_attributes":{"0":{"id":"scsi0","size":"8"}}}`,
		Unmanaged: []string{"/config_attributes/memory", "/config_attributes/cipassword", "/volumes_attributes"},
		Groups:    platformtest.ProxmoxGroups,
	}.Run(t)
}

func TestACPUPlanThatIsNotRefusedHasARequest(t *testing.T) {
	for flavor, base := range map[foremanattr.Flavor]string{
		foremanattr.VSphere: `{"cpus":6,"corespersocket":3}`,
		foremanattr.Proxmox: `{"node_id":"a","config_attributes":{"sockets":2,"cores":4,"vcpus":7}}`,
	} {
		applying(flavor).CheckRefusals(t, blob(base), func(base, edited computeattr.Blob) error {
			_, err := flavor.EditRequest(base, edited)
			return err
		})
	}
}

func TestFlagsWithoutAModelAreRefusedInThePlan(t *testing.T) {
	flags, none := platformtest.Spec(t, `{"features":{"aes":"require"}}`), platformtest.Spec(t, `{}`)
	codec := applying(foremanattr.Proxmox)
	assert.ErrorContains(t, codec.Diff(t, none, flags, blob(`{"config_attributes":{"cores":2}}`)).Refusal(), "flags need a model")
	assert.Equal(t, computeattr.PowerCycle, codec.Diff(t, none, flags, blob(`{"config_attributes":{"cpu":"host"}}`)).Effect())
}

func TestApplyCPUKeepsThePluginsKeys(t *testing.T) {
	base := computeattr.MustParse(`{"config_attributes":{"cpu_type":"host","aes":"+1","pcid":"-1"}}`)
	plan := applying(foremanattr.Proxmox).Diff(t, platformtest.Spec(t, `{"features":{"aes":"require"}}`), platformtest.Spec(t, `{}`), base)
	edited, err := foremanattr.Proxmox.ApplyCPU(base, plan)
	require.NoError(t, err)
	assert.JSONEq(t, `{"config_attributes":{"cpu_type":"host","pcid":"-1"}}`, edited.String())
}

func TestNoLibvirtVMIsReplacedByMistake(t *testing.T) {
	base := computeattr.MustParse(`{"cpus":2,"cpu":{}}`) // whatever the model is
	for _, c := range []struct {
		name, previous, config string
		effect                 computeattr.Effect
	}{
		{name: "a model that is never read back", previous: `{"model":"EPYC"}`, config: `{"model":"EPYC","vcpus":2}`},
		{name: "import", config: `{"model":"EPYC","sockets":2,"cores":1}`},
		{name: "everything dropped", previous: `{"model":"EPYC","vcpus":2}`},
		{name: "a reset that is done", previous: `{"model":""}`, config: `{"model":"host-passthrough"}`},
		{"a first model may be the VM's own", `{"vcpus":2}`, `{"vcpus":2,"model":"EPYC"}`, computeattr.PowerCycle},
		{"another model", `{"model":"EPYC"}`, `{"model":"Haswell"}`, computeattr.Replace},
		{"back to the default model", `{"model":"EPYC"}`, `{"model":"host-passthrough"}`, computeattr.Replace},
		{"a reset", `{"model":"EPYC"}`, `{"model":""}`, computeattr.Replace},
		{"another size", `{"vcpus":2}`, `{"vcpus":4}`, computeattr.Replace},
	} {
		t.Run(c.name, func(t *testing.T) {
			plan := applying(foremanattr.Libvirt).Diff(t, platformtest.Spec(t, c.previous), platformtest.Spec(t, c.config), base)
			assert.Equal(t, c.effect, plan.Effect())
			edited, err := foremanattr.Libvirt.ApplyCPU(base, plan)
			require.NoError(t, err)
			request, err := foremanattr.Libvirt.EditRequest(base, edited)
			assert.True(t, request.IsEmpty())
			if c.effect == computeattr.Live {
				assert.NoError(t, err)
			} else {
				assert.ErrorContains(t, err, "cannot update a VM")
			}
		})
	}
}
