package tree

import (
	"bytes"
	"errors"
	"strconv"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/computekit/computekit/computeattr"
)

var errMisfit = errors.New("the value does not have the schema's type")

// at puts a step before the path of an error.
func at(step string, err error) error {
	if inner, ok := errors.AsType[*computeattr.Error](err); ok {
		return &computeattr.Error{Path: computeattr.Pointer(step) + inner.Path, Err: inner.Err}
	}
	return &computeattr.Error{Path: computeattr.Pointer(step), Err: err}
}

// Encode writes a value in Terraform's MessagePack format.
func Encode(s *Shape, v *Value) ([]byte, error) {
	var e encoder
	e.Encoder = msgpack.NewEncoder(&e.out)
	err := e.value(s, v)
	return e.out.Bytes(), err
}

type encoder struct {
	*msgpack.Encoder
	out bytes.Buffer
}

func (e *encoder) value(s *Shape, v *Value) error {
	if v == nil && s.Block {
		v = &Value{Kind: s.Kind}
	}
	switch {
	case s.Kind == Unknown && v != nil && v.Type != "":
		return e.dynamic(v)
	case v.Is(Null):
		return e.EncodeNil()
	case v.Kind == Unknown:
		_, err := e.out.Write([]byte{0xd4, 0, 0}) // an extension of any type
		return err
	case v.Kind != s.Kind:
		return errMisfit
	}
	switch v.Kind {
	case Bool:
		return e.EncodeBool(v.Text == "true")
	case List:
		return e.items(s, v)
	case Object:
		return e.members(s, v)
	case Number:
		if n, err := strconv.ParseInt(v.Text, 10, 64); err == nil {
			return e.EncodeInt(n)
		}
	}
	return e.EncodeString(v.Text) // The protocol takes any number as text.
}

func (e *encoder) items(s *Shape, v *Value) error {
	if s.Element == nil && len(s.Tuple) != len(v.Items) {
		return errMisfit
	}
	if err := e.EncodeArrayLen(len(v.Items)); err != nil {
		return err
	}
	for i, item := range v.Items {
		if err := e.value(s.item(i), item); err != nil {
			return at(strconv.Itoa(i), err)
		}
	}
	return nil
}

func (e *encoder) members(s *Shape, v *Value) error {
	names := s.Names
	if s.Fields == nil {
		names = v.names()
	}
	if err := e.EncodeMapLen(len(names)); err != nil {
		return err
	}
	unwritten := len(v.Members)
	for _, name := range names {
		member, has := v.Members[name]
		if has {
			unwritten--
		}
		if err := errors.Join(e.EncodeString(name), e.value(s.Child(name), member)); err != nil {
			return at(name, err)
		}
	}
	if unwritten > 0 {
		return errMisfit
	}
	return nil
}

// dynamic writes a value with its type.
func (e *encoder) dynamic(v *Value) error {
	s, err := parseType(v.Type)
	if err != nil {
		return err
	}
	bare := *v
	bare.Type = ""
	return errors.Join(e.EncodeArrayLen(2), e.EncodeBytes([]byte(v.Type)), e.value(s, &bare))
}
