package main

import (
	"bytes"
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
	doubts   doubts
	isBlank  bool
}

// anyKey gives a plan something to compare, without which a preset may not look at the answer.
var anyKey = computeattr.MustParse(`{"computekit": "1"}`)

func parseGuest(platformName string, data []byte) (g guest, err error) {
	source, err := platform.Named(platformName)
	if err != nil {
		return guest{}, err
	}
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
	if err := errors.Join(cpuErr, memoryErr); err != nil {
		return guest{}, err
	}
	if g.Effective, err = source.CPU.Effective(g.Set); err != nil {
		return guest{}, err
	}
	// A failed export or lookup leaves no text or null, where {} is deliberate.
	g.isBlank = doc.IsEmpty() && !bytes.ContainsRune(data, '{')
	g.doubts.addAbout(platformName, doc, g)
	return g, nil
}

// formatGuest writes a document that has this CPU and, unless it is 0, this memory.
func formatGuest(platformName string, spec cpu.Spec, memoryBytes int64) (string, error) {
	target, err := platform.Named(platformName)
	if err != nil {
		return "", err
	}
	doc, err := target.CPU.Codec.Encode(computeattr.Blob{}, spec)
	if err != nil {
		return "", err
	}
	if memoryBytes != 0 {
		if doc, err = target.EncodeMemory(doc, memoryBytes); err != nil {
			return "", fmt.Errorf("memory: %w", err)
		}
	}
	return target.Format(doc)
}
