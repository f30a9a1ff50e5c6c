package sdkattr_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/tftest"
	"github.com/computekit/computekit/terraform/sdkattr"
)

var oneLineRules = computeattr.MustRules(
	computeattr.Rule{Path: "/**", Loose: true},
	computeattr.Rule{Path: "/disks", KeyedBy: []string{"name"}},
	computeattr.Rule{Path: "/firmware", Effect: computeattr.Replace},
	computeattr.Rule{Path: "/image", WriteOnly: true, Effect: computeattr.Replace},
	computeattr.Rule{Path: "/password", WriteOnly: true, Sensitive: true},
)

const (
	wholeRemote  = `{"cpus":"2","firmware":"bios","disks":[{"name":"b","id":2},{"name":"a","gb":1,"id":1}]}`
	secretConfig = `{"password":"one","image":"a"}`
	maskedRemote = `{"cpus":2,"password":"***","image":"moved"}`
)

// oneLineVM is a resource in the one-line style, before a server that always answers remote.
type oneLineVM struct {
	*tftest.Terraform
	remote    string
	updateErr error
}

func startOneLine(t *testing.T, style sdkattr.OneLine, remote string) *oneLineVM {
	vm := &oneLineVM{remote: remote}
	read := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		d.SetId("1")
		return diag.FromErr(errors.Join(d.Set("revision", "1"), sdkattr.SetMerged(d, "doc", oneLineRules, computeattr.MustParse(vm.remote))))
	}
	style.Name = "doc"
	vm.Terraform = serve(t, style.Wrap(&schema.Resource{
		Schema: map[string]*schema.Schema{
			"kind":     {Type: schema.TypeString, Optional: true},
			"revision": {Type: schema.TypeString, Computed: true},
		},
		CustomizeDiff: customdiff.ComputedIf("revision", func(_ context.Context, d *schema.ResourceDiff, _ any) bool { return d.HasChange("doc") }),
		CreateContext: read, ReadContext: read, DeleteContext: schema.NoopContext,
		UpdateContext: func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
			if vm.updateErr != nil {
				return diag.FromErr(vm.updateErr)
			}
			return read(ctx, d, meta)
		},
	}))
	return vm
}

// withState returns the resource under oneLineRules, with this text in its state.
func withState(t *testing.T, text string) *oneLineVM {
	vm := startOneLine(t, sdkattr.OneLine{Rules: oneLineRules}, maskedRemote)
	inherit(vm.Terraform, text).Set("revision", "1")
	return vm
}

func (vm *oneLineVM) action(text string) string { return vm.Plan(doc(text)).Action }

func (vm *oneLineVM) refreshed(remote string) string {
	vm.remote = remote
	require.Zero(vm, vm.Refresh())
	return vm.Get("/doc")
}

func TestOneLineIsClean(t *testing.T) {
	vm := withState(t, wholeRemote)
	assert.Equal(t, "none", vm.Plan(`{}`).Action)
	for _, text := range []string{"", "{}", wholeRemote, `{ "cpus": 2, "disks": [{"name": "a", "gb": 1.0}] }`} {
		assert.Equal(t, "none", vm.action(text), text)
	}
}

func TestOneLinePlans(t *testing.T) {
	for name, c := range map[string]struct{ state, config, want, action string }{
		"one field": {
			wholeRemote, `{"disks":[{"name":"a","gb":0}]}`,
			`{"cpus":"2","firmware":"bios","disks":[{"name":"b","id":2},{"name":"a","gb":0,"id":1}]}`, "update",
		},
		"an unknown value":                {wholeRemote, "?", tftest.Unknown, "update"},
		"a failed read destroys nothing":  {`{}`, `{"firmware":"efi"}`, `{"firmware":"efi"}`, "update"},
		"an imported write-only value":    {`{"cpus":1}`, `{"image":"a"}`, `{"cpus":1,"image":"a"}`, "update"},
		"a changed write-only value":      {`{"image":"a"}` + " \t\n", `{"image":"b"}`, `{"image":"b"}`, "replace"},
		"a mask from json.Encoder":        {`{"image":"***"}` + "\n", `{"image":"b"}`, `{"image":"b"}`, "update"},
		"a mask in older state":           {`{"image":"***"}`, `{"image":"b"}`, `{"image":"b"}`, "update"},
		"a mask in older, indented state": {"{\n  \"image\": \"***\"\n}\n", `{"image":"b"}`, `{"image":"b"}`, "update"},
	} {
		t.Run(name, func(t *testing.T) {
			plan := withState(t, c.state).Plan(doc(c.config))
			assert.Equal(t, c.action, plan.Action, plan.Errors)
			assert.Equal(t, c.want, tftest.Scalars(plan.Planned)["/doc"])
			assert.Equal(t, tftest.Unknown, tftest.Scalars(plan.Planned)["/revision"], "the resource's own function sees the change")
		})
	}
}

