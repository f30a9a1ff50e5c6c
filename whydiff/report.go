package whydiff

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/rulepath"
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

func (r Report) text(frame, separator string, spell func(rule) string) string {
	if len(r.Differences) == 0 {
		return "No differences."
	}
	var out strings.Builder
	name, signs := "", map[string]int{}
	for _, d := range r.Differences {
		if d.Name != name {
			name = d.Name
			fmt.Fprintf(&out, "# %s\n", rulepath.Printable(name))
		}
		signs[d.sign()]++
		fmt.Fprintf(&out, "%s %s: %s\n", d.sign(), rulepath.Printable(d.Path), d.Cause)
		if d.sent != d.read {
			fmt.Fprintf(&out, "    configured %s, read back %s\n", d.sent, d.read)
		}
	}
	if signs["?"] > 0 {
		out.WriteString("\nThose with ? need no rule: computekit leaves alone what was never configured.\n")
	}
	var rules []string
	for _, rule := range r.Rules {
		rules = append(rules, spell(rule))
	}
	if rules == nil {
		out.WriteString("\nThe values alone justify no rule.")
	} else {
		fmt.Fprintf(&out, "\nThese rules cure %d of %d, as planning again has shown:\n\n", signs["~"], len(r.Differences)-signs["?"])
		fmt.Fprintf(&out, frame, strings.Join(rules, separator))
	}
	out.WriteString(r.notes("What they give up:", func(d Difference) string { return d.GivesUp }))
	out.WriteString(r.notes(aboutEcho, Difference.underEcho))
	return out.String()
}

const aboutEcho = `The typed wrapper (typedattr) remembers how the server answered an apply, and so does an attribute
with the echo. They still plan your edits and later drift. If these values are that answer:`

func (d Difference) underEcho() string {
	switch {
	case d.EchoCures:
		return "cured with no rule"
	case d.EchoWarns:
		return "no longer planned, but warned of until a rule has server_decides, or write_only if no read shows it"
	}
	return ""
}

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

// notes lists each sentence once, after the first few of the paths that it is about.
func (r Report) notes(heading string, sentenceFor func(Difference) string) string {
	const mostPaths = 5
	var sentences []string
	paths := map[string][]string{}
	for _, d := range r.Differences {
		sentence, path := sentenceFor(d), rulepath.Printable(d.Path)
		listed := paths[sentence]
		switch {
		case sentence == "" || len(listed) > mostPaths || slices.Contains(listed, path):
			continue
		case len(listed) == 0:
			sentences = append(sentences, sentence)
		case len(listed) == mostPaths:
			path = "and more"
		}
		paths[sentence] = append(listed, path)
	}
	if sentences == nil {
		return ""
	}
	for i, sentence := range sentences {
		sentences[i] = strings.Join(paths[sentence], ", ") + ": " + sentence
	}
	return "\n\n" + heading + "\n  " + strings.Join(sentences, "\n  ")
}

func asJSON(r rule) string {
	text, err := json.Marshal(r)
	if err != nil {
		return err.Error()
	}
	return string(text)
}

// asGo writes an argument of MustRules that needs no import but computeattr.
func asGo(r rule) string {
	fields := []string{fmt.Sprintf("Path: %q", r.Path)}
	for field, value := range reflect.ValueOf(r).Fields() {
		if field.Name == "Default" && !value.IsZero() {
			fields = append(fields, fmt.Sprintf("Default: []byte(%q)", r.Default))
		} else if field.Name != "Path" && !value.IsZero() {
			fields = append(fields, fmt.Sprintf("%s: %#v", field.Name, value))
		}
	}
	return "computeattr.Rule{" + strings.Join(fields, ", ") + "}"
}

// show never spells out a container or a string that holds one, where a secret
// could stand that the planner did not reach.
func show(v value) string {
	const longest = 100
	switch text := v.String(); {
	case v.Kind() == computeattr.Absent:
		return "nothing"
	case v.Kind() == computeattr.Object:
		return "an object"
	case v.Kind() == computeattr.Array:
		return fmt.Sprintf("a list of %d", len(itemsOf(v)))
	case v.Text() == hiddenText:
		return v.Text()
	case strings.ContainsAny(text, "={[<"):
		return fmt.Sprintf("a string of %d bytes", len(v.Text()))
	case len(text) > longest:
		return rulepath.Printable(strings.ToValidUTF8(text[:longest], "")) + "..."
	default:
		return rulepath.Printable(text)
	}
}

// givesUp says which real changes a finding's rule would hide.
func (f *finding) givesUp() string {
	var costs []string
	add := func(applies bool, cost string) {
		if applies {
			costs = append(costs, cost)
		}
	}
	r, isKeyed := f.rule, f.rule.KeyedBy != nil
	add(isKeyed || r.Unordered, "a change of order alone is not planned, which is wrong where order matters, as in a boot order")
	add(isKeyed || f.kind == evidence.Added, "an item that was never configured is left alone")
	add(r.Embedded == computeattr.Properties || r.Embedded == computeattr.JSON, "a part that was never configured is left alone, and the order of parts does not count")
	add(r.DefaultKey == unknownKey, `"`+unknownKey+`" stands in for the API's name for the bare part`)
	add(r.FoldCase, "a change of case alone is not planned, which is wrong where case matters, as in a password or a path")
	add(r.FoldKeys, "a change of case alone in a key is not planned, which is wrong where case matters, as in environment variables")
	add(r.TrimSpace, "a change of the blanks around it is not planned")
	add(r.WriteOnly, "a change made outside is not seen, since the server does not show the value")
	add(r.Quantity == quantity.Kubernetes, "G is read as a power of 1000 and m as a thousandth, which is wrong if the API means otherwise")
	add(r.Quantity != "" && r.Quantity != quantity.Kubernetes && r.RoundUp == 0, "G is read as a power of 1024, which is wrong if the API means otherwise")
	add(r.Unit != "", "a bare number is taken to be in "+r.Unit)
	add(r.RoundUp != 0, fmt.Sprintf("a decrease that rounds up to the same multiple of %d is not planned", r.RoundUp))
	return strings.Join(costs, "; ")
}
