package computeattr_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/computekit/computekit/computeattr"
)

func TestParseAsSaved(t *testing.T) {
	const typed, want = "{\n  \"z\" : [1.50, true],\n\t\"a\": \"é \\\" \\\\\"\n}\n", `{"z":[1.50,true],"a":"é \" \\"}`
	saved := map[string]string{"clean": typed, "BOM": "\uFEFF" + typed, "CRLF": strings.ReplaceAll(typed, "\n", "\r\n")}
	for name, order := range map[string]unicode.Endianness{"UTF-16LE": unicode.LittleEndian, "UTF-16BE": unicode.BigEndian} {
		var err error
		saved[name], err = unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(typed)
		require.NoError(t, err)
	}
	for name, text := range saved {
		data := []byte(text)
		parsed, err := computeattr.Parse(data)
		require.NoError(t, err, name)
		clear(data)
		assert.Equal(t, want, parsed.String(), name)
	}
	for _, text := range []string{"", " \r\n", "null", "\uFEFF", "{ }"} {
		assert.Equal(t, "{}", blob(text).String())
	}
}

func TestParseErrors(t *testing.T) {
	deep := strings.Repeat(`{"a":`, 513) + "1" + strings.Repeat("}", 513)
	for text, want := range map[string]string{
		"{\n \"é\": hunter2}":           "line 2, column 7: invalid JSON: unexpected character at start of value",
		`{"a":"hunter2`:                 "line 1, column 14: invalid JSON: unexpected end of text",
		`{"a":1`:                        "line 1, column 7: invalid JSON: unexpected end of text",
		`{"a":"\hunter2"}`:              `line 1, column 7: invalid JSON: invalid escape sequence (a backslash is written \\)`,
		"{\"a\":\"hunter2\xff\"}":       "line 1, column 14: invalid UTF-8: save the text as UTF-8",
		"{\"o\":{\"a\":1,\r\n\"a\":2}}": "line 2, column 1: /o/a: duplicate key",
		`{"a":1,"\u0061":2}`:            "line 1, column 8: /a: duplicate key",
		"```json\n{}\n```":              "line 1, column 1: invalid JSON: a backquote; remove the Markdown fence",
		`{"a":NaN}`:                     "line 1, column 6: invalid JSON: a number must be finite",
		`{"a":1,}`:                      "line 1, column 7: invalid JSON: trailing comma",
		`{'a':1}`:                       "line 1, column 2: invalid JSON: a string needs straight double quotes",
		"// note\n{}":                   "line 1, column 1: invalid JSON: comments are not allowed",
		"{}\n{}":                        "line 2, column 1: invalid JSON: more text after the end of the document",
		"\n[1]":                         "line 2, column 1: the top level must be a JSON object, not a JSON array",
		`"hunter2"`:                     "line 1, column 1: the top level must be a JSON object, not a JSON string",
		deep:                            "line 1, column 2561: nesting is deeper than the limit of 512 levels",
		strings.Repeat("[", 20000):      "line 1, column 513: nesting is deeper than the limit of 512 levels",
	} {
		_, err := computeattr.Parse([]byte(text))
		var fault *computeattr.Error
		require.ErrorAs(t, err, &fault, want)
		assert.EqualError(t, err, want)
	}
	_, err := computeattr.Parse([]byte(deep[5 : len(deep)-1]))
	require.NoError(t, err)
	_, err = computeattr.Parse(make([]byte, 64<<20+1))
	assert.ErrorContains(t, err, "limit of 64 MiB")
}

func TestBlobEqual(t *testing.T) {
	a := blob(`{"a":[1,{"b":"é"}],"c":null,"d":100}`)
	assert.Empty(t, cmp.Diff(a, blob(`{"d":1e2,"a":[1.0,{"b":"\u00e9"}]}`)))
	for _, other := range []string{`{"a":[1,{"b":"é"}]}`, `{"a":[{"b":"é"},1],"d":100}`, `{"a":[1,{"b":"é"}],"d":"100"}`, `{"a":[1,{"b":"é"},null],"d":100}`} {
		assert.False(t, a.Equal(blob(other)), other)
		assert.False(t, blob(other).Equal(a), other)
	}
	assert.True(t, computeattr.Blob{}.Equal(blob(`{"a":null}`)))
}

func TestBlobInStruct(t *testing.T) {
	var host struct {
		Attributes, Unset computeattr.Blob
	}
	require.NoError(t, json.Unmarshal([]byte(`{"Attributes": {"z": 9007199254740993, "a": 1}}`), &host))
	made, err := computeattr.From(host)
	require.NoError(t, err)
	assert.Equal(t, `{"Attributes":{"z":9007199254740993,"a":1},"Unset":{}}`, made.String())

	_, err = computeattr.From([]int{1})
	require.ErrorContains(t, err, "must be a JSON object")
	_, err = computeattr.From(map[string]func(){"f": nil})
	assert.ErrorContains(t, err, "unsupported type")
}

