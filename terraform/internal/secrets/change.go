package secrets

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// Argument is a write-only argument and its version, as configured. Null is "".
type Argument struct {
	Text, Version string
	IsUnknown     bool // one of the two is not known yet
}

// Change is how a write-only argument differs from the one that was last applied.
type Change struct {
	// Rules are the provider's, with what the record and the argument add.
	Rules computeattr.Rules

	argument Argument
	record   Record
	current  []secret // the argument's values
	dropped  []sent   // those that it no longer has
}

// A secret is a value of the argument, with what the record has of it.
type secret struct {
	leaf
	was    sent
	status status
}

type status int

const (
	fresh     status = iota // nothing to compare it with was sent before
	unchanged               // its digest or version is as before
	changed
)

// maxValues bounds the time that the digests take.
const maxValues = 256

// Compare reads an argument, checks that it can be merged over config, and finds how
// it differs from the one that the record stands for. An unknown one changes nothing.
func (r Record) Compare(argument Argument, rules computeattr.Rules, config computeattr.Blob) (c Change, err error) {
	c = Change{Rules: rules, argument: argument, record: r}
	if argument.IsUnknown {
		c.Rules, err = r.Rules(rules)
		return c, err
	}
	parsed, err := computeattr.Parse([]byte(argument.Text))
	if err != nil {
		return Change{}, err
	}
	leaves := leavesOf(rules, parsed)
	if len(leaves) > maxValues {
		return Change{}, fmt.Errorf("it has %d values, and the limit is %d", len(leaves), maxValues)
	}
	var writeOnly []sent
	c.dropped = slices.Clone(r.Sent)
	for _, l := range leaves {
		if err := c.edit(config).checkRoomFor(l.place); err != nil {
			return Change{}, err
		}
		c.notePath(l.place)
		was := sent{Place: l.place}
		if i := slices.IndexFunc(c.dropped, func(s sent) bool { return s.Place.String() == l.place.String() }); i >= 0 {
			was = c.dropped[i]
			c.dropped = slices.Delete(c.dropped, i, i+1)
		}
		c.current, writeOnly = append(c.current, secret{l, was, c.statusOf(l, was)}), append(writeOnly, was)
	}
	for _, s := range c.dropped {
		if !rules.At(s.Place.rulePath()).Forget { // Under forget, the server's value must stay in a request.
			writeOnly = append(writeOnly, s)
		}
	}
	c.Rules, err = Record{Paths: c.record.Paths, Sent: writeOnly}.Rules(rules)
	return c, err
}

func (c Change) edit(blob computeattr.Blob) document { return document{blob.Edit(), c.Rules} }

// checkRoomFor fails if the plain attribute cannot take a secret at a place.
func (d document) checkRoomFor(at place) error {
	fault := func(at place, cause string) error {
		return &computeattr.Error{Path: at.rulePath(), Err: errors.New(cause)}
	}
	for i, s := range at {
		list, item := at[:i], at[:i+1]
		switch isKeyed := d.rules.At(list.rulePath()).KeyedBy != nil; {
		case !s.isItem():
		case isKeyed && s.Key.IsEmpty():
			return fault(item, "an item needs its key, as in the plain attribute")
		case !isKeyed && d.has(list) && !d.has(item):
			return fault(item, "the list in the plain attribute has no such item; add one there, even if it is empty")
		}
		for _, part := range leavesOf(computeattr.Rules{}, s.Key) {
			if d.rules.At(item.rulePath() + part.place.rulePath()).Sensitive {
				return fault(item, "the key of an item is stored, so it cannot be a secret")
			}
		}
	}
	if d.has(at) && d.rules.At(at.rulePath()).Embedded != "" {
		return fault(at, "the plain attribute sets this string too; move all of it to the write-only argument")
	}
	return d.Err()
}

// notePath records the paths at which the rules say that a read shows a place.
func (c *Change) notePath(at place) {
	paths := []string{at.rulePath()}
	for i := range at {
		if elsewhere := c.Rules.At(at[:i+1].rulePath()).ReadFrom; elsewhere != "" {
			paths = append(paths, elsewhere+at[i+1:].rulePath())
		}
	}
	for _, path := range paths {
		if !slices.Contains(c.record.Paths, path) {
			c.record.Paths = append(slices.Clip(c.record.Paths), path)
		}
	}
}

