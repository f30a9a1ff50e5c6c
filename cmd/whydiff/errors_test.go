package main

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/computekit/computekit/whydiff"
)

const notGiven = "the error does not give both values, but the next plan does"

func read(t *testing.T, name string) string {
	data, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	return string(data)
}

// The files are what Terraform 1.11.4 and OpenTofu 1.11.5 printed for a Framework
// resource whose create returns other values than it was sent.
func TestRealErrors(t *testing.T) {
	r := reports(t, "", "testdata/errors-terraform.txt")[`acme_domain.web["a, b"]`]
	assert.Equal(t, "acme_domain", r.Type)
	assert.Equal(t, map[string]whydiff.Cause{
		"/cpus": "a smaller amount, so a real change", "/running": "the opposite switch, so a real change", "/nets": "a missing item, so a real change",
		"/disks": "order", "/machine": "an alias", "/memory": "unit", "/memory_unit": "unit", "/share": "rounding", "/note": "blanks",
		"/firmware": "a value that no read shows", "/flags": "an empty list that the server omits", "/groups": "an item that the server added",
		"/inputs": "a value that the server added", "/labels/owner": "a value that the server added", "/labels/app~1name": "case",
		"/password": notGiven, "/set": notGiven,
	}, causes(r))
	assert.Equal(t, []string{"dev"}, r.Rules[0].KeyedBy)
}

func TestErrorsAsTheyArePasted(t *testing.T) {
	coloured := read(t, "errors-terraform.txt")
	plain := regexp.MustCompile("\x1b\\[\\d+m").ReplaceAllString(coloured, "")
	bare := regexp.MustCompile("[│╷╵] ?").ReplaceAllString(plain, "")
	second := 0
	prefixed := func(text string, prefix func() string) string {
		return regexp.MustCompile("(?m)^").ReplaceAllStringFunc(text, func(string) string { return prefix() })
	}
	clock := func() string { second++; return "10:57:" + strconv.Itoa(10+second%50) }
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	require.NoError(t, err)
	oem, err := charmap.CodePage437.NewDecoder().String(plain)
	require.NoError(t, err)

	want := call(coloured, "-")
	require.Equal(t, exitDifferent, want.status, want.stderr)
	for name, pasted := range map[string]string{
		"no colour":           plain,
		"no box":              bare,
		"CRLF":                strings.ReplaceAll(coloured, "\n", "\r\n"),
		"UTF-16":              utf16,
		"a Windows code page": oem,
		"lost escapes":        strings.ReplaceAll(coloured, "\x1b", ""),
		"shown escapes":       strings.ReplaceAll(coloured, "\x1b", "␛"),
		"one line":            strings.ReplaceAll(plain, "\n", " "),
		"padded lines":        strings.ReplaceAll(plain, "\n", "    \n"),
		"no-break spaces":     strings.ReplaceAll(plain, " ", "\u00a0"),
		"wrapped narrowly":    regexp.MustCompile(`(\S) (\S)`).ReplaceAllString(bare, "$1\n$2"),
		"a quotation":         prefixed(plain, func() string { return "> " }),
		"in a report":         "It fails: see \"below.\n```\n" + plain + "```\nmain.tf: line 3\n",
		"a CI log":            prefixed(coloured, func() string { return "2026-01-02T" + clock() + ".123Z " }),
		"a wrapper's log":     prefixed(bare, func() string { return clock() + " STDERR tofu: " }),
		"twice":               plain + plain,
		"OpenTofu's -json":    read(t, "errors-tofu.jsonl"),
	} {
		assert.Equal(t, want, call(pasted, "-"), name)
	}
}

// inconsistent is the errors for one resource. Each line is what one of them says.
func inconsistent(lines string) (text string) {
	for line := range strings.Lines(lines) {
		text += "Error: Provider produced inconsistent result after apply\n\nWhen applying changes to x.y, provider \"p\" produced an unexpected new value: " +
			strings.TrimSpace(line) + ".\n\n"
	}
	return text
}

