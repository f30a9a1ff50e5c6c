package sdkattr

import (
	"cmp"
	"context"
	"fmt"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
	"github.com/computekit/computekit/terraform/internal/secrets"
)

// Attribute is a JSON string attribute through which the user owns part of a
// remote document. Its state holds only the user's keys, so a plan shows no
// others, and a key that they delete is removed.
//
// Add it to a resource with [Attribute.Wrap]. Then call [Attribute.Initial] in
// Create, [Attribute.Refresh] in Read and [Attribute.Plan] in Update.
//
// Import needs only [schema.ImportStatePassthroughContext]. An imported
// resource owns nothing until its first apply, which changes only what differs.
// The same goes for state that was written in any other way.
type Attribute struct {
	// Name is that of a top-level attribute, such as "compute_attributes".
	Name string
	// Rules says how the document's values behave. The echo is on wherever they do
	// not switch it off: see [computeattr.Rule.Echo].
	Rules computeattr.Rules
	// Description is the attribute's documentation.
	Description string
	// Visible lets Terraform print the attribute although a rule is Sensitive.
	// Users must then pass secrets as sensitive values. By default such an
	// attribute is hidden whole, and a warning lists the paths that change.
	Visible bool
	// WriteOnly adds the write-only argument <Name>_wo, a JSON object of secrets that is
	// merged over the attribute and never stored, and its optional <Name>_wo_version.
	WriteOnly bool
	// AllowEmpty says that the remote document can really be {}. By default an
	// empty one is a failed lookup: Refresh keeps the state, and Plan refuses.
	AllowEmpty bool
	// Warn may return warnings of your own about an update that is being planned,
	// such as "scsi1 will be detached". They should name paths and no values.
	Warn func(computeattr.Plan) []string
	// Parse and Rewrite are for an attribute whose text is not JSON, such as a
	// libvirt domain's XML. Set both or neither. Parse reads a text that is not
	// empty. Rewrite returns text changed so that it parses as to, which is how
	// drift reaches the state.
	Parse   func(text []byte) (computeattr.Blob, error)
	Rewrite func(text []byte, to computeattr.Blob) ([]byte, error)
	// RulesFor takes the place of Rules where they differ between resources. It
	// chooses them at plan time, with the provider's client; elsewhere, pass them to
	// [Attribute.With]. Any of them may name a secret, so the attribute is hidden
	// unless it is Visible.
	//
	// An error fails the plan, unless part of the configuration is unknown: then the
	// change is planned as an update, and judged during the apply. So return an error
	// for an id that is not known yet.
	RulesFor func(ctx context.Context, d *schema.ResourceDiff, meta any) (computeattr.Rules, error)
}

// Initial returns the document that Create should send.
func (a Attribute) Initial(d *schema.ResourceData) (computeattr.Blob, error) {
	_, config, err := a.chosenValues(d)
	if err != nil {
		return computeattr.Blob{}, err
	}
	initial, err := a.shared().Initial(config)
	if err != nil {
		return computeattr.Blob{}, err
	}
	return initial, a.noteApplied(d, lifecycle.State{IsNew: true}, config)
}

// Plan returns what Update should do, given a fresh read of the remote
// document. The plan is empty when only other attributes change.
//
// It is an error if remote is empty, if the rules refuse the change, or if it needs
// a new machine, which Terraform did not plan because it had an older read.
func (a Attribute) Plan(d *schema.ResourceData, remote computeattr.Blob) (computeattr.Plan, error) {
	return a.plan(d, remote, nil)
}

func (a Attribute) plan(d *schema.ResourceData, remote computeattr.Blob, join lifecycle.Join) (plan computeattr.Plan, err error) {
	shared := a.shared()
	shared.Join = join
	state, config, err := a.chosenValues(d)
	if err == nil {
		plan, state.Record, err = shared.Update(state, config, remote)
	}
	if err != nil {
		return computeattr.Plan{}, err
	}
	noteBegun(d, a.recordName(), state.Record)
	if shared.Same(state.Text, config.Text) && isPromised(d, a.recordName()) {
		return plan, nil
	}
	return plan, a.noteApplied(d, state, config)
}

