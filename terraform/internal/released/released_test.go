// Package released_test opens what each release stored, through the public
// adapters, and requires the plans that the release made from it.
//
// Each folder of testdata was written by running this package, with -record, on
// that release's code. Never edit one.
package released_test

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/tftest"
)

var release = flag.String("record", "", "store what this code writes in testdata/`NAME`")

// stored is a resource as a release left it, and what that release planned next.
type stored struct {
	Name     string           `json:"name"`
	Style    string           `json:"style"` // a key of servers
	Instance tftest.Instance  `json:"instance"`
	Remote   computeattr.Blob `json:"remote"`
	Plans    []plan           `json:"plans"`
}

type plan struct {
	Config  json.RawMessage `json:"config"`
	Refresh bool            `json:"refresh"`
	Action  string          `json:"action"`
	Asked   []string        `json:"asked,omitempty"`
}

func (s stored) plan(t *testing.T, rules computeattr.Rules, config json.RawMessage, refresh bool) plan {
	m := &machine{rules: rules, remote: s.Remote}
	tf := tftest.New5(t, servers[s.Style](m), typeName)
	if tf.Instance = s.Instance; refresh {
		require.Empty(t, tf.Refresh().Errors)
	}
	action := apply(tf, string(config))
	return plan{config, refresh, action, m.asked}
}

// apply returns the planned action, and carries it out unless it is a replacement.
func apply(tf *tftest.Terraform, config string) string {
	p := tf.Plan(config)
	if p.Action != "replace" {
		require.Empty(tf, tf.Apply(p).Errors)
	}
	return p.Action
}

func TestWhatWasStoredPlansAsItDid(t *testing.T) {
	folders, err := filepath.Glob("testdata/*")
	require.NoError(t, err)
	require.NotEmpty(t, folders)
	for _, folder := range folders {
		written := read(t, folder, "rules.json")
		rules, err := computeattr.ParseRules(written)
		require.NoError(t, err)
		again, err := json.Marshal(rules.All())
		require.NoError(t, err)
		assert.JSONEq(t, string(written), string(again), "a rule field was lost")

		var all []stored
		require.NoError(t, json.Unmarshal(read(t, folder, "state.json"), &all))
		require.NotEmpty(t, all)
		for _, s := range all {
			t.Run(filepath.Base(folder)+"/"+s.Style+"/"+s.Name, func(t *testing.T) {
				for _, want := range s.Plans {
					got := s.plan(t, rules, want.Config, want.Refresh)
					assert.Equal(t, want.Action, got.Action, "refresh %v: %s", want.Refresh, want.Config)
					assert.Equal(t, want.Asked, got.Asked, "refresh %v: %s", want.Refresh, want.Config)
				}
			})
		}
	}
}

func read(t *testing.T, folder, name string) []byte {
	data, err := os.ReadFile(filepath.Join(folder, name))
	require.NoError(t, err)
	return data
}

// TestAnUnchangedConfigurationPlansClean also makes a release's folder.
func TestAnUnchangedConfigurationPlansClean(t *testing.T) {
	rules, err := computeattr.ParseRules([]byte(everyField))
	require.NoError(t, err)
	var all []stored
	for _, h := range histories() {
		m := &machine{rules: rules, remote: computeattr.MustParse(h.created)}
		tf := tftest.New5(t, servers[h.style](m), typeName)
		apply(tf, h.configs[0])
		require.Empty(t, tf.Refresh().Errors)
		require.Equal(t, "none", apply(tf, h.configs[0]), h.style)
		all = append(all, stored{Name: "applied", Style: h.style, Instance: tf.Instance, Remote: m.remote})
		m.remote = computeattr.MustParse(h.drifted)
		require.Empty(t, tf.Refresh().Errors)
		all = append(all, stored{Name: "drifted", Style: h.style, Instance: tf.Instance, Remote: m.remote})
		if *release == "" {
			continue
		}
		for _, s := range []*stored{&all[len(all)-2], &all[len(all)-1]} {
			for _, config := range h.configs {
				s.Plans = append(s.Plans, s.plan(t, rules, json.RawMessage(config), false), s.plan(t, rules, json.RawMessage(config), true))
			}
		}
	}
	if *release != "" {
		write(t, "rules.json", rules.All())
		write(t, "state.json", all)
	}
}

func write[T any](t *testing.T, name string, items []T) {
	data, err := json.MarshalIndent(items, "", " ")
	require.NoError(t, err)
	require.NoError(t, os.MkdirAll(filepath.Join("testdata", *release), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join("testdata", *release, name), append(data, '\n'), 0o644))
}
