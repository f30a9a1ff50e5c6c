package computeattr_test

import (
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

// A law checks a trial that could be planned, and says whether it applied.
type law func(t testing.TB, c trial, plan computeattr.Plan) bool

func (l law) check(t testing.TB, data []byte) bool {
	c, ok := newTrial(t, data)
	if !ok {
		return false
	}
	plan, err := c.rules.Plan(c.Input)
	if err != nil {
		var fault *computeattr.Error
		require.ErrorAs(t, err, &fault)
		return false
	}
	return l(t, c, plan)
}

func (l law) fuzz(f *testing.F) {
	for _, data := range planCases(f) {
		f.Add([]byte(data))
	}
	for seed := range uint64(20) {
		f.Add(randomChoices(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) { l.check(t, data) })
}

func FuzzConverges(f *testing.F)            { law(converges).fuzz(f) }
func FuzzPatchesApply(f *testing.F)         { law(patchesApply).fuzz(f) }
func FuzzUnmanagedUntouched(f *testing.F)   { law(unmanagedUntouched).fuzz(f) }
func FuzzProjectionShowsDrift(f *testing.F) { law(projectionShowsDrift).fuzz(f) }
func FuzzRefreshTakesNothing(f *testing.F)  { law(refreshTakesNothing).fuzz(f) }
func FuzzDeterministic(f *testing.F)        { law(deterministic).fuzz(f) }

var lawTrials = flag.Int("trials", 1000, "how many generated inputs TestLaws gives each law")

// TestLaws also makes sure that the laws are not met by never applying.
func TestLaws(t *testing.T) {
	trials := *lawTrials
	for name, l := range map[string]law{
		"converges": converges, "patches": patchesApply, "unmanaged": unmanagedUntouched,
		"projection": projectionShowsDrift, "refresh": refreshTakesNothing, "deterministic": deterministic,
		"echo": echoExplainsAnything, "drift": driftDestroysNothing, "outcome": outcomeAdoptsNoDifference, "history": anyHistoryIsSafe,
	} {
		t.Run(name, func(t *testing.T) {
			applied := 0
			for seed := range uint64(trials) {
				if l.check(t, randomChoices(seed)) {
					applied++
				}
			}
			require.Greater(t, applied, trials/4)
		})
	}
}

func isWriteOnly(rule computeattr.Rule) bool { return rule.WriteOnly }

// The merged document is then a request, which is not what a read returns.
func isReadElsewhere(rule computeattr.Rule) bool { return rule.ReadFrom != "" }

func (c trial) namesAKeyedPosition() bool {
	return c.hasRule(func(r computeattr.Rule) bool { return r.KeyedBy != nil }) &&
		c.hasRule(func(r computeattr.Rule) bool {
			return strings.ContainsAny(strings.NewReplacer("~0", "", "~1", "").Replace(r.Path), "0123456789")
		})
}

func (c trial) readsInsideWriteOnly() bool {
	return c.hasRule(isWriteOnly) && c.hasRule(func(r computeattr.Rule) bool { return slices.Contains(r.Off, "write_only") })
}

func converges(t testing.TB, c trial, plan computeattr.Plan) bool {
	if c.hasRule(isReadElsewhere) {
		return false
	}
	merged, err := computeattr.Parse([]byte(plan.Merged().String()))
	require.NoError(t, err, "%v", c)
	again, err := c.rules.Plan(computeattr.Input{Previous: c.Config, Config: c.Config, Remote: merged})
	require.NoError(t, err, "%v\nmerged %v", c, merged)
	require.Empty(t, summary(again), "%v\nmerged %v", c, merged)
	return true
}

func patchesApply(t testing.TB, c trial, plan computeattr.Plan) bool {
	if c.hasRule(isWriteOnly) || c.hasRule(isReadElsewhere) {
		return false
	}
	require.Equal(t, plan.IsEmpty(), plan.Merged().Equal(c.Remote), "%v\n%v", c, plan)
	patch, err := plan.JSONPatch()
	require.NoError(t, err)
	merged := decode(t, plan.Merged().String())
	require.Equal(t, merged, applyJSONPatch(t, decode(t, c.Remote.String()), string(patch)), "%v\n%s", c, patch)
	require.Equal(t, merged, applyMergePatch(decode(t, c.Remote.String()), decode(t, string(plan.MergePatch()))), "%v", c)
	return true
}

var serverField = regexp.MustCompile(`"~server\d+":1\.50`)

// unmanagedUntouched plants a field in each of Remote's objects. Each must come
// through in its order and spelling, unless a change shows it as an old value.
func unmanagedUntouched(t testing.TB, c trial, _ computeattr.Plan) bool {
	if c.hasRule(func(r computeattr.Rule) bool { return r.WriteOnly || r.Sensitive }) || strings.Contains(c.String(), "~server") {
		return false
	}
	planted := 0
	var plant func(value any)
	plant = func(value any) {
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				plant(item)
			}
		case object:
			for _, key := range slices.Sorted(maps.Keys(value)) {
				plant(value[key])
			}
			planted++
			value[fmt.Sprint("~server", planted)] = decode(t, "1.50")
		}
	}
	remote := decode(t, c.Remote.String())
	plant(remote)
	var err error
	c.Remote, err = computeattr.From(remote)
	require.NoError(t, err)
	plan, err := c.rules.Plan(c.Input)
	if err != nil {
		return false
	}
	if c.hasRule(func(r computeattr.Rule) bool { return r.Ordered }) {
		return false // Items move whole, so the fields come in another order.
	}
	want := serverField.FindAllString(c.Remote.String(), -1)
	for _, change := range plan.Changes() {
		want = slices.DeleteFunc(want, func(field string) bool { return strings.Contains(change.Old.String(), field) })
	}
	require.Equal(t, strings.Join(want, " "), strings.Join(serverField.FindAllString(plan.Merged().String(), -1), " "), "%v", c)
	return true
}

