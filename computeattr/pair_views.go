package computeattr

import (
	"cmp"
	"errors"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"unicode"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
	"github.com/computekit/computekit/computeattr/quantity"
	"github.com/computekit/computekit/internal/decimal"
	"github.com/computekit/computekit/internal/evidence"
)

// A view is what is compared in place of a member: the value at the path where Remote
// shows it, or the amount together with its unit.

// route is the way from a value to where Remote shows it. It goes up only to
// where the two paths part, so that it stays in the item that was paired.
type route struct{ up, down []segment }

func routeOf(from []segment, readFrom string) (route, error) {
	to, err := parsePath(readFrom)
	if err != nil {
		return route{}, fmt.Errorf("read_from: %w", err)
	}
	for len(from) > 1 && len(to) > 0 && from[0] == to[0] {
		from, to = from[1:], to[1:]
	}
	count := func(segments []segment, kind segmentKind) int {
		return len(slices.DeleteFunc(slices.Clone(segments), func(s segment) bool { return s.kind != kind }))
	}
	switch {
	case count(from, anyDepth)+count(to, anyDepth) > 0:
		return route{}, errors.New("with read_from, ** can stand only in the start that the two paths share")
	case count(to, keyPrefix) > count(from, keyPrefix):
		return route{}, errors.New("read_from has a star for which the path has none")
	}
	return route{from, to}, nil
}

// viewElsewhere takes Remote's and Echo's value from where they show it, if they do.
func (m *member) viewElsewhere() {
	type star struct{ prefix, matched string }
	var stars []star
	name, fork := m.name, m.parent
	for i, up := range slices.Backward(m.readRoute.up) {
		if up.kind == keyPrefix {
			stars = slices.Insert(stars, 0, star{up.text, name})
		}
		if i > 0 {
			name, fork = fork.name, fork.parent
		}
	}
	at, remote, echo := fork.scope, fork.remote, fork.echo
	for _, down := range m.readRoute.down {
		name = down.text
		if down == anyKey {
			name, stars = stars[0].matched, stars[1:]
		} else if down.kind == keyPrefix {
			name, stars = name+strings.TrimPrefix(stars[0].matched, stars[0].prefix), stars[1:]
		}
		at, remote, echo = at.child(name), fork.lookUp(at, remote, name), fork.lookUp(at, echo, name)
	}
	m.remote, m.echo = cmp.Or(setOrAbsent(remote), m.remote), cmp.Or(setOrAbsent(echo), m.echo)
}

// lookUp returns a child of a container beneath p. It remembers the containers,
// since every item of a list takes the same way.
func (p *place) lookUp(at *scope, container node, name string) node {
	if p.lookups == nil {
		p.lookups = map[node]*lookup{}
	}
	in := p.lookups[container]
	if in == nil {
		in = &lookup{In: at.opened(container)}
		p.lookups[container] = in
	}
	if at.FoldKeys && at.shapeOf(in.In) == object {
		found, _ := findFolded(in, name)
		return found
	}
	return in.Child(name)
}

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
	hasOwnRule := guessed.Quantity != "" || guessed.Embedded != "" || guessed.hasView()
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
		guessed.UnitFrom = unit.Key()
		c.addAmount(name, &guessed)
	}
}

func (c *childPairs) addAmount(name string, at *scope) {
	if c.amounts == nil {
		c.amounts = map[string]*scope{}
	}
	c.amounts[name] = at
	if !c.isUnit(at.UnitFrom) {
		c.units = append(c.units, at.UnitFrom)
	}
}

func isSameAmount(dialect quantity.Dialect, a, b string) bool {
	x, xErr := dialect.Parse(a)
	y, yErr := dialect.Parse(b)
	return xErr == nil && yErr == nil && x.Equal(y)
}
