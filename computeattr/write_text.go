package computeattr

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxAligned keeps one long path from pushing every value far to the right.
const maxAligned = 48

var (
	opSymbols   = map[Op]string{OpAdd: "+", OpReplace: "~", OpRemove: "-"}
	effectNotes = map[Effect]string{
		PowerCycle: " # takes effect after a power cycle",
		Refused:    " # no update can make this change",
		Replace:    " # forces replacement",
	}
	identifier = regexp.MustCompile(`^[\pL_][\pL\pN_-]*$`)
)

// String returns the plan as Terraform would print it, with secrets hidden.
// The text is for people, and may change between releases.
func (p Plan) String() string {
	if p.IsEmpty() {
		return "No changes."
	}
	addresses, width := make([]string, len(p.changes)), 0
	for i, change := range p.changes {
		addresses[i] = addressOf(change.path())
		if length := utf8.RuneCountInString(addresses[i]); length <= maxAligned {
			width = max(width, length)
		}
	}
	var out strings.Builder
	counts := map[Op]int{}
	for i := range p.changes {
		change := p.changes[i].shown
		counts[change.Op]++
		values := display(change.New)
		if change.Op != OpAdd {
			values = display(change.Old) + " -> " + values
		}
		if change.Verdict == Loss {
			values += " # the server did not keep this at the last apply"
		}
		fmt.Fprintf(&out, "  %s %-*s = %s%s\n", opSymbols[change.Op], width, addresses[i], values, effectNote(change))
	}
	fmt.Fprintf(&out, "\nPlan: %d to add, %d to change, %d to remove.", counts[OpAdd], counts[OpReplace], counts[OpRemove])
	return out.String()
}

func effectNote(change Change) string {
	if slices.Contains(slices.Collect(maps.Values(forbiddenAdvice)), change.Advice) {
		return " # " + change.Advice
	}
	return effectNotes[change.Effect]
}

// Format prints [Plan.String] for every verb, so that none can show the
// documents behind the plan.
func (p Plan) Format(state fmt.State, verb rune) {
	if verb != 'q' {
		verb = 's'
	}
	_, _ = fmt.Fprintf(state, fmt.FormatString(state, verb), p.String()) // fmt reports its own write errors
}

func display(v Value) string {
	switch {
	case v.Kind() == Absent:
		return "null"
	case v.node == hiddenValue:
		return v.Text()
	}
	return v.String()
}

// addressOf writes a path as Terraform does: volumes[0].size.
func addressOf(names []string) string {
	if len(names) == 0 {
		return "(document)"
	}
	var address strings.Builder
	for i, name := range names {
		switch {
		case isPosition(name):
			address.WriteString("[" + name + "]")
		case !identifier.MatchString(name):
			address.WriteString("[" + strconv.Quote(name) + "]")
		case i > 0:
			address.WriteString("." + name)
		default:
			address.WriteString(name)
		}
	}
	return address.String()
}
