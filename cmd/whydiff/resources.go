package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fatih/color"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
	"github.com/computekit/computekit/platform"
	"github.com/computekit/computekit/whydiff"
)

// resource is one that a plan or an error speaks of. Its exported fields are what -json prints.
type resource struct {
	// Report has the resource's own differences, and the rules for its whole type.
	whydiff.Report
	Type string `json:"type"`
	// Unknown has the paths that the provider will compute again.
	Unknown []string `json:"unknown,omitempty"`
	Tainted bool     `json:"tainted,omitempty"`

	input whydiff.Input
	// secrets are the paths that Terraform marks as sensitive.
	secrets []string
	// isUnchanged marks a resource that is there only to check the rules against.
	isUnchanged bool
	// sketch is set for a resource that errors speak of.
	sketch *sketch
}

var instanceKey = regexp.MustCompile(`\[(\d+|"(\\.|[^"\\])*")\]`)

func newResource(address string) *resource {
	r := &resource{input: whydiff.Input{Name: address, Whole: true}}
	names := strings.Split(instanceKey.ReplaceAllString(address, ""), ".")
	r.Type, r.Differences = names[max(len(names)-2, 0)], []whydiff.Difference{}
	return r
}

// note adds a difference for which there are no two values to compare.
func (r *resource) note(path string, cause whydiff.Cause) {
	r.Differences = append(r.Differences, whydiff.Difference{Name: r.input.Name, Path: path, Cause: cause})
}

// enter makes the document in a string attribute the one that is compared. It
// reports false for a resource that lacks the attribute.
func (r *resource) enter(pointer string, source platform.Platform) (bool, error) {
	r.Differences = slices.DeleteFunc(r.Differences, func(d whydiff.Difference) bool { return d.Path != pointer })
	config, _ := r.input.Config.Get(pointer)
	remote, _ := r.input.Remote.Get(pointer)
	if slices.Contains(r.Unknown, pointer) {
		r.note(pointer, "a value that is known only after apply")
	}
	isUnknown := len(r.Differences) > 0
	r.input, r.Unknown = whydiff.Input{Name: r.input.Name, Rules: source.Rules, Whole: true}, nil
	if r.isUnchanged || isUnknown || config.Kind() != computeattr.String && remote.Kind() != computeattr.String {
		return isUnknown, nil
	}
	var configErr, remoteErr error
	r.input.Config, configErr = source.Parse([]byte(config.Text()))
	r.input.Remote, remoteErr = source.Parse([]byte(remote.Text()))
	err := errors.Join(configErr, remoteErr)
	if isSecret := slices.Contains(r.secrets, pointer); isSecret && err != nil {
		err = errors.New("it is sensitive, and holds no document that can be read")
	} else if isSecret {
		r.input.Rules, err = source.Rules.Extend(computeattr.Rule{Path: "", Sensitive: true})
	}
	if err != nil {
		return false, fmt.Errorf("%s: %w", pointer, err)
	}
	return true, nil
}

// explainResources finds one list of rules for each type.
func (c command) explainResources(resources []*resource, source platform.Platform) (output string, differs bool, err error) {
	byType, changed := map[string][]*resource{}, map[string]*resource{}
	for _, r := range resources {
		isCompared := true
		if c.Attribute == "" {
			err = r.hideSecrets(source.Rules)
		} else {
			isCompared, err = r.enter(computeattr.Pointer(c.Attribute), source)
		}
		if err != nil {
			return "", false, fmt.Errorf("%s: %w", rulepath.Printable(r.input.Name), err)
		}
		if isCompared {
			byType[r.Type] = append(byType[r.Type], r)
		}
		if isCompared && !r.isUnchanged {
			changed[r.input.Name] = r
		}
	}
	if len(changed) == 0 && len(resources) > 0 {
		return "", false, fmt.Errorf("no resource that changes has a string attribute %q", c.Attribute)
	}
	var sections []string
	for _, name := range slices.Sorted(maps.Keys(byType)) {
		report, err := explainType(byType[name])
		if err != nil {
			return "", false, err
		}
		isTainted := slices.ContainsFunc(byType[name], func(r *resource) bool { return r.Tainted })
		differs = differs || isTainted || len(report.Differences) > 0
		if !c.JSON {
			sections = append(append(sections, c.text(report)), c.remarks(byType[name])...)
		}
	}
	if c.JSON {
		data, err := json.Marshal(changed)
		return string(data), differs, err
	}
	return cmp.Or(strings.Join(sections, "\n\n"), "No differences: the plan updates or replaces no resource."), differs, nil
}

