package tree

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/maphash"
	"math/big"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
	"golang.org/x/text/unicode/norm"
)

const maxDepth = 500 // The planner takes 512 levels.

// Decode reads a resource's value. The result keeps a hold on the message's bytes.
func Decode(s *Shape, message *tfprotov6.DynamicValue) (*Value, error) {
	if message == nil || len(message.MsgPack)+len(message.JSON) == 0 {
		return nil, nil
	}
	if len(message.MsgPack) == 0 { // The protocol allows JSON too, though neither SDK writes it.
		parsed, err := message.Unmarshal(s.valueType)
		if message = new(tfprotov6.DynamicValue); err == nil {
			*message, err = tfprotov6.NewDynamicValue(s.valueType, parsed)
		}
		if err != nil {
			return nil, err
		}
	}
	unread := bytes.NewReader(message.MsgPack)
	return decoder{msgpack.NewDecoder(unread), message.MsgPack, unread}.value(s, 0)
}

type decoder struct {
	*msgpack.Decoder
	data   []byte
	unread *bytes.Reader
}

func (d decoder) offset() int { return len(d.data) - d.unread.Len() }

func (d decoder) value(s *Shape, depth int) (*Value, error) {
	code, err := d.PeekCode()
	if err != nil || code == msgpcode.Nil {
		return nil, d.DecodeNil()
	}
	v, start := &Value{Kind: s.Kind}, d.offset()
	switch {
	case depth > maxDepth:
		err = fmt.Errorf("nested more than %d levels deep", maxDepth)
	case msgpcode.IsExt(code):
		v.Kind, err = Unknown, d.Skip()
	case s.Kind == Unknown:
		err = d.dynamic(v, depth)
	case s.Kind == List:
		v.Items, err = d.items(s, depth)
	case s.Kind == Object:
		v.Members, err = d.members(s, depth)
	default:
		v.Text, err = d.scalar(s.Kind)
	}
	if err != nil {
		return nil, err
	}
	v.wire = d.data[start:d.offset()]
	return v, nil
}

// scalar gives equal values the same text, whichever way they came.
func (d decoder) scalar(kind Kind) (string, error) {
	switch kind {
	case String:
		text, err := d.DecodeString()
		return norm.NFC.String(text), err // Terraform does the same to all that it gets.
	case Bool:
		isTrue, err := d.DecodeBool()
		return strconv.FormatBool(isTrue), err
	}
	n, err := d.DecodeInterfaceLoose()
	switch n := n.(type) {
	case int64, uint64:
		return fmt.Sprint(n), nil
	case float64:
		return strconv.FormatFloat(n, 'f', -1, 64), nil
	case string:
		if exact, _, err := big.ParseFloat(n, 10, 512, big.ToNearestEven); err == nil {
			return exact.Text('f', -1), nil
		}
	}
	return "", cmp.Or(err, errors.New("not a number"))
}

func (d decoder) items(s *Shape, depth int) (items []*Value, _ error) {
	n, err := d.DecodeArrayLen()
	for i := range n {
		shape := s.Child("")
		if i < len(s.tuple) {
			shape = s.tuple[i]
		}
		item, err := d.value(shape, depth+1)
		if err != nil {
			return nil, fmt.Errorf("item %d: %w", i, err)
		}
		items = append(items, item.orNull())
	}
	return items, err
}

func (d decoder) members(s *Shape, depth int) (map[string]*Value, error) {
	members := make(map[string]*Value, len(s.Fields))
	n, err := d.DecodeMapLen()
	for range n {
		name, err := d.DecodeString()
		if err != nil || s.Child(name) == nil {
			return nil, cmp.Or(err, fmt.Errorf("%s: not in the schema", name))
		}
		if member, err := d.value(s.Child(name), depth+1); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		} else if member != nil || s.Fields == nil {
			members[name] = member.orNull()
		}
	}
	return members, err
}

// dynamic reads a type and a value of that type into v.
func (d decoder) dynamic(v *Value, depth int) error {
	n, _ := d.DecodeArrayLen()
	text, _ := d.DecodeString()
	t, err := tftypes.ParseJSONType([]byte(text)) //nolint:staticcheck // There is no other reader of the protocol's types.
	if n != 2 || err != nil {
		return errors.New("not a type and a value")
	}
	inner, err := d.value(ofType(t), depth+1)
	*v = *inner.orNull()
	v.sum = inner.Sum() + maphash.String(seed, text) // To Terraform, another type is another value.
	return err
}
