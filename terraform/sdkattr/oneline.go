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
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// OneLine is the one-line style: an Optional and Computed string whose state is the
// whole remote document. The plan shows only the fields that the user set and that
// differ, and Update finds the merged document in d.Get(Name). It takes the place of a
// hand-written merge, and needs no state migration. Store reads with [SetMerged].
//
// The state does not say which keys are the user's, so dropping a key from the
// configuration removes nothing. [Attribute] has no such limit.
type OneLine struct {
	// Name is that of a top-level attribute, such as "compute_attributes".
	Name string
	// Rules says how the document's values behave.
	Rules computeattr.Rules
	// RulesFor takes the place of Rules where they differ between resources, as
	// [Attribute.RulesFor] does. Make what it goes by ForceNew, or a document of one
	// kind is merged into another's.
	RulesFor func(ctx context.Context, d *schema.ResourceDiff, meta any) (computeattr.Rules, error)
	// Visible lets Terraform print the attribute although a rule is Sensitive, or the
	// rules are not known yet. Set it only if the server masks its own secrets.
	Visible bool
}

// Wrap returns a copy of resource that plans the attribute. It adds the schema if the
// resource has none of that name, and makes it Computed, and Sensitive if it can hold a
// secret. A refused change fails before Update runs. When Update fails, the state keeps
// its prior values, and no secret counts as sent.
func (o OneLine) Wrap(resource *schema.Resource) *schema.Resource {
	attribute := schema.Schema{Type: schema.TypeString, Optional: true}
	if own := resource.SchemaMap()[o.Name]; own != nil {
		attribute = *own
	}
	attribute.Computed = true
	attribute.Sensitive = attribute.Sensitive || o.isHidden()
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
	return lifecycle.Attribute{Rules: o.Rules, PerResource: o.RulesFor != nil, Visible: o.Visible}.IsHidden()
}

// CustomizeDiff is the plan of a [OneLine] alone. It cannot stop an Update, so a refused
// change fails the plan. The resource must itself make the schema Sensitive if the
// document can hold a secret, and call d.Partial(true) when Update fails.
func CustomizeDiff(key string, rules computeattr.Rules) schema.CustomizeDiffFunc {
	return OneLine{Name: key, Rules: rules, Visible: true}.planOrRefuse
}

// CustomizeDiffFor is [CustomizeDiff] with [OneLine.RulesFor].
func CustomizeDiffFor(key string, rules func(context.Context, *schema.ResourceDiff, any) (computeattr.Rules, error)) schema.CustomizeDiffFunc {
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
	before, after := d.GetChange(o.Name)
	stateText, isString := before.(string)
	configText, _ := after.(string)
	switch {
	case !isString:
		return none, lifecycle.Wrap(o.Name, errNoStringAttribute)
	case !d.NewValueKnown(o.Name):
		return none, d.SetNewComputed(o.Name) // Terraform plans again once the value is known.
	case configText == stateText:
		return none, nil
	}
	config, err := computeattr.Parse([]byte(configText))
	if err != nil {
		return none, lifecycle.Wrap(o.Name, err)
	}
	if o.RulesFor != nil {
		var isChosen bool
		if o.Rules, isChosen, err = choose(ctx, d, meta, o.Name, o.RulesFor); !isChosen {
			return none, cmp.Or(err, d.SetNewComputed(o.Name))
		}
	}
	if d.Id() == "" {
		return none, o.planCreate(ctx, d, config)
	}
	review, err := o.review(stateText, config)
	warn(ctx, review.Warnings...)
	if err != nil || review.Plan.IsEmpty() {
		return none, cmp.Or(err, d.SetNew(o.Name, stateText))
	}
	if err := d.SetNew(o.Name, review.Plan.Merged().String()); err != nil || len(review.Replace) == 0 {
		return review.Plan, err
	}
	return none, d.ForceNew(o.Name)
}

func (o OneLine) planCreate(ctx context.Context, d *schema.ResourceDiff, config computeattr.Blob) error {
	warn(ctx, lifecycle.Lifecycle{Name: o.Name, Planner: o.Rules}.Misspelt(config, computeattr.Blob{})...)
	initial, err := o.Rules.Initial(config)
	if err != nil || initial.String() == config.String() {
		return lifecycle.Wrap(o.Name, err)
	}
	return d.SetNew(o.Name, initial.String())
}