func TestOneLineCreatesOnlyWhatIsConfigured(t *testing.T) {
	vm := withState(t, wholeRemote)
	vm.remote = `{}` // The state then keeps what was sent.
	replaced := vm.Plan(doc(`{"firmware": "efi", "note": null}`))
	require.Equal(t, "replace", replaced.Action)
	require.Zero(t, vm.Apply(replaced))
	assert.Equal(t, `{"firmware":"efi"}`, vm.Get("/doc"))
}

func TestOneLineErrors(t *testing.T) {
	faults := withState(t, wholeRemote).Plan(doc(`{"password": hunter2}`)).Errors
	assert.Contains(t, faults, "doc: line 1, column 14")
	assert.NotContains(t, faults, "hunter2")
	assert.Contains(t, startOneLine(t, sdkattr.OneLine{Rules: oneLineRules}, "").Plan(doc(`{"disks":[{}]}`)).Errors, "doc: /disks/0")

	misspelt := &schema.Resource{CustomizeDiff: sdkattr.CustomizeDiff("misspelt", oneLineRules)}
	assert.Contains(t, serve(t, misspelt).Plan(`{}`).Errors, "misspelt: the schema has no string attribute")
}

func TestSetMergedKeepsWhatWasSent(t *testing.T) {
	for _, readAfterCreate := range []string{maskedRemote, `{}`} {
		vm := startOneLine(t, sdkattr.OneLine{Rules: oneLineRules}, readAfterCreate)
		require.Zero(t, vm.Apply(vm.Plan(doc(secretConfig))))
		stored := vm.refreshed(maskedRemote)
		assert.JSONEq(t, `{"cpus":2,"password":"one","image":"a"}`, stored)
		assert.Equal(t, "none", vm.action(secretConfig))
		assert.Contains(t, tftest.Scalars(vm.Plan(doc(`{"password":"two"}`)).Planned)["/doc"], "two")
		assert.Equal(t, "replace", vm.action(`{"image":"b"}`))
		assert.Equal(t, stored, vm.refreshed(`{}`))
	}
}

// State from before the provider adopted SetMerged holds the API's answers.
func TestSetMergedTrustsNoOlderState(t *testing.T) {
	for _, older := range []string{maskedRemote, "{\n  \"image\": \"moved\"\n}\n", "image=moved\n"} {
		vm := withState(t, older)
		assert.Equal(t, older, vm.refreshed(`{}`))
		assert.JSONEq(t, `{"cpus":2}`, vm.refreshed(maskedRemote))
		assert.Equal(t, "update", vm.action(secretConfig))
	}
}

// Every release must read these texts. Never edit them: add others.
func TestOneLineStateOfVersion1(t *testing.T) {
	for text, want := range map[string][2]string{
		`{"cpus":2,"password":"one","image":"a"}` + " \t\n": {"none", "replace"},
		`{"cpus":2}`: {"update", "update"},
	} {
		vm := withState(t, text)
		assert.Equal(t, "none", vm.action(`{"cpus":2}`))
		assert.Equal(t, want, [2]string{vm.action(secretConfig), vm.action(`{"image":"b"}`)})
		assert.Equal(t, text, vm.refreshed(maskedRemote))
	}
}

func rulesByKind(_ context.Context, d *schema.ResourceDiff, _ any) (computeattr.Rules, error) {
	rules, found := map[any]computeattr.Rules{"fixed": oneLineRules, "free": {}}[d.Get("kind")]
	if !found {
		return rules, errors.New("no such kind")
	}
	return rules, nil
}

func TestOneLineHidesWhatCanHoldASecret(t *testing.T) {
	own := &schema.Resource{Schema: map[string]*schema.Schema{"doc": {Type: schema.TypeString, Optional: true, Computed: true}}}
	for hidden, styles := range map[bool][]sdkattr.OneLine{
		true:  {{Rules: oneLineRules}, {RulesFor: rulesByKind}},
		false: {{}, {Rules: oneLineRules, Visible: true}},
	} {
		for _, style := range styles {
			style.Name = "doc"
			assert.Equal(t, hidden, style.Wrap(own).Schema["doc"].Sensitive)
			assert.Equal(t, hidden, style.Wrap(&schema.Resource{}).Schema["doc"].Sensitive)
		}
	}
	assert.False(t, own.Schema["doc"].Sensitive, "the argument is unchanged")
}

