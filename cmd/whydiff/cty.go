package main

import (
	"encoding/json"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// Terraform prints a value as the Go source that would make it, such as
// cty.ListVal([]cty.Value{cty.StringVal("a")}). Each piece of that has a piece of JSON.
var ctyPiece = regexp.MustCompile(`^\s*(?:` +
	`cty\.(?:StringVal|NumberIntVal|NumberFloatVal|MustParseNumberVal)\((` + quoted + `|-?[\d.]+(?:e[-+]\d\d?)?)\)` +
	`|cty\.\w+Val\((?:\[\]|map\[string\])cty\.Value\{|\}\)|,|` + quoted + `:|cty\.\w+|null)`)

var ctyWords = map[string]string{
	"null": "null", "cty.True": "true", "cty.False": "false", "cty.EmptyTupleVal": "[]", "cty.EmptyObjectVal": "{}",
	// These are followed by a type in brackets.
	"cty.NullVal": "null", "cty.UnknownVal": "null", "cty.ListValEmpty": "[]", "cty.SetValEmpty": "[]", "cty.MapValEmpty": "{}",
}

// cutValue returns the value at the start of a text as JSON, or nil, and the text after it.
func cutValue(text string) (value json.RawMessage, rest string) {
	var closers []byte
	for len(value) == 0 || len(closers) > 0 {
		found := ctyPiece.FindStringSubmatch(text)
		if found == nil {
			return nil, ""
		}
		piece, literal := strings.TrimSpace(found[0]), found[1]
		switch text = text[len(found[0]):]; {
		case strings.HasPrefix(piece, "cty.StringVal("):
			value = append(value, stringAsJSON(literal)...)
		case literal != "": // Terraform prints a large number with an exponent.
			number, ok := new(big.Float).SetPrec(512).SetString(strings.Trim(literal, `"`))
			if !ok || number.MantExp(nil) > 512 || number.MantExp(nil) < -512 {
				return nil, ""
			}
			value = number.Append(value, 'f', -1)
		case strings.HasSuffix(piece, "]cty.Value{") && strings.Contains(piece, "map"):
			value, closers = append(value, '{'), append(closers, '}')
		case strings.HasSuffix(piece, "]cty.Value{"):
			value, closers = append(value, '['), append(closers, ']')
		case piece == "})" && len(closers) > 0:
			value, closers = append(value, closers[len(closers)-1]), closers[:len(closers)-1]
		case strings.HasSuffix(piece, ":"):
			value = append(value, stringAsJSON(strings.TrimSuffix(piece, ":"))+":"...)
		case piece == ",":
			value = append(value, ',')
		case ctyWords[piece] != "":
			value, text = append(value, ctyWords[piece]...), afterBrackets(text)
		default:
			return nil, ""
		}
	}
	if !json.Valid(value) {
		return nil, ""
	}
	return value, text
}

// stringAsJSON returns "" for a malformed Go string.
func stringAsJSON(literal string) string {
	text, err := strconv.Unquote(literal)
	if err != nil {
		return ""
	}
	encoded, _ := json.Marshal(text) // A string always encodes.
	return string(encoded)
}

// afterBrackets skips the bracketed text at the start, if there is any.
func afterBrackets(text string) string {
	depth := 0
	for i, c := range text {
		switch {
		case c == '(':
			depth++
		case depth == 0:
			return text[i:]
		case c == ')':
			depth--
		}
	}
	return ""
}
