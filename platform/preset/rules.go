package preset

import (
	"encoding/json"
	"strings"
	"sync"

	"github.com/computekit/computekit/computeattr"
)

// Lazy returns a function that compiles the rules once, when they are first needed.
func Lazy(rules func() []computeattr.Rule) func() computeattr.Rules {
	return sync.OnceValue(func() computeattr.Rules { return computeattr.MustRules(rules()...) })
}

// Each returns a copy of rule for each of the blank-separated keys beneath parent.
func Each(parent, keys string, rule computeattr.Rule) []computeattr.Rule {
	var rules []computeattr.Rule
	for key := range strings.FieldsSeq(keys) {
		rule.Path = parent + "/" + key
		rules = append(rules, rule)
	}
	return rules
}

// Flag is the rule for a boolean that the server leaves out while it is byDefault.
func Flag(byDefault bool) computeattr.Rule {
	if byDefault {
		return computeattr.Rule{Equal: SameBool, Default: json.RawMessage(`"1"`)}
	}
	return computeattr.Rule{Equal: SameBool, Default: json.RawMessage(`"0"`)}
}

// Live is the rule that takes a path out from under an earlier effect.
func Live() computeattr.Rule { return computeattr.Rule{Off: []string{"effect"}} }

const unknown = `"(unknown)"`

// Unreported is the rule for a value that the server may leave out whatever it
// is. Its absence is then no evidence of a difference.
func Unreported(equal Equal, effect computeattr.Effect) computeattr.Rule {
	return computeattr.Rule{
		Default: json.RawMessage(unknown),
		Equal: func(config, remote computeattr.Value) bool {
			return remote.String() == unknown || equal(config, remote)
		},
		Effect: effect,
	}
}

// CreateOnly is the rule for a value that a machine is made from and never
// shows. An edit of it is a change, as it would not be under Ignore; the first
// value seen, as after an import, is taken on trust, and to blank it is to drop it.
func CreateOnly(effect computeattr.Effect) computeattr.Rule {
	rule := Unreported(OrChosen(SameScalar), effect)
	rule.WriteOnly, rule.Forget = true, true
	return rule
}
