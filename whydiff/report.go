package whydiff

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/computekit/computekit/computeattr"
)

// Difference is one place where the two documents differ. It is safe to print.
type Difference struct {
	// Name is that of the [Input].
	Name string `json:"-"`
	// Path is a JSON Pointer, in the configuration's spelling and indexes. It
	// continues inside strings.
	Path  string `json:"path"`
	Cause Cause  `json:"cause"`
	// Cured says that the report's rules remove the difference.
	Cured bool `json:"cured"`
	// GivesUp says which real change the rule would also hide, if any.
	GivesUp string `json:"gives_up,omitempty"`
	// EchoCures says that the echo, and so the typed wrapper, needs no rule for the
	// difference, provided that this is how the server answered the last apply.
	EchoCures bool `json:"echo_cures,omitempty"`
	// EchoWarns says that the echo would then stop planning it, but warn of it.
	EchoWarns bool `json:"echo_warns,omitempty"`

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
func (r Report) String() string { return r.text("[\n  %s\n]", ",\n  ", asJSON) }

// GoText is [Report.String] with the rules as Go source.
func (r Report) GoText() string { return r.text("\t%s,", ",\n\t", asGo) }

func (r Report) text(frame, separator string, spell func(computeattr.Rule) string) string {
	if len(r.Differences) == 0 {
		return "No differences."
	}
	var out strings.Builder
	var costs, echoes notes
	name, signs := "", map[string]int{}
	for _, d := range r.Differences {
		if d.Name != name {
			name = d.Name
			fmt.Fprintf(&out, "# %s\n", printable(name))
		}
		signs[d.sign()]++
		fmt.Fprintf(&out, "%s %s: %s\n", d.sign(), printable(d.Path), d.Cause)
		if d.sent != d.read {
			fmt.Fprintf(&out, "    configured %s, read back %s\n", d.sent, d.read)
		}
		costs.add(d.GivesUp != "", d.Path, d.GivesUp)
		echoes.add(d.EchoCures, d.Path, "cured with no rule")
		echoes.add(d.EchoWarns, d.Path, "no longer planned, but warned of until a rule has server_decides, or write_only if no read shows it")
	}
	if signs["?"] > 0 {
		out.WriteString("\nThose with ? need no rule: computekit leaves alone what was never configured.\n")
	}
	if len(r.Rules) == 0 {
		out.WriteString("\nThe values alone justify no rule.")
	} else {
		rules := make([]string, len(r.Rules))
		for i, rule := range r.Rules {
			rules[i] = spell(rule)
		}
		fmt.Fprintf(&out, "\nThese rules cure %d of %d, as planning again has shown:\n\n", signs["~"], len(r.Differences)-signs["?"])
		fmt.Fprintf(&out, frame, strings.Join(rules, separator))
	}
	return out.String() + costs.under("What they give up:") + echoes.under(aboutEcho)
}

const aboutEcho = `The typed wrapper (typedattr) remembers how the server answered an apply, and so does an attribute
with the echo. They still plan your edits and later drift. If these values are that answer:`

func (d Difference) sign() string {
	switch {
	case d.Cured:
		return "~"
	case d.Cause == RemoteOnly || d.Cause == copiedCause:
		return "?"
	case d.EchoCures:
		return "*"
	}
	return "!"
}

// notes are sentences, each with the first few of the paths that it is about.
type notes struct {
	sentences []string
	paths     map[string][]string
}

func (n *notes) add(applies bool, path, sentence string) {
	const mostPaths = 5
	path, known := printable(path), n.paths[sentence]
	switch {
	case !applies || slices.Contains(known, path) || len(known) > mostPaths:
		return
	case n.paths == nil:
		n.paths = map[string][]string{}
	case len(known) == mostPaths:
		path = "and more"
	}
	if n.paths[sentence] = append(known, path); known == nil {
		n.sentences = append(n.sentences, sentence)
	}
}

func (n *notes) under(heading string) string {
	if n.sentences == nil {
		return ""
	}
	text := "\n\n" + heading
	for _, sentence := range n.sentences {
		text += "\n  " + strings.Join(n.paths[sentence], ", ") + ": " + sentence
	}
	return text
}

func asJSON(rule computeattr.Rule) string {
	text, err := json.Marshal(rule)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// asGo writes an argument of MustRules that needs no import but computeattr.
func asGo(rule computeattr.Rule) string {
	fields := []string{fmt.Sprintf("Path: %q", rule.Path)}
	for field, value := range reflect.ValueOf(rule).Fields() {
		if field.Name == "Default" && !value.IsZero() {
			fields = append(fields, fmt.Sprintf("Default: []byte(%q)", rule.Default))
		} else if field.Name != "Path" && !value.IsZero() {
			fields = append(fields, fmt.Sprintf("%s: %#v", field.Name, value))
		}
	}
	return "computeattr.Rule{" + strings.Join(fields, ", ") + "}"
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
