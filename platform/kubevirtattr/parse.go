package kubevirtattr

import (
	"cmp"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/preset"
)

// Paths in a VirtualMachine.
const (
	specPath        = "/spec/template/spec"
	versionPath     = "/metadata/resourceVersion"
	annotationsPath = "/metadata/annotations"
)

// Parse returns the document in the JSON of a VirtualMachine, a VirtualMachineInstance or the document itself.
// A VirtualMachine's labels, annotations, version and the rest of its spec are kept in the member "virtualMachine".
// An error body, a list or another kind gives a [*computeattr.Error].
func Parse(data []byte) (computeattr.Blob, error) {
	object, err := computeattr.Parse(data)
	if err != nil {
		return computeattr.Blob{}, err
	}
	// Go clients leave the kind out, so the shape has to tell.
	switch kind := preset.At(object, "/kind").Text(); {
	case preset.Has(object, specPath) && (kind == "" || kind == "VirtualMachine"):
		object, err = unwrap(object, preset.At(object, "/spec"))
	case preset.Has(object, "/template/spec") && kind == "":
		object, err = unwrap(computeattr.Blob{}, preset.At(object, ""))
	case preset.Has(object, "/spec") && (kind == "" || kind == "VirtualMachineInstance"):
		object, err = computeattr.From(preset.At(object, "/spec"))
	}
	if err := cmp.Or(err, checkIsSpec(object)); err != nil {
		return computeattr.Blob{}, err
	}
	return object, nil
}

// unwrap makes a document from the metadata of a VirtualMachine, and from its spec.
func unwrap(vm computeattr.Blob, spec computeattr.Value) (computeattr.Blob, error) {
	inner, err := computeattr.From(preset.At(spec, "/template/spec"))
	doc := inner.Edit()
	doc.Fail(err)
	keep := func(path string, value computeattr.Value) {
		if value.Kind() != computeattr.Absent {
			doc.Set(vmPath+path, value)
		}
	}
	for _, path := range []string{versionPath, "/metadata/labels", annotationsPath} {
		keep(path, preset.At(vm, path))
	}
	keep("/spec/template/metadata", preset.At(spec, "/template/metadata"))
	for key, value := range spec.Members() {
		if key != "template" {
			keep(computeattr.Pointer("spec", key), value)
		}
	}
	// kubectl keeps a copy of the whole object here, secrets included.
	doc.Remove(vmPath + annotationsPath + "/kubectl.kubernetes.io~1last-applied-configuration")
	return doc.Blob()
}

// checkIsSpec refuses what the API wraps a document in, or sends in its place.
// Every setting would seem absent there, and no rule would know a secret.
func checkIsSpec(doc computeattr.Blob) error {
	switch kind := preset.At(doc, "/kind").Text(); {
	case kind == "Status": // Its message may quote a value.
		return preset.ErrorAt("/kind", "the document is the API's error (code %.3s)", cmp.Or(preset.At(doc, "/code").Text(), "?"))
	case preset.Has(doc, "/items") || strings.HasSuffix(kind, "List"):
		return preset.ErrorAt("/items", "the document is a list; give one VirtualMachine at a time")
	}
	for _, path := range []string{"/kind", "/spec", "/template", "/apiVersion", "/metadata", "/status", vmPath + specPath} {
		if preset.Has(doc, path) {
			return preset.ErrorAt(path, "expected spec.template.spec, not an object around it: use kubevirtattr.Parse")
		}
	}
	return nil
}

// plansVM reports whether the user sets, or used to set, anything outside spec.template.spec.
func plansVM(in computeattr.Input) bool {
	return preset.Has(in.Config, vmPath) || preset.Has(in.Previous, vmPath)
}

// prepare keeps the merged document a plain spec.template.spec, unless the user's is more.
func prepare(in computeattr.Input) (computeattr.Input, error) {
	err := cmp.Or(checkIsSpec(in.Config), checkIsSpec(in.Remote))
	if err == nil && !plansVM(in) && preset.Has(in.Remote, vmPath) {
		in.Remote, err = in.Remote.Without(vmPath)
	}
	return in, err
}
