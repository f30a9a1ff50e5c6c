package whydiff

import (
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// open adds the rules that let the planner pair what is inside lists, strings
// and keys in other case, one level of nesting at a time.
func (s *search) open() error {
	l := leads{search: s, tried: map[attempt]bool{}, otherCase: map[string]bool{}, lists: map[string][]*finding{}}
	for {
		revealed, err := s.reveal()
		if err != nil {
			return err
		}
		var findings []*finding
		for i, change := range revealed {
			for _, f := range l.follow(change) {
				f.trigger, findings = &s.changes[i], append(findings, f)
			}
		}
		if findings == nil {
			return nil
		}
		s.admit(findings)
		for list := range l.lists {
			l.lists[list] = nil
		}
	}
}

// leads remembers what has been looked up and tried.
type leads struct {
	*search
	tried     map[attempt]bool
	otherCase map[string]bool
	lists     map[string][]*finding
}

type attempt struct{ path, read string }

func (l leads) follow(change computeattr.Change) (found []*finding) {
	sent, read := change.New, change.Old
	if found = l.reorderedObject(change.Path); found != nil {
		return found
	}
	switch {
	case l.tried[attempt{change.Path, read.String()}]:
	case change.Op == computeattr.OpAdd && l.hasInOtherCase(change.Path):
		found = []*finding{{path: change.Path, at: new(parent(change.Path)), cause: KeyCase, remedy: remedy{foldKeys: true}}}
	case change.Op != computeattr.OpReplace:
	case sent.Kind() == computeattr.Array || read.Kind() == computeattr.Array:
		found = openList(change.Path, sent, read)
	case change.Sensitive: // a path into the string would print a part of it
	case strings.ContainsAny(sent.String(), "={[") || strings.Contains(read.String(), "="):
		found = openString(change.Path, sent, read)
	}
	if found != nil {
		l.tried[attempt{change.Path, read.String()}] = true
	}
	return found
}

func (l leads) hasInOtherCase(path string) bool {
	pattern, key := anyItem(strings.ReplaceAll(path, "*", "~2")), lastKey(path)
	found, known := l.otherCase[pattern]
	if !known && !isNumber(key) {
		found = !all(l.remote.find(pattern), func(t *tree) bool { return t.key == key })
		l.otherCase[pattern] = found
	}
	return found
}

// reorderedObject is for a list that both sides spell as {"0": …}, which the
// planner enters as it would any object. Each change beneath is a trigger.
func (l leads) reorderedObject(path string) []*finding {
	list := parent(path)
	for list != "" && !isNumber(list[strings.LastIndexByte(list, '/')+1:]) {
		list = parent(list)
	}
	if list = parent(list); list == "" {
		return nil
	}
	found, known := l.lists[list]
	if known {
		if found == nil {
			return nil
		}
		return []*finding{new(*found[0])}
	}
	pattern := strings.ReplaceAll(list, "*", "~2")
	sent, read := l.config.find(pattern), l.remote.find(pattern)
	if len(sent) == 1 && len(read) == 1 && sent[0].value.Kind() == computeattr.Object && read[0].value.Kind() == computeattr.Object {
		if found = openList(list, sent[0].value, read[0].value); found != nil && (found[0].remedy.keyedBy == "" || found[0].remedy.lens) {
			found = nil
		}
	}
	l.lists[list] = found
	return found
}
