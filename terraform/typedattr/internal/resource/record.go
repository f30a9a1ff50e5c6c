package resource

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/lifecycle"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// version is that of the record's format, which docs/typed.md describes.
const version = 1

// Record is what private state holds of a resource. The zero Record owns nothing.
type Record struct {
	Legacy bool // the provider is on SDKv2

	read     *value // what the provider last returned
	applied  *value // nil after an import
	echo     *value
	arrived  *value // what is the user's after an update that failed half way
	disputed bool   // the state has an edit that the server ignored
}

// Owns reports whether anything is known to be the user's.
func (r Record) Owns() bool { return r.applied != nil }

func (r Record) owned(s *shape) *value { return union(s, r.applied, r.arrived) }

func (r *Record) documents() map[string]**value {
	return map[string]**value{"applied": &r.applied, "echo": &r.echo, "arrived": &r.arrived}
}

// Store returns the text of a record that goes with state.
func (t *Type) Store(r Record, state *tree.Value) []byte {
	text := fmt.Appendf(nil, `{"computekit":%d,"legacy":%t`, version, r.Legacy)
	if !r.Owns() {
		return append(text, '}')
	}
	text = fmt.Appendf(text, `,"schema":%d,"state":%q,"disputed":%t`, t.Version, tree.Digest(t.Shape, state), r.disputed)
	for _, name := range []string{"applied", "echo", "arrived"} {
		if document := *r.documents()[name]; document != nil {
			text = tree.Stored.Append(fmt.Appendf(text, `,%q:`, name), document)
		}
	}
	return append(tree.Stored.Append(append(text, `,"read":`...), r.read), '}')
}

// Stored is a record that is not yet tied to a schema.
type Stored struct{ text computeattr.Blob }

// Open checks the text of a record, which may be empty.
func Open(text []byte) (Stored, error) {
	if len(text) == 0 {
		return Stored{}, nil
	}
	parsed, err := computeattr.Parse(text)
	s := Stored{parsed}
	if err == nil {
		_, err = lifecycle.Load(`{"computekit":` + s.member("computekit").String() + `}`)
	} else {
		err = fmt.Errorf("the private state is damaged: %w", err)
	}
	return s, err
}

func (s Stored) member(name string) computeattr.Value {
	v, _ := s.text.Get("/" + name)
	return v
}

// Schema returns the version of the schema that the record was written under,
// and false for a record that owns nothing.
func (s Stored) Schema() (int64, bool) {
	schema, err := strconv.ParseInt(s.member("schema").Text(), 10, 64)
	return schema, err == nil
}

// Read returns the last read as Terraform would store it, for an upgrade or a move.
func (s Stored) Read() []byte {
	return tree.State.Append(nil, withoutLinks(tree.Document.Read(&shape{Kind: tree.Unknown}, s.member("read"))))
}

func withoutLinks(v *value) *value {
	for _, item := range v.Elements() {
		for _, name := range tree.LinkKeys {
			delete(item.Fields(), name)
		}
		withoutLinks(item)
	}
	for _, member := range v.Fields() {
		withoutLinks(member)
	}
	return v
}

// Load returns the record, if it goes with state. Another state was written by
// something else, such as the provider without the wrapper, and owns nothing.
func (t *Type) Load(s Stored, state *tree.Value) (Record, error) {
	r := Record{Legacy: s.member("legacy").Text() == "true", disputed: s.member("disputed").Text() == "true"}
	if schema, owns := s.Schema(); !owns || state == nil || schema != t.Version || s.member("state").Text() != tree.Digest(t.Shape, state) {
		return Record{Legacy: r.Legacy}, nil
	}
	for name, document := range r.documents() {
		*document = tree.Stored.Read(t.Shape, s.member(name))
	}
	r.read = tree.Stored.Read(t.Shape, s.member("read"))
	if !r.read.Is(tree.Object) || !r.applied.Is(tree.Object) {
		return Record{}, errors.New("the private state is damaged; remove the resource from the state, and import it")
	}
	return r, nil
}

// Carry returns the record for a state that the provider has upgraded or moved,
// given the last read after the same treatment. The state held only the user's
// values, in the user's spelling, and so it takes the place of the configuration.
func (t *Type) Carry(s Stored, state, read *tree.Value) Record {
	o := t.start(Record{Legacy: s.member("legacy").Text() == "true"})
	config := without(t.Shape, state, func(s *shape, v *value) bool { return isOutput(s, v) || o.legacy && v.IsZero() && s.Optional })
	applied := o.wanted(t.Shape, sources{planned: config, config: config})
	o.track(t.Shape, read, history{owned: applied, sent: applied})
	r := Record{Legacy: o.legacy, read: read, applied: applied}
	if s.member("disputed").Text() != "true" {
		r.echo = o.seen(t.Shape, read, outlook{wanted: applied}, true)
	}
	return r
}
