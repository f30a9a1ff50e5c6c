package secrets

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// In a stored document, one of three marks stands for a sensitive value:
//
//	(sensitive value)              It is the server's own, and nothing is known of it.
//	(sensitive value as 1a2b…)     It is a value of the plain attribute, with a quick digest to say which.
//	(sensitive value digest 3c4d…) The server holds it where the user set another, with a slow digest.
//
// The digests let a later run put the values back, so the rest of the lifecycle
// compares documents as if nothing had been taken out.
const (
	plainMark  = "(sensitive value)"
	markPrefix = "(sensitive value"
	slowPrefix = markPrefix + " digest "
)

func isMark(value computeattr.Value) bool { return strings.HasPrefix(value.Text(), markPrefix) }

func quickMark(value computeattr.Value) string {
	return fmt.Sprintf("%s as %.8x)", markPrefix, sha256.Sum256([]byte(canonical(value))))
}

// sensitiveIn returns the sensitive values of some documents, by their canonical text.
func sensitiveIn(rules computeattr.Rules, documents ...computeattr.Blob) map[string]computeattr.Value {
	found := map[string]computeattr.Value{}
	for _, each := range documents {
		_, _ = rules.Redact(each, func(secret computeattr.Value) json.RawMessage { // It fails only on what this returns.
			found[canonical(secret)] = secret
			return json.RawMessage(secret.String())
		})
	}
	return found
}

// Redactor takes the sensitive values out of documents, and puts them back.
// Check [Redactor.Err] after the last call.
type Redactor struct {
	rules     computeattr.Rules
	record    *Record
	inState   map[string]computeattr.Value
	slowMarks map[string]string
	// Err is the first error so far.
	Err error
}

// NewRedactor is given the configurations that the state holds in the clear. It adds
// a salt to the record if it comes to need one.
func NewRedactor(rules computeattr.Rules, record *Record, inState ...computeattr.Blob) *Redactor {
	return &Redactor{rules: rules, record: record, inState: sensitiveIn(rules, inState...), slowMarks: map[string]string{}}
}

func (r *Redactor) isInState(value computeattr.Value) bool {
	_, found := r.inState[canonical(value)]
	return found
}

func (r *Redactor) slowMark(value computeattr.Value) string {
	text := canonical(value)
	if r.slowMarks[text] == "" {
		r.record.Salt = cmp.Or(r.record.Salt, NewSalt())
		digest, err := Digest(r.record.Salt, text)
		r.slowMarks[text], r.Err = slowPrefix+digest+")", cmp.Or(r.Err, err)
	}
	return r.slowMarks[text]
}

// replace gives each sensitive value the JSON text that with returns.
func (r *Redactor) replace(document computeattr.Blob, with func(computeattr.Value) string) computeattr.Blob {
	if document.IsEmpty() {
		return document
	}
	document, err := r.rules.Redact(document, func(secret computeattr.Value) json.RawMessage { return json.RawMessage(with(secret)) })
	r.Err = cmp.Or(r.Err, err)
	return document
}

// Config returns a configuration with only those secrets that the state holds anyway.
func (r *Redactor) Config(config computeattr.Blob) computeattr.Blob {
	return r.replace(config, func(secret computeattr.Value) string {
		if r.isInState(secret) {
			return secret.String()
		}
		return strconv.Quote(plainMark)
	})
}

// Read returns a read without any secret. Config says which values the user set.
func (r *Redactor) Read(read, config computeattr.Blob) computeattr.Blob {
	rewritten := r.rewrittenIn(read, config)
	return r.replace(read, func(secret computeattr.Value) string {
		_, isRewritten := rewritten[canonical(secret)]
		switch {
		case strings.HasPrefix(secret.Text(), slowPrefix):
			return secret.String()
		case isMark(secret):
		case r.isInState(secret):
			return strconv.Quote(quickMark(secret))
		case isRewritten:
			return strconv.Quote(r.slowMark(secret))
		}
		return strconv.Quote(plainMark)
	})
}

// rewrittenIn returns the sensitive values that a read has where config sets one.
func (r *Redactor) rewrittenIn(read, config computeattr.Blob) map[string]computeattr.Value {
	if len(sensitiveIn(r.rules, read)) == 0 {
		return nil
	}
	projection, _ := r.rules.Project(config, read) // If they cannot be compared, the lifecycle says so.
	return sensitiveIn(r.rules, projection)
}

// Restore undoes [Redactor.Read] for each value that is in the state, or that a new
// read has where config sets one. The new read may be empty.
func (r *Redactor) Restore(stored, newRead, config computeattr.Blob) computeattr.Blob {
	if !strings.Contains(stored.String(), markPrefix) {
		return stored
	}
	byMark := map[string]computeattr.Value{}
	for _, value := range r.inState {
		byMark[quickMark(value)] = value
	}
	if strings.Contains(stored.String(), slowPrefix) {
		for _, value := range r.rewrittenIn(newRead, config) {
			byMark[r.slowMark(value)] = value
		}
	}
	return r.replace(stored, func(mark computeattr.Value) string {
		return cmp.Or(byMark[mark.Text()].String(), mark.String())
	})
}

// ForStoredRead returns the rules for planning against a stored read. A mark there
// may hide the very value that the user sets, so it is no reason to replace a machine.
func ForStoredRead(rules computeattr.Rules, read computeattr.Blob) (computeattr.Rules, error) {
	if !strings.Contains(read.String(), markPrefix) {
		return rules, nil
	}
	var more []computeattr.Rule
	for _, rule := range rules.All() {
		if rule.Sensitive {
			mayBeSame := func(_, remote computeattr.Value) bool { return isMark(remote) }
			more = append(more, computeattr.Rule{Path: strings.TrimSuffix(rule.Path, "/**") + "/**", ReadsAs: mayBeSame})
		}
	}
	return rules.Extend(more...)
}
