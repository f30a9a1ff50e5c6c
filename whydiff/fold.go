package whydiff

import (
	"slices"
	"strings"

	"dario.cat/mergo"

	"github.com/computekit/computekit/internal/rulepath"
)

// proposal is one rule, and the findings that it is for.
type proposal struct {
	path string
	// fields is the rest of the rule as JSON, by which repeats are found.
	fields   string
	findings []*finding
	// parts are the narrower proposals that were folded into this one.
	parts []*proposal
}

// rule has no Path.
func (p *proposal) rule() rule {
	r := *p.findings[0].rule
	r.Path = ""
	return r
}

func (p *proposal) hasStar() bool { return strings.Contains(p.path, "*") }

func findingsOf(proposals []*proposal) (findings []*finding) {
	for _, p := range proposals {
		findings = append(findings, p.findings...)
	}
	return findings
}

// fold makes one proposal of the rules that repeat across resources, then across
// items, then across keys.
func (s *search) fold(findings []*finding) (proposals []*proposal) {
	depth := 0
	for _, f := range findings {
		if f.rule != nil {
			p := &proposal{path: f.rule.Path, findings: []*finding{f}}
			p.fields = asJSON(p.rule())
			proposals, depth = append(proposals, p), max(depth, strings.Count(p.path, "/"))
		}
	}
	proposals = s.widen(join(proposals, rulepath.Literal), rulepath.AnyItem, (*proposal).hasStar)
	for level := depth; level > 0 && len(proposals) > 1; level-- {
		mayFold := func(wide *proposal) bool { return len(wide.parts) > 1 && s.mayFold(wide, level) }
		proposals = s.widen(proposals, atLevel(level, anyNumber), mayFold)
		proposals = s.widen(proposals, atLevel(level, func(string) string { return "*" }), mayFold)
	}
	return proposals
}

// join makes one of the proposals that are alike once their paths are rewritten.
func join(proposals []*proposal, rewrite func(path string) string) (joined []*proposal) {
	byRule := map[[2]string]*proposal{}
	for _, p := range proposals {
		path := rewrite(p.path)
		wide := byRule[[2]string{path, p.fields}]
		if wide == nil {
			wide = &proposal{path: path, fields: p.fields}
			byRule[[2]string{path, p.fields}], joined = wide, append(joined, wide)
		}
		wide.parts, wide.findings = append(wide.parts, p), append(wide.findings, p.findings...)
	}
	return joined
}

// widen joins proposals only where that is wanted and does no harm.
func (s *search) widen(proposals []*proposal, rewrite func(string) string, isWanted func(*proposal) bool) (kept []*proposal) {
	for _, wide := range join(proposals, rewrite) {
		if isWanted(wide) && !s.harmsOthers(wide) {
			kept = append(kept, wide)
		} else {
			kept = append(kept, wide.parts...)
		}
	}
	return kept
}

// atLevel rewrites one segment of a path.
func atLevel(level int, rewrite func(segment string) string) func(path string) string {
	return func(path string) string {
		segments := strings.Split(path, "/")
		if level < len(segments) {
			segments[level] = rewrite(segments[level])
		}
		return strings.Join(segments, "/")
	}
}

// anyNumber makes net* of net0.
func anyNumber(key string) string {
	if prefix := strings.TrimRight(key, rulepath.Digits); prefix != key && prefix != "" && !strings.HasSuffix(prefix, "~") {
		return prefix + "*"
	}
	return key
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
	if wide.fields == asJSON(rule{Loose: true}) {
		return true
	}
	segments, covered := strings.Split(wide.path, "/"), 0
	for _, part := range wide.parts {
		covered += len(s.configured(part.path))
	}
	switch others := len(s.configured(wide.path)) - covered; {
	case others <= 0:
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
	r := p.rule()
	if r.WriteOnly {
		return len(s.configured(p.path)) > len(p.findings)
	}
	hasFormat := r.Quantity != "" || r.Embedded != ""
	return hasFormat && !all(s.configured(p.path), func(t *tree) bool { return canRead(r, t.text()) })
}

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
func rulesOf(proposals []*proposal) []rule {
	rules, positions := []rule{}, map[string]int{}
	for _, p := range proposals {
		if _, known := positions[p.path]; !known {
			positions[p.path], rules = len(rules), append(rules, rule{Path: p.path})
		}
		merged := &rules[positions[p.path]]
		largestMultiple := max(merged.RoundUp, p.rule().RoundUp)
		_ = mergo.Merge(merged, p.rule(), mergo.WithOverride) // It fails only for two different types.
		merged.RoundUp = largestMultiple
	}
	return rules
}
