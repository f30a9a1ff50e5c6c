package preset

import (
	"encoding/json"
	"strings"
	"sync"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/decimal"
)

// Lazy returns a function that compiles the rules once, when they are first needed.
//
// A Path that does not start with a slash lists several, separated by blanks. There a word that
// ends in a colon is the parent of those after it: "name disks/*: bus size" is three paths.
func Lazy(table func() []computeattr.Rule) func() computeattr.Rules {
	return sync.OnceValue(func() computeattr.Rules {
		var rules []computeattr.Rule
		for _, rule := range table() {
			if rule.Path == "" || rule.Path[0] == '/' {
				rules = append(rules, rule)
			} else {
				rules = append(rules, Each("", rule.Path, rule)...)
			}
		}
		return computeattr.MustRules(rules...)
	})
}

// Each returns a copy of rule for each of the blank-separated keys beneath parent.
func Each(parent, keys string, rule computeattr.Rule) []computeattr.Rule {
	var rules []computeattr.Rule
	for key := range strings.FieldsSeq(keys) {
		if next, isParent := strings.CutSuffix(key, ":"); isParent {
			parent = "/" + next
			continue
		}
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

// Equal is an equivalence, for [computeattr.Rule.Equal].
type Equal = func(config, remote computeattr.Value) bool

// SameBool is for booleans in any spelling.
func SameBool(config, remote computeattr.Value) bool {
	a, aOK := Bool(config.Text())
	b, bOK := Bool(remote.Text())
	return aOK && bOK && a == b || config.Equal(remote)
}

// SameNumber is for numbers. Unlike Loose it also reads two strings, such as "1.50" and "1.5".
func SameNumber(config, remote computeattr.Value) bool {
	a, b := strings.TrimSpace(config.Text()), strings.TrimSpace(remote.Text())
	return a == b || decimal.IsNumber(a) && decimal.IsNumber(b) && decimal.Canonical(a) == decimal.Canonical(b)
}

// SameScalar is for a number, a boolean or a text.
func SameScalar(config, remote computeattr.Value) bool {
	return SameBool(config, remote) || SameNumber(config, remote)
}

// SameFolded is for a text in any case.
func SameFolded(config, remote computeattr.Value) bool {
	return strings.EqualFold(config.Text(), remote.Text())
}

// OrChosen extends an equivalence to a blank in the configuration, which leaves
// the choice to the server and so matches whatever it chose.
func OrChosen(equal Equal) Equal {
	return func(config, remote computeattr.Value) bool { return IsBlank(config) || equal(config, remote) }
}
