package pve

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// mask is what Proxmox shows in place of a password.
const mask = "**********"

// Setting is one key of a config that a plan changes, by the name that the server
// stores it under.
type Setting struct {
	Key, Path string
	// Before is the stored text, Wanted the user's, and After the text to send; "" is none.
	Before, Wanted, After string
}

// Changed returns the settings that a plan changes in the config at the pointer
// root, in the plan's order. Whatever the plan's rules, it refuses a value that
// would not stay one setting.
func Changed(plan computeattr.Plan, root string) ([]Setting, error) {
	in := plan.Input()
	members := func(doc computeattr.Blob) map[string]computeattr.Value {
		return maps.Collect(Config{doc, root}.value().Members())
	}
	config, remote, merged := members(in.Config), members(in.Remote), members(plan.Merged())
	var keys []string
	for _, change := range plan.Changes() {
		rest, isInside := strings.CutPrefix(change.Path, root+"/")
		if names, err := computeattr.SplitPointer("/" + rest); isInside && err == nil {
			keys = append(keys, names[0])
		} else if change.Path == root {
			either := slices.AppendSeq(slices.Collect(maps.Keys(remote)), maps.Keys(merged))
			slices.Sort(either)
			keys = append(keys, slices.DeleteFunc(either, func(key string) bool { return remote[key].Equal(merged[key]) })...)
		}
	}
	var settings []Setting
	for _, key := range slices.Compact(keys) { // a key's changes are adjacent
		s := Setting{Key: storedKey(key), Path: root + computeattr.Pointer(key), Wanted: FormValue(config[key])}
		if why := unsendable(key, merged[key]); why != "" {
			return nil, preset.ErrorAt(s.Path, "%s", why)
		}
		s.Before = FormValue(remote[s.Key])
		s.After = s.wireText(FormValue(merged[key]))
		settings = append(settings, s)
	}
	return settings, nil
}

var keyName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)

// unsendable says why a value would not reach the server as one setting, or "".
func unsendable(key string, value computeattr.Value) string {
	isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\t' }
	takesLines := IsOneOf(key, "description sshkeys ssh-public-keys")
	switch {
	case key == "delete" || key == "revert":
		return "this is a parameter of the request, not a setting; to remove a key, drop it from the configuration"
	case !keyName.MatchString(key):
		return "not a Proxmox setting: a key has only letters, digits, dashes and underscores"
	case preset.IsContainer(value):
		return fmt.Sprintf("Proxmox takes a string, a number or a boolean, not a JSON %v", value.Kind())
	case strings.TrimSpace(value.Text()) == mask:
		return "this is the server's mask, not a value: set the real one, or drop the key"
	case !takesLines && !preset.IsBlank(value) && strings.ContainsFunc(value.Text(), isControl):
		return "Proxmox keeps a setting on one line, and this holds a line break or another control character"
	}
	return ""
}

// wireText mends the merged text of a key where the server would not take it, or
// would lose by it.
func (s Setting) wireText(merged string) string {
	isBlank := strings.TrimSpace(merged) == ""
	on, isBool := preset.Bool(merged)
	switch uuid := Split(s.Before, "").Get("uuid"); {
	case isBlank && s.Key == "smbios1" && uuid != "": // the server would make no new one
		return "uuid=" + uuid
	case isBlank:
		return ""
	case isBool && IsOneOf(s.Key, switchKeys): // only a property string takes a word such as "on"
		return formBool(on)
	case s.Key == "sshkeys":
		return encodeSSHKeys(merged)
	case strings.HasPrefix(s.Key, "ipconfig"):
		return Rewrite(merged, "", func(p Parts) Parts { return p.Settled(Split(s.Wanted, "")) })
	}
	return merged
}

// FormValue spells a scalar as the API's schema accepts it.
func FormValue(value computeattr.Value) string {
	text := value.Text()
	switch value.Kind() {
	case computeattr.Bool:
		return formBool(text == "true")
	case computeattr.Number:
		if n, ok := preset.Whole(text); ok {
			return strconv.FormatInt(n, 10)
		}
	}
	return text
}

func formBool(on bool) string {
	if on {
		return "1"
	}
	return "0"
}
