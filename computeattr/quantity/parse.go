package quantity

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// The limits keep exact arithmetic cheap whatever the input.
const (
	maxDigits   = 128
	maxExponent = 128
)

var errNoNumber = errors.New("not a quantity: it must start with a number")

// Parse reads a number with an optional suffix, such as "4Gi". White space
// around it is ignored.
func (d Dialect) Parse(text string) (Amount, error) { return d.ParseIn(text, "") }

// ParseIn is like [Dialect.Parse], but a number without a suffix has the suffix
// unit: "4096" in "Mi" is 4Gi. A unit that the dialect lacks is always an error.
func (d Dialect) ParseIn(text, unit string) (Amount, error) {
	g := grammars[d]
	if g == nil {
		return Amount{}, fmt.Errorf("unknown quantity dialect %q: use kubernetes, libvirt or binary", string(d))
	}
	factor, ok := g.read[g.fold(unit)]
	if !ok {
		return Amount{}, fmt.Errorf("unknown %s unit %q: use %s", d, unit, g.hint)
	}
	number, ending, err := cutNumber(strings.TrimSpace(text))
	if err != nil {
		return Amount{}, err
	}
	if ending != "" {
		if factor, ok = g.read[g.fold(ending)]; !ok {
			return Amount{}, fmt.Errorf("not a %s quantity: unknown unit; use %s", d, g.hint)
		}
	}
	return factor.apply(number)
}

// numberSyntax takes an E that no digit follows for the suffix exa.
var numberSyntax = regexp.MustCompile(`^[-+]?(\d*)\.?(\d*)(?:[eE]([-+]?\d+))?`)

func cutNumber(text string) (number, rest string, err error) {
	parts := numberSyntax.FindStringSubmatch(text)
	number, rest = parts[0], text[len(parts[0]):]
	exponent, _ := strconv.Atoi(parts[3]) // It is 0 if there is none, and the nearest int if it is too long.
	switch digits := len(parts[1]) + len(parts[2]); {
	case digits == 0:
		err = errNoNumber
	case digits > maxDigits:
		err = fmt.Errorf("quantity has more than the limit of %d digits", maxDigits)
	case parts[3] != "" && rest != "":
		err = errors.New("not a quantity: nothing may follow an exponent")
	case exponent > maxExponent || exponent < -maxExponent:
		err = fmt.Errorf("quantity's exponent is beyond the limit of %d", maxExponent)
	}
	return number, rest, err
}

func (s scale) apply(number string) (Amount, error) {
	if n, err := strconv.ParseInt(number, 10, 64); err == nil && s.per == 1 && n >= 0 && n <= math.MaxInt64/s.times {
		return FromInt(n * s.times), nil
	}
	exact, ok := new(big.Rat).SetString(number)
	if !ok {
		return Amount{}, errNoNumber
	}
	return fromRat(exact.Mul(exact, big.NewRat(s.times, s.per))), nil
}
