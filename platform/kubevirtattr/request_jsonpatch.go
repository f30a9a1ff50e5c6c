package kubevirtattr

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// JSONPatch returns a request from [Flavor.UpdateRequest] or [Flavor.EditRequest]
// as application/json-patch+json. remote is the document that it was made against.
//
// A merge patch conflicts with any write since the read, even one of the VM's
// status. This one tests metadata.generation, so the API refuses it, with 422,
// only if the spec has changed. A request that changes the VM's own labels or
// annotations still names the resourceVersion, as no generation counts those.
func JSONPatch(remote, request computeattr.Blob) ([]byte, error) {
	generation, ok := remote.Get(vmPath + generationPath)
	if !ok {
		return nil, preset.ErrorAt(vmPath+generationPath, "the document has no generation to test; give kubevirtattr.Parse the whole VirtualMachine")
	}
	vm, err := wrap(remote).Blob()
	if err != nil {
		return nil, err
	}
	if metadata, _ := request.Get("/metadata"); hasOnlyVersion(metadata) {
		if request, err = request.Without("/metadata"); err != nil {
			return nil, err
		}
	}
	test := operation{Op: "test", Path: generationPath, Value: json.RawMessage(generation.String())}
	return json.Marshal(append([]operation{test}, operations(vm, "", json.RawMessage(request.String()))...))
}

type operation struct {
	Op    string          `json:"op"`
	Path  string          `json:"path"`
	Value json.RawMessage `json:"value,omitempty"`
}

// operations returns what a merge patch does to the value at path.
func operations(vm computeattr.Blob, path string, merge json.RawMessage) []operation {
	old, exists := vm.Get(path)
	members := patchMembers(merge)
	switch {
	case string(merge) == "null" && exists:
		return []operation{{Op: "remove", Path: path}}
	case string(merge) == "null":
		return nil
	case members == nil || old.Kind() != computeattr.Object:
		return []operation{{Op: "add", Path: path, Value: merge}}
	}
	var all []operation
	for _, key := range slices.Sorted(maps.Keys(members)) {
		all = append(all, operations(vm, path+computeattr.Pointer(key), members[key])...)
	}
	return all
}

// patchMembers returns an object's members with the nulls, which a Value hides.
// Any other value has none.
func patchMembers(merge json.RawMessage) (members map[string]json.RawMessage) {
	if json.Unmarshal(merge, &members) != nil {
		return nil
	}
	return members
}

func hasOnlyVersion(metadata computeattr.Value) bool {
	members := patchMembers(json.RawMessage(metadata.String()))
	delete(members, "resourceVersion")
	return len(members) == 0
}
