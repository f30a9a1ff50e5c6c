package libvirtattr

import (
	"reflect"
	"strings"

	"libvirt.org/go/libvirtxml"
)

// clone returns a deep copy. A trip through XML would not do: it alters text
// that XML cannot hold, and fails on a domain that is still being built.
func clone(domain *libvirtxml.Domain) *libvirtxml.Domain {
	copied := valueOf(domain)
	detach(reflect.ValueOf(&copied).Elem())
	return &copied
}

// detach replaces every pointer and slice beneath v with a copy. libvirtxml has
// no maps or interfaces.
func detach(v reflect.Value) {
	switch kind := v.Kind(); {
	case !v.CanSet():
	case kind == reflect.Struct:
		for i := range v.NumField() {
			detach(v.Field(i))
		}
	case kind == reflect.Pointer && !v.IsNil():
		copied := reflect.New(v.Type().Elem())
		copied.Elem().Set(v.Elem())
		v.Set(copied)
		detach(v.Elem())
	case kind == reflect.Slice && !v.IsNil():
		v.Set(reflect.AppendSlice(reflect.MakeSlice(v.Type(), 0, v.Len()), v))
		for i := range v.Len() {
			detach(v.Index(i))
		}
	}
}

// valueOf reads an element that may be absent.
func valueOf[T any](element *T) (value T) {
	if element != nil {
		value = *element
	}
	return value
}

// ensure returns an element for writing, and adds it if it is absent.
func ensure[T any](element **T) *T {
	if *element == nil {
		*element = new(T)
	}
	return *element
}

// prune removes an element that says nothing.
func prune[T any](element **T, empty T) {
	if reflect.DeepEqual(valueOf(*element), empty) {
		*element = nil
	}
}

// modelName ignores the blanks that an editor's indentation puts around a name.
func modelName(element libvirtxml.DomainCPU) string {
	return strings.TrimSpace(valueOf(element.Model).Value)
}
