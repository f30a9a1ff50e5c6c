package whydiff

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
)

// remedy is a rule without its path. It has only the fields for which two
// documents can be evidence, and is comparable, so that repeats can be found.
type remedy struct {
	loose, foldCase, trimSpace, foldKeys bool
	indexed, unordered, mask, emptyList  bool
	keyedBy                              string // members, joined by keySeparator
	embedded                             computeattr.Format
	defaultKey                           string
	dialect                              quantity.Dialect
	unit, unitFrom                       string
	roundUp                              int64
	// spares says that indexed is proposed for the items that it leaves to the server.
	spares bool
	// lens marks a rule that only lets the search see inside a list, and is not proposed.
	lens bool
}

const keySeparator = "\x00"

func (r remedy) addTo(rule *computeattr.Rule) {
	rule.Loose, rule.FoldCase, rule.TrimSpace = rule.Loose || r.loose, rule.FoldCase || r.foldCase, rule.TrimSpace || r.trimSpace
	rule.FoldKeys, rule.Indexed, rule.Unordered = rule.FoldKeys || r.foldKeys, rule.Indexed || r.indexed, rule.Unordered || r.unordered
	rule.WriteOnly, rule.Sensitive = rule.WriteOnly || r.mask, rule.Sensitive || r.mask
	rule.Embedded, rule.DefaultKey = cmp.Or(r.embedded, rule.Embedded), cmp.Or(r.defaultKey, rule.DefaultKey)
	rule.Quantity, rule.RoundUp = cmp.Or(r.dialect, rule.Quantity), max(r.roundUp, rule.RoundUp)
	rule.Unit, rule.UnitFrom = cmp.Or(r.unit, rule.Unit), cmp.Or(r.unitFrom, rule.UnitFrom)
	if r.keyedBy != "" {
		rule.KeyedBy = strings.Split(r.keyedBy, keySeparator)
	}
	if r.emptyList {
		rule.Default = []byte("[]")
	}
}

// givesUp says which real changes the rule would hide.
func (r remedy) givesUp() string {
	var costs []string
	add := func(applies bool, cost string) {
		if applies {
			costs = append(costs, cost)
		}
	}
	add(r.unordered || r.keyedBy != "", "a change of order alone is not planned, which is wrong where order matters, as in a boot order")
	add(r.keyedBy != "" || r.spares, "an item that was never configured is left alone")
	add(r.embedded == computeattr.Properties || r.embedded == computeattr.JSON, "a part that was never configured is left alone, and the order of parts does not count")
	add(r.defaultKey == unknownKey, `"`+unknownKey+`" stands in for the API's name for the bare part`)
	add(r.foldCase, "a change of case alone is not planned, which is wrong where case matters, as in a password or a path")
	add(r.foldKeys, "a change of case alone in a key is not planned, which is wrong where case matters, as in environment variables")
	add(r.trimSpace, "a change of the blanks around it is not planned")
	add(r.mask, "a change made outside is not seen, since the server does not show the value")
	add(r.dialect == quantity.Kubernetes, "G is read as a power of 1000 and m as a thousandth, which is wrong if the API means otherwise")
	add(r.dialect != "" && r.dialect != quantity.Kubernetes && r.roundUp == 0, "G is read as a power of 1024, which is wrong if the API means otherwise")
	if r.unit != "" {
		costs = append(costs, "a bare number is taken to be in "+r.unit)
	}
	if r.roundUp != 0 {
		costs = append(costs, fmt.Sprintf("a decrease that rounds up to the same multiple of %d is not planned", r.roundUp))
	}
	return strings.Join(costs, "; ")
}

// finding is a difference with the rule that should cure it, if there is one.
type finding struct {
	path   string
	cause  Cause
	remedy remedy
	// at is where the rule goes, if that is not path.
	at *string
	// incidental marks a string that is opened only for what is inside it.
	incidental bool
	// trigger is the change that the rule must make go away.
	trigger *computeattr.Change
	cured   bool
}

func (f *finding) rulePath() string { return strings.ReplaceAll(*cmp.Or(f.at, &f.path), "*", "~2") }
