package sdkattr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// OneLine is the one-line style: an Optional and Computed string whose state is the whole
// remote document. The plan shows only what the user set and differs, and Update finds the
// merged document in d.Get(Name). Store reads with [SetMerged]. The state does not say
// which keys are the user's, so unlike with [Attribute], dropping a key removes nothing.
type OneLine struct {
	// Name is that of a top-level attribute, such as "compute_attributes".
	Name string
	// Rules says how the document's values behave.
	Rules computeattr.Rules
	// RulesFor is as [Attribute.RulesFor]. Make what it goes by ForceNew, or a
	// document of one kind is merged into another's.
	RulesFor func(ctx context.Context, d *schema.ResourceDiff, meta any) (computeattr.Rules, error)
	// Visible is as [Attribute.Visible]. Set it only if the server masks its own secrets.
	Visible bool

	rulesErr error
}

// with returns the style under these rules, with forget everywhere. The state can
// then stand in for the previous configuration, for its write-only values alone.
func (o OneLine) with(rules computeattr.Rules) OneLine {
	o.Rules, o.rulesErr = rules.Extend(computeattr.Rule{Path: "/**", Forget: true})
	return o
}

// Wrap returns a copy of resource that plans the attribute. It adds the schema if there is none, and
// makes it Computed, and Sensitive if it can hold a secret. A refused change fails before Update runs.
func (o OneLine) Wrap(resource *schema.Resource) *schema.Resource {
	attribute := *cmp.Or(resource.SchemaMap()[o.Name], optionalSchema("", ""))
	attribute.Computed = true
	attribute.Sensitive = attribute.Sensitive || o.isHidden()
	o = o.with(o.Rules)
	schemas := func() map[string]*schema.Schema { return map[string]*schema.Schema{o.Name: &attribute} }
	plan := func(ctx context.Context, d *schema.ResourceDiff, meta any) error {
		_, err := o.plan(ctx, d, meta) // To fail over a refusal here would block a destroy and -replace too.
		return err
	}
	var wrapped *schema.Resource
	wrapped = wrapResource(resource, schemas, plan, func(ctx context.Context, d *schema.ResourceData, meta any) error {
		return lifecycle.Wrap(o.Name, o.beforeUpdate(ctx, *wrapped, d, meta))
	})
	return wrapped
}

func (o OneLine) isHidden() bool {
	return Attribute{Rules: o.Rules, RulesFor: o.RulesFor, Visible: o.Visible}.shared().IsHidden()
}

// CustomizeDiff is the plan of a [OneLine] alone. It cannot stop an Update, so a refused
// change fails the plan. The resource must itself make the schema Sensitive if the
// document can hold a secret, and call d.Partial(true) when Update fails.
func CustomizeDiff(key string, rules computeattr.Rules) schema.CustomizeDiffFunc {
	return OneLine{Name: key, Visible: true}.with(rules).planOrRefuse
}

// CustomizeDiffFor is [CustomizeDiff] with [OneLine.RulesFor].
func CustomizeDiffFor(
	key string, rules func(context.Context, *schema.ResourceDiff, any) (computeattr.Rules, error),
) schema.CustomizeDiffFunc {
	return OneLine{Name: key, RulesFor: rules, Visible: true}.planOrRefuse
}

func (o OneLine) planOrRefuse(ctx context.Context, d *schema.ResourceDiff, meta any) error {
	plan, err := o.plan(ctx, d, meta)
	if plan.Effect() == computeattr.Refused {
		return fmt.Errorf("%s: %w. Configure the machine's value, or taint the resource to make a new machine", o.Name, plan.Refusal())
	}
	return err
}

// plan sets the attribute's new value. It returns the plan of an update.
func (o OneLine) plan(ctx context.Context, d *schema.ResourceDiff, meta any) (none computeattr.Plan, _ error) {
	stateText, configText := texts(d, o.Name)
	switch _, isString := d.Get(o.Name).(string); {
	case !isString:
		return none, lifecycle.Wrap(o.Name, errNoStringAttribute)
	case !d.NewValueKnown(o.Name):
		return none, d.SetNewComputed(o.Name) // Terraform plans again once the value is known.
	case configText == stateText:
		return none, nil
	}
	c := &lifecycle.Call{Name: o.Name, IsNew: d.Id() == "", HasUnknowns: !d.GetRawConfig().IsWhollyKnown(), Hidden: o.isHidden()}
	config := c.Check(computeattr.Parse([]byte(configText)))
	var cause error
	if o.RulesFor != nil {
		o.Rules, cause = o.RulesFor(ctx, d, meta)
		o = o.with(o.Rules)
	}
	c.Planner = o.Rules
	switch {
	case !c.CanJudge(cause):
		c.Fail(d.SetNewComputed(o.Name))
	case o.rulesErr != nil:
		c.Fail(o.rulesErr)
	case c.IsNew:
		c.Note(c.Misspelt(config, computeattr.Blob{})...)
		if initial := c.Check(o.Rules.Initial(config)).String(); initial != config.String() {
			c.Fail(d.SetNew(o.Name, initial))
		}
	default:
		plan, replace := reviewState(c, stateText, config)
		if !plan.IsEmpty() {
			stateText = plan.Merged().String()
		}
		if c.Fail(d.SetNew(o.Name, stateText)); len(replace) == 0 {
			return plan, report(ctx, c)
		}
		c.Fail(d.ForceNew(o.Name))
	}
	return none, report(ctx, c)
}

