package opennebulaattr

import (
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/platform/preset"
)

// switches are the booleans, of which the server takes all but YES for off. A
// star stands for any item of a list.
const switches = `SUBMIT_ON_HOLD OS/FIRMWARE_SECURE GRAPHICS/RANDOM_PASSWD VIDEO/IOMMU VIDEO/ATS RAW/VALIDATE
	FEATURES/ACPI FEATURES/PAE FEATURES/APIC FEATURES/LOCALTIME FEATURES/HYPERV FEATURES/GUEST_AGENT FEATURES/RAS FEATURES/MIGRATE_COMPRESSED
	CONTEXT/NETWORK CONTEXT/TOKEN CONTEXT/REPORT_READY BACKUP_CONFIG/BACKUP_VOLATILE BACKUP_CONFIG/INTERACTIVE
	DISK/*/READONLY DISK/*/PERSISTENT DISK/*/SHAREABLE NIC/*/FILTER_IP_SPOOFING NIC/*/FILTER_MAC_SPOOFING NIC_ALIAS/*/EXTERNAL`

var switchNames = strings.Fields(strings.ReplaceAll(switches, "/*", ""))

// spell rewrites what the user wrote so that the server reads what was meant, or refuses it.
func (a *attribute) spell(in computeattr.Input) error {
	a.text = spellSwitch(a.name, a.text)
	for i, key := range a.keys {
		a.keys[i].text = spellSwitch(a.name+"/"+key.name, key.text)
		if a.name != "CONTEXT" {
			continue
		}
		if err := checkContextText(key.name, key.text, in); err != nil {
			return &computeattr.Error{Path: "/CONTEXT/" + key.name, Err: err}
		}
	}
	return nil
}

func spellSwitch(path, text string) string {
	on, isBool := preset.Bool(strings.TrimSpace(text))
	if isBool && slices.Contains(switchNames, path) && !strings.EqualFold(text, yesOrNo(on)) {
		return yesOrNo(on)
	}
	return text
}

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

// textOf spells a JSON scalar as OpenNebula reads it.
func textOf(value computeattr.Value) string {
	switch value.Kind() {
	case computeattr.Bool:
		return yesOrNo(value.Text() == "true")
	case computeattr.Number: // the server does not take 2.0 or 2e3 for a whole number
		if amount, err := quantity.Binary.Parse(value.Text()); err == nil {
			return amount.String()
		}
	}
	return value.Text()
}

// storable returns the text of a value that a template can hold.
func storable(value computeattr.Value) (string, error) {
	if value.Kind() == computeattr.Object || value.Kind() == computeattr.Array {
		return "", errNested
	}
	return textOf(value), checkStorable(textOf(value))
}

// checkStorable refuses what would not survive the CDATA section in which the
// server keeps every value.
func checkStorable(text string) error {
	switch {
	case strings.Contains(text, "]]>"):
		return errors.New("OpenNebula cannot store a value that holds ]]>; encode it, as in START_SCRIPT_BASE64")
	case strings.Contains(text, "\r"):
		return errors.New("OpenNebula cannot store a carriage return; end lines with a newline alone")
	case strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' || r == 0xfffe || r == 0xffff }):
		return errors.New("OpenNebula cannot store a control character")
	}
	return nil
}

// isDigits reports whether the server reads a value as a whole number above 0.
func isDigits(value computeattr.Value) bool {
	n, err := strconv.ParseInt(textOf(value), 10, 32)
	return err == nil && n > 0
}

var errShare = errors.New("must be a number above 0: the host CPUs to reserve")

func isShare(value computeattr.Value) bool {
	share, err := strconv.ParseFloat(value.Text(), 64)
	return err == nil && share > 0 && share <= math.MaxFloat32 && !strings.ContainsAny(value.Text(), "xX_")
}
