package typedattr

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/terraform/typedattr/internal/resource"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// Both SDKs keep private state as a JSON object, and the Framework wants its
// members to be JSON in base64. So the record is one such member, which a
// provider without the wrapper ignores.
const recordKey = "computekit_typedattr"

type members map[string]json.RawMessage

// membersOf returns no members for anything but a JSON object.
func membersOf(private []byte) members {
	var m members
	if json.Unmarshal(private, &m) != nil || m == nil {
		return members{}
	}
	return m
}

// text is nil for no members, as both SDKs have it.
func (m members) text() []byte {
	if len(m) == 0 {
		return nil
	}
	text, _ := json.Marshal(m) // The members were read as JSON.
	return text
}

// join adds a record to the provider's private state.
func join(own []byte, record resource.Record) []byte {
	if record.Own = nil; record.Origin == "" && record.Notes == nil && !record.Legacy && record.Orders == (resource.Orders{}) {
		return own
	}
	m := membersOf(own)
	if !bytes.Equal(m.text(), own) {
		record.Own = own
	}
	m[recordKey], _ = json.Marshal(record.Text()) // Bytes are always JSON.
	return m.text()
}

// split is the reverse of join. It also returns the record's text.
func split(private []byte) (own []byte, record resource.Record, text []byte, err error) {
	m := membersOf(private)
	if m[recordKey] == nil {
		return private, record, nil, nil
	}
	if err = json.Unmarshal(m[recordKey], &text); err != nil {
		err = fmt.Errorf("%w: %w", resource.ErrDamaged, err)
	} else {
		record, err = resource.Parse(text)
	}
	delete(m, recordKey)
	// The provider may have run without the wrapper since.
	if own = m.text(); record.Own != nil && bytes.Equal(membersOf(record.Own).text(), own) {
		own = record.Own
	}
	return own, record, text, err
}

// open takes a resource's private state apart. state is the one that it goes with.
func (c *call) open(private []byte, state *tfprotov6.DynamicValue) resource.Record {
	own, record, text, err := split(private)
	c.private = own
	if c.fail(err); record.Format != 1 {
		return record
	}
	record, err = c.Upgrade(record, text, c.decode(state), func(old []byte) *tree.Value {
		resp, err := c.inner.UpgradeResourceState(c.ctx, &tfprotov6.UpgradeResourceStateRequest{TypeName: c.Name, Version: record.Schema, RawState: &tfprotov6.RawState{JSON: old}})
		if err != nil || resp == nil || hasError(resp.Diagnostics) {
			return nil // With no notes, every difference shows in the plan.
		}
		return c.decode(resp.UpgradedState)
	})
	c.fail(err)
	return record
}
