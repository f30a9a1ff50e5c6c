package whydiff_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/whydiff"
)

func explain(t *testing.T, config, remote string, rules ...computeattr.Rule) whydiff.Report {
	t.Helper()
	report, err := whydiff.Explain(whydiff.Input{
		Rules: computeattr.MustRules(rules...), Config: computeattr.MustParse(config), Remote: computeattr.MustParse(remote),
	})
	require.NoError(t, err)
	return report
}

func causes(report whydiff.Report) map[string]whydiff.Cause {
	byPath := map[string]whydiff.Cause{}
	for _, d := range report.Differences {
		byPath[d.Path] = d.Cause
	}
	return byPath
}

// rulesOf is the rules as JSON without its quotes, which is easier to read in a table.
func rulesOf(t *testing.T, report whydiff.Report) string {
	data, err := json.Marshal(report.Rules)
	require.NoError(t, err)
	return strings.NewReplacer(`"`, "", `path":`, "", ":true", "").Replace(string(data[1 : len(data)-1]))
}

func TestEachCauseIsCured(t *testing.T) {
	for _, c := range []struct {
		sent, read string
		cause      whydiff.Cause
		rules      string
	}{
		{`2`, `"2"`, "another type", `{/v,loose}`},
		{`"1.50"`, `1.5`, "another type", `{/v,loose}`},
		{`true`, `1`, "another type", `{/v,loose}`},
		{`false`, `"FALSE"`, "another type", `{/v,loose,fold_case}`},
		{`[1,2]`, `["1","2"]`, "another type", `{/v/*,loose}`},
		{`[{"a":1}]`, `{"0":{"a":1,"b":2}}`, "another type", `{/v,indexed}`},
		{`[{"a":1}]`, `{"a":1,"b":2}`, "another type", `{/v,indexed}`},
		{`{"0":"a"}`, `["a"]`, "another type", `{/v,indexed}`},
		{`"02:AB"`, `"02:ab"`, "case", `{/v,fold_case}`},
		{`"Été "`, `"éTÉ"`, "case", `{/v,fold_case,trim_space}`},
		{`"key\n"`, `"key"`, "blanks", `{/v,trim_space}`},
		{`"0.5"`, `"500m"`, "unit", `{/v,quantity:kubernetes}`},
		{`"4096Mi"`, `"4Gi"`, "unit", `{/v,quantity:kubernetes}`},
		{`"2G"`, `"2048M"`, "unit", `{/v,quantity:binary}`},
		{`"2 GiB"`, `2147483648`, "unit", `{/v,quantity:libvirt}`},
		{`"1GB"`, `1000000000`, "unit", `{/v,quantity:libvirt}`},
		{`20`, `"20G"`, "unit", `{/v,quantity:binary,unit:G}`},
		{`"4Gi"`, `4096`, "unit", `{/v,quantity:kubernetes,unit:Mi}`},
		{`{"n":2,"unit":"GiB"}`, `{"n":2097152,"unit":"KiB"}`, "unit", `{/v/n,quantity:libvirt,unit_from:unit}`},
		{`5000000`, `5000192`, "rounding", `{/v,quantity:binary,round_up:1024}`},
		{`1000000000`, `"1000341504"`, "rounding", `{/v,quantity:binary,round_up:1048576}`},
		{`"1000MB"`, `"976563KiB"`, "rounding", `{/v,quantity:libvirt,round_up:1024}`},
		{`{"memory_mb":4097}`, `{"memory_mb":4100}`, "rounding", `{/v/memory_mb,quantity:binary,round_up:4}`},
		{`{"size":4095}`, `{"size":4096}`, "rounding", `{/v/size,quantity:binary,round_up:4}`},
		{`["b","a","a"]`, `["a","a","b"]`, "order", `{/v,unordered}`},
		{`["B",1]`, `["1","b"]`, "order", `{/v,unordered,loose,fold_case}`},
		{`"b,a"`, `"a;b"`, "order", `{/v,unordered,embedded:list}`},
		{`"[2,1]"`, `"[1, 2]"`, "order", `{/v,unordered,embedded:json}`},
		{`[{"x":"p","name":"a"},{"x":"q","name":"b"}]`, `[{"x":"q","name":"b"},{"x":"p","name":"a"}]`, "order", `{/v,keyed_by:[name]}`},
		{`[{"t":{"dev":"a"}},{"t":{"dev":"b"}}]`, `[{"t":{"dev":"b"}},{"t":{"dev":"a"}}]`, "order", `{/v,keyed_by:[/t/dev]}`},
		{`[{"id":1},{"id":2}]`, `[{"id":"2"},{"id":"1"}]`, "order", `{/v,keyed_by:[id]},{/v/*/id,loose}`},
		{`[{"id":1},{"id":2}]`, `[{"ID":2},{"ID":1}]`, "order", `{/v,keyed_by:[id]},{/v/*,fold_keys}`},
		{`{"0":{"id":1},"1":{"id":2}}`, `{"0":{"id":2},"1":{"id":1}}`, "order", `{/v,keyed_by:[id],indexed}`},
		{`[{"t":"u","index":0},{"t":"p","index":0},{"t":"p","index":1}]`, `[{"t":"p","index":0},{"t":"p","index":1},{"t":"u","index":0}]`,
			"order", `{/v,keyed_by:[index,t]}`},
		{`[{"name":"a"}]`, `[{"name":"init"},{"name":"a"}]`, "an item that the server added", `{/v,keyed_by:[name]}`},
		{`[{"n":"a"}]`, `[{"n":"s"},{"n":"s"},{"n":"a"}]`, "an item that the server added", `{/v,keyed_by:[n]}`},
		{`[{"to":1},{"to":2}]`, `[{"to":2},{"to":1}]`, "order", `{/v,keyed_by:[to]}`},
		{`[{"size":9}]`, `[{"size":9},{"size":1}]`, "an item that the server added", `{/v,indexed}`},
		{`{"a":{"b":1}}`, `{"A":{"B":1}}`, "a key in other case", `{/v,fold_keys},{/v/a,fold_keys}`},
		{`[{"a":1}]`, `[{"A":1}]`, "a key in other case", `{/v/*,fold_keys}`},
		{`"a=1,b=2"`, `"b=2,a=1,c=3"`, "a property string", `{/v,embedded:properties}`},
		{`"type=host"`, `"host"`, "a property string", `{/v,embedded:properties,default_key:type}`},
		{`"host"`, `"host,hidden=1"`, "a property string", `{/v,embedded:properties,default_key:value}`},
		{`1`, `"enabled=1"`, "a property string", `{/v,loose,embedded:properties,default_key:enabled},{/v/enabled,loose}`},
		{`"ro,sync,size=1"`, `"size=1,sync,ro"`, "a property string", `{/v,embedded:properties}`},
		{`"mac=0A,size=1G"`, `"mac=0a,size=1024M"`, "case", `{/v,embedded:properties},{/v/mac,fold_case},{/v/size,quantity:binary}`},
		{`"{\"a\": 1}"`, `"{\"b\":2,\"a\":1}"`, whydiff.JSONString, `{/v,embedded:json}`},
		{`"{\"a\":\"{\\\"b\\\":1}\"}"`, `"{\"a\":\"{\\\"b\\\":\\\"1\\\"}\"}"`, "another type", `{/v,embedded:json},{/v/a,embedded:json},{/v/a/b,loose}`},
		{`"[{\"a\":1}]"`, `"[{\"a\":\"1\"}]"`, "another type", `{/v,embedded:json},{/v/*/a,loose}`},
		{`"a, b"`, `"a;b"`, "other separators", `{/v,embedded:list}`},
		{`"secret"`, `"********"`, whydiff.Mask, `{/v,write_only,sensitive}`},
		{`"secret"`, `"<redacted>"`, whydiff.Mask, `{/v,write_only,sensitive}`},
		{`"secret-1234"`, `"****1234"`, whydiff.Mask, `{/v,write_only,sensitive}`},
		{`{"l":[]}`, `{}`, "an empty list that the server omits", `{/v/l,default:[]}`},
		{`{"a*/~":1}`, `{"a*/~":"1"}`, "another type", `{/v/a~2~1~0,loose}`},
	} {
		t.Run(c.sent+" "+c.read, func(t *testing.T) {
			config, remote := `{"v":`+c.sent+`}`, `{"v":`+c.read+`}`
			report := explain(t, config, remote)
			assert.Equal(t, c.rules, rulesOf(t, report))
			assert.Contains(t, report.String(), ": "+c.cause+"\n")
			assert.NotContains(t, report.String(), "! ")
			assert.Empty(t, explain(t, config, remote, report.Rules...).Differences)
		})
	}
}

