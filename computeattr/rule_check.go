package computeattr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/computekit/computekit/internal/properties"
)

// exclusiveFields are pairs that contradict each other in one rule.
var exclusiveFields = []fields{
	named("atomic", "keyed_by"), named("atomic", "indexed"), named("atomic", "unordered"),
	named("unordered", "keyed_by"), named("unordered", "indexed"), named("unordered", "ordered"),
	named("ranked", "keyed_by"), named("embedded", "quantity"), named("read_from", "unit_from"),
}

func (r *Rule) check(set fields) error {
	if set == 0 && len(r.Off) == 0 {
		return errors.New(`it sets nothing: false is the same as unset in Go, so switch a field off by naming it in Off`)
	}
	for _, name := range r.Off {
		if named(name)&settings == 0 {
			return fmt.Errorf("off names the unknown field %q", name)
		}
		if named(name)&set != 0 {
			return fmt.Errorf("%s is both set and switched off", name)
		}
	}
	for _, pair := range exclusiveFields {
		if set&pair == pair {
			return fmt.Errorf("%s exclude each other", strings.Join(pair.names(), " and "))
		}
	}
	if misplaced := set &^ inherited &^ atRoot; r.Path == "" && misplaced != 0 {
		return fmt.Errorf("%s cannot apply to the whole document: give a path, or /** for every value", misplaced.names()[0])
	}
	if r.Prepare != nil && r.Path != "" {
		return errors.New(`the function Prepare is for the whole document, whose path is ""`)
	}
	for _, effect := range append([]Effect{r.Effect}, r.Forbid...) {
		if !slices.Contains([]Effect{Live, PowerCycle, Refused, Replace}, effect) {
			return fmt.Errorf("unknown effect %q: use %s, %s or %s", effect, PowerCycle, Refused, Replace)
		}
	}
	if r.KeyedBy != nil && (!areDistinct(r.KeyedBy, 1) || slices.Contains(r.KeyedBy, "")) {
		return errors.New("keyed_by needs the names of one or more members, each once")
	}
	if r.OneOf != nil && !areDistinct(r.OneOf, 2) {
		return errors.New("one_of needs the names of two or more members, each once")
	}
	return errors.Join(r.checkQuantity(), r.checkEmbedded(), checkLiteral("default", r.Default), checkLiteral("reset", r.Reset))
}

func areDistinct(names []string, atLeast int) bool {
	return len(slices.Compact(slices.Sorted(slices.Values(names)))) >= max(atLeast, len(names))
}

func (r *Rule) checkQuantity() error {
	switch {
	case r.Quantity == "" && (r.Unit != "" || r.UnitFrom != "" || r.RoundUp != 0):
		return errors.New("unit, unit_from and round_up need quantity")
	case r.RoundUp < 0:
		return errors.New("round_up must be positive")
	case r.Quantity != "":
		if _, err := r.Quantity.ParseIn("1", r.Unit); err != nil {
			return fmt.Errorf("quantity or unit: %w", err)
		}
	}
	return nil
}

func (r *Rule) checkEmbedded() error {
	switch {
	case r.Embedded != "" && r.Embedded != JSON && r.Embedded != Properties && r.Embedded != List:
		return fmt.Errorf("unknown embedded format %q: use %s, %s or %s", r.Embedded, JSON, Properties, List)
	case r.Embedded != "" && strings.HasSuffix(r.Path, "/**"):
		return errors.New("embedded cannot apply to /**, which would decode each part again")
	case r.Embedded == "" && (r.Expand != nil || r.Collapse != nil):
		return errors.New("the functions Expand and Collapse need embedded")
	case r.DefaultKey != "" && r.Embedded != Properties:
		return fmt.Errorf("default_key needs embedded %q", Properties)
	case r.DefaultKey != "":
		if _, err := properties.Format([]properties.Part{{Key: r.DefaultKey}}); err != nil {
			return fmt.Errorf("default_key: %w", err)
		}
	}
	return nil
}

func checkLiteral(name string, literal []byte) error {
	if literal == nil {
		return nil
	}
	value, fault := parseValue(literal)
	if fault != nil {
		return fmt.Errorf("%s must be JSON, so a string needs its quotes: %w", name, fault.Err)
	}
	if !value.IsSet() {
		return fmt.Errorf("%s cannot be null, which means not set", name)
	}
	return nil
}
