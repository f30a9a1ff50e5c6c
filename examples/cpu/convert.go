package main

import (
	"cmp"
	"fmt"

	"github.com/computekit/computekit/cpu"
)

// convert writes what the source sets in the target's form, and then reads that
// back to see where the two platforms' defaults differ.
func convert(source guest, target platform) (string, []cpu.Warning, error) {
	text, result, warnings, err := carry(source.Set, source.MemoryBytes, target)
	if err != nil {
		return "", nil, err
	}
	// Four vCPUs are four sockets on vSphere and four cores on Proxmox, and
	// licences count sockets.
	if from, to := source.Effective, result.Effective; differs(from.Sockets, to.Sockets) || differs(from.Cores, to.Cores) {
		spec := source.Set
		spec.Sockets, spec.Cores = from.Sockets, from.Cores
		if text, result, warnings, err = carry(spec, source.MemoryBytes, target); err != nil {
			return "", nil, err
		}
	}
	// A default model is not the user's choice, so it is not written.
	if from, to := source.Effective.Model, cmp.Or(result.Effective.Model, new("the server's choice")); from != nil && *from != *to {
		warnings = append(warnings, cpu.Warning{
			Field:   cpu.FieldModel,
			Message: fmt.Sprintf("it is unset, which meant %s and now means %s", *from, *to),
		})
	}
	return text, warnings, nil
}

func carry(spec cpu.Spec, memoryBytes int64, target platform) (text string, result guest, warnings []cpu.Warning, err error) {
	if text, err = target.write(spec, memoryBytes); err == nil {
		result, warnings, err = target.read([]byte(text))
	}
	return text, result, warnings, err
}

// differs reports whether a count that the source knows came out as another.
func differs(from, to *int) bool { return from != nil && *from != *cmp.Or(to, new(1)) }
