package computeattr

import (
	"cmp"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/internal/decimal"
	"github.com/computekit/computekit/internal/evidence"
)

// An amount and its unit are one value. If the server has answered "128 MiB" with
// "131072 KiB", then sending the user's new number beside the server's unit would
// be a disaster. So where the echo shows this, the pair gets a unit_from rule.

// child returns the scope of one of the container's children.
func (c *childPairs) child(name string) *scope {
	if guessed := c.amounts[name]; guessed != nil {
		return guessed
	}
	return c.at.child(name)
}

// guessAmounts finds the amounts whose unit the server has rewritten.
func (c *childPairs) guessAmounts() {
	for _, unit := range c.applied.In.Children() {
		if unit.Kind() != jsontree.String {
			continue
		}
		amountName, holdsUnit := evidence.UnitHolder(unit.Key())
		if !holdsUnit || c.isUnit(unit.Key()) {
			continue
		}
		stored, wanted := c.echo.Child(unit.Key()), cmp.Or(setOrAbsent(c.config.Child(unit.Key())), unit)
		if isAsSent := stored.Text() == unit.Text() && stored.Text() == wanted.Text(); isAsSent || !stored.IsSet() {
			continue
		}
		// If the unit changed and no number did, then whichever number it is for has changed its meaning.
		isRescaled := !evidence.Find("1"+unit.Text(), "1"+stored.Text()).IsBeyondDoubt() && !c.hasRewrittenNumber()
		for _, amount := range c.applied.In.Children() {
			isNamed := amountName != "" && strings.EqualFold(amount.Key(), amountName)
			if isNamed || amountName == "" && (isRescaled || c.changesWithUnit(amount, unit, wanted)) {
				c.guessAmount(amount, unit, stored.Text(), wanted.Text())
			}
		}
	}
}

func (c *childPairs) hasRewrittenNumber() bool {
	for _, sent := range c.applied.In.Children() {
		if decimal.IsNumber(sent.Text()) && sent.Text() != c.echo.Child(sent.Key()).Text() {
			return true
		}
	}
	return false
}

// changesWithUnit reports whether the server, or the user, changed a number along with the unit.
func (c *childPairs) changesWithUnit(amount, unit, wantedUnit node) bool {
	stored, wanted := c.storedAndWanted(amount)
	return stored != amount.Text() || wantedUnit.Text() != unit.Text() && stored != wanted
}

func (c *childPairs) storedAndWanted(sent node) (stored, wanted string) {
	return c.echo.Child(sent.Key()).Text(), cmp.Or(setOrAbsent(c.config.Child(sent.Key())), sent).Text()
}

func (c *childPairs) guessAmount(amount, unit node, storedUnit, wantedUnit string) {
	name := amount.Key()
	stored, wanted := c.storedAndWanted(amount)
	areNumbers := decimal.IsNumber(amount.Text()) && decimal.IsNumber(stored) && decimal.IsNumber(wanted)
	guessed := *c.at.child(name)
	hasOwnRule := guessed.Quantity != "" || guessed.codec != nil || guessed.hasView()
	if !areNumbers || hasOwnRule {
		return
	}
	for _, dialect := range evidence.Dialects(unit.Text(), storedUnit) {
		_, wantedErr := dialect.ParseIn(wanted, wantedUnit)
		if wantedErr == nil && (guessed.Quantity == "" || isSameAmount(dialect, amount.Text()+unit.Text(), stored+storedUnit)) {
			guessed.Quantity = dialect
		}
	}
	if guessed.Quantity != "" {
		guessed.UnitFrom, guessed.Set = unit.Key(), guessed.Set|unitFrom
		c.addAmount(name, &guessed)
	}
}

func (c *childPairs) addAmount(name string, at *scope) {
	if c.amounts == nil {
		c.amounts = map[string]*scope{}
	}
	if c.amounts[name] = at; !c.isUnit(at.UnitFrom) {
		c.units = append(c.units, at.UnitFrom)
	}
}

func isSameAmount(dialect quantity.Dialect, a, b string) bool {
	x, xErr := dialect.Parse(a)
	y, yErr := dialect.Parse(b)
	return xErr == nil && yErr == nil && x.Equal(y)
}
