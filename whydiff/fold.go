package whydiff

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// proposal is one rule, and the findings that it is for.
type proposal struct {
	path     string
	remedy   remedy
	findings []*finding
	// parts are the narrower proposals that were folded into this one.
	parts []*proposal
}

// fold makes one proposal of the findings that repeat across items, then across keys.
func (s *search) fold(findings []*finding) []*proposal {
	var proposals []*proposal
	depth := 0
	for _, group := range groupBy(findings, func(f *finding) (string, remedy) { return anyItem(f.rulePath()), f.remedy }) {
		p := &proposal{path: anyItem(group[0].rulePath()), remedy: group[0].remedy, findings: group}
		if p.isWide() && s.harmsOthers(p) {
			proposals = append(proposals, exactly(group)...)
		} else {
			proposals = append(proposals, p)
		}
		depth = max(depth, strings.Count(p.path, "/"))
	}
	for level := depth; level > 0 && len(proposals) > 1; level-- {
		proposals = s.foldKeys(proposals, level, func(key string) string {
			if prefix := strings.TrimRight(key, "0123456789"); prefix != key && prefix != "" && !strings.HasSuffix(prefix, "~") {
				return prefix + "*"
			}
			return key
		})
		proposals = s.foldKeys(proposals, level, func(string) string { return "*" })
	}
	return proposals
}

// foldKeys joins the proposals that widening one segment makes alike.
func (s *search) foldKeys(proposals []*proposal, level int, widen func(key string) string) (folded []*proposal) {
	widened := func(p *proposal) (string, remedy) {
		segments := strings.Split(p.path, "/")
		if level < len(segments) {
			segments[level] = widen(segments[level])
		}
		return strings.Join(segments, "/"), p.remedy
	}
	for _, group := range groupBy(proposals, widened) {
		if len(group) > 1 {
			wide := &proposal{parts: group}
			wide.path, wide.remedy = widened(group[0])
			for _, part := range group {
				wide.findings = append(wide.findings, part.findings...)
			}
			if !s.harmsOthers(wide) && s.mayFold(wide, level) {
				group = []*proposal{wide}
			}
		}
		folded = append(folded, group...)
	}
	return folded
}

// mayFold keeps a rule off other keys, unless it is harmless there or they are of one family.
func (s *search) mayFold(wide *proposal, level int) bool {
	if wide.remedy == (remedy{loose: true}) {
		return true
	}
	segments := strings.Split(wide.path, "/")
	reached, covered := len(s.config.find(wide.path)), 0
	for _, part := range wide.parts {
		covered += len(s.config.find(part.path))
	}
	switch others := reached - covered; {
	case others <= 0:
		return true
	case segments[level] != "*":
		segments[level] = strings.TrimSuffix(segments[level], "*") + numbered
		return len(s.config.find(strings.Join(segments, "/"))) == reached
	case level < len(segments)-1: // the same member of most entries of a map
		return others < covered
	default:
		return others*10 <= covered
	}
}

// harmsOthers reports whether a rule with a star would blind the plan to a value
// that the server shows, or would read a value in a format that it is not in.
func (s *search) harmsOthers(p *proposal) bool {
	switch {
	case p.remedy.mask:
		return len(s.config.find(p.path)) > len(p.findings)
	case p.remedy.lens: // it would hide that another list is only reordered, and is not printed anyway
		return len(p.findings) < 50
	case p.remedy.dialect != "":
		return !all(s.config.find(p.path), func(t *tree) bool {
			_, err := p.remedy.dialect.Parse(cmp.Or(t.part, t.value.Text()))
			return err == nil
		})
	case p.remedy.embedded == "":
		return false
	}
	return !all(s.config.find(p.path), func(t *tree) bool {
		_, isJSON := decodeJSON(t.value)
		_, isProperties := propertiesOf(t.value, p.remedy.defaultKey)
		switch p.remedy.embedded {
		case computeattr.JSON:
			return isJSON
		case computeattr.Properties:
			return !isJSON && isProperties && (p.remedy.defaultKey != "" || strings.Contains(t.value.Text(), "="))
		}
		return !isJSON
	})
}

// narrowed returns the proposals to try in place of one that went too far.
func (p *proposal) narrowed() []*proposal {
	if p.parts != nil || !p.isWide() {
		return p.parts
	}
	return exactly(p.findings)
}

func (p *proposal) isWide() bool { return strings.Contains(p.path, "*") }

func exactly(findings []*finding) (proposals []*proposal) {
	for _, group := range groupBy(findings, func(f *finding) (string, remedy) { return f.rulePath(), f.remedy }) {
		proposals = append(proposals, &proposal{path: group[0].rulePath(), remedy: group[0].remedy, findings: group})
	}
	return proposals
}

// overlaps reports whether the rule reaches path, or something above or beneath it.
func (p *proposal) overlaps(path string) bool {
	patterns, keys := strings.Split(p.path, "/"), strings.Split(strings.ReplaceAll(path, "*", "~2"), "/")
	shared := min(len(patterns), len(keys))
	return slices.EqualFunc(patterns[:shared], keys[:shared], func(pattern, key string) bool {
		prefix, isWild := strings.CutSuffix(pattern, "*")
		return strings.EqualFold(pattern, key) || isWild && strings.HasPrefix(key, prefix)
	})
}

// groupBy keeps the order in which the groups first appear.
func groupBy[T any](items []T, keyOf func(T) (string, remedy)) (groups [][]T) {
	type key struct {
		path   string
		remedy remedy
	}
	positions := map[key]int{}
	for _, item := range items {
		var k key
		k.path, k.remedy = keyOf(item)
		i, known := positions[k]
		if !known {
			i, positions[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}
