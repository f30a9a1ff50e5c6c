package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
)

type value = computeattr.Value

func get(v value, pointer string) value {
	found, _ := v.Get(pointer)
	return found
}

// resourcesOfPlan returns those that are updated or replaced, and the unchanged ones of their types.
func resourcesOfPlan(plan value) (resources []*resource, err error) {
	if kind := get(plan, "/resource_changes").Kind(); kind != computeattr.Absent && kind != computeattr.Array {
		return nil, errNoPlan
	} else if get(plan, "/errored").Text() == "true" {
		return nil, errors.New("this plan ended in an error, so it is incomplete; mend that, and " + whatToRun)
	} else if err := (&tfjson.Plan{FormatVersion: get(plan, "/format_version").Text()}).Validate(); err != nil {
		return nil, err
	}
	expressions, changedTypes := map[string]value{}, map[string]bool{}
	indexExpressions(expressions, "", get(plan, "/configuration/root_module"))
	for i, item := range get(plan, "/resource_changes").Items() {
		address, change := get(item, "/address").Text(), get(item, "/change")
		var actions tfjson.Actions
		if json.Unmarshal([]byte(get(change, "/actions").String()), &actions) != nil {
			return nil, fmt.Errorf("item %d of resource_changes has no list of actions; %s", i, whatToRun)
		}
		if get(change, "/before").Kind() != computeattr.Object || get(change, "/after").Kind() != computeattr.Object || actions.Read() {
			continue
		}
		r := newResource(address)
		r.isUnchanged, r.Tainted = actions.NoOp(), get(item, "/action_reason").Text() == "replace_because_tainted"
		if err := r.readChange(change, expressions[instanceKey.ReplaceAllString(address, "")]); err != nil {
			return nil, fmt.Errorf("%s: %w", rulepath.Printable(address), err)
		}
		resources, changedTypes[r.Type] = append(resources, r), changedTypes[r.Type] || !r.isUnchanged
	}
	return slices.DeleteFunc(resources, func(r *resource) bool { return !changedTypes[r.Type] }), nil
}

func indexExpressions(byAddress map[string]value, prefix string, module value) {
	for _, r := range get(module, "/resources").Items() {
		byAddress[prefix+get(r, "/address").Text()] = get(r, "/expressions")
	}
	for name, call := range get(module, "/module_calls").Members() {
		indexExpressions(byAddress, prefix+"module."+name+".", get(call, "/module"))
	}
}

// readChange takes the planned state as the configuration, and the refreshed one as the server's answer.
func (r *resource) readChange(change, expressions value) error {
	before, after := get(change, "/before"), get(change, "/after")
	r.secrets = slices.Concat(marked(change, "before_sensitive", "before"), marked(change, "after_sensitive", "after"))
	members := membersOf(after, before, expressions)
	r.input.Computed, r.input.MayBeComputed = members.copies(), members.mayBeComputed
	for _, path := range marked(change, "after_unknown", "before") {
		if slices.ContainsFunc(r.secrets, func(secret string) bool { return strings.HasPrefix(path, secret+"/") }) {
			continue // The path would print a key of the secret.
		}
		_, isHeld := before.Get(path)
		if get(expressions, path+"/references").Kind() == computeattr.Array {
			r.note(path, "a configured value that is known only after apply")
		} else if isHeld {
			r.Unknown = append(r.Unknown, path)
		}
		if isHeld && get(before, rulepath.Parent(path)).Kind() == computeattr.Object {
			r.input.Computed = append(r.input.Computed, path)
		}
	}
	var beforeErr, afterErr error
	r.input.Remote, beforeErr = computeattr.Parse([]byte(before.String()))
	r.input.Config, afterErr = computeattr.Parse([]byte(after.String()))
	return errors.Join(beforeErr, afterErr)
}
