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
		{`2`, `"2"`, whydiff.Type, `{/v,loose}`},
		{`"1.50"`, `1.5`, whydiff.Type, `{/v,loose}`},
		{`true`, `1`, whydiff.Type, `{/v,loose}`},
		{`false`, `"FALSE"`, whydiff.Type, `{/v,loose,fold_case}`},
		{`[1,2]`, `["1","2"]`, whydiff.Type, `{/v/*,loose}`},
		{`[{"a":1}]`, `{"0":{"a":1,"b":2}}`, whydiff.Type, `{/v,indexed}`},
		{`[{"a":1}]`, `{"a":1,"b":2}`, whydiff.Type, `{/v,indexed}`},
		{`{"0":"a"}`, `["a"]`, whydiff.Type, `{/v,indexed}`},
		{`"02:AB"`, `"02:ab"`, whydiff.Case, `{/v,fold_case}`},
		{`"Été "`, `"éTÉ"`, whydiff.Case, `{/v,fold_case,trim_space}`},
		{`"key\n"`, `"key"`, whydiff.Blanks, `{/v,trim_space}`},
		{`"0.5"`, `"500m"`, whydiff.Unit, `{/v,quantity:kubernetes}`},
		{`"4096Mi"`, `"4Gi"`, whydiff.Unit, `{/v,quantity:kubernetes}`},
		{`"2G"`, `"2048M"`, whydiff.Unit, `{/v,quantity:binary}`},
		{`"2 GiB"`, `2147483648`, whydiff.Unit, `{/v,quantity:libvirt}`},
		{`"1GB"`, `1000000000`, whydiff.Unit, `{/v,quantity:libvirt}`},
		{`20`, `"20G"`, whydiff.Unit, `{/v,quantity:binary,unit:G}`},
		{`"4Gi"`, `4096`, whydiff.Unit, `{/v,quantity:kubernetes,unit:Mi}`},
		{`{"n":2,"unit":"GiB"}`, `{"n":2097152,"unit":"KiB"}`, whydiff.Unit, `{/v/n,quantity:libvirt,unit_from:unit}`},
		{`5000000`, `5000192`, whydiff.Rounding, `{/v,quantity:binary,round_up:1024}`},
		{`1000000000`, `"1000341504"`, whydiff.Rounding, `{/v,quantity:binary,round_up:1048576}`},
		{`"1000MB"`, `"976563KiB"`, whydiff.Rounding, `{/v,quantity:libvirt,round_up:1024}`},
		{`{"memory_mb":4097}`, `{"memory_mb":4100}`, whydiff.Rounding, `{/v/memory_mb,quantity:binary,round_up:4}`},
		{`{"size":4095}`, `{"size":4096}`, whydiff.Rounding, `{/v/size,quantity:binary,round_up:4}`},
		{`["b","a","a"]`, `["a","a","b"]`, whydiff.Order, `{/v,unordered}`},
		{`["B",1]`, `["1","b"]`, whydiff.Order, `{/v,unordered,loose,fold_case}`},
		{`"b,a"`, `"a;b"`, whydiff.Order, `{/v,unordered,embedded:list}`},
		{`"[2,1]"`, `"[1, 2]"`, whydiff.Order, `{/v,unordered,embedded:json}`},
		{`[{"x":"p","name":"a"},{"x":"q","name":"b"}]`, `[{"x":"q","name":"b"},{"x":"p","name":"a"}]`, whydiff.Order, `{/v,keyed_by:[name]}`},
		{`[{"t":{"dev":"a"}},{"t":{"dev":"b"}}]`, `[{"t":{"dev":"b"}},{"t":{"dev":"a"}}]`, whydiff.Order, `{/v,keyed_by:[/t/dev]}`},
		{`[{"id":1},{"id":2}]`, `[{"id":"2"},{"id":"1"}]`, whydiff.Order, `{/v,keyed_by:[id]},{/v/*/id,loose}`},
		{`[{"id":1},{"id":2}]`, `[{"ID":2},{"ID":1}]`, whydiff.Order, `{/v,keyed_by:[id]},{/v/*,fold_keys}`},
		{`{"0":{"id":1},"1":{"id":2}}`, `{"0":{"id":2},"1":{"id":1}}`, whydiff.Order, `{/v,keyed_by:[id],indexed}`},
		{`[{"t":"u","index":0},{"t":"p","index":0},{"t":"p","index":1}]`, `[{"t":"p","index":0},{"t":"p","index":1},{"t":"u","index":0}]`,
			whydiff.Order, `{/v,keyed_by:[index,t]}`},
		{`[{"name":"a"}]`, `[{"name":"init"},{"name":"a"}]`, whydiff.AddedItem, `{/v,keyed_by:[name]}`},
		{`[{"n":"a"}]`, `[{"n":"s"},{"n":"s"},{"n":"a"}]`, whydiff.AddedItem, `{/v,keyed_by:[n]}`},
		{`[{"to":1},{"to":2}]`, `[{"to":2},{"to":1}]`, whydiff.Order, `{/v,keyed_by:[to]}`},
		{`[{"size":9}]`, `[{"size":9},{"size":1}]`, whydiff.AddedItem, `{/v,indexed}`},
		{`{"a":{"b":1}}`, `{"A":{"B":1}}`, whydiff.KeyCase, `{/v,fold_keys},{/v/a,fold_keys}`},
		{`[{"a":1}]`, `[{"A":1}]`, whydiff.KeyCase, `{/v/*,fold_keys}`},
		{`"a=1,b=2"`, `"b=2,a=1,c=3"`, whydiff.PropertyString, `{/v,embedded:properties}`},
		{`"type=host"`, `"host"`, whydiff.PropertyString, `{/v,embedded:properties,default_key:type}`},
		{`"host"`, `"host,hidden=1"`, whydiff.PropertyString, `{/v,embedded:properties,default_key:value}`},
		{`1`, `"enabled=1"`, whydiff.PropertyString, `{/v,loose,embedded:properties,default_key:enabled},{/v/enabled,loose}`},
		{`"ro,sync,size=1"`, `"size=1,sync,ro"`, whydiff.PropertyString, `{/v,embedded:properties}`},
		{`"mac=0A,size=1G"`, `"mac=0a,size=1024M"`, whydiff.Case, `{/v,embedded:properties},{/v/mac,fold_case},{/v/size,quantity:binary}`},
		{`"{\"a\": 1}"`, `"{\"b\":2,\"a\":1}"`, whydiff.JSONString, `{/v,embedded:json}`},
		{`"{\"a\":\"{\\\"b\\\":1}\"}"`, `"{\"a\":\"{\\\"b\\\":\\\"1\\\"}\"}"`, whydiff.Type, `{/v,embedded:json},{/v/a,embedded:json},{/v/a/b,loose}`},
		{`"[{\"a\":1}]"`, `"[{\"a\":\"1\"}]"`, whydiff.Type, `{/v,embedded:json},{/v/*/a,loose}`},
		{`"a, b"`, `"a;b"`, whydiff.Separators, `{/v,embedded:list}`},
		{`"secret"`, `"********"`, whydiff.Mask, `{/v,write_only,sensitive}`},
		{`"secret"`, `"<redacted>"`, whydiff.Mask, `{/v,write_only,sensitive}`},
		{`"secret-1234"`, `"****1234"`, whydiff.Mask, `{/v,write_only,sensitive}`},
		{`{"l":[]}`, `{}`, whydiff.EmptyList, `{/v/l,default:[]}`},
		{`{"a*/~":1}`, `{"a*/~":"1"}`, whydiff.Type, `{/v/a~2~1~0,loose}`},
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

