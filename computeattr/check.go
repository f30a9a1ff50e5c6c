package computeattr

import (
	"errors"
	"strings"

	"github.com/computekit/computekit/computeattr/internal/jsontree"
)

// check reports what is malformed, under the rules, in a value about to be sent.
func (p *planner) check(at *scope, config node) {
	if p.err != nil || !at.reaches(checked) || !config.IsSet() || at.isReset(config) || at.Equal != nil {
		return
	}
	if at.isEmbedded(config) && strings.TrimSpace(config.Text()) != "" {
		document, err := at.decode(config)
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
	siblings := at.finder(sh, config)
	for i, child := range config.Children() {
		if !child.IsSet() && (sh != keyedList || config.Kind() == jsontree.Object) {
			continue
		}
		name := nameOf(config, i, child)
		p.enter(name)
		p.fail(siblings.checkIdentity(name, child))
		p.check(at.child(name), child)
		p.leave()
	}
}
