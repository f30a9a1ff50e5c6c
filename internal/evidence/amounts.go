package evidence

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/internal/decimal"
)

// amount is a number and what follows it, such as 4 and GiB.
type amount struct {
	digits, suffix string
	number         *big.Rat
}

// The bounds keep the arithmetic quick. A longer number is compared as text.
var amountSyntax = regexp.MustCompile(`^(?:(0[xX][0-9a-fA-F]{1,32}|0o[0-7]{1,32})|` +
	`([-+]?(?:\d{1,64}(?:\.\d{0,64})?|\.\d{1,64})(?:[eE][-+]?\d{1,2})?) ?([\pL%/]{0,8}))$`)

func startsLikeAmount(text string) bool {
	return text != "" && strings.IndexByte("0123456789+-.", text[0]) >= 0
}

func amountOf(text string) (_ amount, ok bool) {
	if !startsLikeAmount(text) {
		return amount{}, false
	}
	parts := amountSyntax.FindStringSubmatch(text)
	if parts == nil {
		return amount{}, false
	}
	a := amount{digits: parts[1] + parts[2], suffix: parts[3]}
	a.number, ok = new(big.Rat).SetString(a.digits)
	return a, ok
}

// IsAmount reports whether a text is a number, with or without a unit.
func IsAmount(text string) bool {
	return decimal.IsNumber(text) || startsLikeAmount(text) && amountSyntax.MatchString(text)
}

// amountForm spells a number or a size in base units.
func amountForm(text string) (_ string, ok bool) {
	if decimal.IsNumber(text) {
		return decimal.Canonical(text), true
	}
	// A domain has many PCI addresses, and the general way below is slow.
	if hex, isHex := strings.CutPrefix(text, "0x"); isHex {
		if n, err := strconv.ParseUint(hex, 16, 64); err == nil {
			return decimal.Canonical(strconv.FormatUint(n, 10)), true
		}
	}
	a, ok := amountOf(text)
	if !ok {
		return "", false
	}
	size, ok := a.in(Reading{Dialect: quantity.Binary})
	if !ok {
		return "", false
	}
	decimals, _ := size.FloatPrec()
	return decimal.Canonical(size.FloatString(decimals)), true
}

// in returns the amount in base units, if the dialect has its suffix.
func (a amount) in(reading Reading) (_ *big.Rat, ok bool) {
	unit, err := reading.Dialect.ParseIn("1"+a.suffix, reading.Unit)
	if err != nil {
		return nil, false
	}
	scale, _ := new(big.Rat).SetString(unit.String()) // An amount prints as a decimal.
	return scale.Mul(scale, a.number), true
}

// mayBeMilliAndMega is true for 500m and 500M, which Kubernetes tells apart.
func mayBeMilliAndMega(a, b string) bool {
	x, _ := amountOf(a)
	y, _ := amountOf(b)
	return x.suffix == "m" && y.suffix == "M" || x.suffix == "M" && y.suffix == "m"
}

func findInAmounts(sentText, gotText string) (_ Kind, areAmounts bool) {
	sent, sentIsAmount := amountOf(sentText)
	got, gotIsAmount := amountOf(gotText)
	switch {
	case !sentIsAmount || !gotIsAmount:
		return findInDurations(sentText, gotText)
	case mayBeMilliAndMega(sentText, gotText):
		return Other, true
	case strings.EqualFold(sent.suffix, got.suffix):
		return findInNumbers(sent, got), true
	}
	kind, areSizes := findInSizes(sent, got)
	lacksOnlyTheUnit := (sent.suffix == "" || got.suffix == "") && sent.number.Cmp(got.number) == 0
	switch {
	case !areSizes:
		return findInDurations(sentText, gotText)
	case kind == Unit && lacksOnlyTheUnit:
		return Notation, true // 4 is 4G only if the server counts in G, which is not beyond doubt.
	}
	return kind, true
}

// findInNumbers compares two amounts in one unit.
func findInNumbers(sent, got amount) Kind {
	isEqual := sent.number.Cmp(got.number) == 0
	switch {
	case sent.digits == got.digits:
		return Blanks
	case isEqual && sent.number.IsInt() && decimal.IsNumber(sent.digits) && decimal.IsNumber(got.digits):
		return Type
	case isEqual || sent.isOctalFor(got) || got.isOctalFor(sent):
		return Notation
	}
	return findInMagnitudes(sent.number, got.number)
}

// isOctalFor is true for 0770 and 504.
func (a amount) isOctalFor(other amount) bool {
	octal, ok := new(big.Int).SetString(a.digits, 8)
	return ok && a.digits[0] == '0' && other.digits[0] != '0' && new(big.Rat).SetInt(octal).Cmp(other.number) == 0
}

