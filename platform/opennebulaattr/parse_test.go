package opennebulaattr_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/opennebulaattr"
)

var templates = map[string]string{
	"":                                       `{}`,
	"a=1 b = 'x' # c\n# d":                   `{"A":"1","B":"'x'"}`,
	"A=\nB=\"\"\nC=[]\nD=":                   `{"A":"","B":"","C":{},"D":""}`,
	`A="say \"hi\", \\n [#]=<"`:              `{"A":"say \"hi\", \\\\n [#]=<"}`,
	"A=\"two\nlines\"":                       `{"A":"two\nlines"}`,
	"X=[\n a=1, # why\n A=2 ,\n b=\"\"\n]":   `{"X":{"A":"1","B":""}}`,
	"L=a NIC=[IP=1] l=b":                     `{"L":["a","b"],"NIC":[{"IP":"1"}]}`,
	"CPU_MODEL=[MODEL=a]CPU_MODEL=[MODEL=b]": `{"CPU_MODEL":{"MODEL":"a"}}`,
	"\n<TEMPLATE>\n <a>x &lt; y</a>\n <DISK><SIZE><![CDATA[ 1]]></SIZE></DISK>\n <CPU_MODEL/>\n</TEMPLATE>": `{"A":"x < y","DISK":[{"SIZE":" 1"}],"CPU_MODEL":{}}`,
	"<VM><ID>7</ID><NAME>web</NAME><USER_TEMPLATE><CPU>9</CPU><ROLE>db</ROLE></USER_TEMPLATE><TEMPLATE><CPU>1</CPU></TEMPLATE>" +
		"<HISTORY_RECORDS><HISTORY><SEQ>0</SEQ></HISTORY></HISTORY_RECORDS></VM>": `{"NAME":"web","CPU":"1","ROLE":"db"}`,
	"<VM><BACKUPS><BACKUP_CONFIG><MODE>FULL</MODE></BACKUP_CONFIG><BACKUP_IDS><ID>1</ID></BACKUP_IDS></BACKUPS></VM>":              `{"BACKUP_CONFIG":{"MODE":"FULL"}}`,
	"<VM><USER_TEMPLATE><OS><BOOT>a</BOOT></OS><DISK><A/></DISK><VCPU>2</VCPU><MEMORY_SLOTS>0</MEMORY_SLOTS></USER_TEMPLATE></VM>": `{"MEMORY_SLOTS":"0"}`,
	"<VM><NAME>web</NAME><BACKUPS><BACKUP_CONFIG/></BACKUPS></VM>":                                                                 `{"NAME":"web"}`,
	"<VMTEMPLATE><TEMPLATE><NIC><IP>1</IP></NIC><NIC><IP>2</IP></NIC></TEMPLATE></VMTEMPLATE>":                                     `{"NIC":[{"IP":"1"},{"IP":"2"}]}`,
}

func TestParseHoweverSaved(t *testing.T) {
	for template, want := range templates {
		wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(template)
		require.NoError(t, err)
		for _, saved := range []string{template, "\ufeff" + template, strings.ReplaceAll(template, "\n", "\r\n"), wide} {
			assert.Equal(t, want, parse(t, saved).String(), "%q", saved)
		}
	}
}

var malformed = map[string]string{
	"A=1\nB=my hunter2": "line 2, column 13: /B: expected =",
	"A=hunter2,b":       "needs double quotes",
	`A="hunter2\"`:      "never closed",
	"A=[B=hunter2,]":    "comma cannot come before ]",
	"A=[B=hunter2":      "/A: the section is never closed",
	"A=[B=1 C=hunter2]": "expected , or ]",
	"A=[B=[C=hunter2]]": "cannot nest",
	"A=[B=\n]":          "expected a value",
	`A="hunter2]]>"`:    "holds ]]>",
	"A=hunter2\xff":     "line 1, column 10: invalid UTF-8",
	"A=hunter2\x00":     "control character",
	"A-B=1":             "expected =",
	`{"CPU":1}`:         "this is JSON",
	"[one.vm.info] Error getting virtual machine [5].": "the API's error message",
	"<TEMPLATE><A>pa&hunter2</A></TEMPLATE>":           "line 1",
	"<TEMPLATE><A>pa<hunter2></A></TEMPLATE>":          "line 1",
	"<HOST/>":                                 "the document is <HOST>",
	"<TEMPLATE><A>hunter2":                    "truncated",
	"<TEMPLATE><a-b/></TEMPLATE>":             "expected a name",
	"<TEMPLATE><A><B><C/></B></A></TEMPLATE>": "/A/B: a section holds only text",
}

func TestParseRefuses(t *testing.T) {
	for template, want := range malformed {
		_, err := opennebulaattr.Parse([]byte(template))
		if assert.ErrorContains(t, err, want, template) {
			assert.NotContains(t, strings.ToLower(err.Error()), "hunter2")
		}
	}
	_, err := opennebulaattr.Parse(make([]byte, 16<<20+1))
	assert.ErrorContains(t, err, "limit of 16 MiB")
}

func TestParseStopsAtANestedSection(t *testing.T) {
	deep := []byte("<TEMPLATE>" + strings.Repeat("<A>", 2000) + strings.Repeat("</A>", 2000) + "</TEMPLATE>")
	_, err := opennebulaattr.Parse(deep)
	assert.ErrorContains(t, err, "/A/A: a section holds only text")
}

