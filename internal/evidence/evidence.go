// Package evidence finds why a value that a server returned is, or is not, the
// one that it was sent. It sees two texts and knows no rules. The planner, the
// typed wrapper and whydiff all reach their verdicts through it.
package evidence

import (
	"slices"
	"strings"
)

// Kind is what was found. The kinds run from the surest match to the plainest
// loss, so the greatest kind among a value's parts is that of the whole.
type Kind uint8

// The kinds. Those up to Omitted leave no doubt.
const (
	Same    Kind = iota // the same text
	Type                // true and 1; 2 and 2.0
	Case                // AA:BB and aa:bb
	Blanks              // "a, b" and "a,b"
	Unit                // 4G and 4096M
	Ranges              // 0,1 and 0-1
	Omitted             // a placeholder that the server left out

	Notation // leading zeros, another base, an address written in full
	Order    // the same words in another order, or without their repeats
	Rounding // 9000 and 16384; 0.333 and 0.33
	Alias    // q35 and pc-q35-8.2
	Added    // the server added words, members or items
	Filled   // a placeholder that the server filled in
	Mask     // ********

	NotShown // the read has no such value
	Other    // nothing connects the two

	OppositeSwitch
	Smaller
	MissingItem
)

// Verdict is what a kind of evidence means for a plan.
type Verdict uint8

// The verdicts.
const (
	// Respelling means that the server holds the value, and writes it its own way.
	Respelling Verdict = iota
	// Unexplained means that the server holds something else, which may be as good.
	Unexplained
	// Loss means that the server holds less than it was sent.
	Loss
)

// Verdict returns what k means for a plan.
func (k Kind) Verdict() Verdict {
	switch {
	case k >= OppositeSwitch:
		return Loss
	case k >= NotShown:
		return Unexplained
	}
	return Respelling
}

// IsBeyondDoubt reports whether the two values are the same whatever they stand for.
func (k Kind) IsBeyondDoubt() bool { return k <= Omitted }

// KeepsUsersText reports whether an update must send the user's text, because
// the server's would mean something else as a request.
func (k Kind) KeepsUsersText() bool { return k == Omitted || k >= Filled }

// Find compares a scalar that was sent with the one that came back. Each is a
// string's contents, or the JSON text of a number or boolean. A value that the
// read lacks is "". Where two verdicts fit, it returns the loss.
func Find(sent, got string) Kind {
	if sent == got {
		return Same
	}
	if kind, ok := findInScalars(strings.TrimSpace(sent), strings.TrimSpace(got)); ok {
		return kind
	}
	return findInTexts(sent, got)
}

// FindInSecret is [Find] for a secret, in which case, order and length all count.
func FindInSecret(sent, got string) Kind {
	switch kind := Find(sent, got); kind {
	case Case, Unit, Ranges, Notation, Order, Rounding, Alias, Added:
		return Other
	default:
		return kind
	}
}

// findInScalars knows the values that are one word: switches, placeholders and amounts.
func findInScalars(sent, got string) (_ Kind, ok bool) {
	sentIsOn, sentIsSwitch := switchOf(sent)
	gotIsOn, gotIsSwitch := switchOf(got)
	switch {
	case sent == got:
		return Blanks, true
	case got == "" && (isPlaceholder(sent) || sent == "false"):
		return Omitted, true
	case got == "" && !strings.Contains(sent, ","):
		return NotShown, true
	case strings.EqualFold(sent, got) && !mayBeMilliAndMega(sent, got):
		return Case, true
	case sentIsSwitch && gotIsSwitch && sentIsOn == gotIsOn:
		return Type, true
	case sentIsSwitch && gotIsSwitch:
		return OppositeSwitch, true
	case isMaskOf(got, sent):
		return Mask, true
	}
	kind, areAmounts := findInAmounts(sent, got)
	if isPlaceholder(sent) && (!areAmounts || kind.Verdict() == Unexplained) {
		return Filled, true
	}
	return kind, areAmounts
}

// TookEdit reports whether an edit counts as applied although the server holds
// what it held before. Such an edit was probably ignored, unless the evidence
// leaves no doubt, or the server answered the last apply in the same way.
//
// now compares the new value with the server's, before compares the old value
// with the server's, and edit compares the old value with the new.
func TookEdit(now, before, edit Kind) bool {
	if now == Added && edit.Verdict() != Respelling {
		return false // What looks added may be what the user has just removed.
	}
	return now.IsBeyondDoubt() || now == before && now.Verdict() == Respelling
}

// Form returns one text for most spellings of a scalar, to index values by.
// Texts with different forms may still be respellings of each other.
func Form(text string) string {
	text = strings.TrimSpace(text)
	if amount, ok := amountForm(text); ok {
		return amount
	}
	if isOn, ok := switchOf(text); ok && isOn {
		return "1"
	} else if ok {
		return "0"
	}
	return strings.ToLower(text)
}

func switchOf(text string) (isOn, ok bool) {
	switch strings.ToLower(text) {
	case "1", "true", "yes", "y", "on", "enable", "enabled", "up":
		return true, true
	case "0", "false", "no", "n", "off", "disable", "disabled", "down":
		return false, true
	}
	return false, false
}

// isPlaceholder reports whether a value asks the server to choose.
func isPlaceholder(text string) bool {
	return slices.Contains([]string{"", "0", "-1", "auto", "default"}, strings.ToLower(text))
}
