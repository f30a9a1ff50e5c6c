package xmldoc_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/computekit/computekit/internal/xmldoc"
)

type host struct {
	Name  string `xml:"name"`
	Cores int    `xml:"cores"`
}

const clean = "<host>\n<name>café</name>\n<cores>4</cores>\n</host>\n"

func declared(encoding string) string { return "<?xml version='1.0' encoding='" + encoding + "'?>\n" }

func TestDecode(t *testing.T) {
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		require.NoError(t, err)
		return encoded
	}
	for name, input := range map[string]string{
		"clean":                    clean,
		"byte order mark":          "\ufeff" + declared("UTF-8") + clean,
		"CRLF":                     strings.ReplaceAll(clean, "\n", "\r\n"),
		"UTF-16":                   utf16(unicode.LittleEndian, clean),
		"UTF-16, declared":         utf16(unicode.BigEndian, declared("UTF-16")+clean),
		"UTF-16, declared UTF-8":   utf16(unicode.LittleEndian, declared("UTF-8")+clean),
		"UTF-16, declared Latin-1": utf16(unicode.LittleEndian, declared("ISO-8859-1")+clean),
		"UTF-8, declared UTF-16":   declared("utf-16") + clean,
		"Latin-1":                  declared("ISO-8859-1") + strings.Replace(clean, "é", "\xe9", 1),
		"ASCII":                    declared("US-ASCII") + strings.Replace(clean, "é", "&#233;", 1),
		"comments and prompts":     "$ virsh dump\n<!-- saved -->\n" + clean + "<!-- end -->\n$ ",
	} {
		var got host
		require.NoError(t, xmldoc.Decode([]byte(input), "host", &got), name)
		assert.Equal(t, host{"café", 4}, got, name)
	}
}

func TestDecodeNamesTheCause(t *testing.T) {
	for _, test := range []struct{ input, want string }{
		{"", "the input is empty; want a <host> document"},
		{"\ufeff \r\n", "the input is empty"},
		{`{"password": "hunter2"}`, "the input is not XML: it has no <host> element"},
		{"error: no <socket> & no daemon\r\nerror: more", `an error message, not XML: "error: no <socket> & no daemon"`},
		{"<\x00h\x00o\x00", "UTF-16 without a byte order mark"},
		{"<guest/>", "the document is <guest>, not <host>"},
		{"<ho", "truncated"},
		{"<host>\n<name>ca", "line 2: the document is truncated"},
		{"<host>\n</guest>", "line 2: invalid XML"},
		{"<host>\n<name>\xe9</name></host>", "line 2: invalid XML: invalid UTF-8"},
		{"<host>\n<cores>four</cores></host>", `line 2: "four" is not a number`},
		{clean + clean, "line 5: a second document"},
		{clean + "a && b", "remove the text after </host>"},
		{"a && b\n" + clean, "does not start with a <host> document"},
		{declared("klingon") + clean, "unknown encoding"},
		{strings.Repeat(" ", xmldoc.MaxSize+1), "limit of 16 MiB"},
	} {
		err := xmldoc.Decode([]byte(test.input), "host", &host{})
		require.ErrorContains(t, err, test.want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