func projectionShowsDrift(t testing.TB, c trial, plan computeattr.Plan) bool {
	for _, remote := range []computeattr.Blob{c.Remote, plan.Merged()} {
		drift, err := c.rules.Plan(computeattr.Input{Previous: c.Config, Config: c.Config, Remote: remote})
		if err != nil {
			return false
		}
		projected, err := c.rules.Project(c.Config, remote)
		require.NoError(t, err, "%v", c)
		require.Equal(t, drift.IsEmpty(), projected.Equal(c.Config), "%v\nagainst %v\nprojected %v\n%v", c, remote, projected, drift)
		if drift.IsEmpty() {
			require.Equal(t, c.Config.String(), projected.String(), "%v", c)
		}
	}
	return true
}

func refreshTakesNothing(t testing.TB, c trial, plan computeattr.Plan) bool {
	drift, err := c.rules.Plan(computeattr.Input{Previous: c.Previous, Config: c.Previous, Remote: c.Remote})
	if err != nil {
		return false
	}
	if c.namesAKeyedPosition() { // a projection renumbers a keyed list that lost an item
		return false
	}
	// It can also take a list's last readable member, which makes the list write-only.
	if c.readsInsideWriteOnly() {
		return false
	}
	// The law cannot hold where the projection must take a container of Remote's whole.
	for _, change := range drift.Changes() {
		isWhole := change.Old.Kind() >= computeattr.Array || change.New.Kind() >= computeattr.Array ||
			change.Sensitive || strings.ContainsAny(change.Old.Text()+change.New.Text(), "={[,") || change.New.String() == `""`
		hasOtherType := change.Op == computeattr.OpReplace && change.Old.Kind() != change.New.Kind()
		if hasOtherType || change.Op != computeattr.OpAdd && isWhole {
			return false
		}
	}
	refreshed := c.Input
	refreshed.Previous, err = c.rules.Project(c.Previous, c.Remote)
	require.NoError(t, err, "%v", c)
	after, err := c.rules.Plan(refreshed)
	require.NoError(t, err, "%v", c)
	require.True(t, plan.Merged().Equal(after.Merged()), "%v\nrefreshed %v\n%v\n%v", c, refreshed.Previous, plan.Merged(), after.Merged())
	return true
}

func deterministic(t testing.TB, c trial, plan computeattr.Plan) bool {
	before := c.String()
	describe := func(rules computeattr.Rules, plan computeattr.Plan) string {
		patch, patchErr := plan.JSONPatch()
		projected, projectErr := rules.Project(c.Config, c.Remote)
		unmasked, unmaskErr := rules.Unmask(c.Config, c.Remote)
		initial, initialErr := rules.Initial(c.Config)
		for _, result := range []computeattr.Blob{projected, unmasked, initial} {
			_, err := computeattr.Parse([]byte(result.String()))
			require.NoError(t, err, "%v", c)
		}
		return fmt.Sprint(plan, plan.Changes(), plan.Merged(), string(plan.MergePatch()), string(patch), patchErr,
			projected, projectErr, unmasked, unmaskErr, initial, initialErr)
	}
	fresh := computeattr.MustRules(c.rules.All()...)
	again, err := fresh.Plan(c.Input)
	require.NoError(t, err)
	require.Equal(t, describe(c.rules, plan), describe(fresh, again))
	require.Equal(t, before, c.String())
	return true
}
