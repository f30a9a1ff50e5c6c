package tree

import (
	"bytes"
	"errors"
	"fmt"
	"math/big"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
	"golang.org/x/text/unicode/norm"
)

const maxDepth = 500 // The planner takes 512 levels.

var errTooDeep = fmt.Errorf("nested more than %d levels deep", maxDepth)

// Decode reads a value in Terraform's MessagePack format.
func Decode(s *Shape, data []byte) (*Value, error) {
	d := decoder{Decoder: msgpack.NewDecoder(bytes.NewReader(data))}
	return d.value(s, 0)
}

type decoder struct {
	*msgpack.Decoder
	key []byte
}

func (d *decoder) value(s *Shape, depth int) (*Value, error) {
	code, err := d.PeekCode()
	switch {
	case err != nil:
		return nil, err
	case depth > maxDepth:
		return nil, errTooDeep
	case code == msgpcode.Nil:
		return nil, d.DecodeNil()
	case msgpcode.IsExt(code):
		return &Value{Kind: Unknown}, d.Skip()
	}
	v := &Value{Kind: s.Kind}
	switch s.Kind {
	case String:
		v.Text, err = d.DecodeString()
		v.Text = norm.NFC.String(v.Text) // Terraform does the same to all that it gets.
	case Bool:
		var b bool
		b, err = d.DecodeBool()
		v.Text = strconv.FormatBool(b)
	case Number:
		v.Text, err = d.number()
	case List:
		err = d.items(s, v, depth)
	case Object:
		err = d.members(s, v, depth)
	default:
		return d.dynamic(depth)
	}
	return v, err
}

// number gives equal numbers the same text, whichever way they came.
func (d *decoder) number() (string, error) {
	n, err := d.DecodeInterfaceLoose()
	switch n := n.(type) {
	case int64:
		return strconv.FormatInt(n, 10), nil
	case uint64:
		return strconv.FormatUint(n, 10), nil
	case float64:
		return strconv.FormatFloat(n, 'f', -1, 64), nil
	case string:
		if exact, _, err := big.ParseFloat(n, 10, 512, big.ToNearestEven); err == nil {
			return exact.Text('f', -1), nil
		}
	}
	return "", errors.Join(errors.New("not a number"), err)
}

func (d *decoder) items(s *Shape, v *Value, depth int) error {
	n, err := d.DecodeArrayLen()
	if err != nil {
		return err
	}
	for i := range n {
		item, err := d.value(s.item(i), depth+1)
		if err != nil {
			return at(strconv.Itoa(i), err)
		}
		v.Items = append(v.Items, orNull(item))
	}
	return nil
}

func (d *decoder) members(s *Shape, v *Value, depth int) error {
	n, err := d.DecodeMapLen()
	if err != nil {
		return err
	}
	v.Members = map[string]*Value{}
	for range n {
		// Decoding into one buffer spares a null attribute any allocation.
		if err := d.Decode(&d.key); err != nil {
			return err
		}
		if code, _ := d.PeekCode(); code == msgpcode.Nil && s.Fields != nil {
			_ = d.DecodeNil() // It was just seen.
			continue
		}
		name := string(d.key)
		child := s.Child(name)
		if child == nil {
			return at(name, errors.New("not in the schema"))
		}
		member, err := d.value(child, depth+1)
		if err != nil {
			return at(name, err)
		}
		v.Members[name] = orNull(member)
	}
	return nil
}

func (d *decoder) dynamic(depth int) (*Value, error) {
	if n, err := d.DecodeArrayLen(); n != 2 {
		return nil, errors.Join(errors.New("not a type and a value"), err)
	}
	text, err := d.DecodeString()
	if err != nil {
		return nil, err
	}
	s, err := parseType(text)
	if err != nil {
		return nil, err
	}
	v, err := d.value(s, depth+1)
	v = orNull(v)
	v.Type = text
	return v, err
}

func parseType(text string) (*Shape, error) {
	t, err := tftypes.ParseJSONType([]byte(text)) //nolint:staticcheck // There is no other reader of the protocol's types.
	return ofType(t), err
}

func orNull(v *Value) *Value {
	if v == nil {
		return &Value{Kind: Null}
	}
	return v
}
