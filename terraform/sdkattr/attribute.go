package sdkattr

import (
	"context"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/customdiff"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// Attribute is a JSON string attribute through which the user owns part of a remote
// document. A plan shows only their keys, and a key that they delete is removed.
type Attribute struct {
	// Name is that of a top-level attribute, such as "compute_attributes".
	Name string
	// Rules says how the values behave. [computeattr.Rule.Echo] is on unless they switch it off.
	Rules computeattr.Rules
	// Description is the attribute's documentation.
	Description string
	// Visible lets Terraform print the attribute although a rule is Sensitive.
	Visible bool
	// WriteOnly adds the argument <Name>_wo, for secrets that are never stored, and <Name>_wo_version.
	WriteOnly bool
	// AllowEmpty says that the remote document can really be {}. By default that is a failed lookup.
	AllowEmpty bool
	// Warn may return your own warnings about a planned update. They should name no values.
	Warn func(computeattr.Plan) []string
	// Parse and Rewrite, set together, are for text that is not JSON. Parse reads a text
	// that is not empty. Rewrite changes text so that it parses as to, which shows drift.
	Parse   func(text []byte) (computeattr.Blob, error)
	Rewrite func(text []byte, to computeattr.Blob) ([]byte, error)
	// RulesFor chooses the rules for each resource at plan time. Any of them may name a
	// secret, so the attribute is hidden unless it is Visible. An error fails the plan,
	// unless part of the configuration is unknown: then the change is judged during
	// the apply. So return an error for an id that is not known yet.
	RulesFor func(ctx context.Context, d *schema.ResourceDiff, meta any) (computeattr.Rules, error)
}

// With returns the attribute under one resource's rules, for Create, Read and Update.
func (a Attribute) With(rules computeattr.Rules) Attribute {
	a.Rules, a.RulesFor = rules, nil
	return a
}

// Wrap returns a copy of resource that has the attribute: an Optional string whose formatting
// makes no diff. Beside it goes <Name>_all, whose member "remote" is the whole document.
func (a Attribute) Wrap(resource *schema.Resource) *schema.Resource { return a.wrap(resource, nil) }

// wrap is given the block with which the attribute shares its requests, if any.
func (a Attribute) wrap(resource *schema.Resource, block *CPUBlock) *schema.Resource {
	review := func(ctx context.Context, d *schema.ResourceDiff, meta any) error {
		c := a.open(d)
		if c.IsUnknown = !d.NewValueKnown(a.Name); block != nil {
			c.Join = block.plannedJoin(ctx, d, meta)
		}
		replaces, isPending := c.Review(func() (computeattr.Rules, error) { return a.RulesFor(ctx, d, meta) })
		if isPending || c.IsEdited() {
			c.Fail(d.SetNewComputed(c.RecordName()))
		}
		if replaces && c.IsEdited() {
			c.Fail(d.ForceNew(c.Name))
		} else if replaces {
			c.Fail(d.ForceNew(c.RecordName()))
		}
		return report(ctx, &c.Call)
	}
	wrapped := wrapResource(resource, a.schemas, review, nil)
	wrapped.CustomizeDiff = customdiff.Sequence(wrapped.CustomizeDiff, a.expectEcho)
	return wrapped
}

func (a Attribute) schemas() map[string]*schema.Schema {
	c := a.shared()
	attribute := optionalSchema("", a.Description)
	attribute.Sensitive = c.IsHidden()
	attribute.ValidateDiagFunc = func(value any, _ cty.Path) diag.Diagnostics {
		text, _ := value.(string) // The SDK has checked the type.
		return diagnostics(c.Validate(text), nil)
	}
	attribute.DiffSuppressFunc = func(_, prior, planned string, _ *schema.ResourceData) bool {
		return planned != "" && c.Same(prior, planned) // The SDK passes an unknown value as "", just like a null one.
	}
	all := map[string]*schema.Schema{a.Name: attribute, c.RecordName(): recordSchema(a.Name)}
	if a.WriteOnly {
		// It has no validator, because Terraform would quote that line of the configuration.
		all[a.Name+lifecycle.SecretsSuffix] = &schema.Schema{
			Type: schema.TypeString, Optional: true, WriteOnly: true, Sensitive: true, Description: lifecycle.SecretsDescription,
			// The SDK would see a change at every plan, since the state has no value.
			DiffSuppressFunc: func(_, _, _ string, _ *schema.ResourceData) bool { return true },
		}
		all[a.Name+lifecycle.VersionSuffix] = optionalSchema("", lifecycle.VersionDescription)
	}
	return all
}

// expectEcho plans a new record for an update of other attributes, if the
// server is known to rewrite values: a rename can change what it makes of them.
func (a Attribute) expectEcho(_ context.Context, d *schema.ResourceDiff, _ any) error {
	c := a.open(d)
	if !lifecycle.Peek(c.RecordText).Rewritten {
		return nil
	}
	for _, key := range append(d.GetChangedKeysPrefix(""), d.UpdatedKeys()...) {
		name, _, _ := strings.Cut(key, ".")
		if d.HasChange(key) || !rawAttribute(d.GetRawConfig(), name).IsWhollyKnown() {
			return d.SetNewComputed(c.RecordName())
		}
	}
	return nil
}

// Initial returns the document that Create should send.
func (a Attribute) Initial(d *schema.ResourceData) (computeattr.Blob, error) {
	c := a.open(d)
	c.IsNew = true
	initial := c.Initial()
	c.Applied(nil) // in case no read follows
	return initial, storeRecord(d, &c.Call)
}

// Plan returns what Update should do, given a fresh read. It is an error if remote is empty,
// if the change is refused, or if it needs a new machine, which Terraform did not plan.
func (a Attribute) Plan(d *schema.ResourceData, remote computeattr.Blob) (computeattr.Plan, error) {
	return a.plan(d, remote, nil)
}

func (a Attribute) plan(d *schema.ResourceData, remote computeattr.Blob, join lifecycle.Join) (computeattr.Plan, error) {
	forgetBegun(d, &a.shared().Call)
	c := a.open(d)
	c.Join = join
	plan := c.Update(remote)
	noteBegun(d, &c.Call)
	c.Applied(nil) // in case no read follows
	return plan, storeRecord(d, &c.Call)
}

// Refresh stores what Read got from the server. When Create or Update ends by calling
// Read, the attribute keeps its planned value, and the read shows how the server spells it.
func (a Attribute) Refresh(d *schema.ResourceData, remote computeattr.Blob) diag.Diagnostics {
	c := a.open(d)
	prior := c.Stored
	if c.IsNew = d.IsNewResource(); c.IsNew || isApplying(d) {
		c.Applied(&remote)
	} else if c.Refresh(remote); c.Err == nil && c.Stored != prior {
		c.Fail(d.Set(a.Name, c.Stored))
	}
	return diagnostics(c.Found, storeRecord(d, &c.Call))
}

func (a Attribute) shared() *lifecycle.Attribute {
	return &lifecycle.Attribute{
		Call: lifecycle.Call{Name: a.Name, AllowEmpty: a.AllowEmpty}, Rules: a.Rules, PerResource: a.RulesFor != nil,
		Visible: a.Visible, OwnWarnings: a.Warn, Parse: a.Parse, Rewrite: a.Rewrite, HasComputed: true,
	}
}

func (a Attribute) open(d resourceReader) *lifecycle.Attribute {
	c := a.shared()
	c.Stored, c.Planned = texts(d, a.Name)
	if loadRecord(d, &c.Call); a.WriteOnly {
		text := rawAttribute(d.GetRawConfig(), a.Name+lifecycle.SecretsSuffix)
		version := rawAttribute(d.GetRawConfig(), a.Name+lifecycle.VersionSuffix)
		c.Argument.Text, c.Argument.Version = rawText(text), rawText(version)
		c.Argument.IsUnknown = !text.IsKnown() || !version.IsKnown()
	}
	return c
}
