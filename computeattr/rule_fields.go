package computeattr

import (
	"math/bits"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/pathmatch"
)

// fields is a set of Rule's fields. All that is known about them comes from the
// struct, so a new one is parsed, merged and switched off with the rest.
type fields = pathmatch.Fields

var (
	ruleFields = reflect.VisibleFields(reflect.TypeFor[Rule]())
	// fieldNames are the JSON names. A function, which has none, has a name of the same form.
	fieldNames = func() (names []string) {
		wordStart := regexp.MustCompile(`\B[A-Z]`)
		for _, field := range ruleFields {
			names = append(names, strings.ToLower(wordStart.ReplaceAllString(field.Name, "_$0")))
		}
		return names
	}()

	// settings describe values; the others place the rule.
	settings = (1<<len(fieldNames) - 1) &^ named("path", "off")

	// These are the words that a field's rule tag may have.
	inherited  = tagged("inherited")  // hold for everything beneath a rule's path
	atRoot     = tagged("root")       // can apply to the whole document too
	checked    = tagged("checked")    // can find Config malformed, so a new value is searched for them
	passedOn   = tagged("items")      // apply to the items of a list of scalars
	hasEffect  = tagged("effect")     // say what a change needs
	seesAround = tagged("neighbours") // look at values other than their own

	writeOnly, ignored, forgotten = named("write_only"), named("ignore"), named("forget")
	sensitive, resettable         = named("sensitive"), named("reset")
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
