package cputest

import (
	"encoding/json"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/internal/tftest"
	"github.com/computekit/computekit/terraform/internal/cpublock"
)

const everyField = `{"arch":"x86_64","model":"big","features":{"aes":"require"},"sockets":2,"dies":1,"clusters":1,"cores":2,"threads":2,
	"vcpus":8,"online":4,"numa":true,"shares":100,"limit":0.7,"request":0.5,"dedicated":true,"affinity":"0-3","pins":{"0":"1"}}`

var changeStories = map[string]func(*story){
	"every field reaches the machine": func(s *story) {
		s.Apply(everyField)
		s.holds(everyField)
		assert.Len(s, maps.Collect(computeattr.MustParse(everyField).Members()), len(cpu.Fields()))
	},
	"unset is not zero": func(s *story) {
		s.Apply(`{"cores":2}`)
		s.holds(`{"cores":2}`)
		s.outside(`{"cores":2,"numa":true,"limit":2,"dedicated":true,"model":"big"}`)
		s.Settled(`{"cores":2}`)
		s.update(`{"cores":2,"numa":false,"limit":0}`, "replace /numa", "replace /limit")
		s.holds(`{"cores":2,"numa":false,"limit":0,"dedicated":true,"model":"big"}`)

		s.outside(`{"cores":2,"numa":true,"limit":0}`)
		s.update(`{"cores":2,"numa":false,"limit":0}`, "replace /numa")
	},
	"zero is sent on create": func(s *story) {
		s.Apply(`{"numa":false,"limit":0,"features":{}}`)
		assert.Equal(s, cpu.Spec{NUMA: new(false), Limit: new(0.0)}, s.api.CPU)
	},
	"an empty block manages nothing": func(s *story) {
		s.Apply(`{}`)
		s.outside(everyField)
		s.Settled(`{}`)
		s.update("")
		s.update(`{}`)
		s.holds(everyField)
	},
	"a reset plans once": func(s *story) {
		s.Apply(`{"model":"big"}`)
		s.update(`{"model":""}`, "remove /model")
		s.outside(`{"model":"base"}`)
		s.Settled(`{"model":""}`)
		s.outside(`{"model":"other"}`)
		s.update(`{"model":""}`, "remove /model")
	},
	"a reset of what was never set": func(s *story) {
		for _, before := range []string{"", `{}`} {
			s.restart(cpublock.Block{Platform: platform(), Fields: []cpu.Field{cpu.FieldModel}}, &API{})
			s.Apply(before)
			s.outside(`{"model":"big"}`)
			s.update(`{"model":""}`, "remove /model")
		}
	},
	"deleting a field, a key or the block resets it": func(s *story) {
		s.Apply(`{"model":"big","numa":true,"shares":100,"features":{"aes":"require","pcid":"disable"},"pins":{"0":"1"}}`)
		s.outside(`{"model":"big","numa":true,"shares":100,"features":{"aes":"require","pcid":"disable","ssbd":"force"},"pins":{"0":"1"},"cores":2}`)
		s.update(`{"model":"big","features":{"aes":"require","pcid":null},"pins":{"0":"1"}}`, "remove /numa", "remove /shares", "remove /features/pcid")
		s.update("", "remove /model", "remove /features/aes", "remove /pins/0")
		s.holds(`{"features":{"ssbd":"force"},"cores":2}`)
	},
	"spellings make no diff": func(s *story) {
		const typed = `{"arch":"amd64","features":{"sse4_1":"require"},"affinity":"0,1,2","pins":{"0":"3,2"}}`
		const canonical = `{"arch":"x86_64","features":{"sse4.1":"require"},"affinity":"0-2","pins":{"0":"2-3"}}`
		s.Apply(typed)
		s.holds(canonical)
		assert.Equal(s, "0,1,2", s.Stored("affinity"))
		s.Settled(strings.Replace(canonical, "sse4.1", "sse4_1", 1))
		if s.isFramework() { // It may not plan another key than the configured one.
			s.update(canonical)
		}
		s.Settled(canonical)
		s.update(`{"arch":"x86_64","features":{"sse4.1":"require"},"affinity":"0-2","pins":{"0":"2-3","1":"4"},"shares":2}`, "add /pins/1", "add /shares")
	},
	"drift is shown and mended": func(s *story) {
		const config = `{"model":"big","shares":100,"affinity":"1","features":{"sse4_1":"require","aes":"require"}}`
		s.Apply(config)
		s.outside(`{"model":"small","shares":5000,"features":{"sse4.1":"disable","pcid":"force"}}`) // shares is out of range
		assert.Equal(s, "small", s.Stored("model"))
		s.update(config, "replace /model", "replace /shares", "add /affinity", "replace /features/sse4.1", "add /features/aes")
	},
	"the power cycle warning comes only with such a change": func(s *story) {
		assert.Empty(s, s.Apply(`{"model":"big"}`).Warnings)
		assert.Empty(s, s.Plan(`{"model":"big"}`).Warnings)
		assert.Empty(s, s.Plan(`{"model":"big","shares":100,"numa":false}`).Warnings)
		for _, block := range []string{`{"model":"small"}`, `{"model":""}`, `{}`, ""} {
			assert.Contains(s, s.Plan(block).Warnings, "cpu: the change to /model takes effect after a power cycle", block)
		}
	},
	"unknown is not zero": func(s *story) {
		const partly = `{"sockets":1,"cores":2,"threads":"?","vcpus":4,"model":"?","limit":"?","features":{"aes":"?"}}`
		assert.Equal(s, "create", s.Plan(partly).Action)
		s.Apply(`{"arch":"x86_64","model":"big","limit":2}`)
		for _, block := range []string{`{"arch":"?","model":"?","limit":"?"}`, `{"arch":"x86_64","model":"big","limit":2,"pins":"?"}`, `"?"`} {
			p := s.Plan(block)
			assert.Equal(s, "update", p.Action, block)
			assert.Zero(s, p.Outcome, block)
		}
		p := s.Plan(partly)
		require.Equal(s, "update", p.Action, p.Errors)
		planned := s.fields(p.Planned)
		for _, field := range []string{"threads", "model", "limit"} {
			assert.Equal(s, tftest.Unknown, planned[field], field)
		}
		assert.Contains(s, []string{planned["features"], planned["features/aes"]}, tftest.Unknown)
	},
	"an unknown value hides no other's warning": func(s *story) {
		s.Apply(`{"model":"big","cores":2,"sockets":1,"features":{"aes":"require","pcid":"require"}}`)
		p := s.Plan(`{"model":"Future","cores":4,"sockets":"?","features":{"aes":"disable","pcid":"?"}}`)
		assert.Contains(s, p.Warnings, "Check cpu.model")
		assert.Contains(s, p.Warnings, "the change to /model, /features/aes, /cores takes effect")
	},
	"the plan during the apply agrees with one that had an unknown entry": func(s *story) {
		s.Apply(`{"features":{"sse4.1":"require"},"pins":{"0":"0-1","1":"2"}}`)
		first := s.Plan(`{"features":{"sse4_1":"?"},"pins":{"0":"1,0","1":"?"}}`)
		final := s.Plan(`{"features":{"sse4_1":"require"},"pins":{"0":"1,0","1":"2"}}`)
		for path, promised := range s.fields(first.Planned) {
			if value, isKept := s.fields(final.Planned)[path]; strings.Contains(path, "/") {
				assert.True(s, isKept && (promised == tftest.Unknown || promised == value), path)
			}
		}
	},
	"histories converge and touch only what the user owns": histories,
}

