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
	o := opener{tried: map[fingerprint]bool{}, isInOtherCase: map[place]bool{}}
	for s.changes, err = s.plan(nil); err == nil; {
		var findings []*finding
		o.numbered, o.opensList = map[place][]*finding{}, false
		for _, c := range s.changes {
			if o.tried[c.fingerprint()] {
				continue
			}
			o.tried[c.fingerprint()] = true
			for _, f := range o.open(c) {
				f.trigger, findings = c, append(findings, f)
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

// opener remembers what has been looked up and tried.
type opener struct {
	tried         map[fingerprint]bool
	isInOtherCase map[place]bool
	numbered      map[place][]*finding
	// opensList says that the next plan will look inside another list.
	opensList bool
}

func (o *opener) open(c *change) []*finding {
	if found := o.openNumbered(c.place); found != nil {
		return found
	}
	sent, read := c.sent, c.read
	switch {
	case c.shown.Op == computeattr.OpAdd && o.hasInOtherCase(c.place):
		return []*finding{keyInOtherCase(c.place)}
	case c.shown.Op != computeattr.OpReplace || isScalar(sent) != isScalar(read):
	case isList(sent) || isList(read):
		return o.openList(pairItems(c.place, sent, read))
	case !isScalar(sent) || !strings.ContainsAny(sent.Text()+read.Text(), "={["):
	// A path into a secret would print a part of it, unless nothing in it differs.
	case !c.shown.Sensitive || holdsJSON(sent) && decodeJSON(sent.Text()).Equal(decodeJSON(read.Text())):
		return o.openString(c)
	}
	return nil
}

func keyInOtherCase(at place) *finding {
	return &finding{place: at, cause: "a key in other case", rule: &rule{FoldKeys: true}, rulePath: at.parent().path}
}

func (o *opener) hasInOtherCase(at place) bool {
	pattern := place{at.in, rulepath.AnyItem(rulepath.Literal(at.path))}
	if _, known := o.isInOtherCase[pattern]; !known && !rulepath.IsPosition(at.key()) {
		o.isInOtherCase[pattern] = !all(at.in.remoteTree.find(pattern.path), func(t *tree) bool { return t.key == at.key() })
	}
	return o.isInOtherCase[pattern]
}

// openNumbered is for a list that both sides spell as {"0": …}, which the planner
// enters as it would any object. Its rule is meant for each change beneath it.
func (o *opener) openNumbered(at place) []*finding {
	for at.path != "" && !rulepath.IsPosition(at.key()) {
		at = at.parent()
	}
	list := at.parent()
	if found, known := o.numbered[list]; known && found != nil {
		return []*finding{new(*found[0])}
	} else if known || list.path == "" {
		return nil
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
func (o *opener) openList(l *lists) []*finding {
	if found := l.keyed(); found != nil || l.isReordered() {
		return found
	}
	areObjectsInPlace := !isOfScalars(l.sent) && len(l.read) > 0 && l.isInPlace()
	linesUp := len(l.sent) == len(l.read) || len(l.sent) > len(l.read) && areObjectsInPlace
	switch {
	case areObjectsInPlace && l.hasAddedItem():
		return []*finding{newFinding(l.place, evidence.Added, causes[evidence.Added], &rule{Indexed: true})}
	case linesUp && l.isIndexed:
		return []*finding{newFinding(l.place, evidence.Type, causes[evidence.Type], &rule{Indexed: true})}
	case linesUp && !l.hasNull && len(l.in.private) < mostRules:
		// No item has moved, so the search can compare them by position and propose no rule for that.
		path := rulepath.Literal(l.path)
		if len(l.in.private) > mostRules/2 {
			path = rulepath.AnyItem(path)
		}
		l.in.private[path], o.opensList = rule{Path: path, Indexed: true}, true
	}
	return nil
}
