package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform"
	"github.com/computekit/computekit/whydiff"
)

const unknownCause whydiff.Cause = "a configured value that is known only after apply"

// resource is the report on one that the plan updates or replaces.
type resource struct {
	whydiff.Report
	// Unknown has the paths that the provider will compute again.
	Unknown []string `json:"unknown,omitempty"`
}

func get(v computeattr.Value, pointer string) computeattr.Value {
	found, _ := v.Get(pointer)
	return found
}

// explainResources returns the reports by address.
func explainResources(plan computeattr.Blob, source platform.Platform, attribute string) (map[string]resource, error) {
	changes, _ := plan.Get("/resource_changes")
	root, _ := plan.Get("/configuration/root_module")
	expressions := map[string]computeattr.Value{}
	indexExpressions(expressions, "", root)

	resources, skipped := map[string]resource{}, 0
	for i, item := range changes.Items() {
		address, change := get(item, "/address").Text(), get(item, "/change")
		var actions tfjson.Actions
		if json.Unmarshal([]byte(get(change, "/actions").String()), &actions) != nil {
			return nil, fmt.Errorf("item %d of resource_changes has no list of actions; %s", i, whatToRun)
		}
		if !actions.Update() && !actions.Replace() {
			continue
		}
		var r resource
		var err error
		switch pointer := computeattr.Pointer(attribute); {
		case attribute == "":
			r, err = explainResource(change, source.Rules, expressions[instanceKey.ReplaceAllString(address, "")])
		case get(change, "/before"+pointer).Kind() == computeattr.String, get(change, "/after"+pointer).Kind() == computeattr.String:
			r, err = explainAttribute(change, source, pointer)
		default:
			skipped++
			continue
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", address, err)
		}
		resources[address] = r
	}
	if skipped > 0 && len(resources) == 0 {
		return nil, fmt.Errorf("no resource that changes has a string attribute %q", attribute)
	}
	return resources, nil
}

var instanceKey = regexp.MustCompile(`\[(\d+|"(\\.|[^"\\])*")\]`)

func indexExpressions(byAddress map[string]computeattr.Value, prefix string, module computeattr.Value) {
	for _, r := range get(module, "/resources").Items() {
		byAddress[prefix+get(r, "/address").Text()] = get(r, "/expressions")
	}
	for name, call := range get(module, "/module_calls").Members() {
		indexExpressions(byAddress, prefix+"module."+name+".", get(call, "/module"))
	}
}

// explainResource takes the planned state as the configuration, and the refreshed one as the server's answer.
func explainResource(change computeattr.Value, rules computeattr.Rules, expressions computeattr.Value) (resource, error) {
	before, beforeErr := computeattr.Parse([]byte(get(change, "/before").String()))
	after, afterErr := computeattr.Parse([]byte(get(change, "/after").String()))
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return resource{}, err
	}
	secrets := secretsOf(change)
	rules, err := rules.Extend(hiding(secrets, rules)...)
	if err != nil {
		return resource{}, err
	}
	remote, config := seal(before, secrets), seal(after, secrets)

	var r resource
	var configured []whydiff.Difference
	for _, path := range marked(change, "after_unknown", "before") {
		_, held := remote.Get(path)
		if get(expressions, path+"/references").Kind() == computeattr.Array {
			configured = append(configured, whydiff.Difference{Path: path, Cause: unknownCause})
		} else if held {
			r.Unknown = append(r.Unknown, path)
		}
		if held && !isPosition(path[strings.LastIndexByte(path, '/')+1:]) {
			remote.Remove(path)
		}
	}
	in := whydiff.Input{Rules: rules, Whole: true}
	in.Remote, beforeErr = remote.Blob()
	in.Config, afterErr = config.Blob()
	if err := errors.Join(beforeErr, afterErr); err != nil {
		return resource{}, err
	}
	r.Report, err = whydiff.Explain(in)
	r.Differences = append(r.Differences, configured...)
	return r, err
}

func explainAttribute(change computeattr.Value, source platform.Platform, pointer string) (resource, error) {
	if get(change, "/after_unknown"+pointer).Text() == "true" {
		return resource{Report: whydiff.Report{Differences: []whydiff.Difference{{Cause: unknownCause}}, Rules: []computeattr.Rule{}}}, nil
	}
	in := whydiff.Input{Rules: source.Rules, Whole: true}
	var beforeErr, afterErr error
	in.Remote, beforeErr = source.Parse([]byte(get(change, "/before"+pointer).Text()))
	in.Config, afterErr = source.Parse([]byte(get(change, "/after"+pointer).Text()))
	err := errors.Join(beforeErr, afterErr)
	if slices.Contains(secretsOf(change), pointer) {
		if err != nil {
			return resource{}, fmt.Errorf("%s is sensitive, and holds no document that can be read", pointer)
		}
		in.Rules, err = in.Rules.Extend(computeattr.Rule{Path: "", Sensitive: true})
	}
	if err != nil {
		return resource{}, fmt.Errorf("%s: %w", pointer, err)
	}
	report, err := whydiff.Explain(in)
	return resource{Report: report}, err
}