// histories edits the configuration and the machine in turns, at random.
func histories(s *story) {
	choices := map[string][]any{
		"model": {"", "big", "small"}, "numa": {false, true}, "dedicated": {false, true}, "limit": {0, 0.7}, "shares": {2, 100},
		"cores": {1, 2}, "affinity": {"0", "1,0"}, "pins": {map[string]string{"0": "1"}, map[string]string{"0": "2"}},
	}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func() (map[string]any, string) {
		values := map[string]any{}
		for _, name := range slices.Sorted(maps.Keys(choices)) {
			if random.IntN(2) == 0 {
				values[name] = choices[name][random.IntN(len(choices[name]))]
			}
		}
		text, err := json.Marshal(values)
		require.NoError(s, err)
		return values, string(text)
	}
	machine := func() computeattr.Blob {
		blob, err := computeattr.From(s.api.CPU)
		require.NoError(s, err)
		return blob
	}
	s.Apply("")
	var previous map[string]any
	for range 60 {
		if random.IntN(2) == 0 {
			_, text := pick()
			s.api.Create(s.spec(text))
			require.Zero(s, s.Refresh())
		}
		before := machine()
		config, text := pick()
		if s.Plan(text).Action != "none" {
			s.Apply(text)
		}
		left, err := platform().Diff(cpu.Input{Config: s.spec(text), Remote: s.api.CPU})
		require.NoError(s, err)
		require.Empty(s, left.Changes(), "swallowed from %s", text)
		for name := range choices {
			was, _ := before.Get("/" + name)
			is, present := machine().Get("/" + name)
			switch {
			case config[name] != nil:
			case previous[name] == nil:
				require.Equal(s, was.String(), is.String(), "%s is not the user's", name)
			case present: // only as its default
				require.Contains(s, []string{"false", "0", "1", "{}"}, is.String(), "%s was deleted from %v", name, previous)
			}
		}
		previous = config
	}
}
