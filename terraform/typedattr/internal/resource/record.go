package resource

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/internal/evidence"
)

// format is the version of the record's format, which docs/typed.md describes.
const format = 2

// ErrDamaged is the error for a record that cannot be read.
var ErrDamaged = errors.New("the private state is damaged; remove the resource from the state, and import it")

// Record is what the wrapper keeps in a resource's private state. The zero Record
// is that of a resource which the wrapper has not seen.
type Record struct {
	Format int    `json:"computekit"`
	Schema int64  `json:"schema,omitempty"` // the version whose paths the notes have
	Origin Origin `json:"origin,omitempty"`
	// Legacy says that the provider is on SDKv2, which stores zeros for nulls.
	Legacy bool    `json:"legacy,omitempty"`
	Salt   string  `json:"salt,omitempty"`
	Notes  []*note `json:"notes,omitempty"`
	// Orders are in a plan's record only.
	Orders Orders `json:"orders,omitzero"`
	// Own is the provider's private state, if its other members would not give the same bytes.
	Own []byte `json:"own,omitempty"`
}

// Origin says where a state's values came from.
//
//	(none) ──────────── apply ───────────┐
//	importing ── read ── import ── apply ─┴─ apply
type Origin string

// The origins. With none, the provider wrote the state without the wrapper.
const (
	Importing Origin = "importing"
	imported  Origin = "import"
	applied   Origin = "apply"
)

// Orders are what a plan leaves for its apply.
type Orders struct {
	Refusal string `json:"refusal,omitempty"` // why an update must send nothing
	IsIdle  bool   `json:"idle,omitempty"`    // The machine already is as planned.
	// SetsZero says that the user sets a zero where the state hides the server's value.
	SetsZero bool `json:"zero,omitempty"`
}

// A note is about two values at a path: the user's and the server's. It names no
// list item, and so holds for whichever has those values, wherever it has moved.
// The values are digests, since a read may show a secret anywhere.
type note struct {
	Role  role   `json:"role,omitempty"`
	Path  string `json:"path"`
	Kept  string `json:"kept,omitempty"`
	Shown string `json:"shown,omitempty"`

	// Text is the user's scalar, unless it is secret. It comes back when drift is undone.
	Text    *string `json:"text,omitempty"`
	Unset   bool    `json:"unset,omitempty"` // The user set nothing here.
	Habit   habit   `json:"habit,omitempty"`
	Warning topic   `json:"warning,omitempty"`
	Order   *order  `json:"order,omitempty"`

	isUsed bool
}

type role string

const (
	// The state has Kept for as long as the server shows Shown.
	forgiven role = ""
	// This was forgiven once. It now only tells how the server behaves.
	past role = "past"
	// Shown came into the state from the server, and no apply has judged it.
	appeared role = "appeared"
	// The value is the user's, although the state may not say so. If an edit to
	// Kept failed or was ignored, Shown is what the state had before it.
	owned role = "owned"
)

// mostPast bounds what a record remembers of its history.
const mostPast = 100

// habit is a way in which a server rewrites values. One that leaves no doubt needs no name.
type habit string

const adds, sorts, masks, withholds habit = "adds", "sorts", "masks", "withholds"

var habits = map[evidence.Kind]habit{
	evidence.Notation: "notation", evidence.Order: "words", evidence.Rounding: "rounds", evidence.Alias: "alias",
	evidence.Added: "extends", evidence.Filled: "fills", evidence.Mask: masks, evidence.NotShown: withholds, evidence.Other: "other",
}

// Parse reads a record's text. One in format 1 still needs [Type.Upgrade].
func Parse(text []byte) (r Record, err error) {
	err = json.Unmarshal(text, &r)
	switch {
	case r.Format > format:
		return Record{}, fmt.Errorf("the private state is in format %d, which a later release wrote: upgrade the provider", r.Format)
	case err != nil:
		return Record{}, fmt.Errorf("%w: %w", ErrDamaged, err)
	case r.Format < 1 || slices.Contains(r.Notes, nil):
		return Record{}, ErrDamaged
	}
	return r, nil
}

