package wrapper

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/terraform/typedattr/internal/tree"
)

// What the rules mean is left to the planner of package computeattr. This file
// turns the places into its documents, and its changes back into places.

// tagMember is the same for one list item in all documents. No attribute can have this name.
const tagMember = "#"

// ruling is what the planner has found at a place, or above it.
type ruling struct {
	isChanged bool
	isDrift   bool          // It differs, and keep_drift leaves it alone.
	inside    evidence.Kind // the worst among the changes inside an embedded string
}

// document is one side of the places, as the planner takes it.
type document struct {
	computeattr.Blob
	places map[string]*place // by pointer
}

// document returns what side gives for each place. Where that is nil, nothing beneath is asked for.
func (s *comparison) document(side func(*place) *tree.Value, order func(*place) []*place) document {
	places := map[string]*place{}
	var write func(p *place, pointer string) *tree.Value
	write = func(p *place, pointer string) *tree.Value {
		v := side(p)
		isUnknown := p.isOneValue() && p.planned.HasUnknown() || p.config.Is(tree.Unknown)
		if v.Is(tree.Null) || p.shape.Output || isUnknown {
			return nil
		}
		if places[pointer] = p; p.isOneValue() {
			return v
		}
		written := 0
		return p.rebuild(order(p), func(child *place) *tree.Value {
			if !child.isItem() {
				return write(child, pointer+computeattr.Pointer(child.name))
			}
			item := write(child, pointer+"/"+strconv.Itoa(written))
			if item != nil {
				item.Members[tagMember] = &tree.Value{Kind: tree.String, Text: fmt.Sprint(child.plannedAt, child.priorAt, child.readAt)}
				written++
			}
			return item
		})
	}
	blob, err := computeattr.Parse(tree.JSON(cmp.Or(write(s.root, ""), &tree.Value{Kind: tree.Object})))
	s.rulesErr = cmp.Or(s.rulesErr, err)
	return document{blob, places}
}

func (p *place) inPlannedOrder() []*place { return p.children }

// isOneValue reports whether the planner gets the value as it is.
func (p *place) isOneValue() bool {
	return p.isLeaf || p.shape.Kind == tree.List && !isListOfObjects(p.shape)
}

// placeOf returns the deepest place on the way to a pointer.
func (d document) placeOf(pointer string) *place {
	for d.places[pointer] == nil && pointer != "" {
		pointer = pointer[:strings.LastIndexByte(pointer, '/')]
	}
	return d.places[pointer]
}

// finding is a change that the planner has found, and where.
type finding struct {
	*place
	change computeattr.Change
}

// plan runs the planner. It leaves the rulings in the places, and returns the changes and the merged document.
func (s *comparison) plan(config, previous, remote document, lastApplied computeattr.Blob) (findings []finding, merged computeattr.Blob) {
	planner, rulesErr := s.planner()
	plan, err := planner.Plan(computeattr.Input{Config: config.Blob, Previous: previous.Blob, Remote: remote.Blob, Applied: lastApplied})
	s.rulesErr = cmp.Or(s.rulesErr, rulesErr, err)
	s.root.each(func(p *place) bool { p.ruling = ruling{}; return true })
	changes := plan.Changes()
	for i, change := range append(changes, plan.Drift()...) {
		p, isDrift := config.placeOf(change.Path), i >= len(changes)
		if change.Op == computeattr.OpRemove {
			p = previous.placeOf(change.Path)
		}
		for _, member := range append([]*place{p}, p.amount...) {
			member.each(func(part *place) bool {
				part.isChanged, part.isDrift = part.isChanged || !isDrift, part.isDrift || isDrift
				return true
			})
		}
		if !isDrift {
			findings = append(findings, finding{p, change})
		}
	}
	return findings, plan.Merged()
}

// wanted returns the planned value, if it is the user's or a default of the provider's.
func (p *place) wanted() *tree.Value {
	if p.parent != nil && (p.isUnset() || p.config != nil && p.isLeftToProvider()) {
		return nil
	}
	return p.planned
}

