package preset

import (
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/decimal"
)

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