// Text returns the record as it is stored.
func (r Record) Text() []byte {
	r.Format = format
	text, _ := json.Marshal(r) // It holds nothing that JSON cannot.
	return text
}

// hash identifies a text without giving it away.
func (r *Record) hash(text string) string {
	if r.Salt == "" {
		r.Salt = rand.Text()
	}
	sum := sha256.Sum256([]byte(r.Salt + text))
	return base64.RawURLEncoding.EncodeToString(sum[:9])
}

// query selects notes. An empty kept, shown or habit stands for any.
type query struct {
	role              role
	path, kept, shown string
	habit             habit
}

// notebook is a record with an index of its notes.
type notebook struct {
	Record
	index map[query][]*note
	// ways has the paths that lead to a note.
	ways map[string]bool
	// isMoved says that a new schema may have moved the attributes, so paths do not count.
	isMoved bool
}

func (t *Type) open(r Record) notebook {
	b := notebook{Record: r, index: make(map[query][]*note, 5*len(r.Notes)), ways: map[string]bool{}}
	if b.Notes, b.isMoved = nil, r.Schema != t.Version && len(r.Notes) > 0; !b.isMoved {
		b.Schema = t.Version
	}
	for _, n := range r.Notes {
		n = new(*n)
		n.Shown, n.isUsed = t.withoutLostParts(n.Path, n.Shown), false
		b.add(n)
	}
	return b
}

func (b *notebook) add(n *note) {
	b.Notes = append(b.Notes, n)
	for _, q := range [...]query{{kept: n.Kept, shown: n.Shown}, {shown: n.Shown}, {kept: n.Kept}, {habit: n.Habit}, {}} {
		q.role, q.path = n.Role, n.Path
		if found := b.find(q); len(found) == 0 || found[len(found)-1] != n {
			b.index[b.keyOf(q)] = append(found, n)
		}
	}
	for way := n.Path; way != "" && !b.ways[way]; way = way[:max(strings.LastIndexByte(way, '/'), 0)] {
		b.ways[way] = true
	}
}

// mark adds a note, unless the record has one like it.
func (b *notebook) mark(n *note) {
	if like := b.find(query{role: n.Role, path: n.Path, kept: n.Kept, shown: n.Shown}); len(like) > 0 && like[0].Kept == n.Kept {
		like[0].isUsed = true
		return
	}
	n.isUsed = true
	b.add(n)
}

func (b *notebook) keyOf(q query) query {
	if b.isMoved {
		q.path = ""
	}
	return q
}

func (b *notebook) find(q query) []*note { return b.index[b.keyOf(q)] }

func (b *notebook) has(q query) bool { return len(b.find(q)) > 0 }

// hasEver reports whether a forgiven difference fits q, now or in the past.
func (b *notebook) hasEver(q query) bool {
	isCurrent := b.has(q)
	q.role = past
	return isCurrent || b.has(q)
}

// unused returns the first note that fits q and speaks for no value yet, or nil.
func (b *notebook) unused(q query) *note {
	found := b.find(q)
	if i := slices.IndexFunc(found, func(n *note) bool { return !n.isUsed }); i >= 0 {
		b.index[b.keyOf(q)] = found[max(i-1, 0):] // The used ones are not searched again.
		return found[i]
	}
	return nil
}

// retire returns what the notes that are no longer used tell of the server, the newest first.
func (b *notebook) retire() (retired []*note) {
	isKnown := map[query]bool{}
	for _, n := range b.Notes {
		q := query{past, n.Path, n.Kept, n.Shown, n.Habit}
		if isForgiven := n.Role == forgiven || n.Role == past; isForgiven && !n.isUsed && n.Habit != "" && !isKnown[q] {
			isKnown[q] = true
			retired = append(retired, &note{Role: past, Path: n.Path, Kept: n.Kept, Shown: n.Shown, Habit: n.Habit})
		}
	}
	return retired[:min(len(retired), mostPast)]
}
