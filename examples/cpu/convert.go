package main

import (
	"cmp"
	"fmt"

	"github.com/computekit/computekit/cpu"
)

// convert writes what the source sets in the target's form, and then reads that
// back to see where the two platforms' defaults differ.
func convert(source guest, target string) (string, []cpu.Warning, error) {
	text, result, err := carry(source.Set, source.MemoryBytes, target)
	if err != nil {
		return "", nil, err
	}
	// Four vCPUs are four sockets on vSphere and four cores on Proxmox, and
	// licences count sockets.
	if from, to := source.Effective, result.Effective; differs(from.Sockets, to.Sockets) || differs(from.Cores, to.Cores) {
		spec := source.Set
		spec.Sockets, spec.Cores = from.Sockets, from.Cores
		if text, result, err = carry(spec, source.MemoryBytes, target); err != nil {
			return "", nil, err
		}
	}
	// A default model is not the user's choice, so it is not written.
	if from, to := source.Effective.Model, cmp.Or(result.Effective.Model, new("the server's choice")); from != nil && *from != *to {
		result.warnings = append(result.warnings, cpu.Warning{
			Field:   cpu.FieldModel,
			Message: fmt.Sprintf("it is unset, which meant %s and now means %s", *from, *to),
		})
	}
	return text, result.warnings, nil
}

func carry(spec cpu.Spec, memoryBytes int64, target string) (text string, result guest, err error) {
	if text, err = formatGuest(target, spec, memoryBytes); err == nil {
		result, err = parseGuest(target, []byte(text))
	}
	return text, result, err
}

// differs reports whether a count that the source knows came out as another.
func differs(from, to *int) bool { return from != nil && *from != *cmp.Or(to, new(1)) }
