package opennebulaattr

import (
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/fault"
)

// prepare refuses what is no template, in which every attribute would seem
// absent, and knows the one rewrite that depends on another value.
func prepare(in computeattr.Input) (computeattr.Input, error) {
	if isErrorBody(in.Remote) {
		return in, fault.At("", "the remote document is the API's error, not a template")
	}
	for _, doc := range []computeattr.Blob{in.Config, in.Remote} {
		if err := checkUnwrapped(doc); err != nil {
			return in, err
		}
	}
	if password := lookup(in.Config, "GRAPHICS", "PASSWD"); isCut(password.Text(), in) {
		var err error
		in.Remote, err = in.Remote.With(locate(in.Remote, "GRAPHICS", "PASSWD"), password)
		return in, err
	}
	return in, nil
}

// isErrorBody knows the answers of the two web front ends. A VM's own ERROR is in upper case.
func isErrorBody(doc computeattr.Blob) bool {
	_, isSunstone := doc.Get("/error/message")
	_, hasMessage := doc.Get("/message")
	status, _ := doc.Get("/id")
	return isSunstone || hasMessage && status.Kind() == computeattr.Number
}

func checkUnwrapped(doc computeattr.Blob) error {
	for key, value := range doc.Members() {
		switch strings.ToUpper(key) {
		case "VM", "VM_POOL", "VMTEMPLATE", "TEMPLATE", "USER_TEMPLATE":
			if value.Kind() == computeattr.Object || value.Kind() == computeattr.Array {
				return fault.At("/"+key, "expected a template, which starts at attributes such as CPU, not an answer around it: give the API's XML to opennebulaattr.Parse")
			}
		}
	}
	return nil
}

// passwordLengths are the bytes of a console's password that the server keeps.
var passwordLengths = map[string]int{"vnc": 8, "spice": 59}

// isCut reports whether the VM has all of a longer password that it would keep.
func isCut(password string, in computeattr.Input) bool {
	kind := strings.ToLower(lookup(in.Remote, "GRAPHICS", "TYPE").Text())
	wanted, length := lookup(in.Config, "GRAPHICS", "TYPE").Text(), passwordLengths[kind]
	return length > 0 && len(password) > length && (wanted == "" || strings.EqualFold(wanted, kind)) &&
		password[:length] == lookup(in.Remote, "GRAPHICS", "PASSWD").Text()
}