// noteApplied records that the configuration is the user's, in case no read follows.
func (a Attribute) noteApplied(d *schema.ResourceData, begun lifecycle.State, config lifecycle.Config) error {
	record, _, err := a.shared().Applied(begun, config, nil)
	if err != nil {
		return err
	}
	return d.Set(a.recordName(), record)
}

// Refresh stores what Read got from the server. An empty document keeps the
// state and gives a warning. When Create or Update ends by calling Read, the
// attribute keeps its planned value, and the read is its echo: see [computeattr.Rule.Echo].
func (a Attribute) Refresh(d *schema.ResourceData, remote computeattr.Blob) diag.Diagnostics {
	prior, config, err := a.chosenValues(d)
	if err != nil {
		return diag.FromErr(err)
	}
	if applying := d.IsNewResource() || !d.GetRawPlan().IsNull(); applying {
		begun := lifecycle.State{Text: prior.Text, Record: cmp.Or(begunRecord(d, a.recordName()), prior.Record), IsNew: d.IsNewResource()}
		record, warnings, err := a.shared().Applied(begun, config, &remote)
		if !d.IsNewResource() && isPromised(d, a.recordName()) {
			record = lifecycle.WithNewEcho(prior.Record, record)
		}
		if err == nil {
			err = d.Set(a.recordName(), record)
		}
		return diagnostics(warnings, err)
	}
	state, warnings, err := a.shared().Refresh(prior, remote)
	if err == nil && state.Text != prior.Text {
		err = d.Set(a.Name, state.Text)
	}
	if err == nil && state.Record != prior.Record {
		err = d.Set(a.recordName(), state.Record)
	}
	return diagnostics(warnings, err)
}

func (a Attribute) shared() lifecycle.Attribute {
	return lifecycle.Attribute{
		Name: a.Name, Rules: a.Rules, PerResource: a.RulesFor != nil, Visible: a.Visible, AllowEmpty: a.AllowEmpty,
		WriteOnly: a.WriteOnly, Warn: a.Warn, Parse: a.Parse, Rewrite: a.Rewrite,
	}
}

func (a Attribute) recordName() string { return a.shared().RecordName() }

// resourceReader is a *schema.ResourceData or a *schema.ResourceDiff. Only its raw
// values tell null from zero, and only its raw configuration has write-only values.
type resourceReader interface {
	GetChange(key string) (any, any)
	GetRawConfig() cty.Value
	GetRawState() cty.Value
}

func (a Attribute) chosenValues(d *schema.ResourceData) (lifecycle.State, lifecycle.Config, error) {
	if a.RulesFor != nil {
		return lifecycle.State{}, lifecycle.Config{}, lifecycle.Wrap(a.Name, lifecycle.ErrNotChosen)
	}
	return a.values(d)
}

func (a Attribute) values(d resourceReader) (prior lifecycle.State, config lifecycle.Config, err error) {
	before, after := d.GetChange(a.Name)
	record, _ := d.GetChange(a.recordName())
	var hasText, hasRecord bool
	prior.Text, hasText = before.(string)
	prior.Record, hasRecord = record.(string)
	if !hasText || !hasRecord {
		return prior, config, fmt.Errorf("%s: the resource lacks this attribute; pass the resource through Attribute.Wrap", a.Name)
	}
	config.Text, _ = after.(string)
	if a.WriteOnly {
		text, version := rawAttribute(d.GetRawConfig(), a.shared().SecretsName()), rawAttribute(d.GetRawConfig(), a.shared().VersionName())
		config.Secrets = secrets.Argument{Text: rawText(text), Version: rawText(version)}
		config.SecretsUnknown = !text.IsKnown() || !version.IsKnown()
	}
	return prior, config, nil
}

func diagnostics(found []lifecycle.Diagnostic, err error) diag.Diagnostics {
	diags := diag.FromErr(err)
	for _, each := range found {
		severity := diag.Warning
		if each.IsError {
			severity = diag.Error
		}
		diags = append(diags, diag.Diagnostic{Severity: severity, Summary: each.Summary, Detail: each.Detail})
	}
	return diags
}
