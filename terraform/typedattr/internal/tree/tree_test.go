package tree_test

import (
	"encoding/json"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

func schemaOf(t tftypes.Type) *tfprotov6.SchemaBlock {
	return &tfprotov6.SchemaBlock{Attributes: []*tfprotov6.SchemaAttribute{{Name: "a", Type: t}}}
}

func pack(t testing.TB, block *tfprotov6.SchemaBlock, v tftypes.Value) []byte {
	wire, err := tfprotov6.NewDynamicValue(block.ValueType(), tftypes.NewValue(block.ValueType(), map[string]tftypes.Value{"a": v}))
	require.NoError(t, err)
	return wire.MsgPack
}

func wire(data []byte) *tfprotov6.DynamicValue { return &tfprotov6.DynamicValue{MsgPack: data} }

func randomType(r *rand.Rand, depth int) tftypes.Type {
	switch r.IntN(3 + 5*min(depth, 1)) {
	case 0:
		return tftypes.String
	case 1:
		return tftypes.Number
	case 2:
		return tftypes.Bool
	case 3:
		return tftypes.List{ElementType: randomType(r, depth-1)}
	case 4:
		return tftypes.Set{ElementType: randomType(r, depth-1)}
	case 5:
		return tftypes.Map{ElementType: randomType(r, depth-1)}
	case 6:
		return tftypes.Tuple{ElementTypes: []tftypes.Type{randomType(r, depth-1), randomType(r, depth-1)}}
	}
	return tftypes.Object{AttributeTypes: map[string]tftypes.Type{"type": randomType(r, depth-1), "value": randomType(r, depth-1)}}
}

func randomValue(r *rand.Rand, typ tftypes.Type, special any) tftypes.Value {
	some := func(t tftypes.Type) tftypes.Value {
		if r.IntN(5) == 0 {
			return tftypes.NewValue(t, special)
		}
		return randomValue(r, t, special)
	}
	switch t := typ.(type) {
	case tftypes.List:
		return tftypes.NewValue(t, []tftypes.Value{some(t.ElementType), some(t.ElementType)}[r.IntN(3):])
	case tftypes.Set:
		return tftypes.NewValue(t, []tftypes.Value{some(t.ElementType)}[r.IntN(2):])
	case tftypes.Map:
		return tftypes.NewValue(t, map[string]tftypes.Value{"#": randomValue(r, t.ElementType, special), "a/b\"": randomValue(r, t.ElementType, special)})
	case tftypes.Tuple:
		return tftypes.NewValue(t, []tftypes.Value{some(t.ElementTypes[0]), some(t.ElementTypes[1])})
	case tftypes.Object:
		return tftypes.NewValue(t, map[string]tftypes.Value{"type": some(t.AttributeTypes["type"]), "value": some(t.AttributeTypes["value"])})
	}
	huge, _, _ := big.ParseFloat("123456789012345678901234567890.1", 10, 512, big.ToNearestEven)
	choices := map[string][]any{
		"tftypes.String": {"", "Inf", "é\n\"<"},
		"tftypes.Number": {0, -1, int64(math.MaxInt64), uint64(math.MaxUint64), 0.5, huge, big.NewFloat(math.Inf(-1))},
		"tftypes.Bool":   {true, false},
	}[typ.String()]
	return tftypes.NewValue(typ, choices[r.IntN(len(choices))])
}

// TestValuesSurvive takes plugin-go's codec as the judge.
func TestValuesSurvive(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 2000 {
		typ, special := randomType(r, 3), []any{nil, tftypes.UnknownValue}[i%2]
		want, block := randomValue(r, typ, special), schemaOf(typ)
		if i%4 > 1 {
			block = schemaOf(tftypes.DynamicPseudoType)
		}
		shape := tree.OfSchema(&tfprotov6.Schema{Block: block})
		v, err := tree.Decode(shape, wire(pack(t, block, want)))
		require.NoError(t, err)
		require.True(t, json.Valid(tree.JSON(v)))
		data, err := tree.Encode(shape, v)
		require.NoError(t, err)
		got, err := tfprotov6.DynamicValue{MsgPack: data}.Unmarshal(block.ValueType())
		require.NoError(t, err)
		require.Equal(t, want.String(), member(t, got).String())
	}
}

func member(t *testing.T, v tftypes.Value) tftypes.Value {
	var members map[string]tftypes.Value
	require.NoError(t, v.As(&members))
	return members["a"]
}

func TestDeepValuesAreRefused(t *testing.T) {
	const typ = "\x92\xa9\"dynamic\""
	_, err := tree.Decode(tree.OfSchema(&tfprotov6.Schema{Block: schemaOf(tftypes.DynamicPseudoType)}), wire([]byte("\x81\xa1a"+strings.Repeat(typ, 600)+"\xc0")))
	assert.ErrorContains(t, err, "a: nested more than 500 levels deep")
}

func FuzzDecode(f *testing.F) {
	block, r := schemaOf(tftypes.DynamicPseudoType), rand.New(rand.NewPCG(3, 4))
	for range 20 {
		f.Add(pack(f, block, randomValue(r, randomType(r, 3), tftypes.UnknownValue)))
	}
	shape := tree.OfSchema(&tfprotov6.Schema{Block: block})
	f.Fuzz(func(t *testing.T, data []byte) {
		v, err := tree.Decode(shape, wire(data))
		if err != nil {
			return
		}
		data, err = tree.Encode(shape, v)
		require.NoError(t, err)
		again, err := tree.Decode(shape, wire(data))
		require.NoError(t, err)
		assert.Equal(t, string(tree.JSON(v)), string(tree.JSON(again)))
	})
}

func TestThePartsOfADynamicValueHaveItsFlags(t *testing.T) {
	resource := tree.OfSchema(&tfprotov6.Schema{Block: &tfprotov6.SchemaBlock{Attributes: []*tfprotov6.SchemaAttribute{
		{Name: "status", Type: tftypes.DynamicPseudoType, Computed: true, Sensitive: true},
	}}})
	part := resource.At("/status/a/b")
	assert.True(t, part.Output)
	assert.True(t, part.Sensitive)
}
