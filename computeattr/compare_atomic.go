package computeattr

import (
	"cmp"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// sameExactly compares an atomic value, passing over only what can never be
// read back as it was sent. Either side may be absent.
func (p *planner) sameExactly(at *scope, config, remote node) bool {
	unreadable := ignored | writeOnly
	if p.inWriteOnly {
		unreadable = ignored
	}
	config, remote = setOrAbsent(config), setOrAbsent(remote)
	switch {
	case !at.reaches(unreadable | resettable):
		return jsontree.Equal(config, remote)
	case at.covers(unreadable, cmp.Or(config, remote)):
		return true
	case at.resetValue.Exists() && (!config.Exists() || at.isReset(config)):
		return at.resetIsDone(remote)
	}
	if at.Embedded == Properties && !config.Exists() && isEmptyObject(at.inside(remote)) {
		return true // all that is left of a string of masks
	}
	if inner := at.insides(sides{config: config}).config; at.isWrapped(config) && inner.Exists() || at.Embedded != "" && !config.Exists() {
		config, remote = inner, at.opened(remote)
	}

	switch either := cmp.Or(config, remote); {
	case !either.IsContainer():
		return jsontree.Equal(config, remote)
	case !config.Exists() || !remote.Exists():
		// An object may come and go with its unreadable members, but {} is a value.
		if either.Kind() != jsontree.Object || either.CountSet() == 0 {
			return false
		}
	case config.Kind() != remote.Kind(), config.Kind() == jsontree.Array && config.Len() != remote.Len():
		return false
	}
	inConfig, inRemote := lookup{In: config}, lookup{In: remote}
	for i, child := range config.Children() {
		if name := nameOf(config, i, child); !p.sameExactly(at.child(name), child, inRemote.Child(name)) {
			return false
		}
	}
	for i, child := range remote.Children() {
		if name := nameOf(remote, i, child); !inConfig.Child(name).Exists() && !p.sameExactly(at.child(name), node{}, child) {
			return false
		}
	}
	return true
}
