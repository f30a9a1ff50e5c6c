package sdkattr

import (
	"cmp"
	"errors"
	"maps"
	"reflect"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// resourceReader is a *schema.ResourceData or a *schema.ResourceDiff. Only its raw
// values tell null from zero, and only its raw configuration has write-only values.
type resourceReader interface {
	GetChange(key string) (any, any)
	GetRawConfig() cty.Value
	GetRawState() cty.Value
}

// texts returns the stored and the planned value of a string attribute.
func texts(d resourceReader, name string) (stored, planned string) {
	before, after := d.GetChange(name)
	stored, _ = before.(string)
	planned, _ = after.(string)
	return stored, planned
}

// rawAttribute returns an attribute of an object that may be null or unknown.
func rawAttribute(object cty.Value, name string) cty.Value {
	if object.IsNull() || !object.Type().HasAttribute(name) {
		return cty.NullVal(cty.String)
	}
	return object.GetAttr(name)
}

// rawText returns a string, or "" if it is null or unknown.
func rawText(value cty.Value) string {
	if value.IsNull() || !value.IsKnown() {
		return ""
	}
	return value.AsString()
}

// rawBlock returns the only block of a name, which may be null or unknown.
func rawBlock(resource cty.Value, name string) cty.Value {
	switch list := rawAttribute(resource, name); {
	case !list.IsKnown():
		return cty.UnknownVal(list.Type().ElementType())
	case list.IsNull() || list.LengthInt() == 0:
		return cty.NullVal(cty.EmptyObject)
	default:
		return list.Index(cty.Zero)
	}
}

func isApplying(d *schema.ResourceData) bool { return !d.GetRawPlan().IsNull() }

// isPromised reports whether the plan gave the record's value, which other resources may rely on.
func isPromised(d *schema.ResourceData, c *lifecycle.Call) bool {
	return isApplying(d) && !c.IsNew && rawAttribute(d.GetRawPlan(), c.RecordName()).IsKnown()
}

// loadRecord gives a call the record with which this Update began, or else the stored one.
func loadRecord(d resourceReader, c *lifecycle.Call) {
	stored, _ := d.GetChange(c.RecordName())
	var isWrapped bool
	if c.RecordText, isWrapped = stored.(string); !isWrapped {
		c.Fail(errors.New("the schema lacks it; pass the resource through Wrap"))
	}
	switch d := d.(type) {
	case *schema.ResourceData:
		c.RecordText = cmp.Or(d.ConnInfo()[c.RecordName()], c.RecordText)
	case *schema.ResourceDiff:
		c.IsNew, c.HasUnknowns = d.Id() == "", !d.GetRawConfig().IsWhollyKnown()
	}
}

// storeRecord stores the call's record, or returns its error.
func storeRecord(d *schema.ResourceData, c *lifecycle.Call) error {
	if c.Err != nil || c.RecordText == "" {
		return c.Err
	}
	if promised, _ := texts(d, c.RecordName()); isPromised(d, c) {
		return d.Set(c.RecordName(), lifecycle.WithNewEcho(promised, c.RecordText))
	}
	return d.Set(c.RecordName(), c.RecordText)
}

// note keeps a text for the rest of this Update. The connection info is the one part of d that is never stored.
func note(d *schema.ResourceData, key, text string) {
	notes := map[string]string{}
	maps.Copy(notes, d.ConnInfo())
	notes[key] = text
	d.SetConnInfo(notes)
}

// afterFailure returns the key of the note that has an attribute's value if Update fails.
func afterFailure(name string) string { return name + " after a failure" }

// forgetBegun makes a second plan in one Update, as after a conflict, start from the stored record.
// It would otherwise take the first for an update that has failed.
func forgetBegun(d *schema.ResourceData, c *lifecycle.Call) { note(d, c.RecordName(), "") }

// noteBegun notes the record with which an update begins to send.
func noteBegun(d *schema.ResourceData, c *lifecycle.Call) {
	if c.Err != nil {
		return
	}
	note(d, c.RecordName(), c.RecordText)
	if c.Record.Unfinished() || c.Record.Secrets.IsUnsure() {
		note(d, afterFailure(c.RecordName()), c.RecordText)
	}
}

// keepPrior makes a failed Update leave the prior state, but for the values that say what may
// have been sent. The SDK would store the planned one, and a removal would be forgotten for good.
func keepPrior(d *schema.ResourceData) error {
	state, hasNotes := d.GetRawState(), false
	for name := range state.Type().AttributeTypes() {
		hasNotes = hasNotes || d.ConnInfo()[afterFailure(name)] != ""
	}
	// Partial would drop the noted values too, so then each attribute is put back by hand.
	byHand := hasNotes && !state.IsNull()
	if d.Partial(!byHand); !byHand {
		return nil
	}
	var faults []error
	for name, stored := range state.AsValueMap() {
		prior, _ := d.GetChange(name)
		if noted, ok := d.ConnInfo()[afterFailure(name)]; ok {
			prior = noted
		}
		hasMoved := !stored.RawEquals(rawAttribute(d.GetRawPlan(), name)) || !reflect.DeepEqual(prior, d.Get(name))
		if prior != nil && hasMoved {
			faults = append(faults, d.Set(name, prior))
		}
	}
	return errors.Join(faults...)
}
