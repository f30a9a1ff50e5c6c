package computeattr

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// matcher runs the paths of all rules as one automaton, whose states are
// scopes. A state is built when a document first reaches it, and is shared
// from then on, so a step costs one map lookup however many rules there are.
type matcher struct {
	steps []step // in the order of their rules

	mu     sync.Mutex
	scopes map[string]*scope
}

// transitions are a scope's ways down. A key takes its exact edge, or else that
// of its longest prefix; the last prefix is empty and takes every key.
type transitions struct {
	matcher   *matcher
	positions []int // the steps that can come next, sorted
	decodings int   // how many embedded strings lie above
	exact     map[string]*edge
	prefixes  []*edge
}

type edge struct {
	text  string
	exact bool
	to    atomic.Pointer[scope]
}

// maxDecodings stops a rule such as /**/* from decoding one word for ever.
const maxDecodings = 8

func newMatcher(steps []step) *matcher {
	return &matcher{steps: steps, scopes: map[string]*scope{}}
}

func (m *matcher) rootScope() *scope {
	var starts []int
	for i := range m.steps {
		if i == 0 || m.steps[i-1].kind == pathEnd {
			starts = append(starts, i)
		}
	}
	root := m.newScope(m.closure(starts), 0)
	root.forgetValueRules()
	return root
}

// child returns the scope of the member or item with that name.
func (s *scope) child(name string) *scope {
	if len(s.positions) == 0 {
		return s
	}
	name = s.keyOf(name)
	if e, ok := s.exact[name]; ok {
		return s.follow(e)
	}
	for _, e := range s.prefixes {
		if e.text == "" || name != "" && name[0] == e.text[0] && strings.HasPrefix(name, e.text) {
			return s.follow(e)
		}
	}
	return s
}

// anyChild returns the scope of a child that no rule singles out.
func (s *scope) anyChild() *scope {
	return s.follow(s.prefixes[len(s.prefixes)-1])
}

func (s *scope) keyOf(name string) string {
	if s.FoldKeys {
		return foldCase(name)
	}
	return name
}

func (s *scope) follow(e *edge) *scope {
	if to := e.to.Load(); to != nil {
		return to
	}
	var next []int
	for _, position := range s.positions {
		switch step := s.matcher.steps[position]; {
		case step.kind == anyDepth:
			next = append(next, position)
		case step.kind == exactKey && e.exact && e.text == s.keyOf(step.text),
			step.kind == keyPrefix && strings.HasPrefix(e.text, s.keyOf(step.text)):
			next = append(next, position+1)
		}
	}
	decodings := s.decodings
	if s.Embedded != "" {
		decodings++
	}
	to := s.matcher.intern(s.matcher.closure(next), decodings)
	e.to.Store(to)
	return to
}

// closure adds the positions reached when ** matches no segment.
func (m *matcher) closure(positions []int) []int {
	var closed []int
	for _, position := range positions {
		if len(closed) > 0 && position <= closed[len(closed)-1] {
			continue
		}
		for closed = append(closed, position); m.steps[position].kind == anyDepth; closed = append(closed, position) {
			position++
		}
	}
	return closed
}

func (m *matcher) intern(positions []int, decodings int) *scope {
	key := fmt.Sprint(positions, decodings)
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.scopes[key] == nil {
		m.scopes[key] = m.newScope(positions, decodings)
	}
	return m.scopes[key]
}

func (m *matcher) newScope(positions []int, decodings int) *scope {
	s := &scope{transitions: transitions{matcher: m, positions: positions, decodings: decodings, exact: map[string]*edge{}}}
	for _, position := range positions {
		s.include(m.steps[position])
	}
	if decodings >= maxDecodings {
		s.Embedded = ""
	}
	s.prepare()

	prefixes := []string{""}
	for _, position := range positions {
		switch step := m.steps[position]; step.kind {
		case exactKey:
			s.exact[s.keyOf(step.text)] = &edge{text: s.keyOf(step.text), exact: true}
		case keyPrefix:
			prefixes = append(prefixes, s.keyOf(step.text))
		}
	}
	slices.SortFunc(prefixes, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	for _, prefix := range slices.Compact(prefixes) {
		s.prefixes = append(s.prefixes, &edge{text: prefix})
	}
	return s
}
