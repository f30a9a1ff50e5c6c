package wrapper

import (
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// firstRecord is a record in format 1. Its state held only the user's values, and the record all of the last read.
type firstRecord struct {
	Schema              int64
	Legacy              bool
	Applied, Echo, Read json.RawMessage
	Disputed            bool // The server ignored an edit of the last apply.
}

// upgrade forgives all that a record in format 1 forgave, but for the items that came after the last apply.
func (c *call) upgrade(text []byte, state *tree.Value) {
	var old firstRecord
	if err := json.Unmarshal(text, &old); err != nil || (old.Applied == nil) != (old.Read == nil) {
		c.fail(errDamaged)
		return
	}
	if c.Legacy = old.Legacy; old.Read == nil || state == nil {
		return
	}
	// The provider's upgrader also drops the members by which format 1 followed list items.
	compare := func(document []byte) *comparison {
		values := sides{planned: state, prior: state}
		req := &tfprotov6.UpgradeResourceStateRequest{TypeName: c.typeName, Version: old.Schema, RawState: &tfprotov6.RawState{JSON: document}}
		if resp, err := c.provider.UpgradeResourceState(c.ctx, req); err == nil && resp != nil && !hasError(resp.Diagnostics) {
			values.read = c.decode(resp.UpgradedState)
		}
		return c.compare(values)
	}
	isEchoed, isDisputed := map[query]bool{}, map[string]bool{}
	for _, p := range compare(old.Echo).differences() {
		isEchoed[p.difference()] = true
	}
	for _, p := range compare(old.Applied).differences() {
		isDisputed[p.path] = old.Disputed
	}
	s := compare(old.Read)
	if s.root.read == nil {
		return // With no notes, every difference shows in the plan.
	}
	c.Origin = applied
	for _, p := range s.differences() {
		switch kind := p.evidence(); {
		case p.shape.Output || p.isOthersItem() || isDisputed[p.path]:
		case !p.isAddition() && kind.Verdict() == evidence.Loss:
			p.forgive(habits[kind], acceptedLoss)
		case !p.isAddition():
			p.forgive(habits[kind], "")
		case !p.isListItem():
			p.forgive(adds, "")
		case isEchoed[p.difference()] || p.parent.planned.IsBlank(): // The echo had only the user's lists.
			p.forgive(adds, undeclared)
		}
	}
	for _, list := range s.root.all((*place).isPermuted) {
		if !list.ignoresOrder() {
			list.forgiveOrder("")
		}
	}
}
