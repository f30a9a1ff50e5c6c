package libvirtattr_test

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"libvirt.org/go/libvirtxml"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/internal/platformtest"
	"github.com/computekit/computekit/platform/libvirtattr"
)

// domain parses the children of <domain>.
func domain(t testing.TB, children string) *libvirtxml.Domain {
	t.Helper()
	parsed, err := libvirtattr.Parse([]byte("<domain>" + children + "</domain>"))
	require.NoError(t, err)
	return parsed
}

// children is the reverse of domain.
func children(t testing.TB, domain *libvirtxml.Domain) string {
	t.Helper()
	data, err := xml.Marshal(domain)
	require.NoError(t, err)
	return strings.TrimSuffix(strings.TrimPrefix(string(data), "<domain>"), "</domain>")
}

func requireDomain(t testing.TB, want string, got *libvirtxml.Domain) {
	t.Helper()
	require.Equal(t, children(t, domain(t, want)), children(t, got))
}

var spec, text = platformtest.Spec, platformtest.JSON

func decode(t testing.TB, domain *libvirtxml.Domain) cpu.Spec {
	t.Helper()
	decoded, err := libvirtattr.DecodeCPU(domain)
	require.NoError(t, err)
	return decoded
}

func diff(t testing.TB, previous, config cpu.Spec, remote *libvirtxml.Domain) computeattr.Plan {
	t.Helper()
	plan, err := libvirtattr.CPU().Diff(cpu.Input{Previous: previous, Config: config, Remote: decode(t, remote)})
	require.NoError(t, err)
	return plan
}

func requireSettled(t testing.TB, config cpu.Spec, remote *libvirtxml.Domain) {
	t.Helper()
	plan := diff(t, config, config, remote)
	require.True(t, plan.IsEmpty(), "%s\n%s", plan, children(t, remote))
}

func requireFault(t testing.TB, err error, field cpu.Field, cause string) {
	t.Helper()
	var fault *cpu.FieldError
	require.ErrorAs(t, err, &fault)
	require.Equal(t, field, fault.Field, err)
	require.ErrorContains(t, err, cause)
}
