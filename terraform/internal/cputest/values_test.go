package cputest

import (
	"cmp"
	"encoding/json"
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"
)

func (c *Core) field(resource tftypes.Value, name string) tftypes.Value {
	return c.members(c.only(c.members(resource)["cpu"]))[name]
}

// only returns a block's object, in either adapter's nesting.
func (c *Core) only(block tftypes.Value) tftypes.Value {
	list, isList := block.Type().(tftypes.List)
	if !isList {
		return block
	}
	var items []tftypes.Value
	require.NoError(c, block.As(&items))
	return append(items, tftypes.NewValue(list.ElementType, nil))[0]
}

func (c *Core) config(block string) tftypes.Value {
	if c.schema.Block.BlockTypes[0].Nesting == tfprotov5.SchemaNestedBlockNestingModeList && block != `"?"` {
		block = "[" + block + "]"
	}
	text := `{"title":"` + c.Title + `","cpu":` + cmp.Or(block, "null") + "}"
	var plain any
	require.NoError(c, json.Unmarshal([]byte(text), &plain))
	if c.Doc != "" {
		plain.(map[string]any)["doc"] = c.Doc
	}
	return typed(c.schema.ValueType(), plain)
}

func typed(typ tftypes.Type, plain any) tftypes.Value {
	switch plain := plain.(type) {
	case []any:
		items := make([]tftypes.Value, len(plain))
		for i, item := range plain {
			items[i] = typed(typ.(tftypes.List).ElementType, item)
		}
		return tftypes.NewValue(typ, items)
	case map[string]any:
		members := map[string]tftypes.Value{}
		if object, ok := typ.(tftypes.Object); ok {
			for name, member := range object.AttributeTypes {
				members[name] = typed(member, plain[name])
			}
		} else {
			for name, member := range plain {
				members[name] = typed(typ.(tftypes.Map).ElementType, member)
			}
		}
		return tftypes.NewValue(typ, members)
	case string:
		if plain == "?" {
			return tftypes.NewValue(typ, tftypes.UnknownValue)
		}
	}
	return tftypes.NewValue(typ, plain)
}

// propose gives each computed attribute that config leaves out its prior value.
func (c *Core) propose(block *tfprotov5.SchemaBlock, config, prior tftypes.Value) tftypes.Value {
	if prior.IsNull() || config.IsNull() {
		return config
	}
	proposed, before := c.members(config), c.members(prior)
	for _, a := range block.Attributes {
		if a.Computed && proposed[a.Name].IsNull() {
			proposed[a.Name] = before[a.Name]
		}
	}
	for _, nested := range block.BlockTypes {
		value := proposed[nested.TypeName]
		if nested.Nesting == tfprotov5.SchemaNestedBlockNestingModeList && value.IsKnown() && !c.only(value).IsNull() {
			item := c.propose(nested.Block, c.only(value), c.only(before[nested.TypeName]))
			proposed[nested.TypeName] = tftypes.NewValue(value.Type(), []tftypes.Value{item})
		}
	}
	return tftypes.NewValue(config.Type(), proposed)
}

func (c *Core) members(object tftypes.Value) map[string]tftypes.Value {
	var members map[string]tftypes.Value
	require.NoError(c, object.As(&members))
	return maps.Clone(members)
}

func (c *Core) with(object tftypes.Value, name string, value tftypes.Value) tftypes.Value {
	members := c.members(object)
	members[name] = value
	return tftypes.NewValue(object.Type(), members)
}

func (c *Core) encode(value tftypes.Value) *tfprotov5.DynamicValue {
	encoded, err := tfprotov5.NewDynamicValue(c.schema.ValueType(), value)
	require.NoError(c, err)
	return &encoded
}

func (c *Core) decode(encoded *tfprotov5.DynamicValue) tftypes.Value {
	value, err := encoded.Unmarshal(c.schema.ValueType())
	require.NoError(c, err)
	return value
}