func TestGet(t *testing.T) {
	b := blob(`{"a/b":{"~":[7,null,"x\n"]},"n":null,"":true}`)
	for pointer, want := range map[string]string{"/a~1b/~0/0": "7", "/a~1b/~0/1": "null", "/a~1b/~0/2": "x\n", "/": "true"} {
		value, ok := b.Get(pointer)
		assert.True(t, ok, pointer)
		assert.Equal(t, want, value.Text())
	}
	for _, pointer := range []string{"/n", "/x/y", "a", "/a~1b/~", "/a~1b/~0/01", "/a~1b/~0/-1", "/a~1b/~0/3", "/a~1b/~0/0/0"} {
		value, ok := b.Get(pointer)
		assert.False(t, ok, pointer)
		assert.Equal(t, computeattr.Absent, value.Kind())
	}
}

func TestKinds(t *testing.T) {
	list, _ := blob(`{"v":[null,true,1,"s",[],{}]}`).Get("/v")
	want := []computeattr.Kind{computeattr.Null, computeattr.Bool, computeattr.Number, computeattr.String, computeattr.Array, computeattr.Object}
	var kinds []computeattr.Kind
	for _, item := range list.Items() {
		kinds = append(kinds, item.Kind())
	}
	assert.Equal(t, want, kinds)
	assert.Equal(t, "[null boolean number string array object]", fmt.Sprintf("%v", kinds))
}

func TestWithAndWithout(t *testing.T) {
	const original = `{"a":1.0,"n":null,"v":[1,2]}`
	b := blob(original)
	for pointer, want := range map[string]string{
		"/a": `{"a":"<","n":null,"v":[1,2]}`, "/n/x": `{"a":1.0,"n":{"x":"<"},"v":[1,2]}`,
		"/v/-": `{"a":1.0,"n":null,"v":[1,2,"<"]}`, `/"/y`: `{"a":1.0,"n":null,"v":[1,2],"\"":{"y":"<"}}`,
	} {
		edited, err := b.With(pointer, "<")
		require.NoError(t, err)
		assert.Equal(t, want, edited.String())
	}
	for _, pointer := range []string{"", "a", "/a/b", "/v/5", "/\xff", strings.Repeat("/x", 513)} {
		_, err := b.With(pointer, 1)
		var fault *computeattr.Error
		require.ErrorAs(t, err, &fault, pointer)
	}
	for pointer, want := range map[string]string{
		"/a": `{"n":null,"v":[1,2]}`, "/n": `{"a":1.0,"v":[1,2]}`, "/v/0": `{"a":1.0,"n":null,"v":[2]}`, "/x/y": original,
	} {
		edited, err := b.Without(pointer)
		require.NoError(t, err)
		assert.Equal(t, want, edited.String())
	}
	assert.Equal(t, original, b.String())
}

func TestOverlay(t *testing.T) {
	merged, err := computeattr.Overlay(
		blob(`{"z":true,"n":4,"s":"x","l":[1],"keep":1,"o":{"b":1,"a":1},"toObject":"none","toScalar":{"a":1},"e":{"a":1},"back":{"a":1}}`),
		computeattr.Blob{},
		blob(`{"z":false,"n":0,"s":"","l":[],"keep":null,"o":{"c":{},"a":9007199254740993},"toObject":{"a":1},"toScalar":0,"e":{},"back":1}`),
		blob(`{"new":1e2,"back":{"b":1}}`))
	require.NoError(t, err)
	assert.Equal(t, `{"z":false,"n":0,"s":"","l":[],"keep":1,"o":{"b":1,"a":9007199254740993,"c":{}},"toObject":{"a":1},"toScalar":0,"e":{"a":1},"back":{"b":1},"new":1e2}`, merged.String())
}

// FuzzParse holds the index to encoding/json's reading of the same text.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{`{"a":[1,{"b":"\\\""}],"":null}`, "{ \"a\" :\r\n1e5 , \"b\":[ ] }", `{"a":1,"a":2}`, "\xff\xfe{\x00}\x00", `[1`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		parsed, err := computeattr.Parse(data)
		if err != nil {
			var fault *computeattr.Error
			require.ErrorAs(t, err, &fault)
			require.Positive(t, fault.Line)
			return
		}
		var compact bytes.Buffer
		if utf8.Valid(data) && json.Compact(&compact, data) == nil && compact.String() != "null" {
			require.Equal(t, compact.String(), parsed.String())
		}
		root, _ := parsed.Get("")
		requireSameTree(t, root, decode(t, parsed.String()))
		overlaid, err := computeattr.Overlay(parsed, parsed)
		require.NoError(t, err)
		require.True(t, overlaid.Equal(parsed))
	})
}

func requireSameTree(t *testing.T, value computeattr.Value, want any) {
	switch want := want.(type) {
	case object:
		for key, member := range value.Members() {
			requireSameTree(t, member, want[key])
			want[key] = nil
		}
		for _, member := range want {
			require.Nil(t, member)
		}
	case []any:
		count := 0
		for i, item := range value.Items() {
			requireSameTree(t, item, want[i])
			count++
		}
		require.Len(t, want, count)
	case string:
		require.Equal(t, want, value.Text())
	default:
		require.Equal(t, want, decode(t, value.String()))
	}
}
