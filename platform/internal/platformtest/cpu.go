package platformtest

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// Codec holds a platform's CPU codec to its laws.
type Codec struct{ Platform cpu.Platform }

// Spec parses a Spec's JSON form.
func Spec(_ testing.TB, text string) cpu.Spec { return must(cpu.Parse([]byte(text))) }

// RandomSpec sets each group of fields in one of its ways, or not at all.
func RandomSpec(t testing.TB, random *rand.Rand, groups [][]string) cpu.Spec {
	merged := map[string]json.RawMessage{}
	for _, group := range groups {
		if i := random.IntN(len(group) + 1); i < len(group) {
			require.NoError(t, json.Unmarshal([]byte(group[i]), &merged))
		}
	}
	return Spec(t, JSON(t, merged))
}

// countMixes returns spec with every valid mix of a few small counts, each set or not.
func countMixes(spec cpu.Spec) (mixes []cpu.Spec) {
	few := []*int{nil, new(1), new(2), new(3)}
	many := []*int{nil, new(1), new(2), new(3), new(4), new(6), new(12)}
	for _, spec.Sockets = range few {
		for _, spec.Cores = range few {
			for _, spec.Threads = range few[:3] {
				for _, spec.VCPUs = range many {
					for _, spec.Online = range many {
						mixes = append(mixes, spec)
					}
				}
			}
		}
	}
	return slices.DeleteFunc(mixes, func(mix cpu.Spec) bool { return mix.Validate() != nil })
}

// countEdits are the mixes that a user could write for this platform.
func (c Codec) countEdits() []cpu.Spec {
	return slices.DeleteFunc(countMixes(cpu.Spec{}), func(mix cpu.Spec) bool {
		_, err := c.Platform.Validate(mix)
		return err != nil
	})
}

// Diff plans a change to the CPU of a document.
func (c Codec) Diff(t testing.TB, previous, config cpu.Spec, remote computeattr.Blob) computeattr.Plan {
	plan, err := c.Platform.Diff(cpu.Input{Previous: previous, Config: config, Remote: c.decode(t, remote)})
	require.NoError(t, err)
	return plan
}

func (c Codec) decode(t testing.TB, doc computeattr.Blob) cpu.Spec {
	decoded, err := c.Platform.Codec.Decode(doc)
	require.NoError(t, err, doc.String())
	return decoded
}

// RoundTrip checks that spec is either refused, by field where base is empty, or
// encoded so that it needs no further change. It reports whether it was encoded.
func (c Codec) RoundTrip(t testing.TB, base computeattr.Blob, spec cpu.Spec) bool {
	doc, err := c.Platform.Codec.Encode(base, spec)
	if err != nil {
		if base.IsEmpty() {
			require.ErrorAs(t, err, new(*cpu.FieldError))
		}
		return false
	}
	require.Empty(t, Changes(c.Diff(t, cpu.Spec{}, spec, doc)), doc.String())
	if base.IsEmpty() {
		want, got := must(cpu.Platform{}.Effective(spec)), must(c.Platform.Effective(c.decode(t, doc)))
		require.Equal(t, [2]int{*want.VCPUs, *want.Online}, [2]int{*got.VCPUs, *got.Online}, doc.String())
	}
	return true
}

// RoundTripCounts runs [Codec.RoundTrip] on spec with many counts, and returns how many were encoded.
func (c Codec) RoundTripCounts(t testing.TB, base computeattr.Blob, spec cpu.Spec) int {
	return len(slices.DeleteFunc(countMixes(spec), func(mix cpu.Spec) bool { return !c.RoundTrip(t, base, mix) }))
}

// CheckRefusals edits the counts of one guest in many ways. Each edit that keeps
// the guest is refused in its plan exactly if it then fails to apply, or to be sent.
func (c Codec) CheckRefusals(t *testing.T, base computeattr.Blob, send func(base, edited computeattr.Blob) error) {
	lenient, seen := c, map[bool]bool{}
	lenient.Platform.Refuse = nil
	for _, config := range c.countEdits() {
		plan := lenient.Diff(t, cpu.Spec{}, config, base)
		if plan.IsEmpty() || plan.Effect() == computeattr.Replace {
			continue
		}
		edited, err := c.Platform.Codec.Apply(base, plan)
		if err == nil {
			err = send(base, edited)
		}
		seen[err != nil] = true
		require.Equal(t, err != nil, c.Diff(t, cpu.Spec{}, config, base).Effect() == computeattr.Refused, "%s on %s: %v", JSON(t, config), base, err)
	}
	require.Len(t, seen, 2, "some edits of %s must be refused, and some not", base)
}

