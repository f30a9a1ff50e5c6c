package whydiff

import (
	"strings"

	"github.com/computekit/computekit/computeattr"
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
	switch {
	case c.shown.Op == computeattr.OpAdd && o.hasInOtherCase(c.place):
		return []*finding{keyInOtherCase(c.place)}
	case c.shown.Op != computeattr.OpReplace:
		return nil
	case c.sent.Kind() == computeattr.Array || c.read.Kind() == computeattr.Array:
		return o.openList(c.place, c.sent, c.read)
	case c.shown.Sensitive && !isSameJSON(c.sent, c.read): // A path into the string would print a part of it.
		return nil
	case isScalar(c.sent) && isScalar(c.read) && strings.ContainsAny(c.sent.Text()+c.read.Text(), "={["):
		return o.openString(c)
	}
	return nil
}

func keyInOtherCase(at place) *finding {
	return &finding{place: at, at: new(rulepath.Parent(at.path)), cause: "a key in other case", remedy: remedy{foldKeys: true}}
}

func (o *opener) hasInOtherCase(at place) bool {
	pattern, key := place{at.in, rulepath.AnyItem(rulepath.Literal(at.path))}, lastKey(at.path)
	if _, known := o.isInOtherCase[pattern]; !known && !rulepath.IsPosition(key) {
		o.isInOtherCase[pattern] = !all(at.in.remoteTree.find(pattern.path), func(t *tree) bool { return t.key == key })
	}
	return o.isInOtherCase[pattern]
}

// openNumbered is for a list that both sides spell as {"0": …}, which the planner
// enters as it would any object. Its rule is meant for each change beneath it.
func (o *opener) openNumbered(at place) []*finding {
	for at.path != "" && !rulepath.IsPosition(lastKey(at.path)) {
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
	isObject := func(found []*tree) bool { return len(found) == 1 && found[0].value.Kind() == computeattr.Object }
	if isObject(sent) && isObject(read) && at.in.Rules.At(list.path).KeyedBy == nil {
		o.numbered[list] = pairItems(list, sent[0].value, read[0].value).keyed()
	}
	return o.numbered[list]
}

// lookInside compares a list's items by position from now on.
func (o *opener) lookInside(list place) {
	path, known := rulepath.Literal(list.path), len(list.in.byPosition)
	if known > mostRules/2 {
		path = rulepath.AnyItem(path)
	}
	if known < mostRules {
		list.in.byPosition[path], o.opensList = true, true
	}
}
