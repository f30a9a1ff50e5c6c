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
	markPrefix = "(sensitive value"
	plainMark  = markPrefix + ")"
	slowPrefix = markPrefix + " digest "
)

func isMark(value computeattr.Value) bool { return strings.HasPrefix(value.Text(), markPrefix) }

func quickMark(value computeattr.Value) string {
	return fmt.Sprintf("%s as %.8x)", markPrefix, sha256.Sum256([]byte(canonical(value))))
}

func (r *Record) slowMark(value computeattr.Value) string {
	return slowPrefix + r.digest(nil, value) + ")"
}

// replace gives each sensitive value the JSON text that with returns.
func replace(rules computeattr.Rules, document computeattr.Blob, with func(computeattr.Value) string) computeattr.Blob {
	if document.IsEmpty() {
		return document
	}
	// It fails only on text that is not JSON, which no caller returns.
	document, _ = rules.Redact(document, func(secret computeattr.Value) json.RawMessage { return json.RawMessage(with(secret)) })
	return document
}

// valueSet holds values by their canonical text.
type valueSet map[string]computeattr.Value

func (s valueSet) has(value computeattr.Value) bool {
	_, found := s[canonical(value)]
	return found
}

func sensitiveIn(rules computeattr.Rules, documents ...computeattr.Blob) valueSet {
	found := valueSet{}
	for _, document := range documents {
		replace(rules, document, func(secret computeattr.Value) string {
			found[canonical(secret)] = secret
			return secret.String()
		})
	}
	return found
}

// Redactor takes the sensitive values out of documents, and puts them back.
type Redactor struct {
	rules   computeattr.Rules
	record  *Record
	inState valueSet
}

// Redactor is given the configurations that the state holds in the clear. It adds
// a salt to the record if it comes to need one.
func (r *Record) Redactor(rules computeattr.Rules, inState ...computeattr.Blob) Redactor {
	return Redactor{rules, r, sensitiveIn(rules, inState...)}
}

// Config returns a configuration with only those secrets that the state holds anyway.
func (r Redactor) Config(config computeattr.Blob) computeattr.Blob {
	return replace(r.rules, config, func(secret computeattr.Value) string {
		if r.inState.has(secret) {
			return secret.String()
		}
		return strconv.Quote(plainMark)
	})
}

// Read returns a read without any secret. Config says which values the user set.
func (r Redactor) Read(read, config computeattr.Blob) computeattr.Blob {
	rewritten := r.rewrittenIn(read, config)
	return replace(r.rules, read, func(secret computeattr.Value) string {
		switch {
		case strings.HasPrefix(secret.Text(), slowPrefix):
			return secret.String()
		case isMark(secret):
		case r.inState.has(secret):
			return strconv.Quote(quickMark(secret))
		case rewritten.has(secret):
			return strconv.Quote(r.record.slowMark(secret))
		}
		return strconv.Quote(plainMark)
	})
}

// rewrittenIn returns the sensitive values that a read has where config sets one.
func (r Redactor) rewrittenIn(read, config computeattr.Blob) valueSet {
	if len(sensitiveIn(r.rules, read)) == 0 {
		return nil
	}
	projection, _ := r.rules.Project(config, read) // If they cannot be compared, the lifecycle says so.
	return sensitiveIn(r.rules, projection)
}

// Restore undoes [Redactor.Read] for each value that is in the state, or that a new
// read has where config sets one. The new read may be empty.
func (r Redactor) Restore(stored, newRead, config computeattr.Blob) computeattr.Blob {
	byMark := map[string]computeattr.Value{}
	for _, value := range r.inState {
		byMark[quickMark(value)] = value
	}
	if strings.Contains(stored.String(), slowPrefix) {
		for _, value := range r.rewrittenIn(newRead, config) {
			byMark[r.record.slowMark(value)] = value
		}
	}
	return replace(r.rules, stored, func(mark computeattr.Value) string {
		return cmp.Or(byMark[mark.Text()].String(), mark.String())
	})
}

// ForStoredRead returns the rules for planning against a stored read. A mark there
// may hide the very value that the user sets, so it is no reason to replace a machine.
func ForStoredRead(rules computeattr.Rules, read computeattr.Blob) (computeattr.Rules, error) {
	if !strings.Contains(read.String(), markPrefix) {
		return rules, nil
	}
	mayBeSame := func(_, remote computeattr.Value) bool { return isMark(remote) }
	var more []computeattr.Rule
	for _, rule := range rules.All() {
		if rule.Sensitive {
			more = append(more, computeattr.Rule{Path: strings.TrimSuffix(rule.Path, "/**") + "/**", ReadsAs: mayBeSame})
		}
	}
	return extend(rules, more)
}
