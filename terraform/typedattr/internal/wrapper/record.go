package wrapper

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// Both SDKs keep private state as a JSON object, and the Framework wants its members to be JSON
// in base64. So the record is one such member, which a provider without the wrapper ignores.
const recordKey = "computekit_typedattr"

// format is the version of the record's format, which docs/stored-formats.md describes.
const format = 2

var errDamaged = errors.New("the private state is damaged; remove the resource from the state, and import it")

// record is what the wrapper keeps in a resource's private state. The zero record
// is that of a resource which the wrapper has not seen.
type record struct {
	Format int    `json:"computekit"`
	Schema int64  `json:"schema,omitempty"` // the version whose paths the notes have
	Origin origin `json:"origin,omitempty"`
	// Legacy says that the provider is on SDKv2, which stores zeros for nulls.
	Legacy bool    `json:"legacy,omitempty"`
	Salt   string  `json:"salt,omitempty"`
	Notes  []*note `json:"notes,omitempty"`
	Orders orders  `json:"orders,omitzero"`
	// Own is the provider's private state, if its other members would not give the same bytes.
	Own []byte `json:"own,omitempty"`
}

// origin says where a state's values came from. With none, the provider wrote them without the wrapper.
//
//	(none) ──────────── apply ───────────┐
//	importing ── read ── import ── apply ─┴─ apply
type origin string

const importing, imported, applied origin = "importing", "import", "apply"

// orders are what a plan leaves for its apply.
type orders struct {
	Refusal  string `json:"refusal,omitempty"` // why an update must send nothing
	IsIdle   bool   `json:"idle,omitempty"`    // The machine already is as planned.
	SetsZero bool   `json:"zero,omitempty"`    // The user sets a zero where the state hides the server's value.
}

type members map[string]json.RawMessage

// membersOf returns no members for anything but a JSON object.
func membersOf(private []byte) (m members) {
	if json.Unmarshal(private, &m) != nil || m == nil {
		return members{}
	}
	return m
}

// without returns the text of the other members. It is nil for none, as both SDKs have it.
func (m members) without(key string) []byte {
	if delete(m, key); len(m) == 0 {
		return nil
	}
	return marshal(m)
}

func marshal[T members | record | []byte](v T) []byte {
	text, _ := json.Marshal(v) // These hold nothing that JSON cannot.
	return text
}

// joinedTo returns the provider's private state with the record in it.
func (r record) joinedTo(own []byte) []byte {
	if r.Origin == "" && r.Notes == nil && !r.Legacy && r.Orders == (orders{}) {
		return own
	}
	m := membersOf(own)
	if r.Format, r.Own = format, nil; !bytes.Equal(m.without(recordKey), own) {
		r.Own = own
	}
	m[recordKey] = marshal(marshal(r))
	return marshal(m)
}

// open takes the record out of a private state, and returns the provider's own part.
// state is the one that it goes with.
func (c *call) open(private []byte, state *tfprotov6.DynamicValue) []byte {
	m := membersOf(private)
	if c.private, c.Schema = private, c.version; m[recordKey] == nil {
		return private
	}
	var text []byte
	var r record
	err := errors.Join(json.Unmarshal(m[recordKey], &text), json.Unmarshal(text, &r))
	// The provider may have run without the wrapper since it wrote Own.
	if c.private = m.without(recordKey); r.Own != nil && bytes.Equal(membersOf(r.Own).without(recordKey), c.private) {
		c.private = r.Own
	}
	switch {
	case r.Format > format:
		c.fail(fmt.Errorf("the private state is in format %d, which a later release wrote: upgrade the provider", r.Format))
	case err != nil || r.Format < 1 || slices.Contains(r.Notes, nil):
		c.fail(errors.Join(errDamaged, err))
	case r.Format == 1:
		c.upgrade(text, c.decode(state))
	default:
		c.record = r
	}
	return c.private
}

// ImportResourceState only marks the import, so that it is not taken for a state that the provider applied.
func (s *server) ImportResourceState(ctx context.Context, req *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	resp, err := s.ProviderServer.ImportResourceState(ctx, req)
	if err != nil || resp == nil {
		return resp, err
	}
	for _, resource := range resp.ImportedResources {
		if _, isWrapped := s.rules[resource.TypeName]; isWrapped {
			resource.Private = record{Origin: importing}.joinedTo(resource.Private)
		}
	}
	return resp, nil
}

// MoveResourceState takes the record along to the new type.
func (s *server) MoveResourceState(ctx context.Context, req *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	c, err := s.begin(ctx, req.TargetTypeName)
	if c == nil {
		return passOn(ctx, req, err, s.ProviderServer.MoveResourceState)
	}
	inner := *req
	inner.SourcePrivate = new(*c).open(req.SourcePrivate, nil) // A record in format 1 needs the moved state, so it is opened again below.
	resp, err := c.provider.MoveResourceState(ctx, &inner)
	if err != nil || resp == nil || hasError(resp.Diagnostics) {
		return resp, err
	}
	c.open(req.SourcePrivate, resp.TargetState)
	c.Schema = -1 // Its paths are those of another schema.
	resp.TargetPrivate, resp.Diagnostics = c.end(resp.TargetPrivate, resp.Diagnostics)
	return resp, nil
}
