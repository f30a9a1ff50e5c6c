package opennebulaattr

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// variable is $NAME, $NAME[KEY] or $NAME[KEY, BY_KEY="by value"] in a value of
// CONTEXT. The server puts its value there, or nothing if it has none.
type variable struct {
	name, key, byKey, byValue string
	written                   string
	// isMisread says that the server fails on what follows the variable, or misreads it.
	isMisread bool
}

// variablePattern also matches escapes, since the server keeps \$ as it is. Its
// last group is what must not follow a variable.
var variablePattern = regexp.MustCompile(`(?s)\\.|(\$(\w*)(?:\[ *(\w+)(?: *, *(\w+) *= *("[^"]*"|[[:alnum:]]+))? *\])?)(\n|\[|\\\$|[ \t]*[=,\]])?`)

func variablesIn(text string) (found []variable) {
	if !strings.Contains(text, "$") {
		return nil
	}
	for _, m := range variablePattern.FindAllStringSubmatch(strings.TrimSpace(text), -1) {
		if m[1] != "" {
			found = append(found, variable{
				written: m[1], name: strings.ToUpper(m[2]), key: m[3], byKey: m[4], byValue: strings.Trim(m[5], `"`), isMisread: m[6] != "",
			})
		}
	}
	return found
}

// isDefined reports whether the server will have a value for the variable. What
// a user, a network or an image holds cannot be seen here, so it is taken on trust.
func (v variable) isDefined(in computeattr.Input) bool {
	if v.key != "" {
		return isAmong(v.name, settingNames+" USER NETWORK IMAGE")
	}
	kind := valueAfter(in, v.name).Kind()
	isAttribute := kind != computeattr.Absent && kind != computeattr.Object
	return isAttribute || isSetAfter(in, "USER_INPUTS", v.name) || isAmong(v.name, "NAME VMID UID UNAME GID GNAME TEMPLATE")
}

func (v variable) valueIn(doc computeattr.Blob) computeattr.Value {
	if v.key == "" {
		return lookup(doc, v.name)
	}
	for _, section := range itemsOf(lookupAll(doc, v.name)) {
		if v.byKey == "" || lookup(section, v.byKey).Text() == v.byValue {
			return lookup(section, v.key)
		}
	}
	return computeattr.Value{}
}

// isEdited reports whether the user has given the variable another value than
// it had after the last apply.
func (v variable) isEdited(in computeattr.Input) bool {
	wanted := v.valueIn(in.Config)
	isLeftToServer := wanted.Kind() == computeattr.Absent || v.key != "" && preset.IsBlank(wanted)
	isSame := func(old computeattr.Value) bool {
		return old.Kind() != computeattr.Absent && (sameText(wanted, old) || preset.SameNumber(wanted, old))
	}
	return !isLeftToServer && !isSame(v.valueIn(in.Applied)) && !isSame(v.valueIn(in.Echo))
}

func isWronglyExpanded(key, text string, in computeattr.Input) bool {
	isEdited := func(v variable) bool { return v.isEdited(in) }
	return slices.ContainsFunc(variablesIn(text), isEdited) || checkContextText(key, text, in) != nil
}

// checkContextText refuses a value of CONTEXT that would not reach the guest as the user means it.
func checkContextText(key, text string, in computeattr.Input) error {
	key = strings.ToUpper(key)
	const encode = "; to keep the text as it is, encode it, as in START_SCRIPT_BASE64, PASSWORD_BASE64 or CRYPTED_PASSWORD_BASE64"
	if strings.Contains(text, "@^_^@") {
		return errors.New("OpenNebula splits a CONTEXT value at @^_^@" + encode)
	}
	if key == "FILES_DS" {
		return nil // It has a syntax of its own.
	}
	for _, v := range variablesIn(text) {
		isInsidePassword := strings.Contains(key, "PASSW") && v.written != strings.TrimSpace(text)
		isShellVariable := strings.Contains(key, "SCRIPT") && !strings.HasPrefix(v.written, "$"+v.name)
		switch {
		case isInsidePassword || isShellVariable || !v.isDefined(in):
			return errors.New("OpenNebula takes $ in a CONTEXT value for one of the VM's attributes, and erases a name that it does not know" + encode)
		case v.isMisread:
			return errors.New(`OpenNebula cannot read a variable that is followed by a line break or any of , = [ ] \$` + encode)
		}
	}
	return nil
}
