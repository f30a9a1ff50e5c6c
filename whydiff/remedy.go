package whydiff

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/rulepath"
)

// remedy is a rule without its path. It has only the fields for which two
// documents can be evidence, and is comparable, so that repeats can be found.
type remedy struct {
	loose, foldCase, trimSpace, foldKeys bool
	indexed, unordered, mask, emptyList  bool
	keyedBy                              string // pointers, joined by keySeparator
	embedded                             computeattr.Format
	defaultKey                           string
	dialect                              quantity.Dialect
	unit, unitFrom                       string
	roundUp                              int64
	// sparesItems says that indexed is proposed for the items that it leaves to the server.
	sparesItems bool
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
		for i, pointer := range rule.KeyedBy {
			if name := pointer[1:]; !strings.ContainsAny(name, "/~") {
				rule.KeyedBy[i] = name
			}
		}
	}
	if r.emptyList {
		rule.Default = []byte("[]")
	}
}

// withSpelling adds what makes two scalars equal that differ in type, case or outer blanks.
func (r remedy) withSpelling(sent, read value) remedy {
	a, b := strings.TrimSpace(sent.Text()), strings.TrimSpace(read.Text())
	r.loose = r.loose || sent.Kind() != read.Kind()
	r.foldCase = r.foldCase || a != b && strings.EqualFold(a, b)
	r.trimSpace = r.trimSpace || sent.Text() != read.Text() && a+b != sent.Text()+read.Text()
	return r
}

// canRead reports whether a text is in the format that r gives it.
func (r remedy) canRead(text string) bool {
	isJSON := decodeJSON(text).Kind() != computeattr.Absent
	switch r.embedded {
	case computeattr.JSON:
		return isJSON
	case computeattr.List:
		return !isJSON
	case computeattr.Properties:
		return !isJSON && propertiesOf(text, r.defaultKey) != nil && (r.defaultKey != "" || strings.Contains(text, "="))
	}
	_, err := r.dialect.Parse(text)
	return err == nil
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
	add(r.keyedBy != "" || r.sparesItems, "an item that was never configured is left alone")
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
	place
	kind   evidence.Kind
	cause  Cause
	remedy remedy
	// at is where the rule goes, if that is not path.
	at *string
	// trigger is the change that the rule must make go away.
	trigger *change
	isCured bool
}

func (f *finding) rulePath() string { return rulepath.Literal(*cmp.Or(f.at, &f.path)) }
