package opennebulaattr_test

import (
	"regexp"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/opennebulaattr"
)

func TestPreset(t *testing.T) {
	platformtest.RunPlanCases(t, "opennebula", opennebulaattr.Rules())
	platformtest.RunPlanFile(t, "testdata/plan.json", opennebulaattr.Rules())
}

func updateRequest(plan computeattr.Plan) (any, error) { return opennebulaattr.UpdateRequest(plan) }

func TestRequestCases(t *testing.T) {
	platformtest.RunRequestCases(t, "opennebula", opennebulaattr.Rules(), updateRequest)
	platformtest.RunRequestFile(t, "testdata/requests.json", opennebulaattr.Rules(), updateRequest)
}

func request(t *testing.T, previous, config, remote string) (opennebulaattr.Request, error) {
	t.Helper()
	plan, err := opennebulaattr.Rules().Plan(computeattr.Input{Previous: parse(t, previous), Config: parse(t, config), Remote: parse(t, remote)})
	require.NoError(t, err)
	return opennebulaattr.UpdateRequest(plan)
}

var advice = regexp.MustCompile(` \([^)]*: [^)]*\)`)

func TestUpdateRequest(t *testing.T) {
	const (
		others   = "OS=[ARCH=\"x86_64\"]\nGRAPHICS=[TYPE=\"VNC\",PORT=\"5901\"]\n"
		vm       = others + "CPU=1 VCPU=4 MEMORY=512 CPU_MODEL=[MODEL=EPYC] DISK=[SIZE=1] CONTEXT=[A=1,B=2,PASSWORD=enc,TARGET=hda]"
		topology = "VCPU=4 TOPOLOGY=[SOCKETS=2,CORES=2,THREADS=1,PIN_POLICY=NONE]"
	)
	for name, c := range map[string]struct{ previous, config, remote, resize, conf, unsent string }{
		"no change":   {config: "cpu=1.0", remote: vm},
		"resize only": {config: "CPU=1 MEMORY=1024", remote: vm, resize: "MEMORY=\"1024\"\n"},
		"other sections are sent back": {
			config: "CPU_MODEL=[MODEL=Haswell]", remote: vm, conf: others + "CPU_MODEL=[MODEL=\"Haswell\"]\n",
		},
		"a reset leaves the section out": {config: `CPU_MODEL=[MODEL=""]`, remote: vm, conf: others},
		"a reset with nothing to send back is still a call": {
			config: `CPU_MODEL=[MODEL=""]`, remote: "CPU_MODEL=[MODEL=EPYC]", conf: "CPU_MODEL=[]\n",
		},
		"the context goes whole, with a password that is not the user's": {
			previous: "CONTEXT=[B=2]", config: "CONTEXT=[C=3]", remote: vm,
			conf: others + "CPU_MODEL=[MODEL=\"EPYC\"]\n" + `CONTEXT=[A="1",PASSWORD="enc",TARGET="hda",C="3"]` + "\n",
		},
		"a dropped password": {
			previous: "CONTEXT=[PASSWORD=x]", remote: "CONTEXT=[A=1,PASSWORD=enc]", conf: "CONTEXT=[A=\"1\"]\n",
		},
		"a new section loses keys too": {config: "GRAPHICS=[PORT=1]", unsent: "add /GRAPHICS"},
		"a value that text cannot quote": {
			config: "OS=[ROOT=a]", remote: `<TEMPLATE><OS><KERNEL>b\</KERNEL></OS></TEMPLATE>`,
			conf: `<TEMPLATE><OS><KERNEL><![CDATA[b\]]></KERNEL><ROOT><![CDATA[a]]></ROOT></OS></TEMPLATE>`,
		},
		"cores follow a resize":     {config: "VCPU=8 TOPOLOGY=[CORES=4]", remote: topology, resize: "VCPU=\"8\"\n"},
		"cores alone":               {config: "TOPOLOGY=[CORES=4]", remote: topology, unsent: "replace /TOPOLOGY/CORES"},
		"a dropped default is moot": {previous: "TOPOLOGY=[PIN_POLICY=NONE]", remote: topology},
		"a whole context cannot go": {previous: "CONTEXT=[A=1]", remote: "CONTEXT=[A=1]", unsent: "remove /CONTEXT"},
		"the rest is named": {
			config: "VCPU=2 DISK=[SIZE=2] GRAPHICS=[PORT=1] CONTEXT=[ETH0_IP=1] LABELS=a VCPU_MAX=8", remote: vm, resize: "VCPU=\"2\"\n",
			unsent: "replace /DISK/0/SIZE, replace /GRAPHICS/PORT, add /CONTEXT/ETH0_IP, add /LABELS, add /VCPU_MAX (needs a new VM)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := request(t, c.previous, c.config, c.remote)
			assert.Equal(t, opennebulaattr.Request{Resize: c.resize, UpdateConf: c.conf}, got)
			if c.unsent == "" {
				require.NoError(t, err)
				return
			}
			require.ErrorAs(t, err, new(*opennebulaattr.UnsentError))
			assert.Equal(t, "neither one.vm.resize nor one.vm.updateconf can carry: "+c.unsent, advice.ReplaceAllString(err.Error(), ""))
		})
	}
}

func TestResizeRefusesWhatTheServerWouldIgnore(t *testing.T) {
	for config, path := range map[string]string{"MEMORY=2G": "/MEMORY", "MEMORY=": "/MEMORY", "CPU=0": "/CPU", "VCPU=0": "/VCPU", "VCPU=": "/VCPU"} {
		got, err := request(t, "", config, "CPU=1 VCPU=1 MEMORY=512")
		assert.ErrorContains(t, err, path+": ", config)
		assert.Zero(t, got)
	}
}

// The time for each key must not grow with their number.
func BenchmarkLargeContext(b *testing.B) {
	for _, keys := range []int{1000, 16000} {
		context := map[string]string{}
		for i := range keys {
			context["KEY"+strconv.Itoa(i)] = "value"
		}
		config, err := computeattr.From(map[string]any{"CONTEXT": context})
		require.NoError(b, err)
		in := computeattr.Input{Config: config, Remote: parse(b, "OS=[ARCH=x86_64,FIRMWARE_SECURE=YES] CONTEXT=[TARGET=hda]")}
		b.Run(strconv.Itoa(keys), func(b *testing.B) {
			for b.Loop() {
				plan, err := opennebulaattr.Rules().Plan(in)
				require.NoError(b, err)
				_, err = opennebulaattr.UpdateRequest(plan)
				require.NoError(b, err)
			}
		})
	}
}
