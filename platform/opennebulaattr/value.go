package opennebulaattr

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/preset"
)

// textOf spells a JSON scalar as OpenNebula reads it.
func textOf(value computeattr.Value) string {
	switch value.Kind() {
	case computeattr.Bool:
		return yesOrNo(value.Text() == "true")
	case computeattr.Number: // The server does not take 2.0 or 2e3 for a whole number.
		if amount, err := quantity.Binary.Parse(value.Text()); err == nil {
			return amount.String()
		}
	}
	return value.Text()
}

// trimmed returns a value as the server stores it.
func trimmed(value computeattr.Value) string { return strings.TrimSpace(textOf(value)) }

func isOn(value computeattr.Value) bool {
	on, _ := preset.Bool(trimmed(value))
	return on
}

func yesOrNo(on bool) string {
	if on {
		return "YES"
	}
	return "NO"
}

// storable returns the text of a value that a template can hold.
func storable(value computeattr.Value) (string, error) {
	if preset.IsContainer(value) {
		return "", errNested
	}
	return textOf(value), checkStorable(textOf(value))
}

// checkStorable refuses what would not survive the CDATA section in which the server keeps every value.
func checkStorable(text string) error {
	isControl := func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' || r == 0xfffe || r == 0xffff }
	switch {
	case strings.Contains(text, "]]>"):
		return errors.New("OpenNebula cannot store a value that holds ]]>; encode it, as in START_SCRIPT_BASE64")
	case strings.ContainsFunc(text, isControl):
		return errors.New("OpenNebula cannot store a carriage return or other control character; end lines with a newline alone")
	}
	return nil
}

// countOf returns the whole number above 0 that the server reads in a value, or else 0.
func countOf(value computeattr.Value) int {
	if count, err := strconv.ParseInt(textOf(value), 10, 32); err == nil && count > 0 {
		return int(count)
	}
	return 0
}

var errShare = errors.New("must be a number above 0: the host CPUs to reserve")

// shareOf returns the number that the server reads in a value of CPU, or else 0.
func shareOf(value computeattr.Value) float64 {
	share, err := strconv.ParseFloat(value.Text(), 64)
	if err == nil && share > 0 && share <= math.MaxFloat32 && !strings.ContainsAny(value.Text(), "xX_") {
		return share
	}
	return 0
}
