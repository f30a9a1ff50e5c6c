package libvirtattr_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/libvirtattr"
)

// domain parses the children of <domain>.
func domain(t testing.TB, children string) computeattr.Blob {
	t.Helper()
	return parseXML(t, "<domain>"+children+"</domain>")
}

func requireDomain(t testing.TB, want string, got computeattr.Blob) {
	t.Helper()
	require.JSONEq(t, domain(t, want).String(), got.String())
}

var spec, text = platformtest.Spec, platformtest.JSON

func decode(t testing.TB, domain computeattr.Blob) cpu.Spec {
	t.Helper()
	decoded, err := libvirtattr.DecodeCPU(domain)
	require.NoError(t, err)
	return decoded
}

func diff(t testing.TB, previous, config cpu.Spec, remote computeattr.Blob) computeattr.Plan {
	t.Helper()
	plan, err := libvirtattr.CPU().Diff(cpu.Input{Previous: previous, Config: config, Remote: decode(t, remote)})
	require.NoError(t, err)
	return plan
}

func requireSettled(t testing.TB, config cpu.Spec, remote computeattr.Blob) {
	t.Helper()
	plan := diff(t, config, config, remote)
	require.True(t, plan.IsEmpty(), "%s\n%s", plan, remote)
}

func requireFault(t testing.TB, err error, field cpu.Field, cause string) {
	t.Helper()
	var fault *cpu.FieldError
	require.ErrorAs(t, err, &fault)
	require.Equal(t, field, fault.Field, err)
	require.ErrorContains(t, err, cause)
}
