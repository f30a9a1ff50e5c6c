package kubevirtattr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/kubevirtattr"
)

func TestPresets(t *testing.T) {
	for _, f := range flavors {
		platformtest.RunPlanCases(t, string(f), f.Rules())
	}
	platformtest.RunPlanFile(t, "testdata/plan.json", kubeVirt.Rules())
	platformtest.RunPlanFile(t, "testdata/plan-harvester.json", harvester.Rules())
}

func updateRequest(f kubevirtattr.Flavor) platformtest.Request {
	return func(plan computeattr.Plan) (any, error) { return f.UpdateRequest(plan) }
}

func TestRequestCases(t *testing.T) {
	for _, f := range flavors {
		platformtest.RunRequestCases(t, string(f), f.Rules(), updateRequest(f))
		platformtest.RunRequestFile(t, "testdata/requests.json", f.Rules(), updateRequest(f))
	}
	platformtest.RunRequestFile(t, "testdata/requests-harvester.json", harvester.Rules(), updateRequest(harvester))
}

func TestParse(t *testing.T) {
	const spec = `{"domain":{"cpu":{"cores":2}}}`
	for _, text := range []string{
		spec, `{"template":{"spec":` + spec + `}}`, `{"kind":"VirtualMachineInstance","spec":` + spec + `}`,
		`{"metadata":{},"spec":{"template":{"spec":` + spec + `}}}`, "\ufeff" + `{"kind":"VirtualMachine","spec":{"template":{"spec":` + spec + "}}}\r\n",
	} {
		doc, err := kubevirtattr.Parse([]byte(text))
		require.NoError(t, err, text)
		assert.Equal(t, spec, doc.String())
	}
	for text, want := range map[string]string{
		`{"kind":"Status","code":403}`: "the API's error (code 403)", `{"kind":"VirtualMachineList","items":[]}`: "is a list",
		`{"kind":"Pod","spec":{}}`: "expected spec.template.spec", `{"kind":"VirtualMachine"}`: "expected spec.template.spec",
		`{"kind":"VirtualMachine","spec":{"runStrategy":"Always"}}`: "expected spec.template.spec", `{"spec":1}`: "must be a JSON object", "kind: VirtualMachine": "line 1",
	} {
		_, err := kubevirtattr.Parse([]byte(text))
		assert.ErrorContains(t, err, want, text)
	}
}

func TestUpdateRequest(t *testing.T) {
	remote := domain(`"cpu":{"sockets":1,"maxSockets":1,"model":"EPYC"},"devices":{"disks":[{"name":"theirs"},{"name":"mine"}]}`)
	for _, c := range []struct {
		flavor       kubevirtattr.Flavor
		config, want string
	}{
		{kubeVirt, `"cpu":{"model":""}`, `"cpu":{"model":null}`},
		{kubeVirt, `"cpu":{"sockets":2}`, `"cpu":{"sockets":2}`},
		{harvester, `"cpu":{"sockets":2}`, `"cpu":{"sockets":2,"maxSockets":2}`},
		{
			kubeVirt, `"devices":{"disks":[{"name":"mine","tag":"\"a\\\",]]><"}]}`,
			`"devices":{"disks":[{"name":"theirs"},{"name":"mine","tag":"\"a\\\",]]><"}]}`,
		},
	} {
		plan, err := c.flavor.Rules().Plan(computeattr.Input{Config: domain(c.config), Remote: remote})
		require.NoError(t, err)
		patch, err := c.flavor.UpdateRequest(plan)
		require.NoError(t, err)
		assert.JSONEq(t, `{"spec":{"template":{"spec":{"domain":{`+c.want+`}}}}}`, patch.String())
		assert.False(t, patch.IsEmpty())
	}
	patch, err := kubeVirt.UpdateRequest(computeattr.Plan{})
	require.NoError(t, err)
	assert.True(t, patch.IsEmpty())
}

const savedVM = `{"apiVersion":"kubevirt.io/v1","kind":"VirtualMachine","status":{"ready":true},
	"metadata":{"name":"web","resourceVersion":"7","generation":2,"labels":{"tier":"web"},
		"annotations":{"kubectl.kubernetes.io/last-applied-configuration":"hunter2"}},
	"spec":{"runStrategy":"Always","template":{"metadata":{"creationTimestamp":null},"spec":{"domain":{"cpu":{"sockets":1,"maxSockets":1}}}}}}`

func TestParseKeepsTheRestOfAVirtualMachine(t *testing.T) {
	doc, err := kubevirtattr.Parse([]byte(savedVM))
	require.NoError(t, err)
	assert.JSONEq(t, `{"domain":{"cpu":{"sockets":1,"maxSockets":1}},"virtualMachine":{
		"metadata":{"resourceVersion":"7","labels":{"tier":"web"},"annotations":{}},
		"spec":{"runStrategy":"Always","template":{"metadata":{"creationTimestamp":null}}}}}`, doc.String())
	again, err := kubevirtattr.Parse([]byte(doc.String()))
	require.NoError(t, err)
	assert.True(t, again.Equal(doc))

	request, err := kubeVirt.CreateRequest("copy", doc)
	require.NoError(t, err)
	assert.JSONEq(t, `{"apiVersion":"kubevirt.io/v1","kind":"VirtualMachine","metadata":{"name":"copy","labels":{"tier":"web"},"annotations":{}},
		"spec":{"runStrategy":"Always","template":{"metadata":{},"spec":{"domain":{"cpu":{"sockets":1,"maxSockets":1},"devices":{}}}}}}`, request.String())
}

func TestEditRequestOfAPlainSpecRemovesNothingAroundIt(t *testing.T) {
	base, err := kubevirtattr.Parse([]byte(savedVM))
	require.NoError(t, err)
	request, err := harvester.EditRequest(base, domain(`"cpu":{"sockets":2,"maxSockets":1}`))
	require.NoError(t, err)
	assert.JSONEq(t, `{"metadata":{"resourceVersion":"7"},"spec":{"template":{"spec":{"domain":{"cpu":{"sockets":2,"maxSockets":2}}}}}}`, request.String())
}

func TestAMisspeltFlavorIsAnError(t *testing.T) {
	const misspelt = kubevirtattr.Flavor("Harvester")
	doc := domain(`"memory":{"guest":"1Gi"}`)
	_, planErr := misspelt.Rules().Plan(computeattr.Input{Config: doc, Remote: doc})
	assert.True(t, misspelt.Rules().At("/volumes/0/cloudInitNoCloud/userData").Sensitive)
	_, createErr := misspelt.CreateRequest("web", doc)
	_, cpuErr := misspelt.DecodeCPU(doc)
	_, memoryErr := misspelt.EncodeMemory(doc, 2<<30)
	for _, err := range []error{planErr, createErr, cpuErr, memoryErr} {
		assert.ErrorContains(t, err, `there is no flavor "Harvester"`)
	}
}
