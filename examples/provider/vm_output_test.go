package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/examples/provider/fakeforeman"
)

// terraform-plugin-testing hides what Terraform prints, so these tests run it
// themselves, with the test binary standing in for the provider's.
const serveProvider = "EXAMPLE_TEST_SERVE_PROVIDER"

func TestMain(m *testing.M) {
	if os.Getenv(serveProvider) != "" {
		useTestRules()
		main()
		return
	}
	m.Run()
}

// terminal is a working directory for Terraform.
type terminal struct {
	*story
	dir string
	env []string
}

func (s *story) terminal(env ...string) terminal {
	if os.Getenv("TF_ACC") == "" {
		s.Skip("acceptance tests need TF_ACC; run make acceptance")
	}
	t := terminal{story: s, dir: s.TempDir()}
	self, err := os.Executable()
	require.NoError(s, err)
	require.NoError(s, os.Symlink(self, filepath.Join(t.dir, "terraform-provider-example")))
	t.write("cli.tfrc", fmt.Sprintf("provider_installation {\ndev_overrides {\n\"example.com/computekit/example\" = %q\n}\n}\n", t.dir))
	t.write("versions.tf", "terraform {\nrequired_providers {\nexample = { source = \"example.com/computekit/example\" }\n}\n}\n")
	t.env = append(append(os.Environ(), serveProvider+"=1", "TF_CLI_CONFIG_FILE="+filepath.Join(t.dir, "cli.tfrc"), "EXAMPLE_SHOW_ATTRIBUTES="), env...)
	return t
}

func (t terminal) write(name, text string) {
	require.NoError(t, os.WriteFile(filepath.Join(t.dir, name), []byte(text), 0o600))
}

// try returns everything printed, on one line and with single blanks.
func (t terminal) try(config vmConfig, args ...string) (string, error) {
	t.write("main.tf", t.hcl(config))
	cmd := exec.CommandContext(t.Context(), cmp.Or(os.Getenv("TF_ACC_TERRAFORM_PATH"), "terraform"), slices.Insert(args, 1, "-no-color")...)
	cmd.Dir, cmd.Env = t.dir, t.env
	out, err := cmd.CombinedOutput()
	return strings.Join(strings.Fields(string(out)), " "), err
}

func (t terminal) must(config vmConfig, args ...string) string {
	t.Helper()
	out, err := t.try(config, args...)
	require.NoError(t, err, out)
	return out
}

func (t terminal) plan(attributes string) string {
	return t.must(vmConfig{attributes: attributes}, "plan")
}

func (t terminal) apply(attributes string) string {
	return t.must(vmConfig{attributes: attributes}, "apply", "-auto-approve")
}

func TestAccPowerCycleWarningOnlyWhenThatFieldChanges(t *testing.T) {
	eachStyle(t, allStyles, func(s *story) {
		tf := s.terminal()
		assert.NotContains(s, tf.apply(`{ cpus = 2 }`), "power cycle")
		assert.NotContains(s, tf.plan(`{ cpus = 2 }`), "power cycle")
		assert.NotContains(s, tf.plan(`{ cpus = 2, annotation = "a" }`), "power cycle")
		assert.Regexp(s, "Warning: .*/cpus takes effect after a power cycle", tf.plan(`{ cpus = 4, annotation = "a" }`))
		assert.NotContains(s, tf.plan(`{ cpus = 4, firmware = "efi" }`), "power cycle")

		held := s.held()
		s.server.TakeWrites()
		assert.Contains(s, tf.apply(`{ cpus = 4 }`), "power cycle")
		s.checkWrites(apply{action: plancheck.ResourceActionUpdate, sent: []string{"~ /cpus 2 4"}}, held)
	})
}

func TestAccSecretIsNeverPrinted(t *testing.T) {
	eachStyle(t, allStyles, func(s *story) {
		tf := s.terminal()
		printed := tf.apply(`{ cpus = 2, password = "hunter2" }`)
		rotated := tf.apply(`{ cpus = 4, password = "hunter3" }`)
		s.holds("/password", "hunter3")()

		s.server.Inject(fakeforeman.Faults{FailUpdates: true})
		failed, err := tf.try(vmConfig{attributes: `{ password = "hunter4" }`}, "apply", "-auto-approve")
		require.Error(s, err)
		refused, err := tf.try(vmConfig{attributes: `{ password = "hunter5", interfaces = [{}] }`}, "plan")
		require.Error(s, err)
		assert.Contains(s, refused, "/interfaces/0")

		replaced := vmConfig{attributes: `{ firmware = "efi", password = "hunter6" }`}
		printed += rotated + failed + refused + tf.must(replaced, "apply", "-auto-approve") +
			tf.must(replaced, "show") + tf.must(replaced, "destroy", "-auto-approve")
		assert.NotContains(s, printed, "hunter")
		if s.style != oneLineStyle {
			assert.Contains(s, rotated, "Warning: compute_attributes changes: ~ /cpus, ~ /password")
			assert.Contains(s, printed, "Warning: compute_attributes: the change to /firmware needs a new machine")
		}
	})
}

func TestAccVisibleAttribute(t *testing.T) {
	eachStyle(t, allStyles, func(s *story) {
		tf := s.terminal("EXAMPLE_SHOW_ATTRIBUTES=1")
		tf.apply(`{ cpus = 2, annotation = "a" }`)
		assert.Regexp(s, `jsonencode\( ~ \{ ~ annotation = "a" -> "b" (name = \S+ )?# \(\d+ unchanged`, tf.plan(`{ cpus = 2, annotation = "b" }`))

		// Not even a warning prints what the user marks, at any path.
		marked := tf.apply(`{ cpus = sensitive(4321), password = sensitive("hunter2") }`)
		s.holds("/password", "hunter2")()
		assert.NotContains(s, marked, "hunter")
		assert.NotContains(s, marked, "4321")
	})
}

func TestAccInvalidJSONFailsValidation(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		out, err := s.terminal().try(vmConfig{inside: `compute_attributes = "{\n  \"cpus\": 2,\n  \"cpus\": 4}"`}, "validate")
		require.Error(s, err)
		assert.Regexp(s, `Error: Invalid JSON object with `+s.address()+`, .* compute_attributes = .* line 3, column 3: .*duplicate`, out)
	})
}

func TestAccEmptyReadWarns(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		tf := s.terminal()
		tf.apply(`{ firmware = "efi" }`)
		s.server.Inject(fakeforeman.Faults{HypervisorAway: true})
		assert.Regexp(s, "No changes.*Warning: compute_attributes: the server returned an empty document", tf.plan(`{ firmware = "efi" }`))
	})
}
