package whydiff

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/computekit/computekit/computeattr"
)

// Cause is the likely reason for a difference, in plain words.
type Cause string

// The causes.
const (
	Type              Cause = "another type"
	Case              Cause = "case"
	Blanks            Cause = "blanks"
	Unit              Cause = "unit"
	Rounding          Cause = "rounding"
	Order             Cause = "order"
	AddedItem         Cause = "an item that the server added"
	KeyCase           Cause = "a key in other case"
	PropertyString    Cause = "a property string"
	JSONString        Cause = "JSON in a string"
	Separators        Cause = "other separators"
	Mask              Cause = "a mask"
	EmptyList         Cause = "an empty list that the server omits"
	RemoteOnly        Cause = "a value that the server added, or that you removed"
	SensitiveDocument Cause = "a sensitive document, which was not looked into"
	NoneFound         Cause = "none found, so probably a real change"
)

// Difference is one place where the two documents differ. It is safe to print.
type Difference struct {
	// Path is a JSON Pointer, in the configuration's spelling and indexes. It
	// continues inside strings.
	Path  string `json:"path"`
	Cause Cause  `json:"cause"`
	// Cured says that the report's rules remove the difference.
	Cured bool `json:"cured"`
	// GivesUp says which real change the rule would also hide, if any.
	GivesUp string `json:"gives_up,omitempty"`

	sent, read string // fit to print, or empty
}

// Report explains a dirty plan. Both of its lists are empty for a clean one.
type Report struct {
	Differences []Difference `json:"differences"`
	// Rules are those to add, after the rules that [Explain] was given.
	Rules []computeattr.Rule `json:"rules"`
}

// String returns the differences and the rules, as JSON. The text is for
// people, and may change between releases.
func (r Report) String() string { return r.text(r.rulesAsJSON) }

// GoText is [Report.String] with the rules as Go source.
func (r Report) GoText() string { return r.text(r.rulesAsGo) }

func (r Report) text(rules func() string) string {
	if len(r.Differences) == 0 {
		return "No differences."
	}
	var out strings.Builder
	cured, remoteOnly := 0, 0
	for _, d := range r.Differences {
		sign := "!"
		if d.Cured {
			sign, cured = "~", cured+1
		} else if d.Cause == RemoteOnly {
			sign, remoteOnly = "?", remoteOnly+1
		}
		fmt.Fprintf(&out, "%s %s: %s\n", sign, printable(d.Path), d.Cause)
		if d.sent != d.read {
			fmt.Fprintf(&out, "    configured %s, read back %s\n", d.sent, d.read)
		}
	}
	if remoteOnly > 0 {
		out.WriteString("\nThose with ? need no rule: computekit leaves alone what was never configured.\n")
	}
	if len(r.Rules) == 0 {
		return out.String() + "\nThe two documents alone justify no rule."
	}
	fmt.Fprintf(&out, "\nThese rules cure %d of %d, as planning again has shown:\n\n%s", cured, len(r.Differences)-remoteOnly, rules())
	return out.String() + r.costs()
}

// costs names each thing that is given up once, with the first few of its paths.
func (r Report) costs() string {
	const mostPaths = 3
	var order []string
	paths := map[string][]string{}
	for _, d := range r.Differences {
		if d.GivesUp == "" {
			continue
		}
		if paths[d.GivesUp] == nil {
			order = append(order, d.GivesUp)
		}
		paths[d.GivesUp] = append(paths[d.GivesUp], printable(d.Path))
	}
	if order == nil {
		return ""
	}
	text := "\n\nWhat they give up:"
	for _, cost := range order {
		at := paths[cost]
		if len(at) > mostPaths {
			at = append(at[:mostPaths], fmt.Sprintf("and %d more", len(at)-mostPaths))
		}
		text += "\n  " + strings.Join(at, ", ") + ": " + cost
	}
	return text
}

// printable keeps a document's text from steering a terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsPrint(r) }) {
		return strconv.Quote(text)
	}
	return text
}

// show never spells out a container or a string that holds one, where a secret
// could stand that the planner did not reach.
func show(v computeattr.Value) string {
	const longest = 100
	switch text := v.String(); {
	case v.Kind() == computeattr.Absent:
		return "nothing"
	case v.Kind() == computeattr.Object:
		return "an object"
	case v.Kind() == computeattr.Array:
		return fmt.Sprintf("a list of %d", len(itemsOf(v)))
	case v.Text() == "(sensitive value)":
		return v.Text()
	case strings.ContainsAny(text, "={[<"):
		return fmt.Sprintf("a string of %d bytes", len(v.Text()))
	case len(text) > longest:
		return printable(strings.ToValidUTF8(text[:longest], "")) + "..."
	default:
		return printable(text)
	}
}