// History is a user who keeps editing the cpu block of one guest.
type History struct {
	Codec
	// Send makes the request from base to edited, and returns the document that a
	// server would hold after it.
	Send func(t *testing.T, base, edited computeattr.Blob) computeattr.Blob
	// Base is the guest before the user sets anything, and Unmanaged are the
	// pointers into it whose values must never change.
	Base      string
	Unmanaged []string
	// Groups holds the ways to set each group of fields, as JSON.
	Groups [][]string
}

// ProxmoxGroups are the Groups of Proxmox, with or without Foreman.
var ProxmoxGroups = [][]string{
	{`{"model":""}`, `{"model":"EPYC"}`, `{"model":"host-passthrough","features":{"aes":"require"}}`, `{"model":"EPYC","features":{"pcid":"disable","aes":"disable"}}`},
	{`{"vcpus":3}`, `{"vcpus":6,"online":2}`, `{"sockets":2,"cores":3}`, `{"cores":4}`, `{"sockets":2}`, `{"sockets":2,"vcpus":8}`, `{"sockets":2,"cores":2,"online":3}`},
	{`{"numa":true}`, `{"numa":false}`}, {`{"shares":50}`}, {`{"limit":0}`, `{"limit":1.25}`}, {`{"affinity":"0-3"}`, `{"affinity":"1"}`},
}

// Run checks after each edit that the guest needs no further change, has the
// size and the settings of one made afresh, and has lost nothing else.
func (h History) Run(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	base := computeattr.MustParse(h.Base)
	remote, previous := base, cpu.Spec{}
	for range 200 {
		config := RandomSpec(t, random, h.Groups)
		step := JSON(t, previous) + " to " + JSON(t, config) + " on " + remote.String()
		plan := h.Diff(t, previous, config, remote)
		require.NotEqual(t, computeattr.Replace, plan.Effect(), step)
		edited, err := h.Platform.Codec.Apply(remote, plan)
		require.NoError(t, err, step)
		remote, previous = h.Send(t, remote, edited), config

		require.Empty(t, Changes(h.Diff(t, config, config, remote)), step)
		fresh, err := h.Platform.Codec.Encode(base, config)
		require.NoError(t, err, step)
		require.JSONEq(t, h.meaning(t, fresh, config), h.meaning(t, remote, config), "%s gave %s", step, remote)
		for _, path := range h.Unmanaged {
			want, ok := base.Get(path)
			require.True(t, ok, path)
			got, _ := remote.Get(path)
			require.Equal(t, want.String(), got.String(), "%s: %s", path, step)
		}
	}
	h.runCounts(t, random, base)
}

// runCounts edits every count by itself, so that many mixes leave a count open or
// contradict the guest. Each is refused by name, or needs no second apply.
func (h History) runCounts(t *testing.T, random *rand.Rand, remote computeattr.Blob) {
	edits, previous, applied := h.countEdits(), cpu.Spec{}, 0
	for range 1000 {
		config := pick(random, edits)
		step := JSON(t, previous) + " to " + JSON(t, config) + " on " + remote.String()
		edited, err := h.Platform.Codec.Apply(remote, h.Diff(t, previous, config, remote))
		if err != nil {
			require.ErrorAs(t, err, new(*cpu.FieldError), step)
			continue
		}
		require.Empty(t, Changes(h.Diff(t, config, config, edited)), "%s gave %s", step, edited)
		remote, previous, applied = edited, config, applied+1
	}
	require.Greater(t, applied, 200)
}

// meaning leaves out what a guest may keep from its past: the fields that it
// cannot lose, and the layout of a size that is given as a number.
func (h History) meaning(t testing.TB, doc computeattr.Blob, config cpu.Spec) string {
	effective := must(h.Platform.Effective(h.decode(t, doc)))
	if config.VCPUs != nil {
		effective.Sockets, effective.Cores, effective.Threads = nil, nil, nil
	}
	values := fields(t, effective)
	for _, field := range h.Platform.Forget {
		delete(values, string(field))
	}
	return JSON(t, values)
}
