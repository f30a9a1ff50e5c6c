package whydiff

import (
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
)

// proposal is one rule, and the findings that it is for.
type proposal struct {
	path     string
	remedy   remedy
	findings []*finding
	// parts are the narrower proposals that were folded into this one.
	parts []*proposal
}

// proposalsOf makes one proposal of the findings that have the same remedy at the same path.
func proposalsOf(findings []*finding, pathOf func(*finding) string) (proposals []*proposal) {
	exact := make([]*proposal, len(findings))
	for i, f := range findings {
		exact[i] = &proposal{path: pathOf(f), remedy: f.remedy, findings: []*finding{f}}
	}
	for _, p := range join(exact, func(path string) string { return path }) {
		p.parts, proposals = nil, append(proposals, p)
	}
	return proposals
}

// join makes one of the proposals that are alike once their paths are widened.
func join(proposals []*proposal, widen func(path string) string) (joined []*proposal) {
	type key struct {
		path   string
		remedy remedy
	}
	byKey := map[key]*proposal{}
	for _, p := range proposals {
		k := key{widen(p.path), p.remedy}
		if byKey[k] == nil {
			byKey[k] = &proposal{path: k.path, remedy: k.remedy}
			joined = append(joined, byKey[k])
		}
		byKey[k].parts, byKey[k].findings = append(byKey[k].parts, p), append(byKey[k].findings, p.findings...)
	}
	return joined
}

// fold makes one proposal of the findings that repeat across items, then across keys.
func (s *search) fold(findings []*finding) (proposals []*proposal) {
	depth := 0
	for _, p := range proposalsOf(findings, func(f *finding) string { return rulepath.AnyItem(f.rulePath()) }) {
		if depth = max(depth, strings.Count(p.path, "/")); p.hasStar() && s.harmsOthers(p) {
			proposals = append(proposals, proposalsOf(p.findings, (*finding).rulePath)...)
		} else {
			proposals = append(proposals, p)
		}
	}
	for level := depth; level > 0 && len(proposals) > 1; level-- {
		proposals = s.foldKeys(proposals, level, anyNumber)
		proposals = s.foldKeys(proposals, level, func(string) string { return "*" })
	}
	return proposals
}

// anyNumber makes net* of net0.
func anyNumber(key string) string {
	if prefix := strings.TrimRight(key, digits); prefix != key && prefix != "" && !strings.HasSuffix(prefix, "~") {
		return prefix + "*"
	}
	return key
}

// foldKeys joins the proposals that widening one segment makes alike.
func (s *search) foldKeys(proposals []*proposal, level int, widen func(key string) string) (folded []*proposal) {
	for _, wide := range join(proposals, func(path string) string {
		segments := strings.Split(path, "/")
		if level < len(segments) {
			segments[level] = widen(segments[level])
		}
		return strings.Join(segments, "/")
	}) {
		if len(wide.parts) > 1 && !s.harmsOthers(wide) && s.mayFold(wide, level) {
			folded = append(folded, wide)
		} else {
			folded = append(folded, wide.parts...)
		}
	}
	return folded
}

// configured returns the values that a rule's path reaches in all resources.
func (s *search) configured(path string) (found []*tree) {
	for _, r := range s.resources {
		found = append(found, r.configTree.find(path)...)
	}
	return found
}

// mayFold keeps a rule off other keys, unless it is harmless there or they are of one family.
func (s *search) mayFold(wide *proposal, level int) bool {
	segments, covered := strings.Split(wide.path, "/"), 0
	for _, part := range wide.parts {
		covered += len(s.configured(part.path))
	}
	switch others := len(s.configured(wide.path)) - covered; {
	case others <= 0, wide.remedy == remedy{loose: true}:
		return true
	case segments[level] != "*":
		family := s.configured(strings.Join(segments[:level+1], "/"))
		return all(family, func(t *tree) bool { return anyNumber(t.key) == segments[level] })
	case level < len(segments)-1: // It is the same member of most entries of a map.
		return others < covered
	default:
		return others*10 <= covered
	}
}

// harmsOthers reports whether a rule with a star would blind the plan to a value
// that the server shows, or would read a value in a format that it is not in.
func (s *search) harmsOthers(p *proposal) bool {
	if p.remedy.mask {
		return len(s.configured(p.path)) > len(p.findings)
	}
	hasFormat := p.remedy.dialect != "" || p.remedy.embedded != ""
	return hasFormat && !all(s.configured(p.path), func(t *tree) bool { return p.remedy.canRead(t.text()) })
}

func (p *proposal) hasStar() bool { return strings.Contains(p.path, "*") }

// overlaps reports whether the rule reaches path, or something above or beneath it.
func (p *proposal) overlaps(path string) bool {
	patterns, keys := strings.Split(p.path, "/"), strings.Split(rulepath.Literal(path), "/")
	shared := min(len(patterns), len(keys))
	return slices.EqualFunc(patterns[:shared], keys[:shared], func(pattern, key string) bool {
		prefix, isWild := strings.CutSuffix(pattern, "*")
		return strings.EqualFold(pattern, key) || isWild && strings.HasPrefix(key, prefix)
	})
}

// rulesOf gives each path one rule.
func rulesOf(proposals []*proposal) []computeattr.Rule {
	rules := []computeattr.Rule{}
	positions := map[string]int{}
	for _, p := range proposals {
		if _, known := positions[p.path]; !known {
			positions[p.path], rules = len(rules), append(rules, computeattr.Rule{Path: p.path})
		}
		p.remedy.addTo(&rules[positions[p.path]])
	}
	return rules
}
