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
	owned   Values    // the configuration last applied, projected on the last read
	remote  *cpu.Spec // nil unless read since the last apply
}

type storedRecord struct {
	Version int       `json:"computekit"`
	Owned   cpu.Spec  `json:"owned"`
	Remote  *cpu.Spec `json:"remote,omitempty"`
}

// Load reads what [Store] wrote. Other text gives the zero Record: an earlier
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
	return Record{vouched: true, owned: owned, remote: stored.Remote}, b.wrap(err)
}

// Store returns the text of a record. Remote is nil if it was not read.
func Store(owned Values, remote *cpu.Spec) (string, error) {
	spec, err := owned.Spec()
	if err != nil {
		return "", err
	}
	text, err := json.Marshal(storedRecord{version, spec, remote})
	return string(text), err
}

// Owned returns the fields that the user manages.
func (r Record) Owned() Values { return r.owned }

// Owns reports whether the user manages a field.
func (r Record) Owns(field cpu.Field) bool { return r.owned.has(field) }
