package platformtest

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// History is a user who keeps editing the cpu block of one guest.
type History struct {
	Codec
	Apply func(computeattr.Blob, computeattr.Plan) (computeattr.Blob, error)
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

// RandomSpec sets each group of fields in one of its ways, or not at all.
func RandomSpec(t testing.TB, random *rand.Rand, groups [][]string) cpu.Spec {
	t.Helper()
	merged := map[string]json.RawMessage{}
	for _, group := range groups {
		if i := random.IntN(len(group) + 1); i < len(group) {
			require.NoError(t, json.Unmarshal([]byte(group[i]), &merged))
		}
	}
	return Spec(t, JSON(t, merged))
}

// JSON returns a value's JSON text.
func JSON(t testing.TB, value any) string {
	t.Helper()
	data, err := json.Marshal(value)
	require.NoError(t, err)
	return string(data)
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
		edited, err := h.Apply(remote, plan)
		require.NoError(t, err, step)
		remote = h.Send(t, remote, edited)

		require.Empty(t, Changes(h.Diff(t, config, config, remote)), step)
		fresh, err := h.Encode(base, config)
		require.NoError(t, err, step)
		require.JSONEq(t, h.meaning(t, fresh, config), h.meaning(t, remote, config), "%s gave %s", step, remote)
		for _, path := range h.Unmanaged {
			want, ok := base.Get(path)
			require.True(t, ok, path)
			got, _ := remote.Get(path)
			require.Equal(t, want.String(), got.String(), "%s: %s", path, step)
		}
		previous = config
	}
	h.runCounts(t, random, base)
}

var countGroups = [][]string{
	{`{}`, `{"sockets":1}`, `{"sockets":2}`}, {`{}`, `{"cores":1}`, `{"cores":2}`, `{"cores":3}`}, {`{}`, `{"threads":1}`, `{"threads":2}`},
	{`{}`, `{"vcpus":4}`, `{"vcpus":6}`}, {`{}`, `{}`, `{"online":2}`, `{"online":4}`},
}

// runCounts edits every count by itself, so that many mixes leave a count open or
// contradict the guest. Each is refused by name, or needs no second apply.
func (h History) runCounts(t *testing.T, random *rand.Rand, remote computeattr.Blob) {
	previous, applied := cpu.Spec{}, 0
	for range 1000 {
		config := RandomSpec(t, random, countGroups)
		if _, err := h.Platform.Validate(config); err != nil {
			continue
		}
		step := JSON(t, previous) + " to " + JSON(t, config) + " on " + remote.String()
		edited, err := h.Apply(remote, h.Diff(t, previous, config, remote))
		if err != nil {
			require.ErrorAs(t, err, new(*cpu.FieldError), step)
			continue
		}
		require.Empty(t, Changes(h.Diff(t, config, config, edited)), "%s gave %s", step, edited)
		remote, previous, applied = edited, config, applied+1
	}
	require.Greater(t, applied, 200)
}

// CheckRefusals edits the counts of one guest in many ways. Each edit that keeps
// the guest is refused in its plan exactly if it then fails to apply, or to be sent.
func (c Codec) CheckRefusals(t *testing.T, base computeattr.Blob, send func(base, edited computeattr.Blob) error) {
	t.Helper()
	random, seen := rand.New(rand.NewPCG(7, 8)), map[bool]bool{}
	lenient := c
	lenient.Platform.Refuse = nil
	for range 150 {
		config := RandomSpec(t, random, countGroups)
		if _, err := c.Platform.Validate(config); err != nil {
			continue
		}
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

// Diff plans a change to the CPU of a document.
func (c Codec) Diff(t testing.TB, previous, config cpu.Spec, remote computeattr.Blob) computeattr.Plan {
	t.Helper()
	decoded, err := c.Decode(remote)
	require.NoError(t, err, remote.String())
	plan, err := c.Platform.Diff(cpu.Input{Previous: previous, Config: config, Remote: decoded})
	require.NoError(t, err)
	return plan
}

// meaning leaves out what a guest may keep from its past: the fields that it
// cannot lose, and the layout of a size that is given as a number.
func (h History) meaning(t testing.TB, doc computeattr.Blob, config cpu.Spec) string {
	decoded, err := h.Decode(doc)
	require.NoError(t, err)
	effective, err := h.Platform.Effective(decoded)
	require.NoError(t, err)
	if config.VCPUs != nil {
		effective.Sockets, effective.Cores, effective.Threads = nil, nil, nil
	}
	values := fields(t, effective)
	for _, field := range h.Platform.Forget {
		delete(values, string(field))
	}
	return JSON(t, values)
}
