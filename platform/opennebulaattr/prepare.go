package opennebulaattr

import (
	"cmp"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// prepare refuses what is no template, in which every attribute would seem
// absent, and allows for the values that depend on others.
func prepare(in computeattr.Input) (computeattr.Input, error) {
	if err := cmp.Or(checkIsNoError(in.Remote), checkUnwrapped(in.Config), checkUnwrapped(in.Remote), checkSize(in.Config)); err != nil {
		return in, err
	}
	var failure error
	checked := func(doc computeattr.Blob, err error) computeattr.Blob {
		failure = cmp.Or(failure, err)
		return doc
	}
	if hasCutPassword(in) {
		in.Remote = checked(in.Remote.With(locate(in.Remote, "GRAPHICS", "PASSWD"), lookup(in.Config, "GRAPHICS", "PASSWD")))
	}
	// The server decides on CPU only for a pinned VM, which a rule for the path could not say.
	share := lookup(in.Config, "CPU")
	wasSent := shareOf(share) > 0 && sameShare(share, lookup(in.Applied, "CPU"))
	if wasSent && isPinned(in.Remote) && preset.SameNumber(lookup(in.Remote, "CPU"), lookup(in.Remote, "VCPU")) {
		in.Remote = checked(in.Remote.With(locate(in.Remote, "CPU"), share))
	}
	// A console that the user drops goes whole, with the port and password that the server gave it.
	if has(in.Previous, "GRAPHICS", "TYPE") && !has(in.Config, "GRAPHICS") {
		in.Previous = checked(in.Previous.With(locateAll(in.Previous, "GRAPHICS"), lookupAll(in.Remote, "GRAPHICS")))
	}
	// The server expands a value only when it is sent. So the last apply must not explain one
	// whose variable the user has edited, nor one that lost a $.
	for key, value := range lookup(in.Config, "CONTEXT").Members() {
		if !in.Applied.IsEmpty() && isWronglyExpanded(key, value.Text(), in) {
			// A password is compared with Previous, and any other value with Echo.
			in.Previous = checked(in.Previous.Without(locate(in.Previous, "CONTEXT", key)))
			in.Echo = checked(in.Echo.Without(locate(in.Echo, "CONTEXT", key)))
		}
	}
	return in, failure
}

// mostKeys bounds a configuration. Names ignore case, so each change searches all of them.
const mostKeys = 2048

func checkSize(config computeattr.Blob) error {
	count := 0
	for _, value := range config.Members() {
		count++
		for range value.Members() {
			count++
		}
	}
	if count > mostKeys {
		return preset.ErrorAt("", "the configuration has %d attributes and keys, and the limit is %d", count, mostKeys)
	}
	return nil
}

// checkIsNoError knows the answers of the two web front ends. A VM's own ERROR is in upper case.
func checkIsNoError(doc computeattr.Blob) error {
	if preset.Has(doc, "/error/message") || preset.Has(doc, "/message") && preset.At(doc, "/id").Kind() == computeattr.Number {
		return preset.ErrorAt("", "the remote document is the API's error, not a template")
	}
	return nil
}

func checkUnwrapped(doc computeattr.Blob) error {
	for name := range strings.FieldsSeq("VM VM_POOL VMTEMPLATE TEMPLATE USER_TEMPLATE") {
		if preset.IsContainer(lookupAll(doc, name)) {
			return preset.ErrorAt(locateAll(doc, name), "expected a template, not an answer around it: use opennebulaattr.Parse")
		}
	}
	return nil
}

// hasCutPassword reports whether the VM has as many bytes of a longer password as its console keeps.
func hasCutPassword(in computeattr.Input) bool {
	kind, wanted := lookup(in.Remote, "GRAPHICS", "TYPE").Text(), lookup(in.Config, "GRAPHICS", "TYPE").Text()
	kept := map[string]int{"vnc": 8, "spice": 59}[strings.ToLower(kind)]
	password := trimmed(lookup(in.Config, "GRAPHICS", "PASSWD"))
	isCut := 0 < kept && kept < len(password) && password[:kept] == lookup(in.Remote, "GRAPHICS", "PASSWD").Text()
	return isCut && (wanted == "" || strings.EqualFold(wanted, kind))
}