// askRules has the planner compare the planned side with the read, once for the whole
// resource. It reports false if that fails.
func (s *comparison) askRules() bool {
	if s.hasAskedRules {
		return s.rulesErr == nil
	}
	s.hasAskedRules = true
	config := s.document((*place).wanted, (*place).inPlannedOrder)
	// A plan would remove what only the read has, so that counts as set before.
	previous := s.document(func(p *place) *tree.Value {
		isAdded := p.wanted() == nil && !p.read.IsBlank() && !p.isKept
		mayHaveAddedParts := p.rule.Embedded != "" && !p.isShared() && !p.rule.WriteOnly
		if isAdded || mayHaveAddedParts {
			return p.read
		}
		return p.wanted()
	}, (*place).inPlannedOrder)
	remote := s.document(func(p *place) *tree.Value {
		if p.isNull(p.read) && p.isNull(p.planned) {
			return p.wanted()
		} else if p.isNull(p.read) && !p.read.Is(tree.Bool) {
			return nil
		}
		return p.read
	}, (*place).inPlannedOrder)
	findings, _ := s.plan(config, previous, remote, config.Blob)
	for _, f := range findings {
		if f.change.Sensitive {
			f.inside = max(f.inside, evidence.Other) // The change does not have its values.
		} else if f.change.Op != computeattr.OpRemove {
			f.inside = max(f.inside, evidence.Find(f.change.New.Text(), f.change.Old.Text()))
		}
	}
	return s.rulesErr == nil
}

func (p *place) isRuledToDiffer() bool { return p.isChanged || p.isDrift }

// isEquivalent reports whether the rules take the read for the planned value.
func (p *place) isEquivalent() bool {
	// Such an object is set by being there, and the planner sees nothing in it.
	isEmptyObject := p.shape.Fields != nil && cmp.Or(p.planned, p.read).IsBlank()
	return p.hasRules && !isEmptyObject && p.askRules() && !p.some((*place).isRuledToDiffer)
}

// isKeptDrift reports whether the read differs, and keep_drift leaves it alone.
func (p *place) isKeptDrift() bool { return p.leavesAlone && p.askRules() && p.isDrift && !p.isChanged }

// isWriteOnly reports whether the rules say that no read counts for this value.
func (p *place) isWriteOnly() bool {
	isExempt := func(part *place) bool { return part.rule.WriteOnly || part.rule.Ignore }
	isRead := func(part *place) bool {
		return part.isLeaf && !part.planned.IsBlank() && !part.isLeftToProvider() && !isExempt(part)
	}
	return isExempt(p) || p.read == nil && p.some(isExempt) && !p.some(isRead)
}

// isLeftAlone reports whether the rules leave a value to others for as long as the user does not set it.
func (p *place) isLeftAlone() bool { return p.isShared() || p.isOthersItem() }

func (p *place) isShared() bool {
	// Without a key, an item that others add to the user's list cannot be told from the user's own.
	mayBeUsers := p.isListItem() && !p.parent.planned.IsBlank() && !p.parent.prior.IsBlank() && !p.isKept
	isInAtomic := p.parent.isWithin(func(above *place) bool { return above.rule.Atomic })
	return (p.rule.Shared || p.rule.Forget || p.rule.Ignore) && !mayBeUsers && !p.isRepeat && !isInAtomic
}

// isOthersItem reports whether p is an item of a keyed list whose key the user does not have.
func (p *place) isOthersItem() bool {
	return p.isKeyedItem() && p.planned == nil && p.prior == nil && !p.isRepeat && !p.isOwned()
}

// isGivenUp reports whether a value that the plan removes only leaves the state.
func (p *place) isGivenUp() bool {
	mayBeOthers := p.Origin == imported && (p.isKeyedItem() || p.isShared())
	return p.rule.Forget || p.rule.Ignore || mayBeOthers
}
