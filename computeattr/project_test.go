package computeattr_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

var documentRules = computeattr.MustRules(
	computeattr.Rule{Path: "/**", Loose: true},
	computeattr.Rule{Path: "/keyed", KeyedBy: []string{"n"}},
	computeattr.Rule{Path: "/indexed", Indexed: true},
	computeattr.Rule{Path: "/atomic", Atomic: true},
	computeattr.Rule{Path: "/props", Embedded: computeattr.Properties},
	computeattr.Rule{Path: "/**/secret", WriteOnly: true},
	computeattr.Rule{Path: "/**/start", Ignore: true},
	computeattr.Rule{Path: "/**/model", Reset: []byte(`""`), Default: []byte(`"qemu64"`)},
)

func TestProject(t *testing.T) {
	for name, c := range map[string][3]string{
		"own text":             {`{"b":1.0,"a":"2","z":null}`, `{"a":2,"b":1,"c":3}`, `{"b":1.0,"a":"2","z":null}`},
		"drift and loss":       {`{"a":1,"o":{"b":1,"c":1},"gone":{"d":1}}`, `{"a":2,"o":{"c":1,"x":1}}`, `{"a":2,"o":{"c":1}}`},
		"keyed":                {`{"keyed":[{"n":1,"s":1},{"n":2},{"n":3}]}`, `{"keyed":[{"n":9},{"n":3},{"n":1,"s":2,"id":7}]}`, `{"keyed":[{"n":1,"s":2},{"n":3}]}`},
		"indexed":              {`{"indexed":[{"s":1},{"s":1},{"s":1}]}`, `{"indexed":{"1":{"s":2,"id":7}}}`, `{"indexed":[null,{"s":2}]}`},
		"undeclared":           {`{"v":[{"s":1}]}`, `{"v":[{"s":2,"id":7}]}`, `{"v":[{"s":2}]}`},
		"undeclared and grown": {`{"v":[{"secret":"s"}]}`, `{"v":[{"secret":"*"},{"secret":"*","id":7}]}`, `{"v":[{"secret":"s"},{"id":7}]}`},
		"atomic":               {`{"atomic":{"a":1,"start":1}}`, `{"atomic":{"a":1,"b":2}}`, `{"atomic":{"a":1,"b":2,"start":1}}`},
		"properties":           {`{"props":"x,a=1,b=1"}`, `{"props":"c=3,a=2,x"}`, `{"props":"x,a=2"}`},
		"no property left":     {`{"props":"a=1"}`, `{"props":"c=3"}`, `{"props":","}`},
		"never read back":      {`{"secret":"s","o":{"start":1,"a":1}}`, `{"secret":"*"}`, `{"secret":"s","o":{"start":1}}`},
		"reset done":           {`{"model":""}`, `{"model":"qemu64"}`, `{"model":""}`},
		"reset undone":         {`{"model":""}`, `{"model":"EPYC"}`, `{"model":"EPYC"}`},
		"default":              {`{"model":"qemu64"}`, `{}`, `{"model":"qemu64"}`},
		"no valid config":      {`{"keyed":"none"}`, `{"keyed":[{"mac":"m"}]}`, `{}`},
		"everything gone":      {`{"a":1}`, `{}`, `{}`},
	} {
		t.Run(name, func(t *testing.T) {
			projected, err := documentRules.Project(blob(c[0]), blob(c[1]))
			require.NoError(t, err)
			assert.Equal(t, c[2], projected.String())
			again, err := documentRules.Project(projected, blob(c[1]))
			require.NoError(t, err)
			assert.Equal(t, c[2], again.String(), "a second refresh")
		})
	}
}

func TestInitial(t *testing.T) {
	initial, err := documentRules.Initial(blob(`{"a":null,"cpu":{"model":""},"start":1,"secret":"s","props":"model=,x=1","rng":{}}`))
	require.NoError(t, err)
	assert.Equal(t, `{"start":1,"secret":"s","props":"x=1","rng":{}}`, initial.String())

	_, err = documentRules.Initial(blob(`{"keyed":[{}]}`))
	assert.ErrorContains(t, err, "/keyed/0: the item needs n")
}

func TestUnmask(t *testing.T) {
	unmasked, err := documentRules.Unmask(
		blob(`{"a":1,"auth":{"secret":"s"},"keyed":[{"n":2,"secret":"t"},{"n":3,"secret":"u"}]}`),
		blob(`{"a":2,"secret":"*","keyed":[{"n":1,"secret":"*"},{"n":2,"secret":"*"}]}`))
	require.NoError(t, err)
	assert.Equal(t, `{"a":2,"keyed":[{"n":1},{"n":2,"secret":"t"}],"auth":{"secret":"s"}}`, unmasked.String())
}
