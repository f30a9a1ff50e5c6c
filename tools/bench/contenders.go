package main

import (
	"encoding/json"
	"errors"

	"dario.cat/mergo"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/wI2L/jsondiff"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/foremanattr"
	"github.com/computekit/computekit/tools/bench/workload"
)

// A contender goes from two texts to the number of changes and the merged text.
type contender func(workload.Case) (changes int, merged string, err error)

var (
	keyedVolumes = computeattr.Rule{Path: "/volumes", KeyedBy: []string{"name"}}
	plain        = planWith(computeattr.MustRules(keyedVolumes))
	withPreset   = planWith(computeattr.MustRules(append(foremanattr.VSphere.Rules().All(), keyedVolumes)...))
)

func planWith(rules computeattr.Rules) contender {
	return func(c workload.Case) (int, string, error) {
		config, configErr := computeattr.Parse(c.Config)
		remote, remoteErr := computeattr.Parse(c.Remote)
		plan, err := rules.Plan(computeattr.Input{Config: config, Remote: remote})
		return len(plan.Changes()), plan.Merged().String(), errors.Join(configErr, remoteErr, err)
	}
}

// baseline is what providers do today. It reads Remote twice because mergo
// changes its argument, and spares jsondiff any marshalling of its own.
func baseline(c workload.Case) (int, string, error) {
	var config, remote, merged map[string]any
	if err := errors.Join(json.Unmarshal(c.Config, &config), json.Unmarshal(c.Remote, &remote), json.Unmarshal(c.Remote, &merged)); err != nil {
		return 0, "", err
	}
	mergeErr := mergo.Merge(&merged, config, mergo.WithOverride)
	patch, diffErr := jsondiff.CompareWithoutMarshal(remote, merged)
	text, err := json.Marshal(merged)
	return len(patch), string(text), errors.Join(mergeErr, diffErr, err)
}

// floor only validates both texts, duplicate keys included.
func floor(c workload.Case) (int, string, error) {
	if !jsontext.Value(c.Config).IsValid() || !jsontext.Value(c.Remote).IsValid() {
		return 0, "", errors.New("invalid JSON")
	}
	return 0, "", nil
}
