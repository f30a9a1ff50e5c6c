package sdkattr

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// CustomizeDiff plans an Optional and Computed string whose state is the whole
// remote document. The plan shows only the fields that the user set and that
// differ, and Update finds the merged document in d.Get(key). A change whose
// effect is [computeattr.Replace] forces a new resource. It needs no state
// migration, and composes with customdiff.All. Store reads with [SetMerged].
//
// This design has two limits, which [Attribute] lifts. The state does not say
// which keys are the user's, so dropping a key from the configuration removes
// nothing. And Terraform prints the attribute itself: if the rules name a
// sensitive path, make the schema Sensitive.
func CustomizeDiff(key string, rules computeattr.Rules) schema.CustomizeDiffFunc {
	rules, err := rules.Extend(forgetAll)
	return customizeMerged(key, func(context.Context, *schema.ResourceDiff, any) (computeattr.Rules, error) { return rules, err })
}

// CustomizeDiffFor is [CustomizeDiff] with rules chosen for each resource, as
// where one resource type serves several kinds of hypervisor. The function is
// given the provider's client, and is called only if the attribute may change.
// Pass the same rules to [SetMerged], and make the schema Sensitive if any of
// them names a secret.
//
// An error from the function fails the plan, unless part of the configuration is
// unknown: then the change is planned as an update, and judged during the apply.
// So return an error for an id that is not known yet.
//
// Make that id ForceNew, or a document of one kind is merged into another's.
func CustomizeDiffFor(key string, rules func(context.Context, *schema.ResourceDiff, any) (computeattr.Rules, error)) schema.CustomizeDiffFunc {
	return customizeMerged(key, func(ctx context.Context, d *schema.ResourceDiff, meta any) (computeattr.Rules, error) {
		chosen, err := rules(ctx, d, meta)
		if err != nil {
			return chosen, err
		}
		return chosen.Extend(forgetAll)
	})
}

// forgetAll lets the state stand in for Previous, for its write-only values alone.
var forgetAll = computeattr.Rule{Path: "/**", Forget: true}

func customizeMerged(key string, rulesFor func(context.Context, *schema.ResourceDiff, any) (computeattr.Rules, error)) schema.CustomizeDiffFunc {
	return func(ctx context.Context, d *schema.ResourceDiff, meta any) error {
		l := lifecycle.Lifecycle{Name: key, Empty: lifecycle.EmptyIsDoubtful}
		before, after := d.GetChange(key)
		stateText, isString := before.(string)
		configText, _ := after.(string)
		switch {
		case !isString:
			return l.Wrap(errNoStringAttribute)
		case !d.NewValueKnown(key):
			// Terraform plans again once the value is known.
			return d.SetNewComputed(key)
		case configText == stateText:
			return nil
		}
		config, err := computeattr.Parse([]byte(configText))
		if err != nil {
			return l.Wrap(err)
		}
		rules, chosen, err := choose(ctx, d, meta, key, rulesFor)
		if !chosen {
			return cmp.Or(err, d.SetNewComputed(key))
		}
		if l.Planner = rules; d.Id() != "" {
			return planMerged(ctx, d, l, stateText, config)
		}
		warn(ctx, l.Misspelt(config, computeattr.Blob{})...)
		initial, err := rules.Initial(config)
		if err != nil || initial.String() == config.String() {
			return l.Wrap(err)
		}
		return d.SetNew(key, initial.String())
	}
}

func planMerged(ctx context.Context, d *schema.ResourceDiff, l lifecycle.Lifecycle, stateText string, config computeattr.Blob) error {
	state, err := computeattr.Parse([]byte(stateText))
	if err != nil {
		return l.Wrap(fmt.Errorf("in the state: %w", err))
	}
	review, err := l.Review(lifecycle.Record{Owned: state, Remote: &state}, config)
	if err != nil || review.Plan.IsEmpty() {
		return cmp.Or(err, d.SetNew(l.Name, stateText))
	}
	err = d.SetNew(l.Name, review.Plan.Merged().String())
	if err == nil && len(review.Replace) > 0 && !holdsSent(stateText) {
		// A write-only value may be the API's own answer, and no evidence that anything differs.
		review, err = l.Review(lifecycle.Record{Remote: &state}, config)
	}
	if warn(ctx, review.Warnings...); err != nil || len(review.Replace) == 0 {
		return err
	}
	return d.ForceNew(l.Name)
}

// sentMark ends a state whose write-only values are the user's. In any other
// state they are what the API answered: masks, or values that move by themselves.
// It is white space, so that the text stays JSON, of a kind that no encoder writes.
const sentMark = " \t\n"

func holdsSent(text string) bool { return strings.HasSuffix(text, "}"+sentMark) }

// SetMerged stores a remote document for [CustomizeDiff]. Call it in Read, and
// so after Create and Update too. In place of the API's masks it keeps the
// write-only values that were last sent, so that they converge. An empty
// document, which is how some APIs report a failed lookup, keeps the state.
//
// If Update fails, call d.Partial(true), or the values that it could not send
// are taken as sent.
func SetMerged(d *schema.ResourceData, key string, rules computeattr.Rules, remote computeattr.Blob) error {
	return lifecycle.Lifecycle{Name: key}.Wrap(setMerged(d, key, rules, remote))
}

func setMerged(d *schema.ResourceData, key string, rules computeattr.Rules, remote computeattr.Blob) error {
	text, isString := d.Get(key).(string)
	if !isString {
		return errNoStringAttribute
	}
	if remote.IsEmpty() && !d.HasChange(key) {
		return nil
	}
	var sent computeattr.Blob
	if d.HasChange(key) || holdsSent(text) {
		var err error
		if sent, err = computeattr.Parse([]byte(text)); err != nil {
			return err
		}
	}
	if remote.IsEmpty() {
		remote = sent // It still needs the mark.
	}
	withSent, err := rules.Unmask(sent, remote)
	if err != nil {
		return err
	}
	bare, err := rules.Unmask(computeattr.Blob{}, remote)
	if err != nil {
		return err
	}
	if withSent.Equal(bare) {
		return d.Set(key, bare.String())
	}
	return d.Set(key, withSent.String()+sentMark)
}

var errNoStringAttribute = errors.New("the schema has no string attribute of that name")
