package tree

import (
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// JSON writes v without its null attributes and its types. An unknown value is null.
func JSON(v *Value) []byte { return appendJSON(nil, v) }

func appendJSON(out []byte, v *Value) []byte {
	switch {
	case v.Is(Null) || v.Is(Unknown):
		return append(out, "null"...)
	case v.Kind == List:
		out = append(out, '[')
		for _, item := range v.Items {
			out = appendJSON(comma(out), item)
		}
		return append(out, ']')
	case v.Kind == Object:
		out = append(out, '{')
		for _, name := range v.names() {
			out = appendJSON(append(quote(comma(out), name), ':'), v.Members[name])
		}
		return append(out, '}')
	case v.Kind == String || strings.HasSuffix(v.Text, "Inf"):
		return quote(out, v.Text)
	}
	return append(out, v.Text...)
}

func comma(out []byte) []byte {
	if last := out[len(out)-1]; last == '[' || last == '{' {
		return out
	}
	return append(out, ',')
}

func quote(out []byte, text string) []byte {
	out, _ = jsontext.AppendQuote(out, text) // Bad UTF-8 becomes U+FFFD, as it does in Terraform's state.
	return out
}