// Each pair is what was sent and what was read, with a bar between them.
func TestWhatGetsNoRule(t *testing.T) {
	const cures, warns, plans = "cures", "warns", "plans"
	for _, c := range []struct {
		cause whydiff.Cause
		echo  string
		pairs []string
	}{
		{"an alias", cures, []string{`"q35"|"pc-q35-8.2"`, `"web"|"web.example.com"`}},
		{"a placeholder that the server filled in", cures, []string{`""|"x"`, `-1|5901`, `"auto"|"vnet3"`}},
		{"a placeholder that the server omits", cures, []string{`0|null`, `false|null`, `""|null`, `"default"|""`}},
		{"ranges", cures, []string{`"0,1"|"0-1"`, `"0-3,^2"|"0-1,3"`}},
		{"another notation", cures, []string{`"1.10"|"1.1"`, `"770"|"0770"`}},
		{"another type", cures, []string{`"yes"|true`, `"1"|"true"`, `7|"007"`, `"x"|["x"]`}},
		{"unit", cures, []string{`"1G"|"1GB"`, `"1m"|"60s"`}},
		{"rounding", cures, []string{
			`"1G"|"1Gi"`, `"1G"|"1024Mi"`, `"1GB"|"1GiB"`, `"1500M"|"2G"`, `"199G"|"200G"`, `65535|65536`, `8079|8080`,
			`9007199254740991|9007199254740992`, `{"memory":4000}|{"memory":4096}`, `{"size_gb":511}|{"size_gb":512}`,
		}},
		{"order", cures, []string{`"mv a b"|"mv b a"`, `"allow a, deny b"|"deny a, allow b"`, `["a","a"]|["a"]`, `[{"size":1},{"size":2}]|[{"size":2},{"size":1}]`}},
		{"blanks", cures, []string{`"a,,b"|"a,b"`, `"a,b;c"|"a;b,c"`, `"1\r\n2"|"1\n2"`}},
		{"an item that the server added", cures, []string{`[]|["a"]`, `[7]|[7,0]`, `"a,b"|"a,b,c"`, `[{"size":9}]|[{"size":1},{"size":9}]`}},

		{"a value that no read shows, or that you added", warns, []string{`"efi"|null`, `"efi"|""`, `{}|null`, `true|null`, `"a=1,b=2"|"a=1"`}},
		{whydiff.NoneFound, warns, []string{
			`2|4`, `2|true`, `"500m"|"500M"`, `4|4096`, `"x"|"*"`, `"x"|"hidden"`, `"secret-1234"|"****9999"`, `[{"name":"a"}]|[{"name":"b"}]`,
			`"a=1,b=2"|"a=1,b=3"`, `"{\"a\":1}"|"{\"a\":2}"`, `"[1]"|"[2]"`,
		}},

		{"the opposite switch, so a real change", plans, []string{`false|true`, `0|1`, `true|"off"`, `"ssd=1,a=b"|"ssd=0,a=b"`}},
		{"a smaller amount, so a real change", plans, []string{
			`16|4`, `500|"500m"`, `"2G"|"2M"`, `"1Gi"|"1G"`, `5000192|5000000`, `"{\"a\":2}"|"{\"a\":1}"`,
			`{"n":2,"unit":"GiB"}|{"n":3,"unit":"KiB"}`, `{"ram":1,"ram_unit":"GiB"}|{"ram":1000,"ram_unit":"MiB"}`,
		}},
		{"a missing item, so a real change", plans, []string{
			`["a","b"]|["a"]`, `["a"]|null`, `"0-3"|"0-2"`, `[{"name":"a"},{"name":"b"}]|[{"name":"a"}]`, `[{"name":"a"},{"name":"b"}]|[{"name":"b"}]`,
		}},
		{whydiff.NoneFound, plans, []string{
			`[{"name":"a","x":"p","y":"r"},{"name":"b","x":"q","y":"s"}]|[{"name":"a","x":"q","y":"s"},{"name":"b","x":"p","y":"r"}]`,
			`[{"name":"a","size":9}]|[{"name":"b"},{"name":"c"}]`, `{"n":2,"unit":"GiB"}|{"n":2,"unit":"MiB"}`,
		}},
		{"order, where order matters, so a real change", plans, []string{
			`{"boot":["net","disk"]}|{"boot":["disk","net"]}`, `{"boot_order":"a;b"}|{"boot_order":"b;a"}`,
			`{"boot_devices":[{"dev":"hd"},{"dev":"cd"}]}|{"boot_devices":[{"dev":"cd"},{"dev":"hd"}]}`,
		}},
	} {
		for _, pair := range c.pairs {
			sent, read, _ := strings.Cut(pair, "|")
			report := explain(t, `{"v":`+sent+`}`, `{"v":`+read+`}`)
			assert.NotEmpty(t, report.Differences, pair)
			assert.Empty(t, report.Rules, pair)
			for _, d := range report.Differences {
				assert.Equal(t, fmt.Sprint(c.cause, false, c.echo == cures, c.echo == warns), fmt.Sprint(d.Cause, d.Cured, d.EchoCures, d.EchoWarns), pair)
			}
		}
	}
}

