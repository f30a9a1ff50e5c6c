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
	// Salt is that of every digest in the record.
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
	// Unsure says that an update which was changing the value has failed.
	Unsure bool `json:"unsure,omitempty"`
}

// IsUnsure reports whether an update that was changing a value has failed.
func (r Record) IsUnsure() bool {
	return slices.ContainsFunc(r.Sent, func(s sent) bool { return s.Unsure })
}

// IsAtVersion reports whether there are values, and all were sent under this version.
func (r Record) IsAtVersion(version string) bool {
	isOther := func(s sent) bool { return s.Unsure || s.Version != version }
	return version != "" && len(r.Sent) > 0 && !slices.ContainsFunc(r.Sent, isOther)
}

// Rules returns rules with what the record adds to them.
func (r Record) Rules(rules computeattr.Rules) (computeattr.Rules, error) {
	var more []computeattr.Rule
	for _, path := range r.Paths {
		more = append(more, computeattr.Rule{Path: path + "/**", Sensitive: true})
	}
	// In a list the same rule would cover the values of other items too.
	for _, s := range r.Sent {
		if !s.Place.isInList() {
			more = append(more, computeattr.Rule{Path: s.Place.rulePath(), WriteOnly: true})
		}
	}
	if more == nil {
		return rules, nil
	}
	return rules.Extend(more...)
}

// Rounds is that of PBKDF2 with SHA-256, and part of the stored format. Only tests lower it.
var Rounds = 600_000

// NewSalt returns a random salt.
func NewSalt() string { return rand.Text() }

// digests has those computed so far, by a quick hash of their input. One apply asks for each several times.
var digests sync.Map

// Digest returns a digest of text that is slow to compute, so that whoever has the
// state cannot try many guesses.
func Digest(salt, text string) (string, error) {
	input := sha256.Sum256(fmt.Appendf(nil, "%q%s", salt, text))
	digest, _ := digests.LoadOrStore(input, sync.OnceValues(func() (string, error) {
		key, err := pbkdf2.Key(sha256.New, text, []byte(salt), Rounds, 16)
		return hex.EncodeToString(key), err
	}))
	return digest.(func() (string, error))()
}

// canonical returns the same text for two spellings of one string, such as "<" and "\u003c".
func canonical(value computeattr.Value) string {
	text := value.Kind().String() + ":"
	for _, item := range value.Items() {
		text += computeattr.Pointer(canonical(item))
	}
	if value.Kind() == computeattr.Array {
		return text
	}
	return text + value.Text()
}
