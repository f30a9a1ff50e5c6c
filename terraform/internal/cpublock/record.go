package cpublock

import (
	"encoding/json"
	"fmt"

	"github.com/computekit/computekit/cpu"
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

// Load reads what [Record.Next] wrote. Other text gives the zero Record: an earlier
// version of the provider may have had its own use for the name.
func (b Block) Load(text string) (Record, error) {
	var head struct {
		Version int `json:"computekit"`
	}
	if unmarked := json.Unmarshal([]byte(text), &head) != nil || head.Version == 0; unmarked {
		return Record{}, nil
	}
	if head.Version > version {
		return Record{}, b.wrap(fmt.Errorf("the state has format version %d, and this provider reads up to version %d; upgrade the provider", head.Version, version))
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

// Owned returns the fields that the user manages.
func (r Record) Owned() Values { return r.owned }

// Owns reports whether the user manages a field.
func (r Record) Owns(field cpu.Field) bool { return r.owned.has(field) }
