package main

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// TestTheTutorial does as docs/tutorial.md says: it runs each sh block, makes the
// edit of each diff block, and looks for each text block in the last output.
func TestTheTutorial(t *testing.T) {
	if os.Getenv("TF_ACC") == "" {
		t.Skip("acceptance tests need TF_ACC; run make acceptance")
	}
	page, err := os.ReadFile("../../docs/tutorial.md")
	require.NoError(t, err)
	blocks := regexp.MustCompile("(?s)```(\\w+)\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	require.NotEmpty(t, blocks)

	reader := newTutorialReader(t)
	var output string
	for _, block := range blocks {
		switch text := block[2]; block[1] {
		case "sh":
			output = reader.run(text)
		case "diff":
			reader.edit(text)
		case "json":
			require.Equal(t, text, reader.run("cat vm.sent.json"))
		default:
			require.Contains(t, strings.Join(strings.Fields(output), " "), strings.Join(strings.Fields(text), " "), output)
		}
	}
}

// tutorialReader is a shell that keeps its folder and variables between blocks.
type tutorialReader struct {
	*testing.T
	home string
}

func newTutorialReader(t *testing.T) tutorialReader {
	program, err := exec.LookPath(cmp.Or(os.Getenv("TF_ACC_TERRAFORM_PATH"), "terraform"))
	require.NoError(t, err)
	r := tutorialReader{t, t.TempDir()}
	require.NoError(t, os.Symlink(program, filepath.Join(r.home, "terraform")))
	require.NoError(t, os.WriteFile(filepath.Join(r.home, "variables"), nil, 0o600))
	r.run(`cd ../..; export GOBIN=$reader PATH=$reader:$PATH TMPDIR=$reader TF_CLI_ARGS=-no-color`)
	return r
}

func (r tutorialReader) run(commands string) string {
	if strings.Contains(commands, "| whydiff") {
		commands = strings.TrimSpace(commands) + " || [ $? -eq 1 ]" // its status for differences
	}
	cmd := exec.CommandContext(r.Context(), "bash", "-ec", `. "$reader/variables"; cd "$PWD"`+"\n"+commands+"\n"+`export -p >"$reader/variables"`)
	cmd.Env = append(os.Environ(), "reader="+r.home)
	output, err := cmd.CombinedOutput()
	require.NoError(r, err, "%s\n%s", commands, output)
	return string(output)
}

// edit changes main.go, or makes the test's file if every line is new.
func (r tutorialReader) edit(diff string) {
	before := regexp.MustCompile(`(?m)^\+.*\n|^.`).ReplaceAllString(diff, "")
	after := regexp.MustCompile(`(?m)^-.*\n|^.`).ReplaceAllString(diff, "")
	name := "rules_test.go"
	if before != "" {
		source := r.run("cat main.go")
		require.Equal(r, 1, strings.Count(source, before), before)
		name, after = "main.go", strings.Replace(source, before, after, 1)
	}
	require.NoError(r, os.WriteFile(filepath.Join(strings.TrimSpace(r.run("pwd")), name), []byte(after), 0o600))
}
