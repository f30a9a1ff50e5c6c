package opennebulaattr_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/opennebulaattr"
)

var applying = platformtest.Codec{Platform: opennebulaattr.CPU()}

// send does what resize and updateconf in replace mode do to a VM.
func send(t *testing.T, doc, edited computeattr.Blob) computeattr.Blob {
	request, err := opennebulaattr.EditRequest(doc, edited)
	require.NoError(t, err, "%s to %s", doc, edited)
	if request.UpdateConf != "" {
		doc = platformtest.Patch(t, doc, "", []byte(`{"OS":null,"CPU_MODEL":null,"GRAPHICS":null}`))
	}
	if text := request.Resize + request.UpdateConf; text != "" {
		sent, err := opennebulaattr.Parse([]byte(text))
		require.NoError(t, err)
		doc = platformtest.Patch(t, doc, "", []byte(sent.String()))
	}
	if _, ok := doc.Get("/TOPOLOGY"); ok { // the histories' topology has two sockets
		size, _ := doc.Get("/VCPU")
		count, err := strconv.Atoi(size.Text())
		require.NoError(t, err)
		doc = platformtest.Patch(t, doc, "/TOPOLOGY/CORES", []byte(strconv.Quote(strconv.Itoa(count/2))))
	}
	return doc
}

func TestCPUHistories(t *testing.T) {
	for name, c := range map[string]struct {
		size   string
		counts []string
	}{
		"flat": {`"VCPU":"1"`, []string{`{"vcpus":3}`, `{"vcpus":4,"online":4}`, `{"vcpus":2,"threads":1}`}},
		"topology": {`"VCPU":"2","TOPOLOGY":{"SOCKETS":"2","CORES":"1","THREADS":"1","PIN_POLICY":"NONE"}`,
			[]string{`{"vcpus":6}`, `{"cores":4}`, `{"sockets":2,"cores":2,"threads":1}`, `{"sockets":2,"vcpus":8}`, `{"sockets":2}`}},
	} {
		t.Run(name, platformtest.History{
			Codec: applying, Send: send,
			Base:      `{"CPU":"1","MEMORY":"512","GRAPHICS":{"TYPE":"VNC"},"OS":{"BOOT":"disk0"},"CONTEXT":{"PASSWORD":"c2VjcmV0"},` + c.size + `}`,
			Unmanaged: []string{"/MEMORY", "/GRAPHICS", "/OS/BOOT", "/CONTEXT"},
			Groups: [][]string{
				{`{"model":""}`, `{"model":"EPYC"}`, `{"model":"host-passthrough","features":{"aes":"require"}}`, `{"model":"EPYC","features":{"pcid":"require"}}`},
				c.counts, {`{"request":0.5}`, `{"request":2}`}, {`{"arch":"i686"}`}, {`{"dedicated":false}`},
			},
		}.Run)
	}
}

func TestACPUPlanThatIsNotRefusedHasARequest(t *testing.T) {
	for _, base := range []string{"VCPU=4", "VCPU=2 VCPU_MAX=6", "VCPU=8 TOPOLOGY=[SOCKETS=2,CORES=2,THREADS=2]", "VCPU=4 TOPOLOGY=[PIN_POLICY=CORE,SOCKETS=2]"} {
		applying.CheckRefusals(t, parse(t, base), func(base, edited computeattr.Blob) error {
			_, err := opennebulaattr.EditRequest(base, edited)
			return err
		})
	}
}

func TestNoVMIsReplacedByMistake(t *testing.T) {
	const (
		oneByFour = `{"VCPU":"4","TOPOLOGY":{"SOCKETS":"1","CORES":"4","THREADS":"1"}}`
		pinned    = `{"CPU":"8","VCPU":"8","MEMORY":"1024","TOPOLOGY":{"SOCKETS":"2","CORES":"2","THREADS":"2","PIN_POLICY":"CORE"},
			"NUMA_NODE":[{"TOTAL_CPUS":"4","MEMORY":"524288"},{"TOTAL_CPUS":"4","MEMORY":"524288"}]}`
		hotplug = `{"VCPU":"2","VCPU_MAX":"8"}`
	)
	for _, c := range []struct {
		name, base, previous, config string
		effect                       computeattr.Effect
		resize, fault                string
	}{
		{name: "a topology respelled as its size", base: oneByFour, previous: `{"sockets":1,"cores":4,"threads":1}`, config: `{"vcpus":4}`},
		{name: "a topology dropped", base: oneByFour, previous: `{"sockets":1,"cores":4,"threads":1}`, effect: computeattr.PowerCycle, resize: "VCPU=\"1\"\n"},
		{name: "what only a new VM could lose", base: pinned, previous: `{"sockets":2,"cores":2,"threads":2,"dedicated":true,"request":8}`, config: `{"cores":2}`},
		{name: "a pinned VM grows", base: pinned, previous: `{"vcpus":8}`, config: `{"vcpus":16}`, effect: computeattr.PowerCycle, resize: "VCPU=\"16\"\n"},
		{name: "import", base: pinned, config: `{"sockets":2,"cores":2,"threads":2,"dedicated":true}`},
		{name: "one vCPU has one layout", base: `{"CPU":"1"}`, previous: `{"request":1}`, config: `{"sockets":1,"cores":1,"threads":1}`},
		{name: "import without a topology", base: `{"VCPU":"4"}`, config: `{"sockets":1,"cores":4}`, effect: computeattr.Refused, fault: "add /TOPOLOGY"},
		{name: "online dropped", base: hotplug, previous: `{"vcpus":8,"online":2}`, config: `{"vcpus":8}`, effect: computeattr.PowerCycle, resize: "VCPU=\"8\"\n"},
		{name: "a ceiling dropped", base: hotplug, previous: `{"vcpus":8,"online":2}`, effect: computeattr.Refused, fault: "remove /VCPU_MAX (needs a new VM)"},
		{name: "other sockets are meant", base: oneByFour, previous: `{"sockets":1}`, config: `{"sockets":2,"cores":2}`, effect: computeattr.Replace, fault: "SOCKETS (needs a new VM)"},
	} {
		t.Run(c.name, func(t *testing.T) {
			base := computeattr.MustParse(c.base)
			plan := applying.Diff(t, platformtest.Spec(t, c.previous), platformtest.Spec(t, c.config), base)
			assert.Equal(t, c.effect, plan.Effect())
			edited, err := opennebulaattr.ApplyCPU(base, plan)
			if c.effect == computeattr.Refused {
				require.ErrorContains(t, err, c.fault)
				return
			}
			require.NoError(t, err)
			request, err := opennebulaattr.EditRequest(base, edited)
			if c.fault != "" {
				require.ErrorContains(t, err, c.fault)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, opennebulaattr.Request{Resize: c.resize}, request)
		})
	}
}
