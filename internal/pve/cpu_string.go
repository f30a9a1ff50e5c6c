package pve

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/properties"
	"github.com/computekit/computekit/internal/scalar"
)

// CPUString is the value of a config's cpu key. The zero value is no key.
type CPUString struct {
	Type  string
	Flags map[string]bool   // true for +flag
	Other []properties.Part // hidden, phys-bits and whatever else is not modelled
}

// ReadCPUString reads the cpu string at a path of a document.
func ReadCPUString(doc computeattr.Blob, path string) (CPUString, error) {
	text, err := scalar.Text(doc, path)
	if err != nil || text == "" {
		return CPUString{}, err
	}
	parsed, err := parseCPUString(text)
	if err != nil {
		return CPUString{}, &computeattr.Error{Path: path, Err: err}
	}
	return parsed, nil
}

func parseCPUString(text string) (CPUString, error) {
	parts, err := properties.Parse(text, "cputype")
	if err != nil {
		if strings.Contains(text, ",+") || strings.Contains(text, ",-") {
			return CPUString{}, fmt.Errorf("flags are separated by a semicolon; after a comma a flag is a second bare value: %w", err)
		}
		return CPUString{}, err
	}
	var parsed CPUString
	for _, part := range parts {
		switch {
		case part.Value == "":
			return CPUString{}, fmt.Errorf("%s has an empty value", part.Key)
		case part.Key == "cputype":
			parsed.Type = strings.TrimSpace(part.Value)
		case part.Key == "flags":
			if parsed.Flags, err = parseFlags(part.Value); err != nil {
				return CPUString{}, err
			}
		case part.Key == "reported-model":
			return CPUString{}, errors.New("reported-model belongs in a custom model's definition, not on a VM")
		default:
			parsed.Other = append(parsed.Other, part)
		}
	}
	if parsed.Type == "" {
		return CPUString{}, errors.New("cputype is required: flags and other options need a model")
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
func (s CPUString) Format() (string, error) {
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
