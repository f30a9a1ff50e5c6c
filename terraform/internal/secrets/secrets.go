// Package secrets keeps secrets out of what an adapter stores. They are of two
// kinds: the values of a write-only argument, and what the rules mark as sensitive
// in a read. It knows neither SDK.
package secrets

import (
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"sync"

	"github.com/computekit/computekit/computeattr"
)

// Record is all that is stored about secrets. docs/stored-formats.md describes it.
type Record struct {
	Salt string `json:"salt,omitempty"`
	// Paths are the rule paths at which the server may show a write-only value. One
	// stays after its value is dropped, because the server may keep that value.
	Paths []string `json:"paths,omitempty"`
	// Sent stands for the write-only argument of the last apply.
	Sent []sent `json:"sent,omitempty"`
}

// sent stands for one value of the write-only argument. It has a digest or a version.
type sent struct {
	Place   place  `json:"place"`
	Digest  string `json:"digest,omitempty"`
	Version string `json:"version,omitempty"`
	Unsure  bool   `json:"unsure,omitempty"`
}

// IsUnsure reports whether an update that was changing a value has failed.
func (r Record) IsUnsure() bool {
	return slices.ContainsFunc(r.Sent, func(s sent) bool { return s.Unsure })
}

// Rules returns rules under which the write-only values are hidden, and not compared with a read.
func (r Record) Rules(rules computeattr.Rules) (computeattr.Rules, error) {
	var more []computeattr.Rule
	for _, path := range r.Paths {
		more = append(more, computeattr.Rule{Path: path + "/**", Sensitive: true})
	}
	for _, s := range r.Sent {
		if !s.Place.isInList() { // There the rule would cover the values of other items too.
			more = append(more, computeattr.Rule{Path: s.Place.rulePath(), WriteOnly: true})
		}
	}
	return extend(rules, more)
}

func extend(rules computeattr.Rules, more []computeattr.Rule) (computeattr.Rules, error) {
	if more == nil {
		return rules, nil // Extend would compile them again.
	}
	return rules.Extend(more...)
}

// Rounds is that of PBKDF2 with SHA-256, and part of the stored format. Only tests lower it.
var Rounds = 600_000

// digests has those computed so far, by a quick hash of their input. One apply asks for each several times.
var digests sync.Map

// digest is slow to compute, so that whoever has the state cannot try many guesses. It
// covers the place, so that two equal secrets cannot be told to be equal. It gives the
// record a salt if that has none yet.
func (r *Record) digest(at place, value computeattr.Value) string {
	if r.Salt == "" {
		r.Salt = rand.Text()
	}
	salt, text := r.Salt+at.String(), canonical(value)
	input := sha256.Sum256(fmt.Appendf(nil, "%q%s", salt, text))
	digest, _ := digests.LoadOrStore(input, sync.OnceValue(func() string {
		key, _ := pbkdf2.Key(sha256.New, text, []byte(salt), Rounds, 16) // It takes this hash and these sizes, in FIPS mode too.
		return hex.EncodeToString(key)
	}))
	return digest.(func() string)()
}

// canonical returns the same text for two spellings of one string, such as "<" and "\u003c".
func canonical(value computeattr.Value) string {
	text := value.Kind().String() + ":"
	if value.Kind() != computeattr.Array {
		return text + value.Text()
	}
	for _, item := range value.Items() {
		text += computeattr.Pointer(canonical(item))
	}
	return text
}
