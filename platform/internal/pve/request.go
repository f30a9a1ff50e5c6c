package pve

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/fault"
	"github.com/computekit/computekit/platform/internal/scalar"
)

// mask is what Proxmox shows in place of a password.
const mask = "**********"

// Setting is one key of a config that a plan changes.
type Setting struct {
	Key, Path string
	// Before is the stored text and After the text to send; "" is none.
	Before, After string
}

// Changed returns the settings that a plan changes in the config at the pointer
// root, in the plan's order. It refuses those that no request could carry.
func Changed(plan computeattr.Plan, root string) ([]Setting, error) {
	in := plan.Input()
	config, remote, merged := members(in.Config, root), members(in.Remote, root), members(plan.Merged(), root)
	var keys []string
	for _, change := range plan.Changes() {
		rest, isInside := strings.CutPrefix(change.Path, root+"/")
		if names, err := computeattr.SplitPointer("/" + rest); isInside && err == nil {
			keys = append(keys, names[0])
		} else if change.Path == root {
			keys = append(keys, differing(remote, merged)...)
		}
	}
	var settings []Setting
	for _, key := range slices.Compact(keys) { // a key's changes are adjacent
		s := Setting{Key: key, Path: root + computeattr.Pointer(key), Before: FormValue(remote[key])}
		if err := s.check(merged[key]); err != nil {
			return nil, err
		}
		if !scalar.IsBlank(merged[key]) {
			s.After = wireText(key, FormValue(merged[key]), FormValue(config[key]))
		}
		settings = append(settings, s)
	}
	return settings, nil
}

func members(doc computeattr.Blob, root string) map[string]computeattr.Value {
	config, _ := doc.Get(root)
	return maps.Collect(config.Members())
}

func differing(before, after map[string]computeattr.Value) []string {
	either := maps.Clone(before)
	maps.Copy(either, after)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(either)), func(key string) bool { return before[key].Equal(after[key]) })
}

var keyName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)

func (s Setting) check(value computeattr.Value) error {
	switch kind := value.Kind(); {
	case s.Key == "delete" || s.Key == "revert":
		return fault.At(s.Path, "is a parameter of the request, not a setting; to remove a key, drop it from the configuration")
	case !keyName.MatchString(s.Key):
		return fault.At(s.Path, "not a Proxmox setting: a key has only letters, digits, dashes and underscores")
	case kind == computeattr.Array || kind == computeattr.Object:
		return fault.At(s.Path, "Proxmox takes a string, a number or a boolean, not a JSON %v", kind)
	case value.Text() == mask:
		return fault.At(s.Path, "this is the server's mask, not a value: set the real one, or drop the key")
	}
	return nil
}

// wireText mends the merged text of a key where the server would not take it.
func wireText(key, merged, config string) string {
	switch {
	case key == "sshkeys":
		return encodeSSHKeys(merged)
	case key == "boot": // its parts are alternatives, so the server's old one must go
		return config
	case strings.HasPrefix(key, "ipconfig"):
		return withoutStaleGateways(merged, config)
	}
	return merged
}

// withoutStaleGateways drops the gateway of an address that DHCP replaces. The
// server refuses the two together.
func withoutStaleGateways(merged, config string) string {
	parts := strings.Split(merged, ",")
	for gateway, address := range map[string]string{"gw=": "ip=", "gw6=": "ip6="} {
		automatic := slices.Contains(parts, address+"dhcp") || slices.Contains(parts, address+"auto")
		if automatic && !strings.Contains(config, gateway) {
			parts = slices.DeleteFunc(parts, func(part string) bool { return strings.HasPrefix(part, gateway) })
		}
	}
	return strings.Join(parts, ",")
}

// FormValue spells a scalar as the API's schema accepts it.
func FormValue(value computeattr.Value) string {
	text := value.Text()
	switch value.Kind() {
	case computeattr.Bool:
		return map[string]string{"true": "1", "false": "0"}[text]
	case computeattr.Number:
		if n, ok := scalar.Whole(text); ok {
			return strconv.FormatInt(n, 10)
		}
	}
	return text
}