func TestAnotherValueGetsNoRule(t *testing.T) {
	for _, c := range [][2]string{
		{`2`, `4`}, {`"1.10"`, `"1.1"`}, {`7`, `"007"`}, {`"yes"`, `true`}, {`"1"`, `"true"`}, {`2`, `true`}, {`"1e3"`, `"10e2"`},
		{`"q35"`, `"pc-q35-8.2"`}, {`""`, `"x"`}, {`0`, `null`}, {`false`, `null`}, {`{}`, `null`}, {`""`, `null`},
		{`"500m"`, `"500M"`}, {`"1G"`, `"1Gi"`}, {`"1G"`, `"1024Mi"`}, {`"1GB"`, `"1GiB"`}, {`"1G"`, `"1GB"`}, {`500`, `"500m"`}, {`"2G"`, `"2M"`},
		{`4`, `4096`}, {`"1500M"`, `"2G"`}, {`"199G"`, `"200G"`}, {`65535`, `65536`}, {`8079`, `8080`}, {`9007199254740991`, `9007199254740992`},
		{`{"memory":4000}`, `{"memory":4096}`}, {`{"size_gb":511}`, `{"size_gb":512}`}, {`5000192`, `5000000`},
		{`{"n":2,"unit":"GiB"}`, `{"n":3,"unit":"KiB"}`}, {`{"n":2,"unit":"GiB"}`, `{"n":2,"unit":"MiB"}`},
		{`"x"`, `"*"`}, {`"x"`, `"hidden"`}, {`""`, `"****"`}, {`"secret-1234"`, `"****9999"`},
		{`[]`, `["a"]`}, {`["a","b"]`, `["a"]`}, {`["a","a","b"]`, `["a","b","b"]`}, {`[1,null]`, `[1,2]`}, {`[{"a":1},null]`, `[{"a":1},{"a":2}]`},
		{`[{"name":"a"}]`, `[{"name":"b"}]`}, {`[{"name":"a"},{"name":"b"}]`, `[{"name":"a"}]`}, {`[{"size":9}]`, `[{"size":1},{"size":9}]`},
		{`[{"name":"a","x":"p"},{"name":"b","x":"q"}]`, `[{"name":"a","x":"q"},{"name":"b","x":"p"}]`},
		{`"mv a b"`, `"mv b a"`}, {`"allow a, deny b"`, `"deny a, allow b"`}, {`"a,,b"`, `"a,b"`}, {`"a,b;c"`, `"a;b,c"`}, {`"a,b"`, `"a,b,c"`},
		{`"a=1,b=2"`, `"a=1,b=3"`}, {`"a=1,b=2"`, `"a=2,b=1"`}, {`"a=1,b=2"`, `"a=1"`}, {`"YQ=="`, `"Yg=="`}, {`"host"`, `"type=kvm64"`},
		{`"{\"a\":1}"`, `"{\"a\":2}"`}, {`"[1]"`, `"[2]"`}, {`"{\"a\":1}"`, `"{"`},
	} {
		report := explain(t, `{"v":`+c[0]+`}`, `{"v":`+c[1]+`}`)
		assert.Empty(t, report.Rules, c)
		assert.NotEmpty(t, report.Differences, c)
		for _, d := range report.Differences {
			assert.Equal(t, whydiff.Difference{Path: d.Path, Cause: whydiff.NoneFound}, whydiff.Difference{Path: d.Path, Cause: d.Cause, Cured: d.Cured}, c)
		}
	}
}

