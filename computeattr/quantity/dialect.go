package quantity

import (
	"math/big"
	"slices"
	"strings"
)

// Dialect is a way to spell amounts. In every dialect a number without a suffix
// is in base units, and may have an exponent, as in JSON.
type Dialect string

const (
	// Kubernetes has Ki Mi Gi Ti Pi Ei for powers of 1024, and n u m k M G T P E
	// for powers of 1000. Case matters, and no blank may come before the suffix.
	Kubernetes Dialect = "kubernetes"
	// Libvirt has K M G T P E and KiB to EiB for powers of 1024, KB to EB for
	// powers of 1000, and b, byte and bytes. Case is ignored, and a blank may
	// come before the suffix. Unlike libvirt itself, it takes decimals.
	Libvirt Dialect = "libvirt"
	// Binary reads every suffix as a power of 1024: K M G T P E, each with an
	// optional i and an optional B. Otherwise it is like Libvirt.
	Binary Dialect = "binary"
)

// scale is what a suffix multiplies by: times/per.
type scale struct{ times, per int64 }

var unscaled = scale{1, 1}

type suffix struct {
	text string
	scale
}

// grammar is the suffixes of one dialect.
type grammar struct {
	written []suffix // what Format chooses from
	read    map[string]scale
	lenient bool   // case and a blank before the suffix are ignored
	hint    string // for errors
}

var grammars = map[Dialect]*grammar{
	Kubernetes: newGrammar(false, "Ki Mi Gi Ti Pi Ei or n u m k M G T P E, in that case and with no blank",
		slices.Concat(powers("KMGTPE", "i", 1024), powers("kMGTPE", "", 1000), fractions)),
	Libvirt: newGrammar(true, "b, K M G T P E, KiB to EiB, or KB to EB",
		slices.Concat(powers("KMGTPE", "iB", 1024), powers("KMGTPE", "B", 1000)),
		powers("KMGTPE", "", 1024), byteSuffixes),
	Binary: newGrammar(true, "B, or K M G T P E with an optional i and B",
		powers("KMGTPE", "", 1024),
		powers("KMGTPE", "i", 1024), powers("KMGTPE", "B", 1024), powers("KMGTPE", "iB", 1024), byteSuffixes),
}

var (
	fractions    = []suffix{{"m", scale{1, 1e3}}, {"u", scale{1, 1e6}}, {"n", scale{1, 1e9}}}
	byteSuffixes = []suffix{{"b", unscaled}, {"byte", unscaled}, {"bytes", unscaled}}
)

func powers(letters, ending string, base int64) []suffix {
	var suffixes []suffix
	times := int64(1)
	for _, letter := range letters {
		times *= base
		suffixes = append(suffixes, suffix{string(letter) + ending, scale{times, 1}})
	}
	return suffixes
}

func newGrammar(lenient bool, hint string, written []suffix, alsoRead ...[]suffix) *grammar {
	g := &grammar{written, map[string]scale{"": unscaled}, lenient, hint}
	for _, s := range append(slices.Concat(alsoRead...), written...) {
		g.read[g.fold(s.text)] = s.scale
	}
	return g
}

func (g *grammar) fold(suffix string) string {
	if !g.lenient {
		return suffix
	}
	// Not ToLower, which would read the Kelvin sign as k.
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' {
			return r - 'a' + 'A'
		}
		return r
	}, strings.TrimLeft(suffix, " \t"))
}

// Format spells a with the largest suffix that leaves a whole number, such as
// "1536Mi" or "250m". Where there is none, or the dialect is unknown, it
// returns [Amount.String].
func (d Dialect) Format(a Amount) string {
	g := grammars[d]
	if g == nil {
		return a.String()
	}
	count, ending := a.asRat(), ""
	for _, s := range g.written {
		n := new(big.Rat).Mul(a.asRat(), big.NewRat(s.per, s.times))
		if n.IsInt() && (!count.IsInt() || n.Num().CmpAbs(count.Num()) < 0) {
			count, ending = n, s.text
		}
	}
	return fromRat(count).String() + ending
}
