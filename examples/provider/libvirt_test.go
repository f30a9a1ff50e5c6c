package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// libvirtSocket returns the private daemon's socket, and skips all but acceptance tests.
func libvirtSocket(t *testing.T) string {
	if os.Getenv("TF_ACC") == "" {
		t.Skip("acceptance tests need TF_ACC; run make acceptance")
	}
	socket := os.Getenv("COMPUTEKIT_LIBVIRT_SOCKET")
	require.NotEmpty(t, socket, "run this test under scripts/with-libvirtd")
	return socket
}

func libvirtProvider(t *testing.T) string {
	return fmt.Sprintf("provider \"example\" {\nlibvirt_socket = %q\n}\n", libvirtSocket(t))
}

// virsh is the tests' own way to the daemon, which shares no code with the provider's.
func virsh(t *testing.T, args ...string) string {
	t.Helper()
	uri := "qemu+unix:///session?socket=" + libvirtSocket(t)
	out, err := exec.Command("virsh", append([]string{"--connect", uri}, args...)...).CombinedOutput()
	require.NoError(t, err, string(out))
	return string(out)
}

// guest is one domain under test, with a working directory for Terraform.
type guest struct {
	*testing.T
	tf         terminal
	kind, name string
	beside     string // more blocks for the configuration
}

func eachDomainKind(t *testing.T, test func(g *guest)) {
	t.Parallel()
	for _, kind := range []string{"example_domain_sdk", "example_domain_framework"} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			g := &guest{T: t, tf: (&story{T: t}).terminal(), kind: kind}
			g.name = fmt.Sprintf("%s-%d", strings.ReplaceAll(t.Name(), "/", "-"), os.Getpid())
			t.Cleanup(func() {
				if g.exists() {
					virsh(t, "undefine", g.name)
				}
			})
			test(g)
		})
	}
}

func (g *guest) address() string { return g.kind + ".vm" }

func (g *guest) hcl(body string) string {
	if g.kind == "example_domain_xml" { // whose name is in the body
		return fmt.Sprintf("%sresource %q \"vm\" {\n%s\n}\n", libvirtProvider(g.T), g.kind, body)
	}
	return fmt.Sprintf("%sresource %q \"vm\" {\nname = %q\n%s\n}\n%s\n", libvirtProvider(g.T), g.kind, g.name, body, g.beside)
}

// nested spells a reference into the block for this adapter.
func (g *guest) nested(text string) string {
	if g.kind == "example_domain_framework" {
		return strings.ReplaceAll(text, "cpu[0].", "cpu.")
	}
	return text
}

func cpuBlock(lines ...string) string { return "cpu {\n" + strings.Join(lines, "\n") + "\n}\n" }

// try returns everything that Terraform printed, on one line and with single blanks.
func (g *guest) try(body string, args ...string) (string, error) {
	g.tf.write("main.tf", g.hcl(body))
	args = append([]string{args[0], "-no-color"}, args[1:]...)
	cmd := exec.CommandContext(g.Context(), cmp.Or(os.Getenv("TF_ACC_TERRAFORM_PATH"), "terraform"), args...)
	cmd.Dir, cmd.Env = g.tf.dir, g.tf.env
	out, err := cmd.CombinedOutput()
	return strings.Join(strings.Fields(string(out)), " "), err
}

func (g *guest) must(body string, args ...string) string {
	g.Helper()
	out, err := g.try(body, args...)
	require.NoError(g, err, out)
	return out
}

// settled checks that the plan is empty.
func (g *guest) settled(body string) {
	g.Helper()
	g.must(body, "plan", "-detailed-exitcode")
}

func (g *guest) apply(body, outcome string) string {
	g.Helper()
	out := g.must(body, "apply", "-auto-approve")
	require.Contains(g, out, outcome)
	g.settled(body)
	return out
}

// create and update apply once, and check that the next plan is empty.
func (g *guest) create(body string) string {
	g.Helper()
	return g.apply(body, "added, 0 changed, 0 destroyed")
}

func (g *guest) update(body string) string {
	g.Helper()
	return g.apply(body, "0 added, 1 changed, 0 destroyed")
}

func (g *guest) exists() bool {
	return strings.Contains(virsh(g.T, "list", "--all", "--name"), g.name+"\n")
}

func (g *guest) xml() string { return virsh(g.T, "dumpxml", "--inactive", g.name) }

func (g *guest) has(parts ...string) {
	g.Helper()
	xml := g.xml()
	for _, part := range parts {
		assert.Contains(g, xml, part)
	}
}

func (g *guest) lacks(parts ...string) {
	g.Helper()
	xml := g.xml()
	for _, part := range parts {
		assert.NotContains(g, xml, part)
	}
}

func (g *guest) define(xml string) {
	file := filepath.Join(g.TempDir(), "domain.xml")
	require.NoError(g, os.WriteFile(file, []byte(xml), 0o600))
	virsh(g.T, "define", file)
}

// edit changes the domain behind Terraform's back.
func (g *guest) edit(old, replacement string) {
	g.Helper()
	xml := g.xml()
	require.Contains(g, xml, old)
	g.define(strings.Replace(xml, old, replacement, 1))
}

func TestLibvirtSocketHasNoDefault(t *testing.T) {
	_, err := libvirtOf(&settings{}).node()
	assert.EqualError(t, err, "set libvirt_socket in the provider block")
}
