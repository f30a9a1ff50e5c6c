package evidence

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

func findInTexts(sent, got string) Kind {
	if isSameJSON(sent, got) {
		return Blanks
	}
	if isSameAddress(sent, got) {
		return Notation
	}
	if kind, ok := findInRanges(sent, got); ok {
		return kind
	}
	kind := findInWords(wordsOf(sent), wordsOf(got))
	if kind == Other && grewAround(sent, got) {
		return Alias
	}
	return kind
}

func isSameJSON(a, b string) bool {
	x, y := jsontext.Value(a), jsontext.Value(b)
	if x.Kind() != '{' && x.Kind() != '[' {
		return false
	}
	sorted := jsontext.ReorderRawObjects(true)
	return x.Format(sorted) == nil && y.Format(sorted) == nil && string(x) == string(y)
}

// hexadecimalID is a MAC address or a UUID, with any of the usual separators.
var hexadecimalID = regexp.MustCompile(`^(?i:[0-9a-f]{2}[-:.]?){6,16}$`)

func isSameAddress(a, b string) bool {
	if x, err := netip.ParseAddr(a); err == nil {
		y, _ := netip.ParseAddr(b)
		return x == y
	}
	if x, err := netip.ParsePrefix(a); err == nil {
		y, _ := netip.ParsePrefix(b)
		return x == y
	}
	return hexadecimalID.MatchString(a) && strings.EqualFold(strings.Join(Tokens(a), ""), strings.Join(Tokens(b), ""))
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// Tokens returns the runs of letters and digits in a text. A text that grew
// around another has all of its tokens.
func Tokens(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isAlphanumeric(r) })
}

// grewAround wants the sent text to stand apart in the other: e1000e is not e1000.
func grewAround(sent, got string) bool {
	sent, got = strings.ToLower(strings.TrimSpace(sent)), strings.ToLower(got)
	before, after, found := strings.Cut(got, sent)
	start, endsInIt := strings.CutSuffix(got, sent) // The first place may be inside a longer word.
	return found && leavesWordsWhole(before, after) || endsInIt && leavesWordsWhole(start, "")
}

func leavesWordsWhole(before, after string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	next, _ := utf8.DecodeRuneInString(after)
	return !isAlphanumeric(last) && !isAlphanumeric(next)
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
}

// longestKey tells a property with no value, such as tag=, from base64 with its padding.
const longestKey = 32

// findInWords compares two texts as sets. A word such as size=4G is known by its key.
func findInWords(sent, got []string) Kind {
	if slices.Equal(sent, got) {
		return Blanks
	}
	if slices.EqualFunc(sent, got, strings.EqualFold) {
		return Case
	}
	unmatchedSent, unmatchedGot := without(sent, got), without(got, sent)
	if anyIsNegated(unmatchedSent, unmatchedGot) {
		return OppositeSwitch
	}
	values := map[string]string{}
	for _, word := range unmatchedGot {
		if key, value, _ := strings.Cut(word, "="); value != "" {
			values[strings.ToLower(key)] = value
		}
	}
	kind, missing, spare := Order, 0, len(unmatchedGot)
	for _, word := range unmatchedSent {
		key, value, isProperty := strings.Cut(word, "=")
		stored, isStored := values[strings.ToLower(key)]
		isBase64 := strings.Trim(value, "=") == "" && (len(sent) == 1 || len(key) > longestKey)
		if (!isProperty || isBase64) && !isStored {
			missing++
			continue
		}
		if isStored {
			spare--
		}
		kind = max(kind, findInProperty(value, stored))
	}
	switch {
	case missing > max(spare, 0):
		return MissingItem
	case missing > 0:
		return max(kind, Other)
	case spare > 0:
		return max(kind, Added)
	}
	return kind
}

func findInProperty(sent, got string) Kind {
	if kind, ok := findInScalars(sent, got); ok {
		return kind
	}
	if anyIsNegated([]string{sent}, []string{got}) {
		return OppositeSwitch
	}
	if grewAround(sent, got) {
		return Alias
	}
	return Other
}

// anyIsNegated reports whether a flag such as aes or +aes came back as -aes or
// no-aes, or the reverse.
func anyIsNegated(sent, got []string) bool {
	isOn := make(map[string]bool, len(got))
	for _, word := range got {
		name, on := flagOf(word)
		isOn[name] = on
	}
	return slices.ContainsFunc(sent, func(word string) bool {
		name, on := flagOf(word)
		stored, isStored := isOn[name]
		return isStored && stored != on
	})
}

func flagOf(word string) (name string, isOn bool) {
	word = strings.ToLower(word)
	for _, negation := range []string{"-", "!", "^", "no-", "no_", "not-", "non-"} {
		if name, isOff := strings.CutPrefix(word, negation); isOff {
			return name, false
		}
	}
	return strings.TrimPrefix(word, "+"), true
}

// without returns the words that others lacks in every spelling, each once.
func without(words, others []string) (rest []string) {
	seen := make(map[string]bool, len(others))
	for _, word := range others {
		seen[Form(word)] = true
	}
	for _, word := range words {
		if form := Form(word); !seen[form] {
			seen[form], rest = true, append(rest, word)
		}
	}
	return rest
}

// A bare "hidden" or "**" may be a real value, so neither is a mask.
var (
	maskWord = regexp.MustCompile(`(?i)^(redacted|[<\[(*_]+(redacted|hidden|masked|filtered|sensitive|secret)( value)?[>\])*_]+)$`)
	maskRun  = regexp.MustCompile(`[*•●]{3,}`)
)

// isMaskOf also knows a mask that leaves the start or the end of the value.
func isMaskOf(got, sent string) bool {
	mayBeMask := strings.ContainsAny(got, "*•●<[(_") || strings.EqualFold(got, "redacted")
	if !mayBeMask || sent == "" || maskRun.MatchString(sent) {
		return false
	}
	if maskWord.MatchString(got) {
		return true
	}
	shown := maskRun.Split(got, 3)
	hidesSome := len(shown) == 2 && len(sent) > len(shown[0])+len(shown[1])
	return hidesSome && strings.HasPrefix(sent, shown[0]) && strings.HasSuffix(sent, shown[1])
}
