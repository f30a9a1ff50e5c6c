package kubevirtattr

import (
	"cmp"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/fault"
)

// specPath is where a VirtualMachine holds the document.
const specPath = "/spec/template/spec"

// specPaths are where each kind may hold it. Go clients leave the kind out.
var specPaths = map[string][]string{
	"VirtualMachine": {specPath}, "VirtualMachineInstance": {"/spec"}, "": {specPath, "/template/spec", "/spec"},
}

// Parse returns the document in a VirtualMachine or a VirtualMachineInstance in
// JSON, as the API or kubectl get -o json gives them, or in data that is the
// document already. An error body, a list or another kind gives a [*computeattr.Error].
func Parse(data []byte) (computeattr.Blob, error) {
	object, err := computeattr.Parse(data)
	if err != nil {
		return computeattr.Blob{}, err
	}
	kind, _ := object.Get("/kind")
	for _, path := range specPaths[kind.Text()] {
		if spec, ok := object.Get(path); ok {
			object, err = computeattr.From(spec)
			break
		}
	}
	if err := cmp.Or(err, checkIsSpec(object)); err != nil {
		return computeattr.Blob{}, err
	}
	return object, nil
}

// checkIsSpec refuses what the API wraps a document in, or sends in its place.
// Every setting would seem absent there, and no rule would know a secret.
func checkIsSpec(doc computeattr.Blob) error {
	kind, _ := doc.Get("/kind")
	_, hasItems := doc.Get("/items")
	switch {
	case kind.Text() == "Status":
		code, _ := doc.Get("/code") // its message may quote a value
		return fault.At("/kind", "the document is the API's error (code %.3s), not a VirtualMachine", cmp.Or(code.Text(), "?"))
	case hasItems || strings.HasSuffix(kind.Text(), "List"):
		return fault.At("/items", "the document is a list; give one VirtualMachine at a time")
	}
	for key := range strings.FieldsSeq("kind spec template apiVersion metadata status") {
		if _, ok := doc.Get("/" + key); ok {
			return fault.At("/"+key, "expected spec.template.spec of a VirtualMachine, which starts at domain, not an object around it; kubevirtattr.Parse takes it out")
		}
	}
	return nil
}

func checkInput(in computeattr.Input) (computeattr.Input, error) {
	return in, cmp.Or(checkIsSpec(in.Config), checkIsSpec(in.Remote))
}
