package computeattr

import (
	"errors"
	"strings"
)

// check reports what is malformed, under the rules, in a value about to be sent.
func (p *planner) check(at *scope, config node) {
	if p.err != nil || !at.reaches(checked) || !config.IsSet() || at.isReset(config) || at.Equal != nil {
		return
	}
	if at.isWrapped(config) && strings.TrimSpace(config.Text()) != "" {
		document, err := at.unwrap(config)
		if p.fail(err); err != nil || !document.IsContainer() {
			return
		}
		config = document
	}
	sh := at.shapeOf(config)
	switch {
	case sh == scalar && at.Quantity != "" && at.aliasesOf(config) == nil:
		_, err := at.parseAmount(config)
		p.fail(err)
	case sh == unorderedList && !hasOnlyScalars(config):
		p.fail(errors.New("an unordered list holds only strings, numbers and booleans; match objects with keyed_by"))
	}
	if sh != scalar {
		var c childPairs
		c.pairWithoutHistory(p, at, sh, sides{config: config})
		c.eachConfigured(func(m member) {
			if c.displacedBy(&m); c.view(&m) {
				p.check(m.at, m.config)
			}
		})
	}
}
