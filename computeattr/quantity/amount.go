package quantity

import (
	"cmp"
	"math/big"
	"strconv"
)

// Amount is an exact decimal number of base units: bytes, or CPUs. It is
// immutable, and the zero Amount is 0. Compare amounts with [Amount.Equal].
type Amount struct {
	whole int64
	rat   *big.Rat // nil exactly when the amount fits in whole
}

// FromInt returns the amount of n base units.
func FromInt(n int64) Amount { return Amount{whole: n} }

// fromRat takes ownership of r.
func fromRat(r *big.Rat) Amount {
	if r.IsInt() && r.Num().IsInt64() {
		return FromInt(r.Num().Int64())
	}
	return Amount{rat: r}
}

// asRat returns a value that the caller must not change.
func (a Amount) asRat() *big.Rat {
	if a.rat != nil {
		return a.rat
	}
	return big.NewRat(a.whole, 1)
}

// Int64 returns the amount and true if it is whole and fits in an int64, and
// otherwise 0 and false.
func (a Amount) Int64() (int64, bool) { return a.whole, a.rat == nil }

// Float64 returns the float64 nearest to the amount.
func (a Amount) Float64() float64 {
	nearest, _ := a.asRat().Float64()
	return nearest
}

// Cmp returns -1, 0 or +1 as a is less than, equal to or greater than b.
func (a Amount) Cmp(b Amount) int {
	if a.rat == nil && b.rat == nil {
		return cmp.Compare(a.whole, b.whole)
	}
	return a.asRat().Cmp(b.asRat())
}

// Equal reports whether a and b are the same amount.
func (a Amount) Equal(b Amount) bool { return a.Cmp(b) == 0 }

// RoundUp returns the least multiple that is not below a. If multiple is not
// positive it returns a.
func (a Amount) RoundUp(multiple int64) Amount {
	if multiple <= 0 || a.rat == nil && a.whole%multiple == 0 {
		return a
	}
	r, step := a.asRat(), big.NewInt(multiple)
	steps, rest := new(big.Int).DivMod(r.Num(), new(big.Int).Mul(r.Denom(), step), new(big.Int))
	if rest.Sign() != 0 {
		steps.Add(steps, big.NewInt(1))
	}
	return fromRat(new(big.Rat).SetInt(steps.Mul(steps, step)))
}

// String returns the amount in base units as a plain decimal, such as
// "4294967296" or "0.25".
func (a Amount) String() string {
	if a.rat == nil {
		return strconv.FormatInt(a.whole, 10)
	}
	decimals, _ := a.rat.FloatPrec()
	return a.rat.FloatString(decimals)
}
