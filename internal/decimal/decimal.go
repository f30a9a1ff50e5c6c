// Package decimal compares numbers as JSON writes them, exactly and at any size.
package decimal

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// IsNumber reports whether text is exactly one JSON number.
func IsNumber(text string) bool {
	isDigit := func(c byte) bool { return '0' <= c && c <= '9' }
	return text != "" && (text[0] == '-' || isDigit(text[0])) && isDigit(text[len(text)-1]) &&
		jsontext.Value(text).IsValid()
}

// Canonical returns one spelling for all JSON numbers of the same value:
// the significant digits, and an exponent unless it is 0. It never expands the
// exponent, so 1e999999 costs no more than its length.
func Canonical(number string) string {
	if number[len(number)-1] != '0' && !strings.ContainsAny(number, ".eE") {
		return number
	}
	mantissa, exponent := number, "0"
	if e := strings.IndexAny(number, "eE"); e >= 0 {
		mantissa, exponent = number[:e], number[e+1:]
	}
	mantissa, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(mantissa, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return "0"
	}
	exponent = shiftExponent(exponent, int64(len(digits)-len(significant)-len(fraction)))
	if negative {
		significant = "-" + significant
	}
	if exponent == "0" {
		return significant
	}
	return significant + "e" + exponent
}

// shiftExponent adds by, which a document's size bounds, to a decimal integer
// of any length. math/big would take quadratic time to read a long one.
func shiftExponent(exponent string, by int64) string {
	if small, err := strconv.ParseInt(exponent, 10, 62); err == nil {
		return strconv.FormatInt(small+by, 10)
	}
	sign, carry := "", by
	if exponent[0] == '-' {
		sign, carry = "-", -by
	}
	digits := []byte("0" + strings.TrimLeft(exponent, "+-"))
	for i := len(digits) - 1; carry != 0; i-- {
		sum := int64(digits[i]-'0') + carry
		digit := (sum%10 + 10) % 10
		digits[i], carry = byte('0'+digit), (sum-digit)/10
	}
	return sign + strings.TrimLeft(string(digits), "0")
}
