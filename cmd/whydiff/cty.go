package main

import (
	"encoding/json"
	"errors"
	"go/ast"
	"go/parser"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// ctySource is a value as Terraform prints it, which is the Go source that would
// make it: cty.ListVal([]cty.Value{cty.StringVal("a")}).
type ctySource string

var quotedText = regexp.MustCompile(quoted)

var errNoValue = errors.New("this is not a value as Terraform prints it")

var ctyConstants = map[string]string{
	"null": "null", "cty.NullVal": "null", "cty.UnknownVal": "null", "cty.True": "true", "cty.False": "false",
	"cty.EmptyTupleVal": "[]", "cty.ListValEmpty": "[]", "cty.SetValEmpty": "[]", "cty.EmptyObjectVal": "{}", "cty.MapValEmpty": "{}",
}

func (s ctySource) asJSON() (json.RawMessage, error) {
	// The error may have been pasted inside brackets.
	code := quotedText.ReplaceAllString(string(s), "")
	for range strings.Count(code, ")") - strings.Count(code, "(") {
		s = ctySource(strings.TrimSuffix(string(s), ")"))
	}
	expr, err := parser.ParseExpr(string(s))
	if err != nil {
		return nil, err
	}
	v, err := s.evaluate(expr)
	if err != nil {
		return nil, err
	}
	return json.Marshal(v)
}

func (s ctySource) textOf(node ast.Node) string { return string(s[node.Pos()-1 : node.End()-1]) }

// evaluate returns a value for encoding/json.
func (s ctySource) evaluate(expr ast.Expr) (_ any, err error) {
	name, argument := s.textOf(expr), expr
	if call, ok := expr.(*ast.CallExpr); ok && len(call.Args) == 1 {
		name, argument = s.textOf(call.Fun), call.Args[0]
	}
	container, isContainer := argument.(*ast.CompositeLit)
	switch {
	case ctyConstants[name] != "":
		return json.RawMessage(ctyConstants[name]), nil
	case name == "cty.StringVal":
		return strconv.Unquote(s.textOf(argument))
	case !isContainer: // It is a number. Terraform prints a large one with an exponent.
		number, ok := new(big.Float).SetPrec(512).SetString(strings.Trim(s.textOf(argument), `"`))
		if !ok || number.MantExp(nil) > 512 || number.MantExp(nil) < -512 {
			return nil, errNoValue
		}
		return json.Number(number.Text('f', -1)), nil
	}
	items, members := make([]any, len(container.Elts)), map[string]any{}
	for i, element := range container.Elts {
		if member, ok := element.(*ast.KeyValueExpr); !ok {
			items[i], err = s.evaluate(element)
		} else if name, err = strconv.Unquote(s.textOf(member.Key)); err == nil {
			members[name], err = s.evaluate(member.Value)
		}
		if err != nil {
			return nil, err
		}
	}
	if _, isMap := container.Type.(*ast.MapType); isMap {
		return members, nil
	}
	return items, nil
}
