// Package docs_test keeps the manual's Go snippets compiled.
package docs_test

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// TestSnippetsAreCompiled checks that each ```go block of README.md and of the
// pages under docs/ is a run of whole lines of one Go file in the repository.
// Blank lines and the amount of white space do not count, and a line "// ..."
// in a block stands for any lines left out.
func TestSnippetsAreCompiled(t *testing.T) {
	for _, s := range uncompiled(t, os.DirFS("..")) {
		t.Errorf("%s:%d: no Go file has this snippet; copy it from an Example, or add one", s.page, s.line)
	}
}

func TestUncompiledSnippetsAreFound(t *testing.T) {
	const source = "package p\n\nfunc f() {\n\ta := 1\n\n\tb := a\n\tuse(b)\n}\n"
	for name, c := range map[string]struct {
		snippet  string
		compiled bool
	}{
		"indented differently": {"a  :=  1\r\n  b := a", true},
		"lines left out":       {"func f() {\n// ...\nuse(b)", true},
		"changed":              {"a := 2", false},
		"part of a line":       {"b :=", false},
		"an unmarked gap":      {"a := 1\nuse(b)", false},
		"out of order":         {"use(b)\n// ...\na := 1", false},
	} {
		t.Run(name, func(t *testing.T) {
			found := uncompiled(t, fstest.MapFS{
				"p/p.go":       {Data: []byte(source)},
				"docs/a/b.md":  {Data: []byte("# B\n```go\n" + c.snippet + "\n```\n```sh\nmake\n```\n")},
				"p/ignored.md": {Data: []byte("```go\nnot checked\n```\n")},
			})
			assert.Equal(t, c.compiled, len(found) == 0)
		})
	}
}

type snippet struct {
	page string
	line int
	text string
}

func uncompiled(t *testing.T, repository fs.FS) []snippet {
	t.Helper()
	var sources []string
	var snippets []snippet
	require.NoError(t, fs.WalkDir(repository, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() {
			if name != "." && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "testdata") {
				return fs.SkipDir
			}
			return nil
		}
		isPage := name == "README.md" || strings.HasPrefix(name, "docs/") && path.Ext(name) == ".md"
		if !isPage && path.Ext(name) != ".go" {
			return nil
		}
		data, err := fs.ReadFile(repository, name)
		if isPage {
			snippets = append(snippets, goBlocks(name, string(data))...)
		} else {
			sources = append(sources, normalize(string(data)))
		}
		return err
	}))
	return slices.DeleteFunc(snippets, func(s snippet) bool { return slices.ContainsFunc(sources, s.isIn) })
}

func goBlocks(page, text string) []snippet {
	var blocks []snippet
	inside := false
	for i, line := range strings.Split(text, "\n") {
		switch fence := strings.TrimSpace(line); {
		case fence == "```go":
			blocks, inside = append(blocks, snippet{page: page, line: i + 1}), true
		case fence == "```":
			inside = false
		case inside:
			blocks[len(blocks)-1].text += line + "\n"
		}
	}
	return blocks
}

func (s snippet) isIn(source string) bool {
	for run := range strings.SplitSeq(normalize(s.text), "\n// ...\n") {
		var found bool
		if _, source, found = strings.Cut(source, run); !found {
			return false
		}
	}
	return true
}

// normalize puts each line that is not blank between two newlines of its own,
// so that a match is always of whole lines.
func normalize(text string) string {
	var out strings.Builder
	for line := range strings.Lines(text) {
		if words := strings.Fields(line); len(words) > 0 {
			out.WriteString("\n" + strings.Join(words, " ") + "\n")
		}
	}
	return out.String()
}
