package preset_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/preset"
)

func ExampleCPUKeys() {
	keys := preset.CPUKeys{cpu.FieldVCPUs: "/cpus", cpu.FieldLimit: "/cap"}
	acme := cpu.Platform{Fields: map[cpu.Field]cpu.Support{cpu.FieldVCPUs: {}, cpu.FieldLimit: {}}}.WithCodec(keys.Decode, keys.Write)

	vm := computeattr.MustParse(`{"name": "web", "cpus": "2", "cap": "1.5"}`)
	remote, decodeErr := acme.Codec.Decode(vm)
	plan, planErr := acme.Diff(cpu.Input{Previous: remote, Config: cpu.Spec{VCPUs: new(4)}, Remote: remote})
	edited, err := acme.Codec.Apply(vm, plan)
	fmt.Println(edited, errors.Join(decodeErr, planErr, err))
	// Output: {"name":"web","cpus":4} <nil>
}

var keys = preset.CPUKeys{
	cpu.FieldModel: "/type", cpu.FieldCores: "/size/cores", cpu.FieldDedicated: "/pinned", cpu.FieldRequest: "/reserve", cpu.FieldAffinity: "/on",
}

func TestCPUKeysReadFormValues(t *testing.T) {
	spec, err := keys.Decode(computeattr.MustParse(`{"type":" ","size":{"cores":"2"},"pinned":"no","reserve":" 0.5","on":3}`))
	require.NoError(t, err)
	assert.Equal(t, cpu.Spec{Cores: new(2), Dedicated: new(false), Request: new(0.5), Affinity: new(cpu.MustParseSet("3"))}, spec)

	_, err = keys.Decode(computeattr.MustParse(`{"type":{},"size":{"cores":0},"pinned":2,"reserve":"NaN","on":"2-1"}`))
	for _, path := range keys {
		assert.ErrorContains(t, err, path+": ")
	}
}

func TestCPUKeysWriteOnlyWhatAnEditNames(t *testing.T) {
	edit := cpu.Edit{Clear: []cpu.Field{cpu.FieldRequest, cpu.FieldVCPUs}, Set: cpu.Spec{Model: new(""), Cores: new(4), Threads: new(1), Dedicated: new(false)}}
	doc, err := keys.Write(computeattr.MustParse(`{"type":"EPYC","reserve":1,"on":"3,2"}`), edit)
	require.NoError(t, err)
	assert.JSONEq(t, `{"on":"3,2","size":{"cores":4},"pinned":false}`, doc.String())
}
