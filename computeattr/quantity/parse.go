package quantity

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// The limits keep exact arithmetic cheap whatever the input.
const (
	maxDigits   = 128
	maxExponent = 128
)

var (
	errNoNumber = errors.New("not a quantity: it must start with a number")
	errDigits   = fmt.Errorf("quantity has more than the limit of %d digits", maxDigits)
	errExponent = fmt.Errorf("quantity's exponent is beyond the limit of %d", maxExponent)
	errBoth     = errors.New("not a quantity: nothing may follow an exponent")
)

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

// cutNumber splits text after its leading decimal number.
func cutNumber(text string) (number, rest string, err error) {
	rest, digits := cutDigits(cutSign(text))
	if fraction, ok := strings.CutPrefix(rest, "."); ok {
		var decimals int
		rest, decimals = cutDigits(fraction)
		digits += decimals
	}
	switch {
	case digits == 0:
		return "", "", errNoNumber
	case digits > maxDigits:
		return "", "", errDigits
	}
	// An E that no digit follows is the suffix exa.
	if rest != "" && (rest[0] == 'e' || rest[0] == 'E') {
		if after, n := cutDigits(cutSign(rest[1:])); n > 0 {
			if after != "" {
				return "", "", errBoth
			}
			if exponent, err := strconv.Atoi(rest[1:]); err != nil || exponent > maxExponent || exponent < -maxExponent {
				return "", "", errExponent
			}
			rest = ""
		}
	}
	return text[:len(text)-len(rest)], rest, nil
}

func cutSign(text string) string {
	if text != "" && (text[0] == '+' || text[0] == '-') {
		return text[1:]
	}
	return text
}

func cutDigits(text string) (rest string, count int) {
	rest = strings.TrimLeft(text, "0123456789")
	return rest, len(text) - len(rest)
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