// statusOf goes by what the record has of a value: its digest, or else its version.
func (c Change) statusOf(l leaf, was sent) status {
	before, now := was.Version, c.argument.Version
	if was.Digest != "" {
		before, now = was.Digest, c.record.digest(l.place, l.value)
	}
	switch {
	case was.Unsure || before == "" || now == "":
		return fresh
	case before == now:
		return unchanged
	}
	return changed
}

// holds reports whether a document has the very value that was sent.
func (c Change) holds(blob computeattr.Blob, s sent) bool {
	_, value, found := c.edit(blob).find(s.Place)
	return found && s.Digest != "" && s.Digest == c.record.digest(s.Place, value)
}

// IsEmpty reports whether no known value needs an update.
func (c Change) IsEmpty() bool {
	needsUpdate := func(s secret) bool { return s.status != unchanged || s.was.Version != c.argument.Version }
	return len(c.dropped) == 0 && !slices.ContainsFunc(c.current, needsUpdate)
}

// IsPending reports whether the argument needs an update, or may once it is known.
// A value such as uuid() is unknown in every plan, so its version decides.
func (c Change) IsPending() bool {
	isOutdated := func(s sent) bool { return s.Unsure || s.Version != c.argument.Version }
	isAtVersion := c.argument.Version != "" && len(c.record.Sent) > 0 && !slices.ContainsFunc(c.record.Sent, isOutdated)
	return !c.IsEmpty() || c.argument.IsUnknown && !isAtVersion
}

// Over returns config with the argument merged over it.
func (c Change) Over(config computeattr.Blob) (computeattr.Blob, error) {
	merged := c.edit(config)
	for _, s := range c.current {
		merged.put(s.place, s.value)
	}
	return merged.Blob()
}

// OutOf returns an earlier configuration without what has since moved to the argument.
func (c Change) OutOf(config computeattr.Blob) (computeattr.Blob, error) {
	rest := c.edit(config)
	for _, s := range c.current {
		if pointer, _, found := rest.find(s.place); found {
			rest.Remove(pointer)
		}
	}
	return rest.Blob()
}

// Begun returns the record to keep if the update fails. No read can tell whether a
// secret arrived, so the next update sends or removes each that this one was changing.
func (c Change) Begun() Record {
	c.record.Sent = nil
	for _, s := range c.current {
		s.was.Unsure = s.status != unchanged
		c.record.Sent = append(c.record.Sent, s.was)
	}
	for _, s := range c.dropped {
		s.Unsure = true
		c.record.Sent = append(c.record.Sent, s)
	}
	return c.record
}

// Done returns the record after the update, given the read that followed it, which may be empty.
// Where that still shows an old value, a change was ignored and is planned again, or a dropped value stays.
func (c Change) Done(after computeattr.Blob) (_ Record, outcome computeattr.Outcome) {
	c.record.Sent = nil
	for _, s := range c.current {
		now := sent{Place: s.place, Version: c.argument.Version}
		_, shown, _ := c.edit(after).find(s.place)
		if s.status != unchanged && !shown.Equal(s.value) && c.holds(after, s.was) {
			now, outcome.Ignored = s.was, append(outcome.Ignored, s.place.rulePath())
		} else if now.Version == "" {
			now.Digest = c.record.digest(s.place, s.value)
		}
		c.record.Sent = append(c.record.Sent, now)
	}
	for _, s := range c.dropped {
		if c.holds(after, s) {
			outcome.Released = append(outcome.Released, s.Place.rulePath())
		}
	}
	c.noteCopies(after)
	return c.record, outcome
}

// shortestCopy is the length from which a text in a read that contains a secret is
// taken for a copy of it. Shorter ones, such as "true" or "root", turn up by chance.
const shortestCopy = 8

// noteCopies records the paths at which a read shows one of the values. They need not
// be those at which it was sent.
func (c *Change) noteCopies(read computeattr.Blob) {
	var texts []string
	for _, s := range c.current {
		texts = append(texts, s.value.Text())
		for _, item := range s.value.Items() {
			texts = append(texts, item.Text())
		}
	}
	if texts = slices.DeleteFunc(texts, func(text string) bool { return len(text) < shortestCopy }); len(texts) == 0 {
		return
	}
	for _, shown := range leavesOf(c.Rules, read) {
		if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(shown.value.Text(), text) }) {
			c.notePath(shown.place)
		}
	}
}
