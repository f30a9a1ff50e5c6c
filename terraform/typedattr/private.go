package typedattr

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/computekit/computekit/terraform/internal/lifecycle"
	"github.com/computekit/computekit/terraform/typedattr/internal/resource"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// Both SDKs keep private state as a JSON object, and the Framework wants its
// members to be JSON in base64. So the record is one such member, which a
// provider without the wrapper ignores.
const recordKey = "computekit_typedattr"

// verbatim starts a record that has the provider's own bytes, because they are
// not what its members give.
const verbatim = `{"own":"`

type members map[string]json.RawMessage

// text is nil for no members, as both SDKs have it.
func (m members) text() []byte {
	if len(m) == 0 {
		return nil
	}
	text, _ := json.Marshal(m) // The members were read as JSON.
	return text
}

// membersOf returns nil for anything but a JSON object.
func membersOf(private []byte) members {
	// encoding/json would take longer over a record than the planner does.
	decoder, m := jsontext.NewDecoder(bytes.NewBuffer(private)), members{}
	if start, _ := decoder.ReadToken(); start.Kind() != '{' {
		return nil
	}
	for decoder.PeekKind() == '"' {
		token, _ := decoder.ReadToken() // The next read fails too.
		name := token.String()
		member, err := decoder.ReadValue()
		if err != nil {
			return nil
		}
		m[name] = bytes.Clone(member)
	}
	return m
}

// join adds a record to the provider's private state.
func join(own, record []byte) []byte {
	if len(record) == 0 {
		return own
	}
	m := membersOf(own)
	text := m.text()
	joined := []byte{'{'}
	if len(m) > 0 {
		joined = append(bytes.Clone(text[:len(text)-1]), ',')
	}
	if !bytes.Equal(text, own) {
		record = slices.Concat(base64.StdEncoding.AppendEncode([]byte(verbatim), own), []byte(`",`), record[1:])
	}
	return append(base64.StdEncoding.AppendEncode(fmt.Appendf(joined, `%q:"`, recordKey), record), `"}`...)
}

// split is the reverse of join.
func split(private []byte) (own, record []byte, err error) {
	m := membersOf(private)
	if m[recordKey] == nil {
		return private, nil, nil
	}
	record, err = base64.StdEncoding.AppendDecode(nil, bytes.Trim(m[recordKey], `"`))
	delete(m, recordKey)
	own = m.text()
	if rest, has := bytes.CutPrefix(record, []byte(verbatim)); has && err == nil {
		encoded, rest, _ := bytes.Cut(rest, []byte(`",`))
		var exact []byte
		// The provider may have run without the wrapper since.
		if exact, err = base64.StdEncoding.AppendDecode(nil, encoded); bytes.Equal(membersOf(exact).text(), own) {
			own = exact
		}
		record = append([]byte{'{'}, rest...)
	}
	if err != nil {
		err = fmt.Errorf("the private state is damaged: %w", err)
	}
	return own, record, err
}

// opened is a resource's private state, taken apart.
type opened struct {
	own      []byte
	record   resource.Record
	text     []byte // of the record
	warnings []lifecycle.Diagnostic
}

// open returns the record that goes with state. One from an older schema takes
// the way that the state took, through the provider's upgraders.
func (c *codec) open(ctx context.Context, private []byte, state *tree.Value) opened {
	own, text, err := split(private)
	c.fail(err)
	stored, err := resource.Open(text)
	c.fail(err)
	o := opened{own: own, text: text}
	if c.err != nil {
		return o
	}
	version, owns := stored.Schema()
	if !owns || version >= c.Version || state == nil {
		o.record, err = c.Load(stored, state)
		c.fail(err)
		return o
	}
	o.record, o.warnings = c.carry(stored, state, func(read *tfprotov6.RawState) (*tfprotov6.DynamicValue, error) {
		resp, err := c.inner.UpgradeResourceState(ctx, &tfprotov6.UpgradeResourceStateRequest{TypeName: c.name, Version: version, RawState: read})
		if err != nil {
			return nil, err
		}
		return resp.UpgradedState, firstError(resp.Diagnostics)
	})
	o.text = c.Store(o.record, state)
	return o
}

// carry returns the record for a state that convert has made.
func (t *resourceType) carry(stored resource.Stored, state *tree.Value,
	convert func(*tfprotov6.RawState) (*tfprotov6.DynamicValue, error),
) (resource.Record, []lifecycle.Diagnostic) {
	c := codec{resourceType: t}
	converted, err := convert(&tfprotov6.RawState{JSON: stored.Read()})
	c.fail(err)
	if read := c.decode(converted); c.err == nil && read.Is(tree.Object) {
		return t.Carry(stored, state, read), nil
	}
	return resource.Record{}, []lifecycle.Diagnostic{{
		Summary: t.name + ": the resource counts as imported",
		Detail:  fmt.Sprintf("The provider could not convert its last read to the new schema (%v). The next apply takes over the configured values.", c.err),
	}}
}
