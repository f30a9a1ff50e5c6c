package opennebulaattr_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/opennebulaattr"
)

// provider keeps the state that a Terraform provider would, and makes its calls.
type provider struct{ applied, echo computeattr.Blob }

// plan refreshes, and then plans.
func (p *provider) plan(t *testing.T, config computeattr.Blob, info string) computeattr.Plan {
	t.Helper()
	in := computeattr.Input{Previous: p.applied, Applied: p.applied, Echo: p.echo, Config: p.applied, Remote: parse(t, info)}
	previous, err := opennebulaattr.Rules().Refresh(in)
	require.NoError(t, err)
	in.Previous, in.Config = previous, config
	plan, err := opennebulaattr.Rules().Plan(in)
	require.NoError(t, err)
	return plan
}

// record stores the result of an apply that was planned from in.
func (p *provider) record(t *testing.T, in computeattr.Input, info string) computeattr.Outcome {
	t.Helper()
	outcome, err := opennebulaattr.Rules().Outcome(in, parse(t, info))
	require.NoError(t, err)
	p.applied, p.echo = outcome.Applied, outcome.Echo
	return outcome
}

// send carries out a plan as the manual says, and returns the first refusal or failure.
func (o *oned) send(t *testing.T, plan computeattr.Plan) error {
	t.Helper()
	if err := plan.Refusal(); err != nil {
		return err
	}
	request, err := opennebulaattr.UpdateRequest(plan)
	if unsent, ok := errors.AsType[*opennebulaattr.UnsentError](err); ok {
		for _, change := range unsent.Changes {
			if err := o.sendOwn(t, plan, change); err != nil {
				return err
			}
		}
	} else if err != nil {
		return err
	}
	for _, call := range request.Calls() {
		if err := o.call(t, call.Method, call.Template, "0"); err != nil {
			return err
		}
		o.waitWhile(call.WaitWhile)
	}
	require.Zero(t, o.busy, "the request does not say to wait")
	return nil
}

// sendOwn makes the provider's own call for a disk, a NIC or a user attribute.
func (o *oned) sendOwn(t *testing.T, plan computeattr.Plan, change computeattr.Change) error {
	t.Helper()
	path := strings.Split(change.Path, "/")[1:]
	name := strings.ToUpper(path[0])
	format := func(value computeattr.Value) string {
		doc, err := computeattr.Blob{}.With("/"+name, value)
		require.NoError(t, err)
		text, err := opennebulaattr.Format(doc)
		require.NoError(t, err)
		return text
	}
	suffix, isDevice := map[string]string{"DISK": "", "NIC": "nic"}[name]
	switch {
	case !isDevice:
		value, _ := plan.Input().Config.Get("/" + path[0])
		delete(o.user, name)
		return o.call(t, "one.vm.update", format(value), "1")
	case len(path) == 3 && strings.EqualFold(path[2], "SIZE"):
		lists, err := opennebulaattr.Rules().Items(plan.Input())
		require.NoError(t, err)
		id, _ := plan.Input().Remote.Get(fmt.Sprintf("/DISK/%d/DISK_ID", lists["/"+path[0]][number(path[1])].Remote))
		return o.call(t, "one.vm.diskresize", id.Text(), change.New.Text())
	case len(path) == 2 && change.Op == computeattr.OpAdd:
		return o.call(t, "one.vm.attach"+suffix, format(change.New))
	case len(path) == 2 && change.Op == computeattr.OpRemove:
		id, _ := change.Old.Get("/" + name + "_ID")
		return o.call(t, "one.vm.detach"+suffix, id.Text())
	}
	return errors.New("no call for " + string(change.Op) + " " + change.Path)
}