// findInSizes tries each reading of two suffixes. One in which the amounts are
// equal settles it, and otherwise the one in which they are closest does.
func findInSizes(sent, got amount) (_ Kind, ok bool) {
	var closestSent, closestGot *big.Rat
	least := math.Inf(1)
	for _, reading := range readingsOf(sent.suffix, got.suffix) {
		x, _ := sent.in(reading) // Both parse in each of the readings.
		y, _ := got.in(reading)
		if x.Cmp(y) == 0 {
			return Unit, true
		}
		if distance := ordersApart(x, y); closestSent == nil || distance < least {
			closestSent, closestGot, least = x, y, distance
		}
	}
	if closestSent == nil {
		return Other, false
	}
	return findInMagnitudes(closestSent, closestGot), true
}

func ordersApart(a, b *big.Rat) float64 {
	x, _ := a.Float64()
	y, _ := b.Float64()
	return math.Abs(math.Log(x / y))
}

// Dialects returns the dialects in which two suffixes can be read, the likeliest
// first. A suffix that gives its dialect away rules out the others, so that 1G
// is not 1024Mi.
func Dialects(a, b string) (dialects []quantity.Dialect) {
	eitherEndsIn := func(end string) bool { return strings.HasSuffix(a, end) || strings.HasSuffix(b, end) }
	for _, dialect := range [...]quantity.Dialect{quantity.Kubernetes, quantity.Libvirt, quantity.Binary} {
		_, errA := dialect.Parse("1" + a)
		_, errB := dialect.Parse("1" + b)
		isMilli := a+b == "m"
		switch {
		case errA != nil || errB != nil:
		case dialect == quantity.Kubernetes && (eitherEndsIn("i") || isMilli), dialect == quantity.Libvirt && eitherEndsIn("iB"):
			return []quantity.Dialect{dialect}
		default:
			dialects = append([]quantity.Dialect{dialect}, dialects...)
		}
	}
	return dialects
}

// Reading is one way to read two amounts: a dialect, and the unit of a bare number.
type Reading struct {
	Dialect quantity.Dialect
	Unit    string
}

// Readings returns those in which [Find] compares two amounts, the likeliest first.
func Readings(a, b string) []Reading {
	x, _ := amountOf(strings.TrimSpace(a))
	y, _ := amountOf(strings.TrimSpace(b))
	return readingsOf(x.suffix, y.suffix)
}

// readingsOf takes two suffixes. A bare size may be in any unit, but a count is
// not: 500 is not 500m.
func readingsOf(a, b string) (readings []Reading) {
	isBareSize := (a == "" || b == "") && a+b != "m" && a+b != "k"
	for _, dialect := range Dialects(a, b) {
		units := []string{""}
		if isBareSize && dialect == quantity.Kubernetes {
			units = append(units, "Ki", "Mi", "Gi", "Ti")
		} else if isBareSize {
			units = append(units, "K", "M", "G", "T")
		}
		for _, unit := range units {
			readings = append(readings, Reading{dialect, unit})
		}
	}
	return readings
}

func findInDurations(sentText, gotText string) (_ Kind, ok bool) {
	sent, sentErr := time.ParseDuration(sentText)
	got, gotErr := time.ParseDuration(gotText)
	switch {
	case sentErr != nil || gotErr != nil:
		return Other, false
	case sent == got:
		return Unit, true
	case got < sent:
		return Smaller, true
	}
	return Other, true
}

// findInMagnitudes compares two different numbers.
func findInMagnitudes(sent, got *big.Rat) Kind {
	switch {
	case isRoundedAtDecimal(sent, got) || isRoundedUp(sent, got):
		return Rounding
	case got.Cmp(sent) < 0:
		return Smaller
	}
	return Other
}

// isRoundedAtDecimal keeps at least one decimal, since 1.4 stored as 1 is a loss.
func isRoundedAtDecimal(sent, got *big.Rat) bool {
	decimals, _ := got.FloatPrec()
	half, _ := new(big.Rat).SetString("0." + strings.Repeat("0", max(decimals, 1)) + "5")
	distance := new(big.Rat).Sub(sent, got)
	return got.Sign() != 0 && distance.Abs(distance).Cmp(half) <= 0
}

// isRoundedUp reports whether got is the next multiple of a power of two or ten,
// and less than twice sent. So 100 and 101 are two numbers.
func isRoundedUp(sent, got *big.Rat) bool {
	gain := new(big.Rat).Sub(got, sent)
	if gain.Sign() <= 0 || gain.Cmp(sent) >= 0 {
		return false
	}
	for base, step := range map[int64]*big.Rat{2: big.NewRat(1, 1), 10: big.NewRat(1, 1000)} {
		for step.Cmp(gain) <= 0 {
			step.Mul(step, big.NewRat(base, 1))
		}
		if step.Quo(got, step).IsInt() {
			return true
		}
	}
	return false
}

// UnitHolder reports whether a member's name says that it holds a unit, and of
// which sibling: memory_unit is that of memory. A name such as "unit" is that of
// any sibling, for which amountName is "".
func UnitHolder(name string) (amountName string, ok bool) {
	name = strings.TrimSuffix(name, "s")
	start := len(name) - len("unit")
	if start < 0 || !strings.EqualFold(name[start:], "unit") {
		return "", false
	}
	return strings.TrimRight(name[:start], "_-@"), true
}