func TestTheServerMayDecideALoss(t *testing.T) {
	report := explain(t, `{"a":8,"b":8}`, `{"a":4,"b":4}`, computeattr.Rule{Path: "/a", ServerDecides: true})
	assert.True(t, report.Differences[0].EchoCures)
	assert.False(t, report.Differences[1].EchoCures)
}

func TestOneListOfRulesMustFitAllResources(t *testing.T) {
	for name, c := range map[string]struct {
		pairs []string
		rules string
	}{
		"merged":                 {[]string{`{"a":"X"}|{"a":"x"}`, `{"a":"x "}|{"a":"x"}`}, `{/a,fold_case,trim_space}`},
		"another's real change":  {[]string{`{"size":5000000}|{"size":5000192}`, `{"size":100}|{"size":1024}`}, ``},
		"a value another shows":  {[]string{`{"p":"x"}|{"p":"***"}`, `{"p":"x"}|{"p":"y"}`}, ``},
		"a key that one lacks":   {[]string{`{"l":[{"name":"a"},{"name":"b"}]}|{"l":[{"name":"b"},{"name":"a"}]}`, `{"l":[{"x":1}]}|{"l":[{"x":1}]}`}, ``},
		"an edit beside a sort":  {[]string{`{"l":["a","b"]}|{"l":["a","c"]}`, `{"l":["a","b"]}|{"l":["b","a"]}`}, `{/l,unordered}`},
		"one dialect for a path": {[]string{`{"m":"1Gi"}|{"m":"1024Mi"}`, `{"m":"2Gi"}|{"m":"2048Mi"}`}, `{/m,quantity:kubernetes}`},
	} {
		var inputs []whydiff.Input
		for i, pair := range c.pairs {
			sent, read, _ := strings.Cut(pair, "|")
			inputs = append(inputs, whydiff.Input{Name: fmt.Sprint(i), Config: computeattr.MustParse(sent), Remote: computeattr.MustParse(read)})
		}
		report, err := whydiff.ExplainAll(inputs...)
		require.NoError(t, err, name)
		assert.Equal(t, c.rules, rulesOf(t, report), name)
	}
}

