package computeattr

import (
	"cmp"
	"math/big"
	"slices"
	"strings"
	"unicode"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/internal/decimal"
	"github.com/computekit/computekit/internal/evidence"
)

// findUnits notes the members that hold the unit of a sibling on any side.
func (c *childPairs) findUnits() {
	for _, object := range [...]node{c.config.In, c.previous.In, c.remote.In} {
		for _, member := range object.Children() {
			if isScalar(member) {
				c.addUnit(c.at.child(member.Key()).UnitFrom)
			}
		}
	}
}

func (c *childPairs) addUnit(name string) {
	if name != "" && !c.isUnit(name) {
		c.units = append(c.units, name)
	}
}

func (c *childPairs) isUnit(name string) bool {
	return slices.ContainsFunc(c.units, func(unit string) bool { return c.at.isSameKey(unit, name) })
}

// viewAmount joins each side's amount with its unit, as in "2 GiB".
func (c *childPairs) viewAmount(m *member) {
	for d, amount := range [documents]*node{&m.previous, &m.config, &m.remote, &m.applied, &m.echo} {
		*amount = c.joined(m.scope, c.sides()[d], *amount)
	}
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
			if c.child(e.Key).UnitFrom != unit {
				continue
			}
			edited[e.Target] = true
			if e.Remove {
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
				removed = nil
				if respells {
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

// An amount and its unit are one value. If the server has answered "128 MiB" with
// "131072 KiB", then sending the user's new number beside the server's unit would
// be a disaster. So where the echo shows this, the pair gets a unit_from rule.

func (c *childPairs) child(name string) *scope {
	if guessed := c.amounts[name]; guessed != nil {
		return guessed
	}
	return c.at.child(name)
}

// versions are a member's text as the last apply sent it, as the server stored it, and as the user wants it now.
type versions struct{ key, sent, stored, wanted string }

func (c *childPairs) versionsOf(sent node) versions {
	key := sent.Key()
	return versions{key, sent.Text(), c.echo.Child(key).Text(), cmp.Or(setOrAbsent(c.config.Child(key)), sent).Text()}
}

// guessAmounts finds the amounts whose unit the server has rewritten.
func (c *childPairs) guessAmounts() {
	for _, member := range c.applied.In.Children() {
		amountName, holdsUnit := evidence.UnitHolder(member.Key())
		if holdsUnit && member.Kind() == jsontree.String && !c.isUnit(member.Key()) && c.echo.Child(member.Key()).IsSet() {
			c.guessAmountsIn(c.versionsOf(member), amountName)
		}
	}
}

func (c *childPairs) guessAmountsIn(unit versions, amountName string) {
	if unit.sent == unit.stored && unit.wanted == unit.stored {
		return
	}
	// If the unit changed and no number did, then whichever number it is for has changed its meaning.
	isRescaled := !evidence.Find("1"+unit.sent, "1"+unit.stored).IsBeyondDoubt()
	var amounts []versions
	for _, member := range c.applied.In.Children() {
		if decimal.IsNumber(member.Text()) {
			amount := c.versionsOf(member)
			amounts, isRescaled = append(amounts, amount), isRescaled && amount.stored == amount.sent
		}
	}
	for _, amount := range amounts {
		changesWithUnit := amount.stored != amount.sent || unit.wanted != unit.sent && amount.stored != amount.wanted
		isItsAmount := strings.EqualFold(amount.key, amountName) || amountName == "" && (isRescaled || changesWithUnit)
		if isItsAmount && decimal.IsNumber(amount.stored) && decimal.IsNumber(amount.wanted) {
			c.guessDialect(amount, unit)
		}
	}
}

func (c *childPairs) guessDialect(amount, unit versions) {
	guessed := *c.at.child(amount.key)
	if hasOwnRule := guessed.Quantity != "" || guessed.Embedded != "" || guessed.hasView(); hasOwnRule {
		return
	}
	for _, dialect := range evidence.Dialects(unit.sent, unit.stored) {
		sent, _ := dialect.Parse(amount.sent + unit.sent) // The dialect has both units.
		stored, _ := dialect.Parse(amount.stored + unit.stored)
		if _, err := dialect.ParseIn(amount.wanted, unit.wanted); err == nil && (guessed.Quantity == "" || sent.Equal(stored)) {
			guessed.Quantity, guessed.UnitFrom = dialect, unit.key
			c.addAmount(amount.key, &guessed)
		}
	}
}

func (c *childPairs) addAmount(name string, at *scope) {
	put(&c.amounts, name, at)
	c.addUnit(at.UnitFrom)
}