func TestACauseThatNoRuleCures(t *testing.T) {
	report := explain(t, `{"a":"x","b":"1\r\n2","c":["x"],"d":{"k":1}}`, `{"a":["x"],"b":"1\n2","c":["x","y"],"d":"{\"k\":1}"}`)
	assert.Equal(t, map[string]whydiff.Cause{"/a": whydiff.Type, "/b": whydiff.Blanks, "/c": whydiff.AddedItem, "/d": whydiff.Type}, causes(report))
	assert.Empty(t, report.Rules)

	never := computeattr.Rule{Path: "/a", Equal: func(_, _ computeattr.Value) bool { return false }}
	report = explain(t, `{"a":1}`, `{"a":"1"}`, never)
	assert.Empty(t, report.Rules, "planning again shows that loose does not help")
	assert.False(t, report.Differences[0].Cured)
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
		"/d": whydiff.Order, "/d/0/size": whydiff.Type, "/d/1/size": whydiff.NoneFound, "/d/2": whydiff.NoneFound,
		"/net": whydiff.PropertyString, "/net/bridge": whydiff.NoneFound,
	}, causes(report))
}

func TestTheGivenRulesAreBuiltOn(t *testing.T) {
	report := explain(t, `{"d":{"0":{"id":"a","p":"x=1"},"1":{"id":"b","k":1}}}`, `{"d":{"0":{"id":"b","K":1},"1":{"id":"a","p":"x=1,y=2"}}}`,
		computeattr.Rule{Path: "/d", Indexed: true, KeyedBy: []string{"id"}})
	assert.Equal(t, `{/d/*/p,embedded:properties},{/d/*,fold_keys}`, rulesOf(t, report))
}

func TestWhatIsGivenUp(t *testing.T) {
	report := explain(t, `{"boot":["net","disk"],"path":"A","n":1}`, `{"boot":["disk","net"],"path":"a","n":"1"}`)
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
		{"/unmarked", `"SECRET"`, `"****"`}, {"/unmarked", `"user=a,key=SECRET"`, `"user=b,key=****"`},
	} {
		report := explain(t, `{"v":`+c[1]+`}`, `{"v":`+c[2]+`}`, computeattr.Rule{Path: c[0], Sensitive: true})
		require.NotEmpty(t, report.Differences, c)
		assert.NotContains(t, strings.ToUpper(fmt.Sprintf("%v %#v", report, report)), "SECRET", c)
	}

	secret := computeattr.Rule{Path: "/*", Sensitive: true}
	report := explain(t, `{"a":"x","b":"x\n","c":"X","d":"{ }"}`, `{"a":"***","b":"x","c":"x","d":"{}"}`, secret)
	assert.Equal(t, map[string]whydiff.Cause{"/a": whydiff.Mask, "/b": whydiff.Blanks, "/c": whydiff.NoneFound, "/d": whydiff.JSONString}, causes(report))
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
