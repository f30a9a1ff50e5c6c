package sdkattr

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/projected"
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
	// The state stands in for Previous, for its write-only values alone.
	rules, rulesErr := rules.Extend(computeattr.Rule{Path: "/**", Forget: true})
	return func(ctx context.Context, d *schema.ResourceDiff, _ any) error {
		err := rulesErr
		if err == nil {
			err = planMerged(ctx, d, key, rules)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", key, err)
		}
		return nil
	}
}

func planMerged(ctx context.Context, d *schema.ResourceDiff, key string, rules computeattr.Rules) error {
	before, after := d.GetChange(key)
	stateText, isString := before.(string)
	configText, _ := after.(string)
	switch {
	case !isString:
		return errNoStringAttribute
	case !d.NewValueKnown(key):
		// Terraform plans again once the value is known.
		return d.SetNewComputed(key)
	case configText == stateText:
		return nil
	}
	config, err := computeattr.Parse([]byte(configText))
	if err != nil {
		return err
	}
	if d.Id() == "" {
		initial, err := rules.Initial(config)
		if err != nil || initial.String() == config.String() {
			return err
		}
		return d.SetNew(key, initial.String())
	}

	state, err := computeattr.Parse([]byte(stateText))
	if err != nil {
		return fmt.Errorf("in the state: %w", err)
	}
	plan, err := rules.Plan(computeattr.Input{Previous: state, Config: config, Remote: state})
	if err != nil {
		return err
	}
	if plan.IsEmpty() {
		return d.SetNew(key, stateText)
	}
	if err := d.SetNew(key, plan.Merged().String()); err != nil {
		return err
	}
	// An empty state is a failed read, and no evidence that anything differs.
	if state.IsEmpty() {
		return nil
	}
	// Nor is a write-only value that may be the API's own answer.
	if plan.Effect() == computeattr.Replace && !holdsSent(stateText) {
		if plan, err = rules.Plan(computeattr.Input{Config: config, Remote: state}); err != nil {
			return err
		}
	}
	for _, warning := range projected.EffectWarnings(key, plan) {
		warn(ctx, warning.Summary, warning.Detail)
	}
	if plan.Effect() == computeattr.Replace {
		return d.ForceNew(key)
	}
	return nil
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
	if err := setMerged(d, key, rules, remote); err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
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
