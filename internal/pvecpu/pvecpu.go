// Package pvecpu reads and writes the cpu key of a Proxmox guest.
package pvecpu

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/computekit/computekit/internal/properties"
)

// String is the value of a config's cpu key. The zero value is no key.
type String struct {
	Type  string
	Flags map[string]bool   // true for +flag
	Other []properties.Part // hidden, phys-bits and whatever else is not modelled
}

// IsModelName reports whether a name would stay one word in the key.
var IsModelName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]*$`).MatchString

// Parse reads the text of a cpu key.
func Parse(text string) (String, error) {
	parts, err := properties.Parse(text, "cputype")
	if err != nil {
		if strings.Contains(text, ",+") || strings.Contains(text, ",-") {
			return String{}, fmt.Errorf("flags are separated by a semicolon; after a comma a flag is a second bare value: %w", err)
		}
		return String{}, err
	}
	var parsed String
	for _, part := range parts {
		switch {
		case part.Value == "":
			return String{}, fmt.Errorf("%s has an empty value", part.Key)
		case part.Key == "cputype":
			parsed.Type = strings.TrimSpace(part.Value)
		case part.Key == "flags":
			if parsed.Flags, err = parseFlags(part.Value); err != nil {
				return String{}, err
			}
		case part.Key == "reported-model":
			return String{}, errors.New("reported-model belongs in a custom model's definition, not on a VM")
		default:
			parsed.Other = append(parsed.Other, part)
		}
	}
	if parsed.Type == "" {
		return String{}, errors.New("cputype is required: flags and other options need a model")
	}
	return parsed, nil
}

func parseFlags(text string) (map[string]bool, error) {
	flags := map[string]bool{}
	for flag := range strings.SplitSeq(strings.TrimSpace(text), ";") {
		if !strings.HasPrefix(flag, "+") && !strings.HasPrefix(flag, "-") {
			return nil, fmt.Errorf("the flag %q needs a + or - before it", flag)
		}
		flags[flag[1:]] = flag[0] == '+' // as on the server, the last of a repeated flag wins
	}
	return flags, nil
}

// Format returns the text as Proxmox's own printer has it: the bare type first.
func (s String) Format() (string, error) {
	parts := []properties.Part{{Key: "cputype", Value: s.Type, Bare: true}}
	if len(s.Flags) > 0 {
		var flags []string
		for _, name := range slices.Sorted(maps.Keys(s.Flags)) {
			sign := "-"
			if s.Flags[name] {
				sign = "+"
			}
			flags = append(flags, sign+name)
		}
		parts = append(parts, properties.Part{Key: "flags", Value: strings.Join(flags, ";")})
	}
	return properties.Format(append(parts, s.Other...))
}
