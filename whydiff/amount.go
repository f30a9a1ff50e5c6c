package whydiff

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
)

var (
	dialects = []quantity.Dialect{quantity.Kubernetes, quantity.Binary, quantity.Libvirt}
	// multiples are those that servers round sizes to.
	multiples = []int64{1 << 10, 4 << 10, 1 << 20, 2 << 20, 4 << 20, 1 << 30}

	sizeName   = regexp.MustCompile(`(?i)size|mem|ram([^a-z]|$)|capacity|byte|disk|storage|volume|alloc`)
	memoryName = regexp.MustCompile(`(?i)(memory|[^a-z]mem|[^a-z]ram)(_?mi?b)?$`)
)

// split returns the number and the suffix of a text that starts like an amount.
func split(text string) (number, suffix string, ok bool) {
	text = strings.TrimSpace(text)
	suffix = strings.TrimLeft(text, "0123456789.")
	return text[:len(text)-len(suffix)], strings.TrimSpace(suffix), suffix != text
}

func parseBoth(d quantity.Dialect, unit, a, b string) (x, y quantity.Amount, ok bool) {
	x, errA := d.ParseIn(a, unit)
	y, errB := d.ParseIn(b, unit)
	return x, y, errA == nil && errB == nil
}

// mayBeOtherAmounts is true for 500m and 500M, or 1G and 1GB: the number is the
// same, so it is no evidence, and some dialect tells the suffixes apart.
func mayBeOtherAmounts(a, b string) bool {
	numberA, suffixA, _ := split(a)
	numberB, suffixB, _ := split(b)
	if numberA != numberB || suffixA == "" || suffixB == "" {
		return false
	}
	return !all(dialects, func(d quantity.Dialect) bool {
		x, y, ok := parseBoth(d, "", a, b)
		return !ok || x.Equal(y)
	})
}

// dialectsOf goes by a suffix that gives its dialect away, so that 1G is not 1024Mi.
func dialectsOf(a, b string) []quantity.Dialect {
	endsIn := func(end string) bool { return strings.HasSuffix(a, end) || strings.HasSuffix(b, end) }
	if _, _, ok := parseBoth(quantity.Kubernetes, "", a, b); ok && (endsIn("i") || endsIn("m")) {
		return []quantity.Dialect{quantity.Kubernetes}
	}
	if _, _, ok := parseBoth(quantity.Libvirt, "", a, b); ok && endsIn("iB") {
		return []quantity.Dialect{quantity.Libvirt}
	}
	return dialects
}

func explainAmount(path, sent, read string) (Cause, remedy) {
	_, sentSuffix, sentOK := split(sent)
	_, readSuffix, readOK := split(read)
	switch {
	case !sentOK || !readOK:
		return NoneFound, remedy{}
	case sentSuffix == "" && readSuffix == "":
		return explainBareRounding(path, sent, read)
	case !isUnit(sentSuffix+readSuffix) || mayBeOtherAmounts(sent, read):
		return NoneFound, remedy{}
	}
	var readings []remedy
	for _, d := range dialectsOf(sent, read) {
		readings = append(readings, remedy{dialect: d})
	}
	// A bare size may be in any unit. A bare count is not: 500 is not 500m.
	if suffix := sentSuffix + readSuffix; (sentSuffix == "" || readSuffix == "") && suffix != "m" && suffix != "k" {
		d, units := quantity.Binary, "K M G T"
		if strings.HasSuffix(suffix, "i") {
			d, units = quantity.Kubernetes, "Ki Mi Gi Ti"
		}
		for unit := range strings.FieldsSeq(units) {
			readings = append(readings, remedy{dialect: d, unit: unit})
		}
	}
	for _, r := range readings {
		if x, y, ok := parseBoth(r.dialect, r.unit, sent, read); ok && x.Equal(y) {
			return Unit, r
		}
	}
	for _, r := range readings {
		if x, y, ok := parseBoth(r.dialect, r.unit, sent, read); ok {
			if r.roundUp = roundedTo(x, y, multiples); r.roundUp != 0 {
				return Rounding, r
			}
		}
	}
	return NoneFound, remedy{}
}

// isUnit keeps out exponents, by which the ids 1e3 and 10e2 would be one.
func isUnit(suffix string) bool { return !strings.ContainsAny(suffix, "0123456789") }

// explainBareRounding wants more evidence than the numbers: a name or a magnitude that suggests a size.
func explainBareRounding(path, sent, read string) (Cause, remedy) {
	x, y, ok := parseBoth(quantity.Binary, "", sent, read)
	if !ok || !isClose(x, y) {
		return NoneFound, remedy{}
	}
	r := remedy{dialect: quantity.Binary}
	switch size, smallMultiples := x.Float64(), []int64{4, 8, 16, 32, 64, 128, 256, 512, 1024}; {
	case size >= 1<<50: // an id
	case size >= 1<<19:
		r.roundUp = roundedTo(x, y, multiples)
	case sizeName.MatchString(path) && roundedTo(x, y, multiples) != 0:
		r.roundUp = cmp.Or(roundedTo(x, y, smallMultiples), roundedTo(x, y, multiples))
	case memoryName.MatchString(path):
		r.roundUp = roundedTo(x, y, smallMultiples[:1])
	}
	if r.roundUp == 0 {
		return NoneFound, remedy{}
	}
	return Rounding, r
}

// isClose allows half a percent. More is as likely an edit: 2000 and 2048, or 199G and 200G.
func isClose(sent, read quantity.Amount) bool {
	return sent.Cmp(read) < 0 && read.Float64() < sent.Float64()*1.005
}

func roundedTo(sent, read quantity.Amount, multiples []int64) int64 {
	for _, multiple := range multiples {
		if isClose(sent, read) && sent.RoundUp(multiple).Equal(read) {
			return multiple
		}
	}
	return 0
}

// pairUnits explains an amount and the sibling that holds its unit together.
func pairUnits(findings []*finding) {
	units := map[string][]*finding{}
	for _, f := range findings {
		sent, read := f.trigger.New, f.trigger.Old
		if f.cause != NoneFound || sent.Kind() != computeattr.String || read.Kind() != computeattr.String ||
			!strings.Contains(strings.ToLower(lastKey(f.path)), "unit") {
			continue
		}
		units[parent(f.path)] = append(units[parent(f.path)], f)
	}
	for _, f := range findings {
		for _, unit := range units[parent(f.path)] {
			if unit.remedy.unitFrom != "" || f.remedy != (remedy{}) || f == unit {
				continue
			}
			cause, r := explainAmount(f.path, f.trigger.New.Text()+unit.trigger.New.Text(), f.trigger.Old.Text()+unit.trigger.Old.Text())
			if r.unitFrom = lastKey(unit.path); cause != NoneFound {
				f.cause, f.remedy = cause, r
				unit.cause, unit.remedy, unit.at = Unit, r, &f.path
			}
		}
	}
}