func reviewState(c *lifecycle.Call, stateText string, config computeattr.Blob) (computeattr.Plan, []string) {
	state, err := computeattr.Parse([]byte(stateText))
	c.Fail(lifecycle.Wrap("in the state", err))
	c.Record = lifecycle.Record{Owned: state, Remote: &state}
	if plan, replace := c.Review(config); len(replace) == 0 || holdsSent(stateText) {
		return plan, replace
	}
	// A write-only value may be the API's own answer, and no evidence that anything differs.
	c.Record.Owned, c.Found = computeattr.Blob{}, nil
	return c.Review(config)
}

func (o OneLine) beforeUpdate(ctx context.Context, resource schema.Resource, d *schema.ResourceData, meta any) error {
	if !d.HasChange(o.Name) {
		return nil
	}
	if o.RulesFor != nil {
		rules, err := o.rulesInUpdate(ctx, resource, d, meta)
		if o = o.with(rules); err != nil {
			return lifecycle.Wrap("choosing the rules", err)
		}
	}
	stateText, plannedText := texts(d, o.Name)
	// The plan has reported what is wrong with the texts or the rules.
	config, _ := computeattr.Parse([]byte(rawText(rawAttribute(d.GetRawConfig(), o.Name))))
	planned, _ := computeattr.Parse([]byte(plannedText))
	c := &lifecycle.Call{Planner: o.Rules}
	plan, _ := reviewState(c, stateText, config)
	if err := lifecycle.Refusal(plan); err != nil || !holdsSent(stateText) {
		return err
	}
	sure, err := withoutChanges(*c.Record.Remote, planned)
	if err == nil {
		note(d, afterFailure(o.Name), sure.String()+sentMark)
	}
	return err
}

// rulesInUpdate asks RulesFor. That takes a ResourceDiff, which only the SDK can make, by planning once more.
func (o OneLine) rulesInUpdate(ctx context.Context, resource schema.Resource, d *schema.ResourceData, meta any) (
	rules computeattr.Rules, err error,
) {
	resource.CustomizeDiff = func(ctx context.Context, d *schema.ResourceDiff, meta any) (err error) {
		rules, err = o.RulesFor(ctx, d, meta)
		return err
	}
	state, err := resource.ShimInstanceStateFromValue(d.GetRawState())
	if err == nil {
		state.RawState, state.RawPlan, state.RawConfig = d.GetRawState(), d.GetRawPlan(), d.GetRawConfig()
		config := terraform.NewResourceConfigShimmed(d.GetRawPlan(), resource.CoreConfigSchema())
		_, err = resource.SimpleDiff(ctx, state, config, meta)
	}
	return rules, err
}

// sentMark ends a state whose write-only values are the user's. In any other state they
// are what the API answered: masks, or values that move by themselves. No field can say
// that: [CustomizeDiff] and [SetMerged] cannot add an attribute, SDKv2 keeps its private state
// to itself, and Update would send a member of the document. No encoder writes this white space.
const sentMark = " \t\n"

func holdsSent(text string) bool { return strings.HasSuffix(text, "}"+sentMark) }

// withoutChanges returns what the state keeps if the update fails: no value that was being
// changed, since it may have arrived or not. The next read or update brings each back.
func withoutChanges(state, planned computeattr.Blob) (computeattr.Blob, error) {
	root, _ := state.Get("")
	sure := state.Edit()
	rulepath.Walk("", root, func(path string, was computeattr.Value) bool {
		isScalar := was.Kind() != computeattr.Object && was.Kind() != computeattr.Array
		if is, _ := planned.Get(path); isScalar && !is.Equal(was) {
			if parent, _ := state.Get(rulepath.Parent(path)); parent.Kind() == computeattr.Object {
				sure.Remove(path)
			}
		}
		return true
	})
	return sure.Blob()
}

// SetMerged stores a remote document for a [OneLine]. Call it in Read, and
// so after Create and Update too. In place of the API's masks it keeps the
// write-only values that were last sent, so that they converge. An empty
// document, which is how some APIs report a failed lookup, keeps the state.
func SetMerged(d *schema.ResourceData, key string, rules computeattr.Rules, remote computeattr.Blob) error {
	text, isString := d.Get(key).(string)
	if !isString {
		return lifecycle.Wrap(key, errNoStringAttribute)
	}
	if remote.IsEmpty() && !d.HasChange(key) {
		return nil
	}
	if !d.HasChange(key) && !holdsSent(text) {
		text = ""
	}
	sent, sentErr := computeattr.Parse([]byte(text))
	if remote.IsEmpty() {
		remote = sent // It still needs the mark.
	}
	withSent, withErr := rules.Unmask(sent, remote)
	bare, bareErr := rules.Unmask(computeattr.Blob{}, remote)
	if err := cmp.Or(sentErr, withErr, bareErr); err != nil {
		return lifecycle.Wrap(key, err)
	}
	if withSent.Equal(bare) {
		return d.Set(key, bare.String())
	}
	return d.Set(key, withSent.String()+sentMark)
}

var errNoStringAttribute = errors.New("the schema has no string attribute of that name")