func TestEachWording(t *testing.T) {
	const gone = "the resource was not found after the apply, which no rule cures"
	type found = map[string]whydiff.Cause
	for text, want := range map[string]found{
		`Root object was present, but now absent`:                                 {"": gone},
		`root object was present, but now absent`:                                 {"": gone},
		`Root resource was present, but now absent`:                               {"": gone},
		`.b: was absent, but now present`:                                         {"/b": "a value that the server added"},
		`.b: was present, but now absent`:                                         {"/b": "a value that no read shows"},
		`.b: block count changed from 2 to 1`:                                     {"/b": "a missing item, so a real change"},
		`.b: block set length changed from 1 to 3`:                                {"/b": "an item that the server added"},
		`.b: length changed from 0 to 1`:                                          {"/b": "an item that the server added"},
		`.b: block key "k" has vanished`:                                          {"/b/k": "a value that no read shows"},
		`.b: new block key "k" has appeared`:                                      {"/b/k": "a value that the server added"},
		`.b[2].c: element 0 has vanished`:                                         {"/b/2/c": "a missing item, so a real change"},
		`.b: wrong final value type: string required`:                             {"/b": notGiven},
		`.b: was known, but now unknown`:                                          {"/b": notGiven},
		`.b: was cty.NumberIntVal(N), but now cty.NumberIntVal(M)`:                {"/b": notGiven},
		`.b: was cty.StringVal("cut short`:                                        {"/b": notGiven},
		`.b: was cty.StringVal("a b"), but now cty.StringVal("a b")`:              {"/b": notGiven},
		`.b: was cty.StringVal("bridge"), but now cty.StringVal("user")`:          {"/b": "the server stored another value"},
		`.b: was cty.StringVal("bridge)"), but now cty.StringVal("user)"))`:       {"/b": "the server stored another value"},
		`.b: was cty.NumberIntVal(1.6e+07), but now cty.NumberIntVal(1.5e+07)`:    {"/b": "a smaller amount, so a real change"},
		`.b: was cty.MustParseNumberVal("0.1"), but now cty.NumberFloatVal(0.04)`: {"/b": "a smaller amount, so a real change"},
		`.b: was null, but now cty.ObjectVal(map[string]cty.Value{"a":cty.NullVal(cty.Object(map[string]cty.Type{"x":cty.Bool})), ` +
			`"m":cty.MapValEmpty(cty.String), "s":cty.SetVal([]cty.Value{cty.True})})`: {"/b": "a value that the server added"},
		`.d[0].size: was cty.NumberIntVal(10), but now cty.NumberIntVal(20)
		.d[1].size: was cty.NumberIntVal(20), but now cty.NumberIntVal(10)`: {"/d/0/size": "the server stored another value", "/d/1/size": "a smaller amount, so a real change"},
		`.d[1].dev: was cty.StringVal("b"), but now cty.StringVal("a")
		.d[2].dev: was cty.StringVal("a"), but now cty.StringVal("b")`: {"/d": "order"},
		`.d[0].uuid: was cty.StringVal("b"), but now cty.StringVal("a")
		.d[1].uuid: was cty.StringVal("a"), but now cty.StringVal("b")`: {"/d": "order"},
	} {
		r := reports(t, inconsistent(text), "-")["x.y"]
		assert.Equal(t, want, causes(r), text)
		assert.Empty(t, r.Rules, text)
	}
}

func TestErrorsAndTheirContext(t *testing.T) {
	const fragment = `.a: was cty.StringVal("A"), but now cty.StringVal("a")`
	assert.Contains(t, call(fragment, "-").stdout, "~ /a: case")

	finalPlan := "When expanding the plan for x.z to include new values, provider \"p\" produced an invalid new value for " + fragment + ".\n"
	assert.Equal(t, exitTrouble, call(finalPlan, "-").status)
	assert.Len(t, reports(t, inconsistent(fragment)+finalPlan, "-"), 1)

	secret := call(inconsistent(`.a: was cty.StringVal("SECRET"), but now null`), "-", "-rules", file(t, `[{"path":"/a","sensitive":true}]`))
	assert.Contains(t, secret.stdout, "(sensitive value)")
	assert.NotContains(t, secret.stdout, "SECRET")

	inside := inconsistent(`.doc: was cty.StringVal("{\"n\":1}"), but now cty.StringVal("{\"n\":\"1\"}")`)
	assert.Equal(t, map[string]whydiff.Cause{"/n": "another type"}, causes(reports(t, inside, "-", "-attribute", "doc")["x.y"]))

	for _, past := range []string{".a[99999999999]: was null, but now cty.True", ".a: length changed from 0 to 99999999999999999999", strings.Repeat(".a", 9999) + ": was null, but now cty.True"} {
		assert.Contains(t, call(inconsistent(past), "-").stderr, "limit")
	}
}

func FuzzAnyTextIsExplainedOrRefused(f *testing.F) {
	f.Add(inconsistent(`.a[1]["b"]: was cty.ListVal([]cty.Value{cty.True}), but now null` + "\n.a.b: new element 3 has appeared"))
	f.Add("1 When applying changes to x\n1")
	f.Fuzz(func(t *testing.T, text string) {
		got := call(text, "-")
		assert.Equal(t, got.status == exitTrouble, got.stderr != "")
	})
}