func TestFormat(t *testing.T) {
	doc := computeattr.MustParse(`{"vcpu":2.0,"a":null,"features":{"acpi":true},"disk":{"0":{"size":1e3},"1":{}},"s":"\"a\\\",]<"}`)
	text, err := opennebulaattr.Format(doc)
	require.NoError(t, err)
	assert.Equal(t, "VCPU=\"2\"\nFEATURES=[ACPI=\"YES\"]\nDISK=[SIZE=\"1000\"]\nDISK=[]\n"+`S="\"a\\",]<"`+"\n", text)
}

func TestFormatOrdersItemsByPosition(t *testing.T) {
	text, err := opennebulaattr.Format(computeattr.MustParse(`{"NIC":{"1":{"A":"a"},"10":{"A":"c"},"2":{"A":"b"}}}`))
	require.NoError(t, err)
	assert.Equal(t, "NIC=[A=\"a\"]\nNIC=[A=\"b\"]\nNIC=[A=\"c\"]\n", text)
}

func TestFormatSpellsSwitches(t *testing.T) {
	text, err := opennebulaattr.Format(computeattr.MustParse(
		`{"submit_on_hold":"true","features":{"acpi":"true","pae":"0","iothreads":"1"},"disk":[{"readonly":1}],"user_inputs":{"pw":"M|password"},"context":{"password":"$PW"}}`))
	require.NoError(t, err)
	assert.Equal(t, `SUBMIT_ON_HOLD="YES"
FEATURES=[ACPI="YES",PAE="NO",IOTHREADS="1"]
DISK=[READONLY="YES"]
USER_INPUTS=[PW="M|password"]
CONTEXT=[PASSWORD="$PW"]
`, text)
}

func TestFormatRefuses(t *testing.T) {
	for doc, want := range map[string]string{
		`{"A":{"B":"x]]>y"}}`:                "/A/B: OpenNebula cannot store a value that holds ]]>",
		`{"A":"x\r\n"}`:                      "carriage return",
		`{"A":"\u0000"}`:                     "control character",
		`{"CONTEXT":{"PASSWORD":"pa$word"}}`: "/CONTEXT/PASSWORD: OpenNebula takes $",
		`{"A=1 B":"x"}`:                      "expected a name",
		`{"A":{"><":"x"}}`:                   "expected a name",
		`{"a":"1","A":"2"}`:                  "twice",
		`{"A":[{"B":["x"]}]}`:                "/A/0/B: a section holds only text",
		`{"A":{"B":{"C":""}}}`:               "/A/B: a section holds only text",
	} {
		for _, format := range []func(computeattr.Blob) (string, error){opennebulaattr.Format, opennebulaattr.FormatXML} {
			_, err := format(computeattr.MustParse(doc))
			assert.ErrorContains(t, err, want, doc)
		}
	}
	_, err := opennebulaattr.Format(computeattr.MustParse(`{"A":"C:\\"}`))
	assert.ErrorContains(t, err, "ends in a backslash")
}

func TestFormatChecksVariables(t *testing.T) {
	format := func(key, text string) error {
		doc, err := computeattr.From(map[string]any{"db": "shop", "owner": map[string]string{"team": "a"}, "context": map[string]string{key: text}})
		require.NoError(t, err)
		_, err = opennebulaattr.Format(doc)
		return err
	}
	for _, text := range []string{"$NAME.lan", "$DB$VMID\n", `\$1`, "$USER[SSH_PUBLIC_KEY]", `$NIC[IP, NETWORK="a b"]/24`, "$UNAME and $GID"} {
		assert.NoError(t, format("start_script", text), text)
	}
	assert.NoError(t, format("host", "$db"))
	for _, text := range []string{"$HOME", "${DB}", "$(date)", "$1", "$$", "5$", `\\$F`, "$name", "$LIST[0]", "$OWNER", "$OWNER[TEAM]"} {
		assert.ErrorContains(t, format("start_script", text), "/context/start_script: OpenNebula takes $", text)
	}
	for _, text := range []string{"$NAME\nls", "$NAME,b", "$DB = 1", "[ $DB ]", "$DB[", `$DB\$F`} {
		assert.ErrorContains(t, format("start_script", text), "cannot read a variable that is followed by", text)
	}
}

// FuzzTemplate uses its input both as a template and as one value.
func FuzzTemplate(f *testing.F) {
	for _, seeds := range []map[string]string{templates, malformed} {
		for template := range seeds {
			f.Add(template)
		}
	}
	f.Add(`\",X="]]`)
	f.Add(`C:\`)
	f.Fuzz(func(t *testing.T, input string) {
		if doc, err := opennebulaattr.Parse([]byte(input)); err == nil {
			readsBack(t, doc)
		}
		if doc, err := computeattr.From(map[string]any{"A": input, "B": map[string]string{"C": input, "D": "d"}}); err == nil {
			readsBack(t, doc)
		}
	})
}

func readsBack(t *testing.T, doc computeattr.Blob) {
	if text, err := opennebulaattr.Format(doc); err == nil {
		require.True(t, doc.Equal(parse(t, text)), text)
	}
	// XML cannot tell an empty section from an empty text.
	if xml, err := opennebulaattr.FormatXML(doc); err == nil && !strings.Contains(doc.String(), "{}") {
		require.True(t, doc.Equal(parse(t, xml)), xml)
	}
}
