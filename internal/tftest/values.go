package tftest

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"
)

// Parse reads a configuration of the resource.
func (tf *Terraform) Parse(config string) tftypes.Value { return tf.parse(tf.schema, config) }

func (tf *Terraform) parse(schema *tfprotov6.Schema, config string) tftypes.Value {
	// JSON has no unknown value, so each is read as a null and put back afterwards.
	decoder := json.NewDecoder(strings.NewReader(config))
	decoder.UseNumber()
	var written any
	require.NoError(tf, decoder.Decode(&written), config)
	v, err := tfprotov6.DynamicValue{JSON: marshal(withoutUnknowns(written))}.Unmarshal(schema.ValueType())
	require.NoError(tf, err, config)
	v, err = tftypes.Transform(v, func(path *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		switch {
		case !v.IsNull():
			return v, nil
		case writtenAt(written, path) == "?":
			return tftypes.NewValue(v.Type(), tftypes.UnknownValue), nil
		case attributeAt(schema, path).isBlockList:
			return tftypes.NewValue(v.Type(), []tftypes.Value{}), nil
		}
		return v, nil
	})
	require.NoError(tf, err)
	return v
}

func withoutUnknowns(written any) any {
	switch written := written.(type) {
	case map[string]any:
		known := map[string]any{}
		for name, member := range written {
			known[name] = withoutUnknowns(member)
		}
		return known
	case []any:
		known := []any{}
		for _, item := range written {
			known = append(known, withoutUnknowns(item))
		}
		return known
	}
	if written == "?" {
		return nil
	}
	return written
}

// writtenAt returns what the JSON has at a path. The items of a set have no
// position, so an unknown value in one of them counts for each that has null there.
func writtenAt(written any, path *tftypes.AttributePath) any {
	for i, step := range path.Steps() {
		object, _ := written.(map[string]any)
		list, _ := written.([]any)
		switch step := step.(type) {
		case tftypes.AttributeName:
			written = object[string(step)]
		case tftypes.ElementKeyString:
			written = object[string(step)]
		case tftypes.ElementKeyInt:
			written = list[step]
		default:
			rest := tftypes.NewAttributePathWithSteps(path.Steps()[i+1:])
			if slices.ContainsFunc(list, func(item any) bool { return writtenAt(item, rest) == "?" }) {
				return "?"
			}
			return nil
		}
	}
	return written
}

// attribute is what the schema says at a path.
type attribute struct{ isBlockList, computed, writeOnly bool }

func attributeAt(schema *tfprotov6.Schema, path *tftypes.AttributePath) (found attribute) {
	attributes, blocks := schema.Block.Attributes, schema.Block.BlockTypes
	for _, step := range path.Steps() {
		name, isName := step.(tftypes.AttributeName)
		if found = (attribute{}); !isName {
			continue
		}
		inAttributes, inBlocks := attributes, blocks
		attributes, blocks = nil, nil
		for _, a := range inAttributes {
			if a.Name == string(name) {
				if found = (attribute{computed: a.Computed, writeOnly: a.WriteOnly}); a.NestedType != nil {
					attributes = a.NestedType.Attributes
				}
			}
		}
		for _, b := range inBlocks {
			if b.TypeName == string(name) {
				found.isBlockList = b.Nesting != tfprotov6.SchemaNestedBlockNestingModeSingle
				attributes, blocks = b.Block.Attributes, b.Block.BlockTypes
			}
		}
	}
	return found
}

