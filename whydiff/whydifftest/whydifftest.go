// Package whydifftest tests a provider's rules against answers recorded from its server.
package whydifftest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/rulepath"
	"github.com/computekit/computekit/whydiff"
)

// Pairs is a folder of documents as they were sent, NAME.sent.json, and as they
// were read back, NAME.read.json. The last extension may be any.
type Pairs struct {
	Dir   string
	Rules computeattr.Rules
	// Parse reads a file. The default is [computeattr.Parse].
	Parse func(data []byte) (computeattr.Blob, error)
	// Unwatched are the paths, as in a rule, whose changes are meant to go unnoticed.
	Unwatched []string
}

// Check fails the test for each pair that is dirty, with its explanation. In a
// clean pair it changes each sent value in turn, and fails if the plan stays
// empty. A value that the server masks, omits or replaces is exempt from that,
// since no plan could watch it. An empty folder and half a pair fail too.
func (p Pairs) Check(t testing.TB) {
	t.Helper()
	entries, err := os.ReadDir(p.Dir)
	var sentFiles []string
	for _, entry := range entries {
		if side.MatchString(entry.Name()) {
			sentFiles = append(sentFiles, side.ReplaceAllString(entry.Name(), ".sent$2"))
		}
	}
	if sentFiles == nil {
		t.Error(cmp.Or(err, fmt.Errorf("%s has no pair of files such as NAME.sent.json and NAME.read.json", p.Dir)))
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(sentFiles))) {
		if err := p.check(name, side.ReplaceAllString(name, ".read$2")); err != nil {
			t.Errorf("%s: %v", filepath.Join(p.Dir, name), err)
		}
	}
}

var side = regexp.MustCompile(`\.(sent|read)(\.[^.]*)$`)

func (p Pairs) load(name string) (computeattr.Blob, error) {
	data, err := os.ReadFile(filepath.Join(p.Dir, name))
	if err != nil {
		return computeattr.Blob{}, err
	}
	if p.Parse == nil {
		p.Parse = computeattr.Parse
	}
	doc, err := p.Parse(data)
	if err == nil && doc.IsEmpty() {
		err = errors.New("it sets nothing, so it tests nothing")
	}
	if err != nil {
		return doc, fmt.Errorf("%s: %w", name, err)
	}
	return doc, nil
}

func (p Pairs) check(sentFile, readFile string) error {
	sent, sentErr := p.load(sentFile)
	read, readErr := p.load(readFile)
	if err := errors.Join(sentErr, readErr); err != nil {
		return err
	}
	report, err := whydiff.Explain(whydiff.Input{Rules: p.Rules, Config: sent, Remote: read})
	if err != nil {
		return err
	}
	if len(report.Differences) > 0 {
		return fmt.Errorf("the plan is dirty:\n\n%s", report.GoText())
	}
	paths, err := p.unnoticed(sent, read)
	if err == nil && paths != nil {
		err = fmt.Errorf("a changed value would go unnoticed at %s, although the server reads it back: "+
			"narrow the rule that covers it, or list the path in Unwatched", strings.Join(paths, ", "))
	}
	return err
}

// unnoticed returns the paths at which the machine could differ from the configuration with no plan.
func (p Pairs) unnoticed(sent, read computeattr.Blob) (paths []string, err error) {
	blindSpots, err := p.notReadBack(sent, read)
	if err != nil {
		return nil, err
	}
	ignoring := make([]computeattr.Rule, len(p.Unwatched))
	for i, path := range p.Unwatched {
		ignoring[i] = computeattr.Rule{Path: path, Ignore: true}
	}
	unwatched, err := computeattr.NewRules(ignoring...)
	if err != nil {
		return nil, fmt.Errorf("in Unwatched: %w", err)
	}
	for _, e := range editsOf(sent) {
		if slices.ContainsFunc(blindSpots, func(path string) bool { return rulepath.Overlaps(path, e.path) }) {
			continue
		}
		edited, err := sent.With(e.at, e.value)
		if err != nil {
			return nil, err
		}
		if isClean(p.Rules, edited, read) && !isClean(unwatched, edited, sent) {
			paths = append(paths, e.path)
		}
	}
	return paths, nil
}

// isClean takes an error as notice.
func isClean(rules computeattr.Rules, config, remote computeattr.Blob) bool {
	plan, err := rules.Plan(computeattr.Input{Previous: config, Config: config, Remote: remote})
	return err == nil && plan.IsEmpty()
}

// notReadBack returns the paths at which Ignore or WriteOnly is all that keeps the pair clean.
func (p Pairs) notReadBack(sent, read computeattr.Blob) (paths []string, err error) {
	seeing, err := p.Rules.Extend(computeattr.Rule{Path: "/**", Off: []string{"ignore", "write_only"}})
	if err != nil {
		return nil, err
	}
	report, err := whydiff.Explain(whydiff.Input{Rules: seeing, Config: sent, Remote: read})
	for _, d := range report.Differences {
		if !d.Cured || d.Cause == whydiff.Mask {
			paths = append(paths, d.Path)
		}
	}
	return paths, err
}
