package main

import (
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/whydiff"
)

func wantsColour(isTerminal bool) bool {
	return isTerminal && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}

var (
	curedLine   = regexp.MustCompile(`(?m)^~ .*`)
	uncuredLine = regexp.MustCompile(`(?m)^! .*`)
	headingLine = regexp.MustCompile(`(?m)^# .*`)
)

func (c command) paint(text string, lines *regexp.Regexp, style string) string {
	if !c.colour {
		return text
	}
	return lines.ReplaceAllString(text, "\x1b["+style+"m$0\x1b[0m")
}

func (c command) text(report whydiff.Report) string {
	const green, yellow = "32", "33"
	format := report.String
	if c.asGo {
		format = report.GoText
	}
	return c.paint(c.paint(format(), curedLine, green), uncuredLine, yellow) + "\n"
}

func (c command) planText(resources map[string]resource) string {
	const bold = "1"
	var sections []string
	for _, address := range slices.Sorted(maps.Keys(resources)) {
		r := resources[address]
		text := c.paint("# "+escaped(address), headingLine, bold) + "\n" + c.text(r.Report)
		if r.Unknown != nil {
			text += "\nNot compared, since the provider will compute them: " + escaped(strings.Join(r.Unknown, ", ")) + "\n"
		}
		if c.attribute == "" && slices.ContainsFunc(r.Differences, isJSONAttribute) {
			text += "\nFor rules that start inside a JSON attribute, even a sensitive one, add -attribute NAME.\n"
		}
		sections = append(sections, text)
	}
	if sections == nil {
		return "No differences: the plan updates or replaces no resource.\n"
	}
	return strings.Join(sections, "\n")
}

func isJSONAttribute(d whydiff.Difference) bool {
	return (d.Cause == whydiff.JSONString || d.Cause == whydiff.SensitiveDocument) && strings.Count(d.Path, "/") == 1
}

// escaped keeps a plan's text from steering a terminal.
func escaped(text string) string {
	if strconv.CanBackquote(text) {
		return text
	}
	return strconv.Quote(text)
}

func toJSON[T whydiff.Report | map[string]resource](result T) (string, error) {
	data, err := json.Marshal(result)
	return string(data) + "\n", err
}
