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
	// kubectl keeps a copy of the whole object here, secrets included.
	lastAppliedPath = annotationsPath + "/kubectl.kubernetes.io~1last-applied-configuration"
)

// Parse returns the document in a VirtualMachine or a VirtualMachineInstance in
// JSON, as the API or kubectl get -o json gives them, or in data that is the
// document already. An error body, a list or another kind gives a [*computeattr.Error].
//
// A VirtualMachine's labels, annotations, version and the rest of its spec are
// kept in the document's member "virtualMachine", in the object's own shape.
func Parse(data []byte) (computeattr.Blob, error) {
	object, err := computeattr.Parse(data)
	if err != nil {
		return computeattr.Blob{}, err
	}
	d := document{object.Edit()}
	// Go clients leave the kind out, so the shape has to tell.
	kind := d.text("/kind")
	switch {
	case d.has(specPath) && (kind == "" || kind == "VirtualMachine"):
		object, err = unwrap(object)
	case d.has("/template/spec") && kind == "":
		if object, err = (computeattr.Blob{}).With("/spec", object); err == nil {
			object, err = unwrap(object)
		}
	case d.has("/spec") && (kind == "" || kind == "VirtualMachineInstance"):
		object, err = objectAt(object, "/spec")
	}
	if err := cmp.Or(err, checkIsSpec(object)); err != nil {
		return computeattr.Blob{}, err
	}
	return object, nil
}

func objectAt(doc computeattr.Blob, path string) (computeattr.Blob, error) {
	value, _ := doc.Get(path)
	return computeattr.From(value)
}

// unwrap turns a VirtualMachine into a document.
func unwrap(vm computeattr.Blob) (computeattr.Blob, error) {
	spec, err := objectAt(vm, specPath)
	if err != nil {
		return computeattr.Blob{}, err
	}
	doc := spec.Edit()
	paths := []string{versionPath, "/metadata/labels", annotationsPath, "/spec/template/metadata"}
	settings, _ := vm.Get("/spec")
	for key := range settings.Members() {
		if key != "template" {
			paths = append(paths, computeattr.Pointer("spec", key))
		}
	}
	for _, path := range paths {
		if value, ok := vm.Get(path); ok {
			doc.Set(vmPath+path, value)
		}
	}
	doc.Remove(vmPath + lastAppliedPath)
	return doc.Blob()
}

// wrap turns a document, or a merge patch of one, into a VirtualMachine or a patch of that.
func wrap(doc computeattr.Blob) *computeattr.Editor {
	rest, restErr := objectAt(doc, vmPath)
	spec, specErr := doc.Without(vmPath)
	vm := rest.Edit()
	vm.Fail(cmp.Or(restErr, specErr))
	if spec.String() != "{}" {
		vm.Set(specPath, spec)
	}
	return vm
}

// checkIsSpec refuses what the API wraps a document in, or sends in its place.
// Every setting would seem absent there, and no rule would know a secret.
func checkIsSpec(doc computeattr.Blob) error {
	kind, _ := doc.Get("/kind")
	switch {
	case kind.Text() == "Status":
		code, _ := doc.Get("/code") // Its message may quote a value.
		return preset.ErrorAt("/kind", "the document is the API's error (code %.3s), not a VirtualMachine", cmp.Or(code.Text(), "?"))
	case holds(doc, "/items") || strings.HasSuffix(kind.Text(), "List"):
		return preset.ErrorAt("/items", "the document is a list; give one VirtualMachine at a time")
	}
	for _, path := range []string{"/kind", "/spec", "/template", "/apiVersion", "/metadata", "/status", vmPath + specPath} {
		if holds(doc, path) {
			return preset.ErrorAt(path, "expected spec.template.spec of a VirtualMachine, which starts at domain, not an object around it; kubevirtattr.Parse takes it out")
		}
	}
	return nil
}

// plansVM reports whether the user sets, or used to set, anything outside spec.template.spec.
func plansVM(in computeattr.Input) bool {
	return holds(in.Config, vmPath) || holds(in.Previous, vmPath)
}

// prepare keeps the merged document a plain spec.template.spec, unless the user's is more.
func prepare(in computeattr.Input) (computeattr.Input, error) {
	err := cmp.Or(checkIsSpec(in.Config), checkIsSpec(in.Remote))
	if err == nil && !plansVM(in) && holds(in.Remote, vmPath) {
		in.Remote, err = in.Remote.Without(vmPath)
	}
	return in, err
}