func TestARuleThatDoesNotHelpIsDropped(t *testing.T) {
	never := computeattr.Rule{Path: "/a", Equal: func(_, _ computeattr.Value) bool { return false }}
	report := explain(t, `{"a":1}`, `{"a":"1"}`, never)
	assert.Empty(t, report.Rules, "planning again shows that loose does not help")
	assert.False(t, report.Differences[0].Cured)
}

func TestWhatTheGivenRulesForgiveIsNoDifferenceInsideAList(t *testing.T) {
	report := explain(t, `{"v":[{"id":1,"m":"q35","n":1},{"id":2}]}`, `{"v":[{"id":2},{"id":1,"m":"pc","n":"1"}]}`,
		computeattr.Rule{Path: "/v/*/m", Aliases: map[string]string{"q35": "pc"}}, computeattr.Rule{Path: "/**", Loose: true})
	assert.Equal(t, map[string]whydiff.Cause{"/v": "order"}, causes(report))
	assert.Equal(t, `{/v,keyed_by:[id]}`, rulesOf(t, report))
}

func TestGivenRulesHideNoCause(t *testing.T) {
	reset := computeattr.Rule{Path: "/**", Reset: []byte(`""`)}
	assert.Equal(t, `{/v,keyed_by:[id]}`, rulesOf(t, explain(t, `{"v":[{"id":1},{"id":2}]}`, `{"v":[{"id":2},{"id":1}]}`, reset)))

	keyed := computeattr.Rule{Path: "/v", KeyedBy: []string{"id"}}
	assert.Equal(t, `{/v,indexed}`, rulesOf(t, explain(t, `{"v":[{"id":1},{"id":2}]}`, `{"v":{"0":{"id":1},"1":{"id":2}}}`, keyed)))

	secret := computeattr.Rule{Path: "/v", Embedded: computeattr.Properties, Sensitive: true}
	assert.Contains(t, rulesOf(t, explain(t, `{"v":"a=1,k=SECRET"}`, `{"v":"a=1,k=****"}`, secret)), "write_only")
}

