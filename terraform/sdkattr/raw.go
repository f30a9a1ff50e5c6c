package sdkattr

import (
	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
)

// resourceReader is a *schema.ResourceData or a *schema.ResourceDiff. Only its raw
// values tell null from zero, and only its raw configuration has write-only values.
type resourceReader interface {
	GetChange(key string) (any, any)
	GetRawConfig() cty.Value
	GetRawState() cty.Value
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

// isPromised reports whether the plan gave a record's value, which other resources may rely on.
func isPromised(d *schema.ResourceData, recordName string) bool {
	return rawAttribute(d.GetRawPlan(), recordName).IsKnown()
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

// siblings returns the documents of a resource's JSON attributes, by name, as far
// as they are known.
func siblings(resource cty.Value) map[string]computeattr.Blob {
	documents := map[string]computeattr.Blob{}
	for name := range resource.Type().AttributeTypes() {
		text := rawAttribute(resource, name)
		hasRecord := resource.Type().HasAttribute(name + lifecycle.RecordSuffix)
		if hasRecord && text.Type() == cty.String {
			documents[name], _ = computeattr.Parse([]byte(rawText(text))) // The attribute reports its own faults.
		}
	}
	return documents
}
