package apitest

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/computekit/computekit/computeattr"
)

func spellings() []string {
	var all []string
	for number := range strings.FieldsSeq("0 1 2 +2 -2 02 2. 2.0 .5 0.5 0.1 1.5 500 512 1000 1024 1536 2048 0.0005 1000000 1073741824 0.3333333333") {
		for _, suffix := range append(strings.Fields("n u m k M G T Ki Mi Gi Ti e3 E3 e-3 e+6 K ki g mi GB GiB B e"), "", " Gi") {
			all = append(all, number+suffix)
		}
	}
	return all
}

// rounded are the amounts that Kubernetes rounds to billionths or caps at 8Ei.
// Only the echo explains those.
var rounded = regexp.MustCompile(`^0\.3333333333|\.\d+n$|^0\.0005u$|^1073741824Ti$`)

func guest(t *testing.T, amount string) computeattr.Blob {
	doc, err := computeattr.Blob{}.With("/domain/memory/guest", amount)
	require.NoError(t, err)
	return doc
}

func TestQuantitiesAreThoseOfKubernetes(t *testing.T) {
	canonical := map[string]resource.Quantity{}
	var valid []string
	for _, text := range spellings() {
		amount, want := resource.ParseQuantity(text)
		_, got := flavor.Rules().Plan(computeattr.Input{Config: guest(t, text)})
		if assert.Equal(t, want == nil, got == nil, "%q: Kubernetes says %v, and the preset %v", text, want, got) && want == nil {
			valid, canonical[amount.String()] = append(valid, text), amount
		}
	}
	require.Greater(t, len(canonical), 200)
	for echo, held := range canonical {
		remote := guest(t, echo)
		for _, text := range valid {
			in := computeattr.Input{Config: guest(t, text), Remote: remote}
			isSame := held.Equal(resource.MustParse(text))
			if isSame && rounded.MatchString(text) {
				in.Applied, in.Echo = in.Config, remote
			}
			assert.Equal(t, isSame, plan(t, in).IsEmpty(), "%q against %q", text, echo)
		}
	}
}
