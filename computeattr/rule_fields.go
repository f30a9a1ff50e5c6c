package computeattr

import (
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"math/bits"
	"reflect"
	"slices"
	"strings"
)

// fields is a set of Rule's fields. All that is known about them comes from the
// struct, so a new one is parsed, merged and switched off with the rest.
type fields uint64

var (
	ruleFields = reflect.VisibleFields(reflect.TypeFor[Rule]())

	// settings are all the fields but Path and Off.
	settings = (1<<len(ruleFields) - 1) &^ named("path", "off")

	// These are the words that a field's rule tag may have.
	inherited = tagged("inherited") // hold for everything beneath a rule's path
	atRoot    = tagged("root")      // can apply to the whole document too
	checked   = tagged("checked")   // can reject Config, so a value that is added is checked too
	passedOn  = tagged("items")     // also hold for the items, if the same rule says unordered or embedded list
	hasEffect = tagged("effect")    // say what a change needs

	writeOnly, ignored, forgotten    = named("write_only"), named("ignore"), named("forget")
	sensitive, resettable, oneOf     = named("sensitive"), named("reset"), named("one_of")
	echoed, serverDecides, keepDrift = named("echo"), named("server_decides"), named("keep_drift")
	readFrom, unitFrom               = named("read_from"), named("unit_from")

	// unreadable values are never compared with what a read shows.
	unreadable = writeOnly | ignored
)

// named takes each name in its Go or its JSON form.
func named(names ...string) (set fields) {
	for _, name := range names {
		goName := strings.ReplaceAll(name, "_", "")
		if i := slices.IndexFunc(ruleFields, func(f reflect.StructField) bool { return strings.EqualFold(f.Name, goName) }); i >= 0 {
			set |= 1 << i
		}
	}
	return set
}

func tagged(tag string) (set fields) {
	for i, field := range ruleFields {
		if slices.Contains(strings.Split(field.Tag.Get("rule"), ","), tag) {
			set |= 1 << i
		}
	}
	return set
}

// all yields the index of each field.
func (f fields) all() iter.Seq[int] {
	return func(yield func(int) bool) {
		for f != 0 && yield(bits.TrailingZeros64(uint64(f))) {
			f &= f - 1
		}
	}
}

// names returns the JSON names, and for a function the Go name.
func (f fields) names() (names []string) {
	for i := range f.all() {
		name, _, _ := strings.Cut(ruleFields[i].Tag.Get("json"), ",")
		if name == "-" {
			name = ruleFields[i].Name
		}
		names = append(names, name)
	}
	return names
}

func (r *Rule) field(i int) reflect.Value { return reflect.ValueOf(r).Elem().Field(i) }

func (r *Rule) sets() (set fields) {
	for i := range settings.all() {
		if !r.field(i).IsZero() {
			set |= 1 << i
		}
	}
	return set
}

var (
	fieldNames = (settings | named("path", "off")).names()
	jsonNames  = slices.DeleteFunc(slices.Clone(fieldNames), func(name string) bool { return name != strings.ToLower(name) })
	typeNames  = map[reflect.Kind]string{
		reflect.Bool:   "true or false",
		reflect.String: "a string",
		reflect.Int64:  "a whole number",
		reflect.Slice:  "an array of strings",
		reflect.Map:    "an object of strings",
	}
)

// decode differs from encoding/json in that names match exactly, and in that
// an explicit false is kept, in Off.
func (r *Rule) decode(object node) error {
	if !object.IsObject() {
		return fmt.Errorf("a rule is a JSON object, not a JSON %v", Kind(object.Kind()))
	}
	path := object.Member("path")
	if Kind(path.Kind()) == String {
		r.Path = path.Text() // Any error names it.
	}
	var switchedOff []string
	for _, member := range object.Children() {
		name := member.Key()
		if !slices.Contains(jsonNames, name) {
			return fmt.Errorf("unknown field %q: the fields are %s", name, strings.Join(jsonNames, ", "))
		}
		if !member.IsSet() {
			continue
		}
		field := r.field(slices.Index(fieldNames, name))
		if json.Unmarshal([]byte(member.Raw()), field.Addr().Interface()) != nil {
			return fmt.Errorf("%s must be %s", name, typeNames[field.Kind()])
		}
		if field.IsZero() && named(name)&settings != 0 {
			switchedOff = append(switchedOff, name)
		}
	}
	if !path.IsSet() {
		return errors.New("path is missing")
	}
	r.Off = append(r.Off, switchedOff...)
	return nil
}
