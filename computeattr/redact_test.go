package computeattr_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

func ExampleRules_Redact() {
	rules := computeattr.MustRules(computeattr.Rule{Path: "/users/*/password", Sensitive: true})
	read := computeattr.MustParse(`{"users":[{"name":"root","password":"hunter2"}]}`)
	fmt.Println(rules.Redact(read, func(computeattr.Value) json.RawMessage { return json.RawMessage(`"***"`) }))
	// Output: {"users":[{"name":"root","password":"***"}]} <nil>
}

func TestRedactFindsEverySecret(t *testing.T) {
	rules, err := computeattr.ParseRules([]byte(`[
		{"path": "/vault", "sensitive": true}, {"path": "/vault/name", "sensitive": false},
		{"path": "/disks", "indexed": true}, {"path": "/disks/*/key", "sensitive": true},
		{"path": "/vnc/password", "sensitive": true},
		{"path": "/net", "embedded": "properties"}, {"path": "/net/psk", "sensitive": true},
		{"path": "/extra", "embedded": "json"}, {"path": "/extra/token", "sensitive": true}
	]`))
	require.NoError(t, err)
	for read, want := range map[string]string{
		`{"cpus":2,"vault":{"name":"v","pins":[1,true,null]}}`: `{"cpus":2,"vault":{"name":"v","pins":["x","x",null]}}`,
		`{"disks":{"0":{"key":"s","id":1}}}`:                   `{"disks":{"0":{"key":"x","id":1}}}`,
		`{"disks":{"key":"s","id":1}}`:                         `{"disks":{"key":"x","id":1}}`,
		`{"vnc":[{"password":"s","port":1}]}`:                  `{"vnc":[{"password":"x","port":1}]}`,
		`{"net":"ssid=a,psk=s"}`:                               `{"net":"ssid=a,psk=x"}`,
		`{"extra":"{\"token\":\"s\",\"a\":1}"}`:                `{"extra":"{\"token\":\"x\",\"a\":1}"}`,
		`{"extra":"{\"token\":\"s"}`:                           `{"extra":"x"}`,
	} {
		got, err := rules.Redact(computeattr.MustParse(read), func(computeattr.Value) json.RawMessage { return json.RawMessage(`"x"`) })
		require.NoError(t, err)
		assert.Equal(t, want, got.String())
	}
	_, err = rules.Redact(computeattr.MustParse(`{"vault":1}`), func(computeattr.Value) json.RawMessage { return json.RawMessage(`x`) })
	assert.Error(t, err)
}
