package whydiff

import (
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
	"github.com/computekit/computekit/internal/rulepath"
)

// open adds the rules that let the planner pair what is inside lists, strings
// and keys in other case, one level of nesting at a time.
func (s *search) open() (err error) {
	tried := map[fingerprint]bool{} // A rule that failed would be blamed again, and take others with it.
	for s.changes, err = s.plan(nil); err == nil; {
		var findings []*finding
		o := opener{numbered: map[place][]finding{}, isInOtherCase: map[place]bool{}}
		for _, c := range s.changes {
			if tried[c.fingerprint()] {
				continue
			}
			for _, f := range o.open(c) {
				f.trigger, findings, tried[c.fingerprint()] = c, append(findings, &f), true
			}
		}
		switch {
		case s.admit(findings):
		case o.opensList:
			s.changes, err = s.plan(s.admitted)
		default:
			return nil
		}
	}
	return err
}

// opener remembers what has been looked up for the changes of one plan.
type opener struct {
	numbered      map[place][]finding
	isInOtherCase map[place]bool
	// opensList says that the next plan will look inside another list.
	opensList bool
}

func (o *opener) open(c *change) []finding {
	switch found := o.openNumbered(c.place); {
	case found != nil:
		return found
	case c.shown.Op == computeattr.OpAdd && o.hasInOtherCase(c.place):
		return []finding{keyInOtherCase(c.place)}
	case c.shown.Op != computeattr.OpReplace || isScalar(c.sent) != isScalar(c.read):
	case isList(c.sent) || isList(c.read):
		return o.openList(pairItems(c.place, c.sent, c.read))
	case isScalar(c.sent) && strings.ContainsAny(c.sent.String()+c.read.String(), "={["):
		return o.openString(c)
	}
	return nil
}

func keyInOtherCase(at place) finding {
	return finding{place: at, cause: "a key in other case", rule: &rule{Path: at.parent().path, FoldKeys: true}}
}

func (o *opener) hasInOtherCase(at place) bool {
	pattern := place{at.in, anyItem(at.path)}
	if _, known := o.isInOtherCase[pattern]; !known && !rulepath.IsPosition(at.key()) {
		o.isInOtherCase[pattern] = !all(at.in.remoteTree.find(pattern.path), func(t *tree) bool { return t.key == at.key() })
	}
	return o.isInOtherCase[pattern]
}

// openNumbered is for a list that both sides spell as {"0": …}, which the planner
// enters as it would any object. Its rule is meant for each change beneath it.
func (o *opener) openNumbered(at place) []finding {
	for at.path != "" && !rulepath.IsPosition(at.key()) {
		at = at.parent()
	}
	list := at.parent()
	if found, known := o.numbered[list]; known || list.path == "" {
		return found[:min(len(found), 1)]
	}
	o.numbered[list] = nil
	sent, read := at.in.configTree.find(rulepath.Literal(list.path)), at.in.remoteTree.find(rulepath.Literal(list.path))
	isObject := func(found []*tree) bool { return len(found) == 1 && found[0].Kind() == computeattr.Object }
	if isObject(sent) && isObject(read) && at.in.Rules.At(list.path).KeyedBy == nil {
		o.numbered[list] = pairItems(list, sent[0].value, read[0].value).keyed()
	}
	return o.numbered[list]
}

// openList finds the rule under which the planner pairs the items as the matcher does.
func (o *opener) openList(l *lists) []finding {
	if found := l.keyed(); found != nil || l.isReordered() {
		return found
	}
	areObjectsInPlace := !isOfScalars(l.sent) && len(l.read) > 0
	for i, j := range l.partners {
		areObjectsInPlace = areObjectsInPlace && (j == i || j < 0)
	}
	linesUp := len(l.sent) == len(l.read) || len(l.sent) > len(l.read) && areObjectsInPlace
	switch private := l.in.private; {
	case areObjectsInPlace && l.hasAddedItem():
		return []finding{l.found(evidence.Added, &rule{Indexed: true})}
	case linesUp && l.isIndexed:
		return []finding{l.found(evidence.Type, &rule{Indexed: true})}
	case linesUp && !l.hasNull && len(private) < mostRules:
		// No item has moved, so the search can compare them by position and propose no rule for that.
		path := rulepath.Literal(l.path)
		if len(private) > mostRules/2 {
			path = anyItem(l.path)
		}
		if _, known := private[path]; !known {
			private[path], o.opensList = rule{Path: path, Indexed: true}, true
		}
	}
	return nil
}
