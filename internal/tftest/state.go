package tftest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/big"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/unicode/norm"
)

// Instance is a resource as a state file holds it.
type Instance struct {
	SchemaVersion int64           `json:"schema_version"`
	Attributes    json.RawMessage `json:"attributes"` // nil if there is no resource
	Private       []byte          `json:"private,omitempty"`
}

// Store replaces the state.
func (tf *Terraform) Store(state tftypes.Value, private []byte) {
	require.True(tf, state.IsFullyKnown(), "unknown value in the state")
	tf.Instance = Instance{SchemaVersion: tf.schema.Version, Private: private}
	if !state.IsNull() {
		tf.Attributes = marshal(plain(state, tf.schema.ValueType()))
	}
}

// State returns the stored state, as the provider upgrades it.
func (tf *Terraform) State() tftypes.Value {
	if tf.Attributes == nil {
		return tf.null()
	}
	resp, err := tf.server.UpgradeResourceState(tf.Context(), &tfprotov6.UpgradeResourceStateRequest{
		TypeName: tf.typeName, Version: tf.SchemaVersion, RawState: &tfprotov6.RawState{JSON: tf.Attributes},
	})
	require.NoError(tf, err)
	require.Empty(tf, resp.Diagnostics)
	return tf.decode(resp.UpgradedState)
}

// Get returns the state's scalar at a path such as "/disks/0/size", or "" for null.
func (tf *Terraform) Get(path string) string { return Scalars(tf.State())[path] }

// Set changes a top-level string attribute in the state.
func (tf *Terraform) Set(name, text string) {
	attributes := members(tf.State())
	attributes[name] = tftypes.NewValue(tftypes.String, text)
	tf.Store(tftypes.NewValue(tf.schema.ValueType(), attributes), tf.Private)
}

// Record returns an adapter's record. That is the attribute of this name if there
// is one, and otherwise this key of the Framework's private state.
func (tf *Terraform) Record(name string) string {
	if _, isAttribute := members(tf.State())[name]; isAttribute {
		return tf.Get("/" + name)
	}
	var private map[string][]byte
	require.NoError(tf, json.Unmarshal(tf.Private, &private))
	return string(private[name])
}

// SetRecord stores what [Terraform.Record] returns.
func (tf *Terraform) SetRecord(name, text string) {
	if _, isAttribute := members(tf.State())[name]; isAttribute {
		tf.Set(name, text)
	} else {
		tf.Private = marshal(map[string][]byte{name: []byte(text)})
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
func Scalars(v tftypes.Value) map[string]string {
	if v.Type() == nil {
		return map[string]string{}
	}
	return Flatten(plain(v, v.Type()))
}

// Flatten is [Scalars] for the maps and slices that encoding/json makes.
func Flatten(v any) map[string]string {
	found := map[string]string{}
	var visit func(path string, v any)
	visit = func(path string, v any) {
		switch v := v.(type) {
		case nil:
		case map[string]any:
			for name, member := range v {
				visit(path+"/"+name, member)
			}
		case []any:
			for i, item := range v {
				visit(fmt.Sprint(path, "/", i), item)
			}
		default:
			found[path] = fmt.Sprint(v)
		}
	}
	visit("", v)
	return found
}

// plain returns what encoding/json writes as a state file does, given the type in
// the schema. Sets are sorted by their text, so that their order is neither the
// user's nor the server's. Strings are in Unicode's form NFC, as in Terraform.
func plain(v tftypes.Value, declared tftypes.Type) any {
	var (
		byName map[string]tftypes.Value
		items  []tftypes.Value
		number big.Float
		text   string
	)
	switch {
	case !v.IsKnown():
		return Unknown
	case v.IsNull():
		return nil
	case declared.Is(tftypes.DynamicPseudoType):
		return map[string]any{"value": plain(v, v.Type()), "type": v.Type()}
	case v.As(&byName) == nil:
		out := map[string]any{}
		for name, member := range byName {
			memberType := member.Type()
			if object, ok := declared.(tftypes.Object); ok {
				memberType = object.AttributeTypes[name]
			}
			out[name] = plain(member, memberType)
		}
		return out
	case v.As(&items) == nil:
		out := []any{}
		for _, item := range items {
			out = append(out, plain(item, item.Type()))
		}
		if v.Type().Is(tftypes.Set{}) {
			slices.SortFunc(out, func(a, b any) int { return bytes.Compare(marshal(b), marshal(a)) })
		}
		return out
	case v.As(&number) == nil:
		return json.Number(number.Text('f', -1))
	case v.As(&text) == nil:
		return norm.NFC.String(text)
	}
	return v.Equal(tftypes.NewValue(tftypes.Bool, true))
}

func marshal(v any) []byte {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return text
}
