package main

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	fwschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/computekit/computekit/computeattr"
)

// With forbid = ["power_cycle", "replace"], a user rules out restarts and replacements
// of one resource. The resource passes the effects to the Forbid of its rules.

const forbidDescription = "Changes that are refused: those that need a `power_cycle`, and those that would `replace` the machine."

var (
	forbiddable      = []string{string(computeattr.PowerCycle), string(computeattr.Replace)}
	errForbidUnknown = errors.New("forbid is not known yet")
)

func sdkForbid() *schema.Schema {
	effect := &schema.Schema{Type: schema.TypeString, ValidateFunc: validation.StringInSlice(forbiddable, false)}
	return &schema.Schema{Type: schema.TypeSet, Optional: true, Elem: effect, Description: forbidDescription}
}

// sdkForbidden reads the argument from a ResourceData or a ResourceDiff.
func sdkForbidden(d interface{ Get(string) any }) (effects []computeattr.Effect) {
	for _, name := range d.Get("forbid").(*schema.Set).List() {
		effects = append(effects, computeattr.Effect(name.(string)))
	}
	return effects
}

// sdkPlannedForbidden fails while the argument is unknown, so that the change is judged during the apply.
func sdkPlannedForbidden(d *schema.ResourceDiff) ([]computeattr.Effect, error) {
	if !d.GetRawConfig().GetAttr("forbid").IsWhollyKnown() {
		return nil, errForbidUnknown
	}
	return sdkForbidden(d), nil
}

func frameworkForbid() fwschema.SetAttribute {
	return fwschema.SetAttribute{
		Optional: true, ElementType: types.StringType, Description: forbidDescription,
		Validators: []validator.Set{setvalidator.NoNullValues(), setvalidator.ValueStringsAre(stringvalidator.OneOf(forbiddable...))},
	}
}

// frameworkForbidden reads the argument. It fails only in a plan, while that is unknown.
func frameworkForbidden(ctx context.Context, from planOrState) (effects []computeattr.Effect, err error) {
	if from.GetAttribute(ctx, path.Root("forbid"), &effects).HasError() {
		return nil, errForbidUnknown
	}
	return effects, nil
}
