package platform

import (
	"errors"
	"fmt"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
)

// Guest is what a whole document says about CPU and memory.
type Guest struct {
	// Set is what the document states, and Effective adds the platform's defaults.
	Set       cpu.Spec `json:"set"`
	Effective cpu.Spec `json:"effective"`
	// MemoryBytes is 0 if the document does not say.
	MemoryBytes int64 `json:"memory_bytes"`
	// Warnings are about Set, from [cpu.Platform.Validate].
	Warnings []cpu.Warning `json:"-"`
	// Doubts are likely mistakes in the document, such as another platform's key.
	Doubts []string `json:"-"`
}

var errNoGuests = errors.New("name a platform: each spells CPU and memory its own way")

// anyKey gives a plan something to compare, without which a preset may not look at the answer.
var anyKey = computeattr.MustParse(`{"computekit": "1"}`)

// ParseGuest reads and validates the CPU and memory in a guest's document.
func (p Platform) ParseGuest(data []byte) (Guest, error) {
	if p.guests == nil {
		return Guest{}, errNoGuests
	}
	// The preset knows an error's body or a wrapper, which would read as a guest that sets nothing.
	if doc, err := p.Parse(data); err == nil {
		if _, err := p.Rules.Plan(computeattr.Input{Previous: anyKey, Remote: doc}); err != nil {
			return Guest{}, err
		}
	}
	return p.guests.read(data, p.CPU)
}

// FormatGuest writes a document that has this CPU and, unless it is 0, this memory.
func (p Platform) FormatGuest(spec cpu.Spec, memoryBytes int64) (string, error) {
	if p.guests == nil {
		return "", errNoGuests
	}
	return p.guests.write(spec, memoryBytes)
}

// guestCodec hides the type of a platform's documents.
type guestCodec interface {
	read(data []byte, support cpu.Platform) (Guest, error)
	write(spec cpu.Spec, memoryBytes int64) (string, error)
}

// codec is the functions that every platform's package has.
type codec[Doc any] struct {
	parse        func([]byte) (Doc, error)
	format       func(Doc) (string, error)
	decodeCPU    func(Doc) (cpu.Spec, error)
	encodeCPU    func(Doc, cpu.Spec) (Doc, error)
	decodeMemory func(Doc) (int64, error)
	encodeMemory func(Doc, int64) (Doc, error)
	doubts       func(Doc, Guest) doubts
}

func (c codec[Doc]) read(data []byte, support cpu.Platform) (Guest, error) {
	doc, err := c.parse(data)
	if err != nil {
		return Guest{}, err
	}
	var g Guest
	if g.Set, err = c.decodeCPU(doc); err != nil {
		return Guest{}, err
	}
	var cpuErr, memoryErr error
	g.Warnings, cpuErr = support.Validate(g.Set)
	g.MemoryBytes, memoryErr = c.decodeMemory(doc)
	if err := errors.Join(cpuErr, memoryErr); err != nil {
		return Guest{}, err
	}
	if g.Effective, err = support.Effective(g.Set); err != nil {
		return Guest{}, err
	}
	g.Doubts = c.doubts(doc, g)
	return g, nil
}

func (c codec[Doc]) write(spec cpu.Spec, memoryBytes int64) (string, error) {
	var empty Doc
	doc, err := c.encodeCPU(empty, spec)
	if err != nil {
		return "", err
	}
	if memoryBytes != 0 {
		if doc, err = c.encodeMemory(doc, memoryBytes); err != nil {
			return "", fmt.Errorf("memory: %w", err)
		}
	}
	text, err := c.format(doc)
	return strings.TrimSuffix(text, "\n"), err
}