func TestOneLineTakesNoSecretAsSentAfterAFailure(t *testing.T) {
	vm := startOneLine(t, sdkattr.OneLine{Rules: oneLineRules}, maskedRemote)
	require.Zero(t, vm.Apply(vm.Plan(doc(secretConfig))))

	const rotated = `{"password":"two","image":"a"}`
	assert.Contains(t, vm.Plan(doc(rotated)).Warnings, "doc changes: ~ /password")
	vm.updateErr = errors.New("it failed half way")
	require.NotEmpty(t, vm.Apply(vm.Plan(doc(rotated))).Errors)
	require.Zero(t, vm.Refresh())
	assert.Equal(t, "update", vm.action(rotated))
	assert.Equal(t, "update", vm.action(secretConfig), "the new one may have arrived")
	assert.Equal(t, "replace", vm.action(`{"password":"one","image":"b"}`), "the others are still known")
}

func TestOneLineSendsNothingThatIsRefused(t *testing.T) {
	strict := oneLineRules.Forbid(computeattr.Replace)
	byKind := func(_ context.Context, d *schema.ResourceDiff, _ any) (computeattr.Rules, error) {
		assert.Equal(t, "strict", d.Get("kind"))
		assert.Equal(t, "strict", d.GetRawConfig().GetAttr("kind").AsString())
		return strict, nil
	}
	config := func(text string) string { return fmt.Sprintf(`{"kind":"strict","doc":%q}`, text) }
	for _, style := range []sdkattr.OneLine{{Rules: strict}, {RulesFor: byKind}} {
		vm := startOneLine(t, style, wholeRemote)
		require.Zero(t, vm.Apply(vm.Plan(config(`{}`))))
		refused := vm.Plan(config(`{"firmware":"efi"}`))
		assert.Contains(t, refused.Warnings, "/firmware will be refused")
		assert.Contains(t, vm.Apply(refused).Errors, "Nothing was sent")
		assert.Zero(t, vm.Apply(vm.Plan(config(`{"cpus":4}`))))
	}
}

func TestCustomizeDiffAloneFailsThePlanOfARefusedChange(t *testing.T) {
	strict := oneLineRules.Forbid(computeattr.PowerCycle).MustExtend(computeattr.Rule{Path: "/cpus", Effect: computeattr.PowerCycle})
	chosen := func(context.Context, *schema.ResourceDiff, any) (computeattr.Rules, error) { return strict, nil }
	for _, plan := range []schema.CustomizeDiffFunc{sdkattr.CustomizeDiff("doc", strict), sdkattr.CustomizeDiffFor("doc", chosen)} {
		attribute := &schema.Schema{Type: schema.TypeString, Optional: true, Computed: true}
		tf := inherit(serve(t, &schema.Resource{Schema: map[string]*schema.Schema{"doc": attribute}, CustomizeDiff: plan}), wholeRemote)
		assert.Regexp(t, "doc: /cpus: .*forbidden.*taint", tf.Plan(doc(`{"cpus":4}`)).Errors)
		assert.Equal(t, "update", tf.Plan(doc(`{"note":"a"}`)).Action)
		assert.Equal(t, "replace", tf.Plan(doc(`{"cpus":4,"firmware":"efi"}`)).Action)
	}
}

func TestOneLineChoosesItsRules(t *testing.T) {
	vm := startOneLine(t, sdkattr.OneLine{RulesFor: rulesByKind}, wholeRemote)
	require.Zero(t, vm.Apply(vm.Plan(`{"kind":"free"}`)))
	plan := func(kind string) tftest.Plan {
		return vm.Plan(fmt.Sprintf(`{"kind":%q,"doc":%q}`, kind, `{"firmware":"efi"}`))
	}
	for kind, action := range map[string]string{"fixed": "replace", "free": "update", "?": "update"} {
		assert.Equal(t, action, plan(kind).Action, kind)
	}
	assert.Equal(t, tftest.Unknown, tftest.Scalars(plan("?").Planned)["/doc"])
	assert.Contains(t, plan("lost").Errors, "doc: choosing the rules: no such kind")
}
