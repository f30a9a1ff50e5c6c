// Package same has the equivalences that presets give to [computeattr.Rule.Equal].
package same

import (
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/decimal"
	"github.com/computekit/computekit/platform/internal/scalar"
)

// Func is an equivalence.
type Func = func(config, remote computeattr.Value) bool

// Bool is for booleans in any spelling.
func Bool(config, remote computeattr.Value) bool {
	a, aOK := scalar.Bool(config.Text())
	b, bOK := scalar.Bool(remote.Text())
	return aOK && bOK && a == b || config.Equal(remote)
}

// Number is for numbers. Unlike Loose it also reads two strings, such as "1.50" and "1.5".
func Number(config, remote computeattr.Value) bool {
	a, b := strings.TrimSpace(config.Text()), strings.TrimSpace(remote.Text())
	return a == b || decimal.IsNumber(a) && decimal.IsNumber(b) && decimal.Canonical(a) == decimal.Canonical(b)
}

// Scalar is for a number, a boolean or a text.
func Scalar(config, remote computeattr.Value) bool {
	return Bool(config, remote) || Number(config, remote)
}

// Folded is for a text in any case.
func Folded(config, remote computeattr.Value) bool {
	return strings.EqualFold(config.Text(), remote.Text())
}

// OrChosen extends an equivalence to a blank in the configuration, which leaves
// the choice to the server and so matches whatever it chose.
func OrChosen(equal Func) Func {
	return func(config, remote computeattr.Value) bool { return scalar.IsBlank(config) || equal(config, remote) }
}
