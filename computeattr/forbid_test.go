package computeattr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

var restartRules = computeattr.MustRules(
	computeattr.Rule{Path: "/cpus", Effect: computeattr.PowerCycle},
	computeattr.Rule{Path: "/image", Effect: computeattr.Replace},
	computeattr.Rule{Path: "/disks/*/bus", Effect: computeattr.PowerCycle},
)

func ExampleRules_Forbid() {
	rules := computeattr.MustRules(computeattr.Rule{Path: "/cpus", Effect: computeattr.PowerCycle})
	plan, err := rules.Forbid(computeattr.PowerCycle).Plan(computeattr.Input{
		Config: computeattr.MustParse(`{"cpus": 4}`),
		Remote: computeattr.MustParse(`{"cpus": 2}`),
	})
	if err != nil {
		panic(err)
	}
	fmt.Println(plan.Refusal())
	// Output: /cpus: it takes a power cycle, and that is forbidden
}

func TestForbid(t *testing.T) {
	remote := blob(`{"cpus":1,"image":"a","note":"a","disks":[{"bus":"ide"}]}`)
	noRestart, noReplacement := restartRules.Forbid(computeattr.PowerCycle), restartRules.Forbid(computeattr.Replace)
	for name, c := range map[string]struct {
		rules  computeattr.Rules
		config string
		want   computeattr.Effect
	}{
		"a live change":           {noRestart, `{"note":"b"}`, computeattr.Live},
		"a power cycle":           {noRestart, `{"cpus":2,"note":"b"}`, computeattr.Refused},
		"one inside a list":       {noRestart, `{"disks":[{"bus":"scsi"}]}`, computeattr.Refused},
		"another effect":          {noReplacement, `{"cpus":2}`, computeattr.PowerCycle},
		"a replacement":           {noReplacement, `{"image":"b"}`, computeattr.Refused},
		"calls add up":            {noRestart.Forbid(computeattr.Replace), `{"cpus":2}`, computeattr.Refused},
		"a later rule":            {noRestart.MustExtend(computeattr.Rule{Path: "/note", Effect: computeattr.PowerCycle}), `{"note":"b"}`, computeattr.Refused},
		"the first rules are not": {restartRules, `{"cpus":2}`, computeattr.PowerCycle},
	} {
		plan, err := c.rules.Plan(computeattr.Input{Config: blob(c.config), Remote: remote})
		require.NoError(t, err, name)
		assert.Equal(t, c.want, plan.Effect(), name)
		assert.Equal(t, c.want == computeattr.Refused, strings.Contains(plan.String(), "that is forbidden"), name)
	}
}

func TestForbidAnUnknownEffect(t *testing.T) {
	rules := restartRules.Forbid("reboot")
	_, err := rules.Plan(computeattr.Input{})
	assert.ErrorContains(t, err, `unknown effect "reboot"`)
	_, err = rules.Extend(computeattr.Rule{Path: "/a", Loose: true})
	assert.ErrorContains(t, err, `unknown effect "reboot"`)
}
