package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/platform"
)

// guest is what a whole document says about CPU and memory.
type guest struct {
	// Set is what the document states, and Effective adds the platform's defaults.
	Set       cpu.Spec `json:"set"`
	Effective cpu.Spec `json:"effective"`
	// MemoryBytes is 0 if the document does not say.
	MemoryBytes int64 `json:"memory_bytes"`

	warnings []cpu.Warning
	doubts   []string
	isBlank  bool
}

// anyKey gives a plan something to compare, without which a preset may not look at the answer.
var anyKey = computeattr.MustParse(`{"computekit": "1"}`)

func parseGuest(source platform.Platform, data []byte) (g guest, err error) {
	doc, err := source.Parse(data)
	if err != nil {
		return guest{}, err
	}
	// The preset knows an error's body or a wrapper, which would read as a guest that sets nothing.
	if _, err := source.Rules.Plan(computeattr.Input{Previous: anyKey, Remote: doc}); err != nil {
		return guest{}, err
	}
	if g.Set, err = source.CPU.Codec.Decode(doc); err != nil {
		return guest{}, err
	}
	var cpuErr, memoryErr error
	g.warnings, cpuErr = source.CPU.Validate(g.Set)
	g.MemoryBytes, memoryErr = source.DecodeMemory(doc)
	g.Effective, err = source.CPU.Effective(g.Set)
	if err = cmp.Or(errors.Join(cpuErr, memoryErr), err); err != nil {
		return guest{}, err
	}
	// A failed export or lookup leaves no text or null, where {} is deliberate.
	g.isBlank = doc.IsEmpty() && !bytes.ContainsRune(data, '{')
	g.doubts = doubtsAbout(source.CPU.Name, doc, g)
	return g, nil
}

// convert writes what the source sets in the target's form, and then reads that
// back to see where the two platforms' defaults differ.
func convert(source guest, target platform.Platform) (string, []cpu.Warning, error) {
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
		message := fmt.Sprintf("it is unset, which meant %s and now means %s", *from, *to)
		result.warnings = append(result.warnings, cpu.Warning{Field: cpu.FieldModel, Message: message})
	}
	return text, result.warnings, nil
}

// carry writes a document that has this CPU and, unless it is 0, this memory, and reads it back.
func carry(spec cpu.Spec, memoryBytes int64, target platform.Platform) (text string, result guest, err error) {
	doc, err := target.CPU.Codec.Encode(computeattr.Blob{}, spec)
	if err == nil && memoryBytes != 0 {
		if doc, err = target.EncodeMemory(doc, memoryBytes); err != nil {
			err = fmt.Errorf("memory: %w", err)
		}
	}
	if err == nil {
		text, err = target.Format(doc)
	}
	if err == nil {
		result, err = parseGuest(target, []byte(text))
	}
	return text, result, err
}

// differs reports whether a count that the source knows came out as another.
func differs(from, to *int) bool { return from != nil && *from != *cmp.Or(to, new(1)) }
