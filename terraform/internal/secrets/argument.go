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
}

// maxValues bounds the time that the digests take.
const maxValues = 256

// Values are the secrets in a write-only argument.
type Values struct {
	rules   computeattr.Rules
	leaves  []leaf
	version string
}

// Parse reads the argument, and checks that it can be merged over config.
func (a Argument) Parse(rules computeattr.Rules, config computeattr.Blob) (Values, error) {
	parsed, err := computeattr.Parse([]byte(a.Text))
	if err != nil || parsed.IsEmpty() {
		return Values{rules: rules}, err
	}
	v := Values{rules, leavesOf(rules, parsed), a.Version}
	if len(v.leaves) > maxValues {
		return Values{}, fmt.Errorf("it has %d values, and the limit is %d", len(v.leaves), maxValues)
	}
	for _, l := range v.leaves {
		if err := v.check(l.place, config); err != nil {
			return Values{}, err
		}
	}
	return v, nil
}

var (
	errNoKey      = errors.New("an item needs its key, as in the plain attribute")
	errSecretKey  = errors.New("the key of an item is stored, so it cannot be a secret")
	errNoSuchItem = errors.New("the list in the plain attribute has no such item; add one there, even if it is empty")
	errEmbedded   = errors.New("the plain attribute sets this string too; move all of it to the write-only argument")
)

func (v Values) check(at place, config computeattr.Blob) error {
	plain := v.edit(config)
	fault := func(depth int, cause error) error { return &computeattr.Error{Path: at[:depth].rulePath(), Err: cause} }
	for i, s := range at {
		if !s.isItem() {
			continue
		}
		list := v.rules.At(at[:i].rulePath())
		_, _, hasList := plain.find(at[:i])
		_, _, hasItem := plain.find(at[:i+1])
		switch {
		case list.KeyedBy != nil && s.Key.IsEmpty():
			return fault(i+1, errNoKey)
		case list.KeyedBy == nil && hasList && !hasItem:
			return fault(i+1, errNoSuchItem)
		}
		for _, part := range leavesOf(computeattr.Rules{}, s.Key) {
			if v.rules.At(at[:i+1].rulePath() + part.place.rulePath()).Sensitive {
				return fault(i+1, errSecretKey)
			}
		}
	}
	if _, _, isSet := plain.find(at); isSet && v.rules.At(at.rulePath()).Embedded != "" {
		return fault(len(at), errEmbedded)
	}
	return plain.Err()
}

func (v Values) edit(blob computeattr.Blob) document { return document{blob.Edit(), v.rules} }

// Over returns config with the values merged over it.
func (v Values) Over(config computeattr.Blob) (computeattr.Blob, error) {
	if len(v.leaves) == 0 {
		return config, nil
	}
	merged := v.edit(config)
	for _, l := range v.leaves {
		merged.put(l.place, l.value)
	}
	return merged.Blob()
}

// OutOf returns an earlier configuration without what has since moved to the argument.
func (v Values) OutOf(config computeattr.Blob) (computeattr.Blob, error) {
	if len(v.leaves) == 0 {
		return config, nil
	}
	rest := v.edit(config)
	for _, l := range v.leaves {
		if pointer, _, found := rest.find(l.place); found {
			rest.Remove(pointer)
		}
	}
	return rest.Blob()
}

// notePlace adds the paths at which the rules say that a read shows a place.
func (v Values) notePlace(r *Record, at place) {
	paths := []string{at.rulePath()}
	for i := range at {
		if elsewhere := v.rules.At(at[:i+1].rulePath()).ReadFrom; elsewhere != "" {
			paths = append(paths, elsewhere+at[i+1:].rulePath())
		}
	}
	for _, path := range paths {
		if !slices.Contains(r.Paths, path) {
			r.Paths = append(slices.Clip(r.Paths), path)
		}
	}
}

// shortestCopy is the length from which a text in a read that contains a secret is
// taken for a copy of it. Shorter ones, such as "true" or "root", turn up by chance.
const shortestCopy = 8

// noteCopies adds the paths at which a read shows one of the values. They need not
// be those at which it was sent.
func (v Values) noteCopies(r *Record, read computeattr.Blob) {
	var texts []string
	for _, l := range v.leaves {
		texts = append(texts, l.value.Text())
		for _, item := range l.value.Items() {
			texts = append(texts, item.Text())
		}
	}
	if texts = slices.DeleteFunc(texts, func(text string) bool { return len(text) < shortestCopy }); len(texts) == 0 {
		return
	}
	for _, shown := range leavesOf(v.rules, read) {
		if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(shown.value.Text(), text) }) {
			v.notePlace(r, shown.place)
		}
	}
}
