package main

import (
	"archive/zip"
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/examples/provider/fakeforeman"
)

// The server reads token and psk back in the clear, masks password, and has a secret of its own in console.
func TestAccSecretsAreNeverStored(t *testing.T) {
	const (
		variables = "variable \"secret\" {\nephemeral = true\n}\nvariable \"moved\" {\nephemeral = true\n}"
		nic       = `interfaces = [{ name = "a" }]`
		secrets   = `token = var.secret, password = var.secret, interfaces = [{ name = "a", psk = var.secret }]`
	)
	eachStyle(t, attributeStyles, func(s *story) {
		s.server.Rewrite(func(_ string, vm fakeforeman.Document) { vm["console"] = "hunter-own" })
		tf := s.terminal(testRules + `=[{"path":"/console","sensitive":true},{"path":"/interfaces","keyed_by":["name"]}]`)
		step := func(plain, writeOnly, secret string) leftBehind {
			config := vmConfig{attributes: "{" + plain + "}", inside: "compute_attributes_wo = jsonencode({" + writeOnly + "})", beside: variables}
			if strings.Contains(plain, "var.plain") { // A plan file holds each variable that is not ephemeral.
				config.beside += "\nvariable \"plain\" {\nsensitive = true\n}"
			}
			return tf.savedApply(config, "TF_VAR_secret="+secret, "TF_VAR_plain=hunter-moved", "TF_VAR_moved=hunter-moved")
		}
		serverHas := func(secret string) {
			for _, path := range []string{"/token", "/password", "/interfaces/a/psk"} {
				s.holds(path, secret)()
			}
		}

		assert.Empty(s, step(nic, secrets, "hunter-first").secrets())
		serverHas("hunter-first")
		assert.Empty(s, step(nic, secrets, "hunter-second").secrets())
		serverHas("hunter-second")

		// The search does find a secret that is stored, even inside the Framework's private state.
		stored := step(nic+", key = var.plain", secrets, "hunter-second")
		assert.Equal(s, []string{"hunter-moved"}, stored.secrets())
		assert.Contains(s, stored.state, `"applied":{`)

		// The plan of the move begins with the state before it.
		moved := step(nic, secrets+", key = var.moved", "hunter-second")
		assert.Equal(s, []string{"hunter-moved"}, moved.secrets())
		assert.NotContains(s, moved.state+moved.log+moved.printed, "hunter")
		s.holds("/key", "hunter-moved")()
		serverHas("hunter-second")

		assert.Empty(s, step(nic, "password = var.secret", "hunter-second").secrets())
		for _, path := range []string{"/token", "/key", "/interfaces/a/psk"} {
			s.holds(path, "")()
		}
		s.holds("/console", "hunter-own")()
	})
}

func TestAccSecretWithAVersion(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		tf := s.terminal()
		versioned := func(version string) vmConfig {
			return vmConfig{inside: "compute_attributes_wo = jsonencode({ token = \"hunter-${uuid()}\" })\ncompute_attributes_wo_version = " + version}
		}
		tf.must(versioned("1"), "apply", "-auto-approve")
		first := s.held()["/token"]
		require.Contains(s, first, "hunter")
		tf.converges(versioned("2"))
		assert.NotEqual(s, first, s.held()["/token"])
	})
}

func TestAccSecretThatNeedsANewMachine(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		tf := s.terminal()
		tf.apply(`{}`)
		tf.must(vmConfig{attributes: `{}`, inside: `compute_attributes_wo = jsonencode({ firmware = "bios" })`}, "apply", "-auto-approve")
		assert.Contains(s, tf.converges(vmConfig{attributes: `{}`, inside: `compute_attributes_wo = jsonencode({ firmware = "efi" })`}), "1 added, 0 changed, 1 destroyed")
		s.holds("/firmware", "efi")()
	})
}

// leftBehind is all that one plan and its apply wrote, with what is packed or encoded in it laid open.
type leftBehind struct{ state, plan, log, printed string }

func (l leftBehind) secrets() []string {
	found := regexp.MustCompile(`hunter-(first|second|moved|own)`).FindAllString(l.state+l.plan+l.log+l.printed, -1)
	slices.Sort(found)
	return slices.Compact(found)
}

// savedApply applies a saved plan, and requires an empty plan afterwards.
func (t terminal) savedApply(config vmConfig, env ...string) (left leftBehind) {
	logFile := filepath.Join(t.TempDir(), "trace.log")
	t.env = slices.Concat(t.env, env, []string{"TF_LOG=trace", "TF_LOG_PATH=" + logFile})
	left.printed = t.must(config, "plan", "-out=saved") + t.must(config, "apply", "saved")
	require.Regexp(t, "1 added, 0 changed, 0 destroyed|0 added, 1 changed", left.printed)
	t.isClean(config)

	read := func(files fs.FS, name string) string {
		data, err := fs.ReadFile(files, name)
		require.NoError(t, err)
		return withDecoded(string(data))
	}
	left.state, left.log = read(os.DirFS(t.dir), "terraform.tfstate"), read(os.DirFS(filepath.Dir(logFile)), "trace.log")
	require.Contains(t, left.log, "ApplyResourceChange")
	saved, err := zip.OpenReader(filepath.Join(t.dir, "saved"))
	require.NoError(t, err)
	for _, file := range saved.File {
		left.plan += read(saved, file.Name)
	}
	require.NoError(t, saved.Close())
	return left
}

var base64Run = regexp.MustCompile(`[A-Za-z0-9+/]{24,}=*`)

// withDecoded adds what the base64 in a text stands for, at any depth, and drops the backslashes of JSON.
func withDecoded(text string) string {
	parts := []string{text}
	for _, run := range base64Run.FindAllString(text, -1) {
		if decoded, err := base64.StdEncoding.DecodeString(run); err == nil {
			parts = append(parts, withDecoded(string(decoded)))
		}
	}
	return strings.ReplaceAll(strings.Join(parts, "\n"), `\`, "")
}