func TestFolding(t *testing.T) {
	for name, c := range map[string][3]string{
		"a harmless rule":     {`{"a":1,"b":2,"c":"x"}`, `{"a":"1","b":"2","c":"x"}`, `{/*,loose}`},
		"every key":           {`{"l":{"a":"1Gi","b":"0.5"}}`, `{"l":{"a":"1024Mi","b":"500m"}}`, `{/l/*,quantity:kubernetes}`},
		"not over other keys": {`{"mac":"A","id":"B","name":"c"}`, `{"mac":"a","id":"b","name":"c"}`, `{/mac,fold_case},{/id,fold_case}`},
		"numbered keys": {`{"n0":"a=1","n1":"a=2","n2":"a=3","x":"y"}`, `{"n0":"a=1,b=1","n1":"a=2,b=1","n2":"a=3","x":"y"}`,
			`{/n*,embedded:properties}`},
		"not over a longer word": {`{"n0":"A","n1":"B","name":"c"}`, `{"n0":"a","n1":"b","name":"c"}`, `{/n0,fold_case},{/n1,fold_case}`},
		"entries of a map": {`{"a":{"m":"A"},"b":{"m":"B"},"c":{"m":"c"}}`, `{"a":{"m":"a"},"b":{"m":"b"},"c":{"m":"c"}}`,
			`{/*/m,fold_case}`},
		"a mask stays off what is shown": {`{"e":[{"v":"a"},{"v":"b"}]}`, `{"e":[{"v":"a"},{"v":"***"}]}`, `{/e/1/v,write_only,sensitive}`},
		"not over a real change": {`{"d":[{"size":5000000},{"size":100}]}`, `{"d":[{"size":5000192},{"size":1024}]}`,
			`{/d/0/size,quantity:binary,round_up:1024}`},
		"not over what it cannot read": {`{"d":["1G","auto"]}`, `{"d":["1024M","none"]}`, `{/d/0,quantity:binary}`},
	} {
		assert.Equal(t, c[2], rulesOf(t, explain(t, c[0], c[1])), name)
	}
}

func TestARealChangeBesideRespellings(t *testing.T) {
	report := explain(t,
		`{"d":[{"name":"a","size":2},{"name":"b","size":9},{"name":"new"}],"net":"bridge=b1,tag=5"}`,
		`{"d":[{"name":"b","size":"7"},{"name":"a","size":"2"}],"net":"tag=5,bridge=b0"}`)
	assert.Equal(t, map[string]whydiff.Cause{
		"/d": "order", "/d/0/size": "another type", "/d/1/size": "a smaller amount, so a real change", "/d/2": "a missing item, so a real change",
		"/net": "a property string", "/net/bridge": whydiff.NoneFound,
	}, causes(report))
}

func TestTheGivenRulesAreBuiltOn(t *testing.T) {
	report := explain(t, `{"d":{"0":{"id":"a","p":"x=1"},"1":{"id":"b","k":1}}}`, `{"d":{"0":{"id":"b","K":1},"1":{"id":"a","p":"x=1,y=2"}}}`,
		computeattr.Rule{Path: "/d", Indexed: true, KeyedBy: []string{"id"}})
	assert.Equal(t, `{/d/*/p,embedded:properties},{/d/*,fold_keys}`, rulesOf(t, report))
}

func TestWhatIsGivenUp(t *testing.T) {
	report := explain(t, `{"list":["net","disk"],"path":"A","n":1}`, `{"list":["disk","net"],"path":"a","n":"1"}`)
	require.Len(t, report.Differences, 3)
	assert.Contains(t, report.Differences[0].GivesUp, "boot order")
	assert.Empty(t, report.Differences[1].GivesUp)
	assert.Contains(t, report.Differences[2].GivesUp, "where case matters")
}