func (o OneLine) review(stateText string, config computeattr.Blob) (lifecycle.Review, error) {
	// With forget everywhere, the state can stand in for the previous configuration,
	// for its write-only values alone.
	rules, rulesErr := o.Rules.Extend(computeattr.Rule{Path: "/**", Forget: true})
	state, stateErr := computeattr.Parse([]byte(stateText))
	if err := cmp.Or(rulesErr, lifecycle.Wrap("in the state", stateErr)); err != nil {
		return lifecycle.Review{}, lifecycle.Wrap(o.Name, err)
	}
	l := lifecycle.Lifecycle{Name: o.Name, Planner: rules, Empty: lifecycle.EmptyIsDoubtful, Hidden: o.isHidden()}
	review, err := l.Review(lifecycle.Record{Owned: state, Remote: &state}, config)
	if err == nil && len(review.Replace) > 0 && !holdsSent(stateText) {
		// A write-only value may be the API's own answer, and no evidence that anything differs.
		return l.Review(lifecycle.Record{Remote: &state}, config)
	}
	return review, err
}

func (o OneLine) beforeUpdate(ctx context.Context, resource schema.Resource, d *schema.ResourceData, meta any) error {
	if !d.HasChange(o.Name) {
		return nil
	}
	if o.RulesFor != nil {
		// It takes a ResourceDiff, which only the SDK can make, so the planned values are planned once more.
		resource.CustomizeDiff = func(ctx context.Context, d *schema.ResourceDiff, meta any) (err error) {
			o.Rules, err = o.RulesFor(ctx, d, meta)
			return lifecycle.Wrap("choosing the rules", err)
		}
		state, err := resource.ShimInstanceStateFromValue(d.GetRawState())
		if err != nil {
			return err
		}
		state.RawState, state.RawPlan, state.RawConfig = d.GetRawState(), d.GetRawPlan(), d.GetRawConfig()
		if _, err := resource.SimpleDiff(ctx, state, terraform.NewResourceConfigShimmed(d.GetRawPlan(), resource.CoreConfigSchema()), meta); err != nil {
			return err
		}
	}
	before, after := d.GetChange(o.Name)
	stateText, _ := before.(string)
	plannedText, _ := after.(string)
	// The plan has reported what is wrong with the text or the rules.
	config, _ := computeattr.Parse([]byte(rawText(rawAttribute(d.GetRawConfig(), o.Name))))
	review, _ := o.review(stateText, config)
	if err := lifecycle.Refusal(review.Plan); err != nil || !holdsSent(stateText) {
		return err
	}
	sure, err := withoutChanges(stateText, plannedText)
	if err == nil {
		noteForFailure(d, o.Name, sure.String()+sentMark)
	}
	return err
}

// sentMark ends a state whose write-only values are the user's. In any other state they
// are what the API answered: masks, or values that move by themselves. No field can say
// that: [CustomizeDiff] and [SetMerged] cannot add an attribute, SDKv2 keeps its private state
// to itself, and Update would send a member of the document. No encoder writes this white space.
const sentMark = " \t\n"

func holdsSent(text string) bool { return strings.HasSuffix(text, "}"+sentMark) }

// withoutChanges returns what the state keeps if the update fails. The values that were being
// changed may have arrived or not, so it keeps none of them. The next read brings back
// those that it shows, and the next update sends the write-only ones as configured.
func withoutChanges(stateText, plannedText string) (computeattr.Blob, error) {
	state, stateErr := computeattr.Parse([]byte(stateText))
	planned, plannedErr := computeattr.Parse([]byte(plannedText))
	sure := state.Edit()
	sure.Fail(errors.Join(stateErr, plannedErr))
	root, _ := state.Get("")
	removeChanged(sure, "", root, planned)
	return sure.Blob()
}

// removeChanged removes the scalar members at or beneath a pointer that planned has otherwise.
func removeChanged(from *computeattr.Editor, pointer string, was computeattr.Value, planned computeattr.Blob) {
	for name, member := range was.Members() {
		removeChanged(from, pointer+computeattr.Pointer(name), member, planned)
	}
	for i, item := range was.Items() {
		if item.Kind() == computeattr.Object {
			removeChanged(from, fmt.Sprint(pointer, "/", i), item, planned)
		}
	}
	isScalar := was.Kind() != computeattr.Object && was.Kind() != computeattr.Array
	if is, _ := planned.Get(pointer); isScalar && !is.Equal(was) {
		from.Remove(pointer)
	}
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
