package tftest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/go-cty/cty/convert"
	ctyjson "github.com/hashicorp/go-cty/cty/json"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/require"
)

// Instance is a resource as a state file holds it.
type Instance struct {
	SchemaVersion int64           `json:"schema_version"`
	Attributes    json.RawMessage `json:"attributes"` // nil if there is no resource
	Private       []byte          `json:"private,omitempty"`
}

// Store replaces the state, which must be known.
func (tf *Terraform) Store(state cty.Value, private []byte) {
	tf.Instance = Instance{SchemaVersion: tf.Schema().Version, Private: private}
	if !state.IsNull() {
		tf.Attributes = must(ctyjson.Marshal(state, tf.typ))
	}
}

// State returns the stored state, as the provider upgrades it.
func (tf *Terraform) State() cty.Value {
	if tf.Attributes == nil {
		return tf.null()
	}
	resp := must(tf.server.UpgradeResourceState(tf.Context(), &tfprotov6.UpgradeResourceStateRequest{
		TypeName: tf.typeName, Version: tf.SchemaVersion, RawState: &tfprotov6.RawState{JSON: tf.Attributes},
	}))
	require.Empty(tf, resp.Diagnostics)
	return tf.Decode(resp.UpgradedState)
}

// Get returns the stored scalar at a path such as "/disks/0/size", or "" for null.
func (tf *Terraform) Get(path string) string { return Scalars(tf.State())[path] }

// Set changes a top-level string attribute in the state.
func (tf *Terraform) Set(name, text string) {
	attributes := tf.State().AsValueMap()
	attributes[name] = cty.StringVal(text)
	tf.Store(cty.ObjectVal(attributes), tf.Private)
}

// Record returns an adapter's record. That is the attribute of this name if there
// is one, and otherwise this key of the Framework's private state.
func (tf *Terraform) Record(name string) string {
	if tf.typ.HasAttribute(name) {
		return tf.Get("/" + name)
	}
	var private map[string][]byte
	require.NoError(tf, json.Unmarshal(tf.Private, &private))
	return string(private[name])
}

// SetRecord stores what [Terraform.Record] returns.
func (tf *Terraform) SetRecord(name, text string) {
	if tf.typ.HasAttribute(name) {
		tf.Set(name, text)
	} else {
		tf.Private = must(json.Marshal(map[string][]byte{name: []byte(text)}))
	}
}

// Unknown is how [Scalars] spells an unknown value.
const Unknown = "(unknown)"

// Diff has a line for each known scalar that the plan changes, as "/path: old -> new".
func (p Plan) Diff() (lines []string) {
	before, after := Scalars(p.Prior), Scalars(p.Planned)
	all := maps.Clone(before)
	maps.Copy(all, after)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if before[path] != after[path] && after[path] != Unknown {
			lines = append(lines, fmt.Sprintf("%s: %s -> %s", path, before[path], after[path]))
		}
	}
	return lines
}

// Scalars returns the scalars of a value that are not null, by their paths.
func Scalars(v cty.Value) map[string]string {
	found := map[string]string{}
	switch {
	case v.IsNull():
	case !v.IsKnown():
		found[""] = Unknown
	case v.Type().IsPrimitiveType():
		found[""] = must(convert.Convert(v, cty.String)).AsString()
	}
	for key, element := range elements(v) {
		for path, scalar := range Scalars(element) {
			found["/"+key+path] = scalar
		}
	}
	return found
}

// Flatten is [Scalars] for anything that encoding/json writes.
func Flatten(v any) map[string]string {
	text := must(json.Marshal(v))
	return Scalars(must(ctyjson.Unmarshal(text, must(ctyjson.ImpliedType(text)))))
}
