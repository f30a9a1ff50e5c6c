package kubevirtattr

import (
	"errors"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform/preset"
)

// document reads and writes typed values. As in the API, a zero value and an
// absent one are the same.
type document struct{ *computeattr.Editor }

// sizedDocument is for reading or writing CPU and memory.
func (f Flavor) sizedDocument(doc computeattr.Blob) document {
	d := document{doc.Edit()}
	d.Fail(f.check())
	d.Fail(checkIsSpec(doc))
	if path := vmPath + "/spec/instancetype"; d.has(path) {
		d.fail(path, "the instancetype owns this VM's CPU and memory; choose another one, or read the VM through its expand-spec subresource")
	}
	return d
}

func (d document) fail(path, format string, args ...any) {
	d.Fail(preset.ErrorAt(path, format, args...))
}

// refuse names both the field of a Spec and the path in the document.
func (d document) refuse(field cpu.Field, path, format string, args ...any) {
	d.Fail(&cpu.FieldError{Field: field, Err: preset.ErrorAt(path, format, args...)})
}

func (d document) has(path string) bool {
	_, ok := d.Get(path)
	return ok
}

func holds(doc computeattr.Blob, path string) bool {
	_, ok := doc.Get(path)
	return ok
}

func (d document) value(path string) computeattr.Value {
	value, _ := d.Get(path)
	return value
}

// get returns the value at path if it is of the kind.
func (d document) get(path string, kind computeattr.Kind) computeattr.Value {
	value, ok := d.Get(path)
	if ok && value.Kind() != kind {
		d.fail(path, "must be a JSON %v, not a JSON %v", kind, value.Kind())
		return computeattr.Value{}
	}
	return value
}

// checkParents reports a scalar or an array where path needs an object.
func (d document) checkParents(paths ...string) {
	for _, path := range paths {
		for _, parent := range parents(path) {
			d.get(parent, computeattr.Object)
		}
	}
}

// parents returns the paths above one, from the top.
func parents(path string) []string {
	var above []string
	for end := range path {
		if path[end] == '/' && end > 0 {
			above = append(above, path[:end])
		}
	}
	return above
}

func (d document) text(path string) string { return d.get(path, computeattr.String).Text() }

func (d document) flag(path string) bool { return d.get(path, computeattr.Bool).Text() == "true" }

// maxCount keeps the product of three counts within an int64.
const maxCount = 1 << 20

func (d document) count(path string) int {
	value := d.get(path, computeattr.Number)
	count, ok := preset.Whole(value.Text())
	if value.Kind() != computeattr.Absent && (!ok || count < 0 || count > maxCount) {
		d.fail(path, "must be a whole number from 0 to %d", maxCount)
		return 0
	}
	return int(count)
}

func (d document) cpus(path string) quantity.Amount {
	value, ok := d.Get(path)
	if !ok {
		return quantity.Amount{}
	}
	amount, err := quantity.Kubernetes.Parse(value.Text())
	if err != nil {
		d.fail(path, "%w", err)
	} else if amount.Cmp(quantity.Amount{}) < 0 || amount.Cmp(quantity.FromInt(maxCount)) > 0 {
		d.fail(path, "must be from 0 to %d CPUs", maxCount)
		return quantity.Amount{}
	}
	return amount
}

func (d document) bytes(path string) int64 {
	value, ok := d.Get(path)
	if !ok {
		return 0
	}
	bytes, err := bytesOf(value)
	if err != nil {
		d.fail(path, "%w", err)
	}
	return bytes
}

// bytesOf rounds a fraction of a byte up, as Kubernetes does.
func bytesOf(value computeattr.Value) (int64, error) {
	amount, err := quantity.Kubernetes.Parse(value.Text())
	if err != nil {
		return 0, err
	}
	bytes, ok := amount.RoundUp(1).Int64()
	if !ok || amount.Cmp(quantity.Amount{}) < 0 {
		return 0, errors.New("must be from 0 to below 8Ei")
	}
	return bytes, nil
}