func TestNoSecretIsPrinted(t *testing.T) {
	for _, c := range [][3]string{
		{"/v", `"SECRET"`, `"other"`}, {"/v", `"other"`, `"SECRET"`}, {"/v", `"SECRET"`, `"secret"`}, {"/v", `"SECRET\n"`, `"SECRET"`},
		{"/v", `"SECRET=1,b=1"`, `"b=1,SECRET=2"`}, {"/v", `"{\"SECRET\":1}"`, `"{\"SECRET\":\"1\"}"`}, {"/v", `["SECRET","a"]`, `["a","SECRET"]`},
		{"/v/*/key", `[{"id":1,"key":"SECRET"},{"id":2}]`, `[{"id":2},{"id":1,"key":"x"}]`},
		{"/v/key", `"a=1,key=SECRET"`, `"key=x,a=1"`}, {"/v/key", `"a=1,key=SECRET"`, `null`}, {"/v/key", `"{\"key\":\"SECRET\"}"`, `"x"`},
		{"/v/key", `[{"key":"SECRET"}]`, `[{"key":"x"}]`}, {"/v/key", `[{"id":1,"key":"x"},{"id":2}]`, `[{"id":2},{"id":1,"key":"SECRET"}]`},
		{"/v/KEY", `"a=1,key=x"`, `"a=1,KEY=SECRET"`}, {"/v/*", `"SECRET"`, `["a"]`},
		{"/unmarked", `"SECRET"`, `"****"`}, {"/unmarked", `"user=a,key=SECRET"`, `"user=b,key=****"`},
	} {
		report := explain(t, `{"v":`+c[1]+`}`, `{"v":`+c[2]+`}`, computeattr.Rule{Path: c[0], Sensitive: true})
		require.NotEmpty(t, report.Differences, c)
		assert.NotContains(t, strings.ToUpper(fmt.Sprintf("%v %#v", report, report)), "SECRET", c)
	}

	secret := computeattr.Rule{Path: "/*", Sensitive: true}
	report := explain(t, `{"a":"x","b":"x\n","c":"X","d":"{ }"}`, `{"a":"***","b":"x","c":"x","d":"{}"}`, secret)
	assert.Equal(t, map[string]whydiff.Cause{"/a": whydiff.Mask, "/b": "blanks", "/c": whydiff.NoneFound, "/d": whydiff.JSONString}, causes(report))
}

func TestASecretInADeclaredStringIsNotPrinted(t *testing.T) {
	expand := func(text string) string { return strings.Replace(text, "short=", "key=", 1) }
	for _, c := range []struct {
		sent, read string
		format     computeattr.Rule
	}{
		{`SECRET`, `other`, computeattr.Rule{Embedded: computeattr.Properties, DefaultKey: "key"}},
		{`SECRET,a=1`, `other,a=1`, computeattr.Rule{Embedded: computeattr.Properties, DefaultKey: "key"}},
		{`short=SECRET`, `short=other`, computeattr.Rule{Embedded: computeattr.Properties, Expand: expand}},
		{`SECRET=1,a=1`, `SECRET=2,a=1`, computeattr.Rule{Embedded: computeattr.List, Sensitive: true}},
		{`{"key":["SECRET"]}`, `{"key":["other"]}`, computeattr.Rule{Embedded: computeattr.JSON}},
		{`[{"key":"SECRET"}]`, `[{"key":"other"}]`, computeattr.Rule{Embedded: computeattr.JSON}},
	} {
		c.format.Path = "/v/*/s"
		report := explain(t, fmt.Sprintf(`{"v":[{"s":%q}]}`, c.sent), fmt.Sprintf(`{"v":[{"s":%q}]}`, c.read),
			c.format, computeattr.Rule{Path: "/v/*/s/key", Sensitive: true})
		require.NotEmpty(t, report.Differences, c.sent)
		assert.NotContains(t, fmt.Sprintf("%v %#v", report, report), "SECRET", c.sent)
	}
}

func TestWholeListsWhatOnlyRemoteHas(t *testing.T) {
	report, err := whydiff.Explain(whydiff.Input{
		Config: computeattr.MustParse(`{"tags":{"a":"1"},"l":[{"a":1}],"p":"x"}`),
		Remote: computeattr.MustParse(`{"tags":{"a":"1","b":"2"},"l":[{"a":1,"b":2}],"p":"***"}`),
		Whole:  true,
	})
	require.NoError(t, err)
	assert.Equal(t, map[string]whydiff.Cause{"/tags/b": whydiff.RemoteOnly, "/l/0/b": whydiff.RemoteOnly, "/p": whydiff.Mask}, causes(report))
}

func TestTextCannotSteerATerminal(t *testing.T) {
	assert.NotContains(t, explain(t, `{"\u001b[2J":"A\u009b"}`, `{"\u001b[2J":"a\u009b"}`).String(), "\x1b")
}
