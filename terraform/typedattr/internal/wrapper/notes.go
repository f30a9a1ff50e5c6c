package wrapper

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"slices"

	"github.com/computekit/computekit/internal/evidence"
)

// A note is about two values at a path: the user's and the server's. It names no
// list item, and so holds for whichever has those values, wherever it has moved.
// The values are digests, since a read may show a secret anywhere.
type note struct {
	Role  role   `json:"role,omitempty"`
	Path  string `json:"path"`
	Kept  string `json:"kept,omitempty"`
	Shown string `json:"shown,omitempty"`

	// Text is the user's scalar, unless it is secret. It comes back when drift is undone.
	Text     *string `json:"text,omitempty"`
	Unset    bool    `json:"unset,omitempty"`  // The user set nothing here.
	AsBefore bool    `json:"before,omitempty"` // The server showed the same before the apply.
	Habit    habit   `json:"habit,omitempty"`
	Warning  topic   `json:"warning,omitempty"`
	// In a list that the server sorts, these say where it has each item of the state, and of the last apply.
	Ranks        []int `json:"ranks,omitempty"`
	AppliedRanks []int `json:"applied,omitempty"`

	isUsed bool // It speaks for a place of this comparison.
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

// habit is a way in which a server rewrites values. One that leaves no doubt needs no name.
type habit string

const adds, sorts, masks, withholds habit = "adds", "sorts", "masks", "withholds"

var habits = map[evidence.Kind]habit{
	evidence.Notation: "notation", evidence.Order: "words", evidence.Rounding: "rounds", evidence.Alias: "alias",
	evidence.Added: "extends", evidence.Filled: "fills", evidence.Mask: masks, evidence.NotShown: withholds, evidence.Other: "other",
}

// hash identifies a text without giving it away.
func (r *record) hash(text string) string {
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
	record
	index map[query][]*note
	// isMoved says that a new schema may have moved the attributes, so paths do not count.
	isMoved bool
}

// renewNotes gives a comparison its own copies of the notes, all unused.
func (c *call) renewNotes() {
	notes := c.Notes
	c.Notes, c.index, c.isMoved = nil, make(map[query][]*note, 5*len(notes)), c.Schema != c.version && len(notes) > 0
	for _, n := range notes {
		n = new(*n)
		n.Shown, n.isUsed = c.withoutLostParts(n.Path, n.Shown), false
		c.add(n)
	}
}

func (b *notebook) add(n *note) {
	b.Notes = append(b.Notes, n)
	for _, q := range [...]query{{kept: n.Kept, shown: n.Shown}, {shown: n.Shown}, {kept: n.Kept}, {habit: n.Habit}, {}} {
		q.role, q.path = n.Role, n.Path
		if found := b.find(q); len(found) == 0 || found[len(found)-1] != n {
			b.index[b.keyOf(q)] = append(found, n)
		}
	}
}

// mark adds a note, unless the record has one like it.
func (b *notebook) mark(n *note) {
	if like := b.find(query{role: n.Role, path: n.Path, kept: n.Kept, shown: n.Shown}); len(like) > 0 && like[0].Kept == n.Kept {
		n = like[0]
	} else {
		b.add(n)
	}
	n.isUsed = true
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
	return b.has(q) || b.has(query{past, q.path, q.kept, q.shown, q.habit})
}

// unused returns the first note that fits q and speaks for no value yet, or nil.
func (b *notebook) unused(q query) *note {
	found := b.find(q)
	i := slices.IndexFunc(found, func(n *note) bool { return !n.isUsed })
	if i < 0 {
		return nil
	}
	b.index[b.keyOf(q)] = found[max(i-1, 0):] // The used ones are not searched again.
	return found[i]
}

// mostPast bounds what a record remembers of its history.
const mostPast = 100

// retireUnused keeps of the unused notes only what they tell of the server.
func (b *notebook) retireUnused() {
	var retired []*note // the newest first
	isKnown := map[query]bool{}
	for _, n := range b.Notes {
		if q := (query{past, n.Path, n.Kept, n.Shown, n.Habit}); !n.isUsed && n.Habit != "" && !isKnown[q] && len(retired) < mostPast {
			isKnown[q], retired = true, append(retired, &note{Role: past, Path: n.Path, Kept: n.Kept, Shown: n.Shown, Habit: n.Habit})
		}
	}
	b.Notes = append(slices.DeleteFunc(b.Notes, func(n *note) bool { return !n.isUsed }), retired...)
}
