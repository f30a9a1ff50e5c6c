package secrets

import (
	"cmp"
	"errors"
	"slices"

	"github.com/computekit/computekit/computeattr"
)

// Change is how a write-only argument differs from the one that was last applied.
type Change struct {
	Values
	record  Record
	current []compared
	dropped []sent
}

// compared is a value of the argument, with what the record has and will have of it.
type compared struct {
	leaf
	status   status
	was, now sent
}

type status int

const (
	fresh     status = iota // nothing that it could be compared with was sent before
	unchanged               // its digest or version is as before
	changed
)

// Compare finds how the values differ from those that a record stands for.
func (v Values) Compare(r Record) (Change, error) {
	if len(v.leaves) > 0 && v.version == "" {
		r.Salt = cmp.Or(r.Salt, NewSalt())
	}
	c := Change{Values: v, record: r, dropped: slices.Clone(r.Sent)}
	for _, l := range v.leaves {
		v.notePlace(&c.record, l.place)
		each := compared{leaf: l, now: sent{Place: l.place, Version: v.version}}
		if i := slices.IndexFunc(c.dropped, func(s sent) bool { return s.Place.String() == l.place.String() }); i >= 0 {
			each.was = c.dropped[i]
			c.dropped = slices.Delete(c.dropped, i, i+1)
		}
		var err error
		if each.status, err = r.statusOf(each); err != nil {
			return Change{}, err
		}
		c.current = append(c.current, each)
	}
	return c, nil
}

// digest covers the place, so that two equal secrets cannot be told to be equal.
func (r Record) digest(at place, value computeattr.Value) (string, error) {
	return Digest(r.Salt+at.String(), canonical(value))
}

// statusOf goes by what the record has of a value: its digest, or else its version.
func (r Record) statusOf(secret compared) (_ status, err error) {
	was, now := secret.was.Version, secret.now.Version
	if secret.was.Digest != "" {
		was = secret.was.Digest
		now, err = r.digest(secret.place, secret.value)
	}
	switch {
	case secret.was.Unsure || was == "" || now == "":
		return fresh, err
	case was == now:
		return unchanged, err
	}
	return changed, err
}

// matches reports whether a document has, at this value's place, the very value that was sent.
func (c Change) matches(s sent, blob computeattr.Blob) (bool, error) {
	_, value, found := c.edit(blob).find(s.Place)
	if !found || s.Digest == "" || s.Unsure {
		return false, nil
	}
	digest, err := c.record.digest(s.Place, value)
	return digest == s.Digest, err
}

// IsEmpty reports whether the argument needs no update.
func (c Change) IsEmpty() bool {
	needsUpdate := func(each compared) bool { return each.status != unchanged || each.was.Version != each.now.Version }
	return len(c.dropped) == 0 && !slices.ContainsFunc(c.current, needsUpdate)
}

// Rules returns rules with what the argument adds to them.
func (c Change) Rules(rules computeattr.Rules) (computeattr.Rules, error) {
	r := Record{Paths: c.record.Paths}
	for _, each := range c.current {
		r.Sent = append(r.Sent, each.now)
	}
	for _, s := range c.dropped {
		if !rules.At(s.Place.rulePath()).Forget { // Then the server's value must stay in a request.
			r.Sent = append(r.Sent, s)
		}
	}
	return r.Rules(rules)
}

// Begun returns the record to keep if the update fails. No read can tell whether a
// secret arrived, so the next update sends or removes each that this one was changing.
func (c Change) Begun() Record {
	r := c.record
	r.Sent = nil
	for _, each := range c.current {
		each.was.Place, each.was.Unsure = each.place, each.status != unchanged
		r.Sent = append(r.Sent, each.was)
	}
	for _, s := range c.dropped {
		s.Unsure = true
		r.Sent = append(r.Sent, s)
	}
	return r
}

// Done returns the record after the update, given the read that followed it, which
// may be empty. It also returns the paths at which that read still shows an old
// value: the changes that the server ignored, which are planned again, and the
// values that it kept after they were dropped.
func (c Change) Done(after computeattr.Blob) (r Record, ignored, kept []string, err error) {
	r = c.record
	r.Sent = nil
	isStillOld := func(s sent) bool {
		s.Unsure = false
		matches, fault := c.matches(s, after)
		err = errors.Join(err, fault)
		return matches
	}
	for _, each := range c.current {
		_, shown, _ := c.edit(after).find(each.place)
		mayBeIgnored := each.status != unchanged && !shown.Equal(each.value)
		if mayBeIgnored && isStillOld(each.was) {
			ignored, each.now = append(ignored, each.place.rulePath()), each.was
		} else if c.version == "" && err == nil {
			each.now.Digest, err = r.digest(each.place, each.value)
		}
		r.Sent = append(r.Sent, each.now)
	}
	for _, s := range c.dropped {
		if isStillOld(s) {
			kept = append(kept, s.Place.rulePath())
		}
	}
	c.noteCopies(&r, after)
	return r, ignored, kept, err
}
