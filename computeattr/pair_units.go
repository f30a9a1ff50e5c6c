package computeattr

import (
	"math/big"
	"slices"
	"strings"
	"unicode"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/computeattr/quantity"
)

var unitFrom = named("unit_from")

// findUnits notes the members that hold the unit of a sibling on any side.
func (c *childPairs) findUnits() {
	for _, object := range [...]node{c.config.In, c.previous.In, c.remote.In} {
		for _, member := range object.Children() {
			if unit := c.at.child(member.Key()).UnitFrom; unit != "" && isScalar(member) && !c.isUnit(unit) {
				c.units = append(c.units, unit)
			}
		}
	}
}

func (c *childPairs) isUnit(name string) bool {
	return slices.ContainsFunc(c.units, func(unit string) bool { return unit == name || c.at.FoldKeys && strings.EqualFold(unit, name) })
}

// viewAmount joins each side's amount with its unit, as in "2 GiB".
func (c *childPairs) viewAmount(m *member) {
	m.previous, m.config, m.remote = c.joined(m.at, &c.previous, m.previous), c.joined(m.at, &c.config, m.config), c.joined(m.at, &c.remote, m.remote)
	m.applied, m.echo = c.joined(m.at, &c.applied, m.applied), c.joined(m.at, &c.echo, m.echo)
}

func (c *childPairs) joined(at *scope, in *side, amount node) node {
	unit := c.at.member(in.In, at.UnitFrom)
	if !isScalar(amount) || !unit.IsSet() || amount.Text() == "" || unit.Text() == "" {
		return amount
	}
	if at.Quantity == quantity.Kubernetes && unicode.IsLetter(rune(unit.Text()[0])) {
		return jsontree.FromString(at.trim(amount.Text()) + unit.Text())
	}
	return jsontree.FromString(at.trim(amount.Text()) + " " + unit.Text())
}

// carryUnits respells the edits that give into an amount of from. They write the
// number alone, and the unit goes with it; so must any amount that shares the unit.
func (c *childPairs) carryUnits(into, from *side) {
	for _, unit := range c.units {
		var carried, removed *edit
		edited := map[node]bool{}
		for _, e := range c.edits {
			if at := c.child(e.Key); at.UnitFrom != unit {
				continue
			} else if edited[e.Target] = true; e.Remove {
				removed = e
			} else if number := c.at.member(from.In, e.Key); isScalar(number) {
				*e = edit{Target: e.Target, Key: e.Key, Value: number, Quiet: e.Quiet}
				carried = e
			}
		}
		old, next := c.at.member(into.In, unit), setOrAbsent(c.at.member(from.In, unit))
		respells := carried != nil && !jsontree.Equal(setOrAbsent(old), next)
		for _, other := range into.In.Children() {
			if at := c.child(other.Key()); at.UnitFrom == unit && isScalar(other) && !edited[other] {
				if removed = nil; respells {
					c.addEdit(&edit{Value: at.inUnit(c.joined(at, into, other), next, other), Quiet: carried.Quiet}, other, other.Key())
				}
			}
		}
		if respells {
			c.addEdit(&edit{Value: next, Remove: !next.Exists(), Quiet: carried.Quiet}, old, unit)
		} else if carried == nil && removed != nil && old.Exists() {
			c.addEdit(&edit{Remove: true, Quiet: removed.Quiet}, old, unit)
		}
	}
}

// inUnit returns an amount as a bare count of a unit, in the JSON type of like.
// If either does not parse, it returns like.
func (s *scope) inUnit(amount, unit, like node) node {
	value, ok := s.amountOf(amount)
	one, err := s.Quantity.ParseIn("1"+unit.Text(), s.Unit)
	if !ok || err != nil {
		return like
	}
	count, _ := new(big.Rat).SetString(value.String())
	scale, _ := new(big.Rat).SetString(one.String())
	decimals, _ := count.Quo(count, scale).FloatPrec()
	if like.Kind() == jsontree.String {
		return jsontree.FromString(count.FloatString(decimals))
	}
	return jsontree.FromCompact(count.FloatString(decimals))
}

// keepUnits is carryUnits for a projection, which stays in Config's unit if the
// amounts are whole there. Drift is then one value and not two.
func (c *childPairs) keepUnits() {
	respelt := make([]node, len(c.edits))
	for i, e := range c.edits {
		if at := c.child(e.Key); at.UnitFrom != "" && !e.Remove {
			respelt[i] = at.inUnit(e.Value, c.at.member(c.config.In, at.UnitFrom), e.Target)
			if respelt[i] == e.Target || strings.Contains(respelt[i].Text(), ".") {
				c.carryUnits(&c.config, &c.remote)
				return
			}
		}
	}
	for i, e := range c.edits {
		if respelt[i].Exists() {
			e.Value = respelt[i]
		}
	}
	c.carryUnits(&c.config, &side{})
}
