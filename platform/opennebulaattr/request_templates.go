package opennebulaattr

import (
	"errors"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/fault"
)

// resizeTemplate checks its numbers, since a resize takes a bad one for "keep".
func (u *update) resizeTemplate() (string, error) {
	var attributes template
	r := &reader{doc: u.merged}
	for _, name := range u.resized {
		switch name {
		case "CPU":
			r.share()
		case "VCPU":
			if r.count(name) == 0 && r.err == nil {
				r.fail(locate(u.merged, name), "cannot be empty, since a resize cannot unset it")
			}
		default:
			_, err := memoryOf(u.merged)
			r.err = errors.Join(r.err, err)
		}
		attributes = append(attributes, attribute{pair: pair{name, textOf(lookup(u.merged, name))}})
	}
	if r.err != nil {
		return "", r.err
	}
	return attributes.text()
}

func (u *update) confTemplate() (string, error) {
	if !u.reconfigured {
		return "", nil
	}
	var attributes template
	for key, value := range u.merged.Members() {
		name := strings.ToUpper(key)
		if updatableKeys[name] == "" || name == "CPU_MODEL" && isEmptySection(value) {
			continue
		}
		var err error
		if attributes, err = attributes.with(name, "/"+key, value); err != nil {
			return "", err
		}
	}
	if u.contextChanged {
		context, err := u.context()
		if err != nil {
			return "", err
		}
		attributes = append(attributes, context)
	}
	if attributes == nil { // all is to be erased, but "" would mean no call
		attributes = template{{pair: pair{name: "CPU_MODEL"}, isSection: true}}
	}
	// A value that was stored through XML may be one that text cannot quote.
	if slices.ContainsFunc(attributes, func(a attribute) bool { return slices.ContainsFunc(a.leaves(), pair.needsXML) }) {
		return attributes.xml()
	}
	return attributes.text()
}

// context returns the whole new CONTEXT. The merged document lacks write-only
// values that the user does not set, and leaving those out would erase them.
func (u *update) context() (attribute, error) {
	path := locate(u.merged, contextSection)
	merged := lookup(u.merged, contextSection)
	if merged.Kind() != computeattr.Object {
		return attribute{}, fault.At(path, "must be a section")
	}
	context, err := attributeOf(contextSection, path, merged)
	sent := names{}
	for _, p := range context.pairs {
		sent[p.name] = true
	}
	for key, value := range lookup(u.remote, contextSection).Members() {
		if name := strings.ToUpper(key); err == nil && !sent[name] && !u.removedFromContext[name] {
			var kept pair
			if name, _, err = sent.add(path, key); err == nil {
				kept, err = pairOf(name, path+"/"+key, value)
			}
			context.pairs = append(context.pairs, kept)
		}
	}
	return context, err
}
