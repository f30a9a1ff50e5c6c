package opennebulaattr

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// nicKey matches the keys of CONTEXT that the server writes from the NICs.
var nicKey = regexp.MustCompile(`^ETH\d`)

func refuseContext(t computeattr.Transition) error {
	name, key := namesOf(t.Path)
	if err := checkSection(t.Input, name); err != nil {
		return err
	}
	files := valueAfter(t.Input, name, "FILES_DS")
	switch {
	case !has(t.Input.Remote, name):
		return errors.New("updateconf cannot give a VM its first CONTEXT: replace the VM")
	case key == "" && !has(t.New):
		return errors.New("updateconf cannot remove CONTEXT: keep a key in it, or replace the VM")
	case !preset.IsBlank(files) && !strings.Contains(files.Text(), "$"):
		return errors.New("this sends FILES_DS too, whose stored form the server cannot read: set it, as in $FILE[IMAGE_ID=3]")
	case key == "":
		return nil
	case key == "TARGET" || key == "DISK_ID":
		return errors.New("the server keeps the context's disk as it is" + undo)
	case nicKey.MatchString(key):
		return errors.New("the server writes the ETHn keys from the NICs: change the NIC instead")
	case !isName(key):
		return errName
	}
	text, err := storable(t.New)
	return cmp.Or(err, checkContextText(key, text, t.Input))
}

// contextEffect allows for a gap in the server. To see whether to rebuild a running VM's context, it walks
// the keys in order up to the last new one. So it misses the removal of later keys, if that is all that changes.
func contextEffect(t computeattr.Transition) computeattr.Effect {
	_, removed := namesOf(t.Path)
	if has(t.New) {
		return computeattr.Live
	}
	for key := range lookup(t.Input.Remote, "CONTEXT").Members() {
		if strings.ToUpper(key) > removed {
			return computeattr.Live
		}
	}
	for key, value := range lookup(t.Input.Config, "CONTEXT").Members() {
		if !sameText(value, lookup(t.Input.Previous, "CONTEXT", key)) && !sameText(value, lookup(t.Input.Remote, "CONTEXT", key)) {
			return computeattr.Live
		}
	}
	return computeattr.PowerCycle
}

// variable is $NAME, $NAME[KEY] or $NAME[KEY, BY_KEY="by value"] in a value of CONTEXT. The server puts its
// value there, or nothing if it has none.
type variable struct {
	written, name, key, byKey, byValue string
	badSequel                          string // The server fails on this after a variable, or misreads it.
}

// variablePattern has a group for each field of a variable. It also matches escapes, since the server keeps \$.
var variablePattern = regexp.MustCompile(
	`(?s)\\.|(\$(\w*)(?:\[ *(\w+)(?: *, *(\w+) *= *("[^"]*"|[[:alnum:]]+))? *\])?)(\n|\[|\\\$|[ \t]*[=,\]])?`)

func variablesIn(text string) (found []variable) {
	if !strings.Contains(text, "$") {
		return nil
	}
	for _, m := range variablePattern.FindAllStringSubmatch(strings.TrimSpace(text), -1) {
		if m[1] != "" {
			found = append(found, variable{m[1], strings.ToUpper(m[2]), m[3], m[4], strings.Trim(m[5], `"`), m[6]})
		}
	}
	return found
}

// isDefined reports whether the server will have a value for the variable. What
// a user, a network or an image holds cannot be seen here, so it is taken on trust.
func (v variable) isDefined(in computeattr.Input) bool {
	if v.key != "" {
		return preset.IsAmong(v.name, settingNames+" USER NETWORK IMAGE")
	}
	value := valueAfter(in, v.name)
	isAttribute := has(value) && value.Kind() != computeattr.Object
	return isAttribute || isSetAfter(in, "USER_INPUTS", v.name) || preset.IsAmong(v.name, "NAME VMID UID UNAME GID GNAME TEMPLATE")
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
	isLeftToServer := !has(wanted) || v.key != "" && preset.IsBlank(wanted)
	isSame := func(old computeattr.Value) bool {
		return has(old) && (sameText(wanted, old) || preset.SameNumber(wanted, old))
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
	const encode = "; encode the text, as in START_SCRIPT_BASE64, PASSWORD_BASE64 or CRYPTED_PASSWORD_BASE64"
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
			return errors.New("OpenNebula takes $ for an attribute of the VM, and erases a name that it does not know" + encode)
		case v.badSequel != "":
			return errors.New(`OpenNebula cannot read a variable that is followed by a line break or any of , = [ ] \$` + encode)
		}
	}
	return nil
}
