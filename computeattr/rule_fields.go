package computeattr

import (
	"math/bits"
	"reflect"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/pathmatch"
)

// fields is a set of Rule's fields. All that is known about them comes from the
// struct, so a new one is parsed, merged and switched off with the rest.
type fields = pathmatch.Fields

var (
	ruleFields = reflect.VisibleFields(reflect.TypeFor[Rule]())
	// fieldNames are the JSON names or, for a function, the name in lower case.
	fieldNames = func() (names []string) {
		for _, field := range ruleFields {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if name == "-" {
				name = strings.ToLower(field.Name)
			}
			names = append(names, name)
		}
		return names
	}()

	// settings describe values; the others place the rule.
	settings = (1<<len(fieldNames) - 1) &^ named("path", "off")

	inherited  = tagged("inherited")  // hold for everything beneath a rule's path
	atRoot     = tagged("root")       // can apply to the whole document too
	checked    = tagged("checked")    // let Config be malformed
	passedOn   = tagged("items")      // apply to the items of a list of scalars
	hasEffect  = tagged("effect")     // say what a change needs
	seesAround = tagged("neighbours") // look at values other than their own

	writeOnly, ignored, forgotten = named("write_only"), named("ignore"), named("forget")
	sensitive, resettable         = named("sensitive"), named("reset")
)

func named(names ...string) (set fields) {
	for _, name := range names {
		if i := slices.Index(fieldNames, name); i >= 0 {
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

func firstOf(set fields) int { return bits.TrailingZeros64(uint64(set)) }

func (r *Rule) field(i int) reflect.Value { return reflect.ValueOf(r).Elem().Field(i) }

// sets returns the settings that r has.
func (r *Rule) sets() (set fields) {
	for i := range fieldNames {
		if !r.field(i).IsZero() {
			set |= 1 << i
		}
	}
	return set & settings
}