// propose fills a configuration's computed values from the prior state: by
// position in a list, and in a set from the item with the same configured values.
func (tf *Terraform) propose(path *tftypes.AttributePath, config, prior tftypes.Value) tftypes.Value {
	if prior.Type() == nil {
		prior = tftypes.NewValue(config.Type(), nil)
	}
	switch at := attributeAt(tf.schema, path); {
	case at.writeOnly:
		return tftypes.NewValue(config.Type(), nil)
	case config.IsNull() && at.computed:
		return prior
	case config.IsNull() || !config.IsKnown():
		return config
	}
	if proposed, before := members(config), members(prior); proposed != nil {
		for name, member := range proposed {
			next := path.WithAttributeName(name)
			if config.Type().Is(tftypes.Map{}) {
				next = path.WithElementKeyString(name)
			}
			proposed[name] = tf.propose(next, member, before[name])
		}
		return tftypes.NewValue(config.Type(), proposed)
	}
	proposed, isSet := items(config), config.Type().Is(tftypes.Set{})
	for i, item := range proposed {
		proposed[i] = tf.propose(path.WithElementKeyInt(i), item, tftypes.Value{})
		for j, old := range items(prior) {
			if filled := tf.propose(path.WithElementKeyInt(i), item, old); isSet && filled.Equal(old) || !isSet && i == j {
				proposed[i] = filled
			}
		}
	}
	if len(proposed) == 0 {
		return config
	}
	return tftypes.NewValue(config.Type(), proposed)
}

func (tf *Terraform) withoutIgnored(config, prior tftypes.Value) tftypes.Value {
	if tf.Ignored == "" || prior.IsNull() {
		return config
	}
	return copyAt(strings.Split(tf.Ignored, "/"), prior, config)
}

// copyAt returns to with the value that from has at a path. It steps over a list of one block.
func copyAt(path []string, from, to tftypes.Value) tftypes.Value {
	switch {
	case len(path) == 0:
		return from
	case to.Type().Is(tftypes.List{}):
		return tftypes.NewValue(to.Type(), []tftypes.Value{copyAt(path, items(from)[0], items(to)[0])})
	}
	copied := members(to)
	copied[path[0]] = copyAt(path[1:], members(from)[path[0]], copied[path[0]])
	return tftypes.NewValue(to.Type(), copied)
}

// allows reports whether Terraform takes got as the result of applying planned.
func allows(planned, got tftypes.Value) bool {
	switch {
	case !planned.IsKnown():
		return true
	case planned.IsFullyKnown() || got.IsNull():
		return planned.Equal(got)
	case members(planned) != nil:
		return maps.EqualFunc(members(planned), members(got), allows)
	case planned.Type().Is(tftypes.Set{}):
		isMissing := func(item tftypes.Value) bool {
			return !slices.ContainsFunc(items(got), func(other tftypes.Value) bool { return allows(item, other) })
		}
		return len(items(planned)) == len(items(got)) && !slices.ContainsFunc(items(planned), isMissing)
	}
	return slices.EqualFunc(items(planned), items(got), allows)
}

// members returns a copy of the members of an object or a map, and nil for any other value.
func members(v tftypes.Value) (found map[string]tftypes.Value) {
	if v.IsNull() || v.As(&found) != nil {
		return nil
	}
	return maps.Clone(found)
}

// items is members for a list or a set.
func items(v tftypes.Value) (found []tftypes.Value) {
	if v.IsNull() || v.As(&found) != nil {
		return nil
	}
	return slices.Clone(found)
}

func (tf *Terraform) unknownAsNull(v tftypes.Value) tftypes.Value {
	v, err := tftypes.Transform(v, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if !v.IsKnown() {
			return tftypes.NewValue(v.Type(), nil), nil
		}
		return v, nil
	})
	require.NoError(tf, err)
	return v
}

func (tf *Terraform) null() tftypes.Value { return tftypes.NewValue(tf.schema.ValueType(), nil) }

func (tf *Terraform) encode(v tftypes.Value) *tfprotov6.DynamicValue {
	declared := v.Type()
	if declared.UsableAs(tf.schema.ValueType()) {
		declared = tf.schema.ValueType() // It may have dynamic attributes.
	}
	encoded, err := tfprotov6.NewDynamicValue(declared, v)
	require.NoError(tf, err)
	return &encoded
}

func (tf *Terraform) decode(encoded *tfprotov6.DynamicValue) tftypes.Value {
	v, err := encoded.Unmarshal(tf.schema.ValueType())
	require.NoError(tf, err)
	return v
}
