package foremanattr

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// profileRules need no flavor, since Foreman stores a profile as it was sent.
var profileRules = preset.Lazy(func() []rule {
	return append(preset.Each("", collections, rule{Indexed: true}), rule{Path: "/**", Loose: true})
})

// ProjectVMAttrs returns what Read should store for the vm_attrs of a compute
// profile, where Terraform holds them as a map of strings with JSON text for
// objects and lists. owned is that map in the state, and stored is Foreman's.
//
// The result has only what owned sets, in owned's own text unless Foreman differs.
func ProjectVMAttrs(owned map[string]any, stored computeattr.Blob) (map[string]any, error) {
	config, err := decodeVMAttrs(owned)
	if err != nil {
		return nil, err
	}
	projection, err := profileRules().Project(config, stored)
	projected, written := map[string]any{}, maps.Collect(config.Members())
	for key, value := range projection.Members() {
		if projected[key] = owned[key]; !value.Equal(written[key]) {
			projected[key] = value.Text()
		}
	}
	return projected, err
}

// MergeVMAttrs returns the vm_attrs to send when a map as in [ProjectVMAttrs] goes
// from previous to config. Foreman replaces them whole, so the result keeps what
// others have set in stored. On create, previous and stored are empty.
func MergeVMAttrs(previous, config map[string]any, stored computeattr.Blob) (computeattr.Blob, error) {
	before, beforeErr := decodeVMAttrs(previous)
	after, afterErr := decodeVMAttrs(config)
	plan, err := profileRules().Plan(computeattr.Input{Previous: before, Config: after, Remote: stored})
	if err := errors.Join(beforeErr, afterErr, err); err != nil {
		return computeattr.Blob{}, err
	}
	return plan.Merged(), nil
}

func decodeVMAttrs(attrs map[string]any) (computeattr.Blob, error) {
	e := new(computeattr.Editor)
	for _, key := range slices.Sorted(maps.Keys(attrs)) {
		path := computeattr.Pointer(key)
		text, _ := attrs[key].(string)
		text = strings.TrimSpace(text)
		var items []json.RawMessage
		switch isNested, isJSON := preset.IsAmong(key, nestedCollections), json.Valid([]byte(text)); {
		case isNested && !isJSON && text != "":
			e.Fail(preset.ErrorAt(path, "must be JSON text, such as jsonencode gives"))
		case isNested && json.Unmarshal([]byte(text), &items) == nil && len(items) > 0:
			// Foreman merges a host's items with a profile's only by their keys.
			for i, item := range items {
				e.Set(path+"/"+strconv.Itoa(i), item)
			}
		case isJSON && strings.ContainsAny(text[:1], "[{"):
			e.Set(path, json.RawMessage(text))
		default:
			e.Set(path, attrs[key])
		}
	}
	return e.Blob()
}
