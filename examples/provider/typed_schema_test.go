package main

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

func TestTheTypedDomainWritesOnlySensibleNumbers(t *testing.T) {
	_, err := typedSchema.write("", typedValues{"vcpus": -1}).Blob()
	require.ErrorContains(t, err, "vcpus must not be negative")

	unset, err := typedSchema.write("", typedValues{"vcpus": json.Number("0")}).Blob()
	require.NoError(t, err)
	assert.NotContains(t, unset.String(), "vcpu")
}

func TestTheTypedDomainReadsOnlyVNC(t *testing.T) {
	domain := computeattr.MustParse(`{"devices": {"graphics": [{"@type": "egl-headless"}, {"@type": "vnc"}]}}`)
	assert.Len(t, typedSchema.read(domain.Get)["graphics"], 1)
}
