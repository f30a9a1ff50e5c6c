package whydiff

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/internal/evidence"
)

var (
	// The multiples that servers round to: those of bytes, and those of larger units.
	byteMultiples = []int64{1 << 10, 4 << 10, 1 << 20, 2 << 20, 4 << 20, 1 << 30}
	unitMultiples = []int64{4, 8, 16, 32, 64, 128, 256, 512, 1024}

	sizeName   = regexp.MustCompile(`(?i)size|mem|ram([^a-z]|$)|capacity|byte|disk|storage|volume|alloc`)
	memoryName = regexp.MustCompile(`(?i)(memory|[^a-z]mem|[^a-z]ram)(_?mi?b)?$`)
)

// ruleForAmounts finds the reading in which two amounts are equal, or else the
// one in which the second is the first rounded up. A rule hides later edits too,
// so it asks for more than the evidence does.
func ruleForAmounts(path, sent, read string) (rounded *rule) {
	sentNumber, readNumber := strings.TrimRightFunc(sent, unicode.IsLetter), strings.TrimRightFunc(read, unicode.IsLetter)
	areBare := sentNumber == sent && readNumber == read
	for _, reading := range evidence.Readings(sent, read) {
		x, sentErr := reading.Dialect.ParseIn(sent, reading.Unit)
		y, readErr := reading.Dialect.ParseIn(read, reading.Unit)
		r := &rule{Quantity: reading.Dialect, Unit: reading.Unit}
		switch {
		case sentErr != nil || readErr != nil:
		case areBare && (r.Unit != "" || x.Equal(y)): // "1.10" may be a version.
		case x.Equal(y) && sentNumber == readNumber && differInSomeDialect(sent, read) && r.Unit == "":
			return nil // The same number is no evidence that 1G is 1GB.
		case x.Equal(y):
			return r
		case rounded == nil:
			multiples := byteMultiples
			if areBare {
				multiples = multiplesOfBare(path, y)
			}
			if r.RoundUp = roundedTo(x, y, multiples); r.RoundUp != 0 {
				rounded = r
			}
		}
	}
	return rounded
}

func differInSomeDialect(a, b string) bool {
	return slices.ContainsFunc([]quantity.Dialect{quantity.Kubernetes, quantity.Libvirt}, func(d quantity.Dialect) bool {
		x, xErr := d.Parse(a)
		y, yErr := d.Parse(b)
		return xErr == nil && yErr == nil && !x.Equal(y)
	})
}

// multiplesOfBare wants a name or a magnitude that suggests a size.
func multiplesOfBare(path string, read quantity.Amount) []int64 {
	switch size := read.Float64(); {
	case size >= 1<<50: // It is an id.
	case size >= 1<<19:
		return byteMultiples
	case sizeName.MatchString(path) && read.RoundUp(1024).Equal(read):
		return unitMultiples
	case memoryName.MatchString(path):
		return unitMultiples[:1]
	}
	return nil
}

// roundedTo allows half a percent. More is as likely an edit: 2000 and 2048, or 199G and 200G.
func roundedTo(sent, read quantity.Amount, multiples []int64) int64 {
	for _, multiple := range multiples {
		if read.Float64() < sent.Float64()*1.005 && sent.RoundUp(multiple).Equal(read) {
			return multiple
		}
	}
	return 0
}

// joinUnits explains an amount and the sibling that holds its unit as one value.
func joinUnits(findings []*finding) {
	amounts := map[place][]*finding{}
	for _, f := range findings {
		if f.kind > evidence.Type && evidence.IsAmount(f.trigger.sent.Text()) && evidence.IsAmount(f.trigger.read.Text()) {
			amounts[f.parent()] = append(amounts[f.parent()], f)
		}
	}
	for _, unit := range findings {
		name, holdsUnit := evidence.UnitHolder(unit.key())
		if !holdsUnit || unit.cause != NoneFound {
			continue
		}
		siblings := amounts[unit.parent()]
		for _, f := range siblings {
			if f == unit || name != "" && !strings.EqualFold(f.key(), name) {
				continue
			}
			sent, read := f.trigger.sent.Text()+unit.trigger.sent.Text(), f.trigger.read.Text()+unit.trigger.read.Text()
			kind := evidence.Find(sent, read)
			isSame := kind == evidence.Unit || kind == evidence.Rounding
			if mayBeAnothers := name == "" && len(siblings) > 1; mayBeAnothers && !isSame {
				continue
			}
			f.kind, f.cause, f.rule = kind, causes[kind], nil
			if r := ruleForAmounts(f.path, sent, read); isSame && r != nil {
				f.rule, r.Path, r.UnitFrom = r, f.path, unit.key()
			}
			unit.kind, unit.cause, unit.rule = f.kind, f.cause, f.rule
			break
		}
	}
}
