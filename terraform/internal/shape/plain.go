package shape

import (
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Plain converts a value into the strings, bools, float64s, slices and maps that
// encoding/json and SDKv2 take. A null number becomes nullNumber, and any other
// null becomes nil. An unknown value becomes an empty list.
func Plain(value tftypes.Value, nullNumber any) (any, error) {
	switch typ := value.Type(); {
	case !value.IsKnown():
		return []any{}, nil
	case value.IsNull() && typ.Is(tftypes.Number):
		return nullNumber, nil
	case value.IsNull():
		return nil, nil
	case typ.Is(tftypes.String):
		return as[string](value)
	case typ.Is(tftypes.Bool):
		return as[bool](value)
	case typ.Is(tftypes.Number):
		number, err := as[big.Float](value)
		nearest, _ := number.Float64()
		return nearest, err
	case typ.Is(tftypes.List{}):
		items, err := as[[]tftypes.Value](value)
		out := make([]any, len(items))
		for i, item := range items {
			if out[i], err = Plain(item, nullNumber); err != nil {
				break
			}
		}
		return out, err
	default:
		members, err := as[map[string]tftypes.Value](value)
		out := make(map[string]any, len(members))
		for name, member := range members {
			if out[name], err = Plain(member, nullNumber); err != nil {
				break
			}
		}
		return out, err
	}
}

func as[T any](value tftypes.Value) (T, error) {
	var out T
	err := value.As(&out)
	return out, err
}
