package resource

import (
	"bytes"
	"encoding/json"

	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// firstFormat is what a record in format 1 has beyond the members of [Record]. Its
// state held only the user's values, and the record all of the last read.
type firstFormat struct {
	Applied  map[string]any `json:"applied"`
	Echo     map[string]any `json:"echo"`
	Read     map[string]any `json:"read"`
	Disputed bool           `json:"disputed"` // The server ignored an edit of the last apply.
}

// Upgrade returns r, which was parsed from text, in today's format. convert takes a
// state of the record's schema through the provider's upgraders, or returns nil.
func (t *Type) Upgrade(r Record, text []byte, state *tree.Value, convert func(json []byte) *tree.Value) (Record, error) {
	var old firstFormat
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&old); err != nil || (old.Applied == nil) != (old.Read == nil) {
		return Record{}, ErrDamaged
	}
	compare := func(document map[string]any) *step {
		text, _ := json.Marshal(withoutTags(document)) // It was just read as JSON.
		s := t.start(Record{Schema: t.Version, Legacy: r.Legacy, Origin: applied, Salt: r.Salt})
		return s.lineUp(sides{planned: state, prior: state, read: convert(text)})
	}
	if old.Read == nil || state == nil {
		return Record{Legacy: r.Legacy}, nil
	}
	r.hash("") // The comparisons share a salt.
	s := compare(old.Read)
	if s.root.read == nil {
		return Record{Legacy: r.Legacy}, nil
	}
	isEchoed := compare(old.Echo).differing(func(p *place) query { return p.difference() })
	isDisputed := map[query]bool{}
	if old.Disputed {
		isDisputed = compare(old.Applied).differing(func(p *place) query { return query{path: p.path} })
	}

	// All that format 1 forgave is forgiven, but for the items that came after the last apply.
	for _, p := range s.differences() {
		switch kind := p.evidence(); {
		case p.isOutput || p.isOthersItem() || isDisputed[query{path: p.path}]:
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
	for _, list := range s.permutedLists() {
		if !list.ignoresOrder() {
			list.forgiveOrder("")
		}
	}
	return s.Record, nil
}

func (s *step) differing(identify func(*place) query) map[query]bool {
	found := map[query]bool{}
	for _, p := range s.differences() {
		found[identify(p)] = true
	}
	return found
}

// withoutTags removes the members by which format 1 followed list items.
func withoutTags(v any) any {
	members, _ := v.(map[string]any)
	for _, member := range members {
		withoutTags(member)
	}
	items, _ := v.([]any)
	for _, item := range items {
		tagged, _ := withoutTags(item).(map[string]any)
		for _, tag := range []string{"#", "#rank", "#unsure"} {
			delete(tagged, tag)
		}
	}
	return v
}
