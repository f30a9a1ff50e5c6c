package lifecycle

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/secrets"
)

// version is that of the record's format, which docs/stored-formats.md describes.
const version = 1

// Record is what is known of a document between runs. It is in one of four states,
// and a refresh renews Remote in each:
//
//	imported    No Applied: nothing is owned. State that other code wrote is in this
//	   │        state too, since it may be the whole remote document.
//	   │ an apply, as from a create
//	   ▼
//	applied ─── an update fails ───▶ unfinished  Sent, Unsure, Arrived
//	 │   ▲ ◀─── an apply succeeds, or a refresh shows what arrived
//	 │   └───── a later read ─────────┐
//	 └───────── no read follows ───▶ unread      Attempted, Before
type Record struct {
	KnowsOwned bool              `json:"-"`                // this package wrote the state, so Owned is the user's
	Created    bool              `json:"created,omitzero"` // for the cpu block: the model is known
	Owned      computeattr.Blob  `json:"owned"`            // the configuration last applied, projected on the last read
	Remote     *computeattr.Blob `json:"remote,omitzero"`  // nil unless read since the last apply

	// Imported says that the machine was not made from this configuration. Until the
	// two agree, a difference that would replace it or be refused is kept as drift.
	Imported bool `json:"imported,omitzero"`

	// Applied and Echo are those of [computeattr.Input]. Rewritten says that the rules
	// alone do not explain what the server returned.
	Applied   computeattr.Blob `json:"applied,omitzero"`
	Echo      computeattr.Blob `json:"echo,omitzero"`
	Rewritten bool             `json:"rewritten,omitzero"`

	// Sent is the configuration of an unfinished update, without its secrets. Unsure
	// has the effects, by path, of its changes that no read can confirm. Arrived is
	// Owned with what an earlier one has sent, if no refresh came between the two.
	Sent    computeattr.Blob              `json:"sent,omitzero"`
	Unsure  map[string]computeattr.Effect `json:"unsure,omitempty"`
	Arrived computeattr.Blob              `json:"arrived,omitzero"`

	// Attempted is the configuration of an update whose outcome is not known, since
	// it failed or no read followed. Before is the read that came before it.
	Attempted computeattr.Blob  `json:"attempted,omitzero"`
	Before    *computeattr.Blob `json:"before,omitzero"`

	Secrets secrets.Record `json:"secrets,omitzero"`
}

// stored is a Record as text. Owned is the document, or the digest of a text that holds it.
type stored struct {
	Version int             `json:"computekit"`
	Created bool            `json:"created,omitzero"`
	Owned   json.RawMessage `json:"owned,omitempty"`
	Record
}

// Load reads what [Record.String] wrote. Text with no version counts as an
// import: an earlier release of the provider may have had its own use for the name.
func Load(text string) (Record, error) {
	record, owned, err := decode(text)
	if err == nil {
		record.Owned, err = computeattr.Parse(owned)
		err = damaged(err)
	}
	return record, err
}

// peek returns a stored record without Owned. One that cannot be read is zero,
// and the next step that needs it says why.
func peek(text string) Record {
	record, _, _ := decode(text)
	return record
}

// IsUnfinished reports whether a stored record notes what an update may have sent.
func IsUnfinished(text string) bool {
	record := peek(text)
	return record.Unfinished() || record.Secrets.IsUnsure()
}

// IsRewritten reports whether a stored record knows of a value that the server rewrites.
func IsRewritten(text string) bool { return peek(text).Rewritten }

func (r Record) lastRead() computeattr.Blob { return *cmp.Or(r.Remote, &computeattr.Blob{}) }

func decode(text string) (record Record, owned json.RawMessage, err error) {
	var members map[string]json.RawMessage
	if unmarked := json.Unmarshal([]byte(text), &members) != nil || members["computekit"] == nil; unmarked {
		return Record{Imported: true}, nil, nil
	}
	switch found, err := strconv.Atoi(string(members["computekit"])); {
	case err != nil || found < 1:
		return Record{}, nil, damaged(errors.New("its format version is not a positive integer"))
	case found > version:
		return Record{}, nil, fmt.Errorf("the state has format version %d, and this provider reads up to version %d; upgrade the provider", found, version)
	}
	var s stored
	err = json.Unmarshal([]byte(text), &s)
	s.KnowsOwned, s.Record.Created = s.Owned != nil, s.Created
	return s.Record, s.Owned, damaged(err)
}

func damaged(cause error) error {
	if cause == nil {
		return nil
	}
	return fmt.Errorf("the state is damaged: %w", cause)
}

// String returns the record as it is stored.
func (r Record) String() string { return r.encode(r.Owned.String()) }

func (r Record) encode(owned string) string {
	if !r.KnowsOwned {
		owned = ""
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(stored{version, r.Created, json.RawMessage(owned), r}) // Every member is valid JSON.
	return storable(strings.TrimSpace(text.String()))
}

// digest returns a JSON string.
func digest(text string) string { return fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(text))) }

// storable returns JSON text that Terraform stores as it is. Terraform puts
// every string in Unicode's form NFC, which would part the text from its digest.
func storable(text string) string {
	if norm.NFC.IsNormalString(text) {
		return text
	}
	var escaped strings.Builder
	for _, r := range text {
		if r < utf8.RuneSelf {
			escaped.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}