// explainType returns one report for the resources, and gives each its own part of it.
func explainType(resources []*resource) (whydiff.Report, error) {
	var inputs []whydiff.Input
	for _, r := range resources {
		inputs = append(inputs, r.input)
	}
	report, err := whydiff.ExplainAll(inputs...)
	byName := map[string][]whydiff.Difference{}
	for _, d := range report.Differences {
		byName[d.Name] = append(byName[d.Name], d)
	}
	report.Differences = nil
	for _, r := range resources {
		slices.SortFunc(r.Differences, func(a, b whydiff.Difference) int { return strings.Compare(a.Path, b.Path) })
		r.Differences, r.Rules = append(slices.Compact(r.Differences), byName[r.input.Name]...), report.Rules
		for i, d := range r.Differences {
			r.Differences[i].Cause = r.reworded(d)
		}
		report.Differences = append(report.Differences, r.Differences...)
	}
	return report, err
}

// reworded fits a cause to its source. A plan may hold the user's edits, and an error cannot.
func (r *resource) reworded(d whydiff.Difference) whydiff.Cause {
	switch isFromError := r.sketch != nil; {
	case isFromError && d.Cause == whydiff.NoneFound:
		return "the server stored another value"
	case isFromError:
		cause, _, _ := strings.Cut(string(d.Cause), ", or that you")
		return whydiff.Cause(cause)
	case d.EchoCures && !d.Cured && d.Cause != whydiff.RemoteOnly:
		return d.Cause + ", unless it is your edit"
	}
	return d.Cause
}

const aboutTaint = ` is tainted, so it is replaced whatever differs. If its create ended in
"Provider produced inconsistent result after apply", these differences are why, and whydiff reads that
error too. The typed wrapper prevents the error. Then "terraform untaint" keeps the machine.`

func (c command) remarks(resources []*resource) (remarks []string) {
	hasJSONAttribute := false
	for _, r := range resources {
		address := rulepath.Printable(r.input.Name)
		if r.Unknown != nil {
			remarks = append(remarks, "Not compared, since the provider will compute them for "+address+": "+rulepath.Printable(strings.Join(r.Unknown, ", ")))
		}
		if r.Tainted {
			remarks = append(remarks, address+aboutTaint)
		}
		hasJSONAttribute = hasJSONAttribute || slices.ContainsFunc(r.Differences, isJSONAttribute)
	}
	if resources[0].sketch != nil {
		remarks = append(remarks, "With the typed wrapper, a value that comes back changed is no error. A real change shows in the next plan.")
	}
	if c.Attribute == "" && hasJSONAttribute {
		remarks = append(remarks, "For rules that start inside a JSON attribute, even a sensitive one, add -attribute NAME.")
	}
	return remarks
}

func isJSONAttribute(d whydiff.Difference) bool {
	return (d.Cause == whydiff.JSONString || d.Cause == whydiff.SensitiveDocument) && strings.Count(d.Path, "/") == 1
}

var (
	signedLine = regexp.MustCompile(`(?m)^[~*!#] .*`)
	colours    = map[byte]color.Attribute{'~': color.FgGreen, '*': color.FgCyan, '!': color.FgYellow, '#': color.Bold}
)

func (c command) text(report whydiff.Report) string {
	format := report.String
	if c.Go {
		format = report.GoText
	}
	return signedLine.ReplaceAllStringFunc(format(), func(line string) string { return color.New(colours[line[0]]).Sprint(line) })
}
