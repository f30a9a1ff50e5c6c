package cpublock

import (
	"encoding/json"
	"fmt"
	"maps"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/terraform/internal/projected"
)

// version is that of the record's format, which docs/cpu-block.md describes.
const version = 1

// Record is what an adapter keeps beside the block. The zero Record is that of
// an import, and of state that anything else wrote: it owns nothing.
type Record struct {
	vouched bool
	created bool      // made from this block, which has not since let go of a model
	owned   Values    // the configuration last applied, projected on the last read
	remote  *cpu.Spec // nil unless read since the last apply
}

type storedRecord struct {
	Version int       `json:"computekit"`
	Created bool      `json:"created,omitempty"`
	Owned   cpu.Spec  `json:"owned"`
	Remote  *cpu.Spec `json:"remote,omitempty"`
}

// NewMachine returns the record of a machine that is about to be created.
func NewMachine() Record { return Record{created: true} }

// Load reads what [Record.Next] wrote. Other text gives the zero Record.
func (b Block) Load(text string) (Record, error) {
	if members, err := projected.OpenRecord(text, version); members == nil {
		return Record{}, b.wrap(err)
	}
	var stored storedRecord
	if err := json.Unmarshal([]byte(text), &stored); err != nil {
		return Record{}, b.wrap(fmt.Errorf("the state is damaged: %w", err))
	}
	owned, err := b.valuesOf(stored.Owned)
	return Record{vouched: true, created: stored.Created, owned: owned, remote: stored.Remote}, b.wrap(err)
}

// Next returns the text of the record that follows r. Remote is nil if it was not read.
func (r Record) Next(owned Values, remote *cpu.Spec) (string, error) {
	spec, err := owned.Spec()
	if err != nil {
		return "", err
	}
	modelDropped := r.Owns(cpu.FieldModel) && !owned.has(cpu.FieldModel)
	text, err := json.Marshal(storedRecord{version, r.created && !modelDropped, spec, remote})
	return string(text), err
}

// Disown returns the planned fields that are the user's. Inherited state has
// fields that the record does not own, and ignore_changes copies them into a plan.
// Such a field counts only if config asks for it too.
func (r Record) Disown(planned, state, config Values) Values {
	if planned.Same(state) {
		return r.owned
	}
	own := maps.Clone(planned)
	for field := range state {
		if !r.Owns(field) && planned.SameField(field, state) && !planned.SameField(field, config) {
			delete(own, field)
		}
	}
	return own
}

// Owned returns the fields that the user manages.
func (r Record) Owned() Values { return r.owned }

// Owns reports whether the user manages a field.
func (r Record) Owns(field cpu.Field) bool { return r.owned.has(field) }
