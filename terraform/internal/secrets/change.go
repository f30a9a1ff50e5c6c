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

// Compare finds the change. It computes a slow digest of each value, unless there is a version.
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
		var digest string
		if v.version == "" || each.was.Digest != "" {
			var err error
			if digest, err = r.digest(l.place, l.value); err != nil {
				return Change{}, err
			}
		}
		if v.version == "" {
			each.now.Digest = digest
		}
		each.status = each.was.compare(digest, v.version)
		c.current = append(c.current, each)
	}
	return c, nil
}

// digest covers the place, so that two equal secrets cannot be told to be equal.
func (r Record) digest(at place, value computeattr.Value) (string, error) {
	return Digest(r.Salt+at.String(), canonical(value))
}

func (s sent) compare(digest, version string) status {
	was, now := s.Version, version
	if s.Digest != "" {
		was, now = s.Digest, digest
	}
	switch {
	case s.Unsure || was == "" || now == "":
		return fresh
	case was == now:
		return unchanged
	}
	return changed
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
	return len(c.dropped) == 0 && !slices.ContainsFunc(c.current, func(each compared) bool { return each.status != unchanged })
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
		if _, shown, _ := c.edit(after).find(each.place); !shown.Equal(each.value) && each.status != unchanged && isStillOld(each.was) {
			ignored, each.now = append(ignored, each.place.rulePath()), each.was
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
