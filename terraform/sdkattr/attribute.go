package sdkattr

import (
	"cmp"
	"context"
	"errors"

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

// With returns the attribute under one resource's rules. If RulesFor is set,
// call Initial, Plan and Refresh on the result.
func (a Attribute) With(rules computeattr.Rules) Attribute {
	a.Rules, a.RulesFor = rules, nil
	return a
}

// Initial returns the document that Create should send.
func (a Attribute) Initial(d *schema.ResourceData) (computeattr.Blob, error) {
	c := a.call(d)
	c.IsNew = true
	initial := c.Initial()
	c.Applied(nil) // in case no read follows
	return initial, storeRecord(d, c)
}

// Plan returns what Update should do, given a fresh read of the remote
// document. The plan is empty when only other attributes change.
//
// It is an error if remote is empty, if the rules refuse the change, or if it needs
// a new machine, which Terraform did not plan because it had an older read.
func (a Attribute) Plan(d *schema.ResourceData, remote computeattr.Blob) (computeattr.Plan, error) {
	return a.plan(d, remote, nil)
}

func (a Attribute) plan(d *schema.ResourceData, remote computeattr.Blob, join lifecycle.Join) (computeattr.Plan, error) {
	c := a.call(d)
	c.Join = join
	plan := c.Update(remote)
	if c.Err != nil {
		return computeattr.Plan{}, c.Err
	}
	noteBegun(d, a.recordName(), c.Record)
	if c.IsSame() && isPromised(d, a.recordName()) {
		return plan, nil
	}
	c.Applied(nil) // in case no read follows
	return plan, storeRecord(d, c)
}

// Refresh stores what Read got from the server. An empty document keeps the
// state and gives a warning. When Create or Update ends by calling Read, the
// attribute keeps its planned value, and the read is its echo: see [computeattr.Rule.Echo].
func (a Attribute) Refresh(d *schema.ResourceData, remote computeattr.Blob) diag.Diagnostics {
	c := a.call(d)
	text, record := c.Stored, c.Record
	if c.IsNew = d.IsNewResource(); c.IsNew || !d.GetRawPlan().IsNull() {
		c.Record = cmp.Or(begunRecord(d, a.recordName()), record)
		if c.Applied(&remote); !c.IsNew && isPromised(d, a.recordName()) {
			c.Record = lifecycle.WithNewEcho(record, c.Record)
		}
		return diagnostics(c.Found, storeRecord(d, c))
	}
	if c.Refresh(remote); c.Err == nil && c.Stored != text {
		c.Fail(d.Set(a.Name, c.Stored))
	}
	if c.Record != record {
		c.Fail(storeRecord(d, c))
	}
	return diagnostics(c.Found, c.Err)
}

func storeRecord(d *schema.ResourceData, c *lifecycle.Call) error {
	if c.Err != nil {
		return c.Err
	}
	return d.Set(c.Name+lifecycle.RecordSuffix, c.Record)
}

func (a Attribute) shared() lifecycle.Attribute {
	return lifecycle.Attribute{
		Name: a.Name, Rules: a.Rules, PerResource: a.RulesFor != nil, Visible: a.Visible, AllowEmpty: a.AllowEmpty,
		Warn: a.Warn, Parse: a.Parse, Rewrite: a.Rewrite, HasComputed: true,
	}
}

func (a Attribute) recordName() string { return a.Name + lifecycle.RecordSuffix }

func (a Attribute) call(d resourceReader) *lifecycle.Call {
	c := &lifecycle.Call{Attribute: a.shared()}
	stored, planned := d.GetChange(a.Name)
	record, _ := d.GetChange(a.recordName())
	var hasText, hasRecord bool
	c.Stored, hasText = stored.(string)
	c.Record, hasRecord = record.(string)
	c.Planned, _ = planned.(string)
	if !hasText || !hasRecord {
		c.Fail(errors.New("the resource lacks this attribute; pass the resource through Attribute.Wrap"))
	} else if a.WriteOnly {
		text, version := rawAttribute(d.GetRawConfig(), a.Name+lifecycle.SecretsSuffix), rawAttribute(d.GetRawConfig(), a.Name+lifecycle.VersionSuffix)
		c.Secrets = secrets.Argument{Text: rawText(text), Version: rawText(version), IsUnknown: !text.IsKnown() || !version.IsKnown()}
	}
	return c
}
