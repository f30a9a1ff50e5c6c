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
//	imported -- an apply --> applied -- an update fails --> unfinished
//	                          |  ^  <-- an apply, or a refresh that shows what arrived
//	         no read follows  v  |  a later read
//	                         unread
//
// State that other code wrote counts as imported, since it may be the whole remote document.
type Record struct {
	KnowsOwned bool              `json:"-"`               // this package wrote the state, so Owned is the user's
	Created    bool              `json:"-"`               // the machine was made from this cpu block, so its model is known
	Owned      computeattr.Blob  `json:"-"`               // the configuration last applied, projected on the last read
	Remote     *computeattr.Blob `json:"remote,omitzero"` // nil unless read since the last apply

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

func (r Record) lastRead() computeattr.Blob { return *cmp.Or(r.Remote, &computeattr.Blob{}) }

// isUnchangedBy reports whether config asks for no change.
func (r Record) isUnchangedBy(config computeattr.Blob) bool {
	return config.Equal(r.Owned) && !r.Unfinished()
}

// needsNoDocument reports whether there has never been a document, nor a wish for one, as
// on a bare-metal host that shares its resource type with VMs.
func (r Record) needsNoDocument(config computeattr.Blob) bool {
	return config.IsEmpty() && r.isUnchangedBy(config) && r.lastRead().IsEmpty()
}

func (r Record) awaitsFirstApply() bool { return r.Imported && r.Applied.IsEmpty() }

// Input returns what to plan from.
func (r Record) Input(config, remote computeattr.Blob) computeattr.Input {
	in := computeattr.Input{Previous: stated(r.Owned), Config: config, Remote: remote, Applied: r.Applied, Echo: r.Echo}
	if r.awaitsFirstApply() {
		// Nothing tells drift from an edit, so all counts as unedited, and only an edit can do harm.
		in.Applied, in.Echo = config, computeattr.Blob{}
	}
	return in
}

// stated returns {} in place of the zero Blob, which to the planner and in a stored
// record means that there is no such document.
func stated(document computeattr.Blob) computeattr.Blob {
	if document.IsEmpty() {
		return computeattr.MustParse("{}")
	}
	return document
}

// stored is a Record as text. Owned is the document, or the digest of a text that holds it.
type stored struct {
	Version int             `json:"computekit"`
	Created bool            `json:"created,omitzero"`
	Owned   json.RawMessage `json:"owned,omitempty"`
	Record
}

// decode reads a record but for Owned, which it returns as stored. Text with no version counts
// as an import: an earlier release of the provider may have had its own use for the name.
func decode(text string) (record Record, owned string, err error) {
	var members map[string]json.RawMessage
	isObject := json.Unmarshal([]byte(text), &members) == nil
	if !isObject || members["computekit"] == nil {
		return Record{Imported: true}, "", nil
	}
	switch found, err := strconv.Atoi(string(members["computekit"])); {
	case err != nil || found < 1:
		return Record{}, "", Damaged(errors.New("its format version is not a positive integer"))
	case found > version:
		return Record{}, "", fmt.Errorf("the state has format version %d, and this provider reads up to version %d; "+
			"upgrade the provider", found, version)
	}
	var s stored
	err = json.Unmarshal([]byte(text), &s)
	record, owned = s.Record, string(s.Owned)
	record.KnowsOwned, record.Created = owned != "", s.Created
	// Earlier releases did not mark an import. Their record of one owns nothing, and shows no apply.
	ownsNothing := owned == "" || owned == "{}" || owned == digest("")
	wasApplied := s.Created || members["applied"] != nil || members["echo"] != nil
	record.Imported = record.Imported || ownsNothing && !wasApplied
	return record, owned, Damaged(err)
}

// Damaged returns the error, if cause is one, of a record that cannot be read.
func Damaged(cause error) error { return Wrap("the state is damaged", cause) }

// Load reads what [Record.String] wrote.
func Load(text string) (Record, error) {
	record, owned, err := decode(text)
	if err != nil {
		return record, err
	}
	record.Owned, err = computeattr.Parse([]byte(owned))
	return record, Damaged(err)
}

// Peek returns a stored record without Owned. One that cannot be read is zero,
// and the next step that needs it says why.
func Peek(text string) Record {
	record, _, _ := decode(text)
	return record
}

// WithNewEcho returns the stored record that a plan has promised, with the echo of
// next if that is needed. SDKv2 shows the record to other resources.
func WithNewEcho(promised, next string) string {
	r, owned, _ := decode(promised) // It was read just now.
	renewed := Peek(next)
	echoMatters := (r.Rewritten || renewed.Rewritten) && !r.Echo.Equal(renewed.Echo)
	if !r.KnowsOwned || !echoMatters {
		return promised
	}
	r.Applied, r.Echo, r.Rewritten, r.Secrets = renewed.Applied, renewed.Echo, renewed.Rewritten, renewed.Secrets
	return r.encode(owned)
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
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < utf8.RuneSelf {
			escaped.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&escaped, `\u%04x`, unit)
		}
	}
	return escaped.String()
}
