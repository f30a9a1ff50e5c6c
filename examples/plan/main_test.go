package main

import (
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/examples/internal/program"
)

func run(args []string, stdout, stderr io.Writer) int {
	return program.Run("plan", &options{}, args, stdout, stderr)
}

func file(t *testing.T, content []byte) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "input.json")
	require.NoError(t, os.WriteFile(name, content, 0o600))
	return name
}

func output(args ...string) (string, error) {
	var stdout, stderr strings.Builder
	if run(args, &stdout, &stderr) != 0 {
		return stdout.String(), errors.New(stderr.String())
	}
	return stdout.String(), nil
}

func TestSampleIsAsInTheReadme(t *testing.T) {
	text, err := output()
	require.NoError(t, err)
	readme, err := os.ReadFile("../../README.md")
	require.NoError(t, err)
	assert.Contains(t, text, "3 to change")
	assert.Contains(t, string(readme), text)
}

type planCase struct {
	Name, Platform, Error, Hidden   string
	Rules, Previous, Config, Remote json.RawMessage
	Applied, Echo                   json.RawMessage
	Drift                           []string
	Want                            []string
	Merged                          *computeattr.Blob
	Effect                          *string
}

func TestCases(t *testing.T) {
	var cases []planCase
	for _, name := range []string{"plan", "echo", "safety"} {
		data, err := os.ReadFile("../../testdata/cases/" + name + ".json")
		require.NoError(t, err)
		var more []planCase
		require.NoError(t, json.Unmarshal(data, &more))
		require.NotEmpty(t, more)
		for i := range more {
			if name == "plan" && more[i].Rules == nil { // these hold with no rule too
				more[i].Rules = json.RawMessage("[]")
			}
		}
		cases = append(cases, more...)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			if c.Rules != nil || c.Platform == "" {
				c.check(t, "-rules", file(t, c.Rules))
			}
			if c.Platform != "" {
				c.check(t, "-platform", c.Platform)
			}
		})
	}
}

func (c planCase) check(t *testing.T, flags ...string) {
	args := append(flags, "-applied", file(t, c.Applied), "-echo", file(t, c.Echo)) //nolint:gocritic // flags is not used again
	if c.Previous != nil {
		args = append(args, "-previous", file(t, c.Previous))
	}
	args = append(args, file(t, c.Config), file(t, c.Remote))
	text, err := output(append([]string{"-json"}, args...)...)
	if c.Error != "" {
		require.ErrorContains(t, err, c.Error)
		return
	}
	require.NoError(t, err)
	var got struct {
		Changes, Drift []struct{ Op, Path string }
		Effect         string
		Merged         computeattr.Blob
	}
	require.NoError(t, json.Unmarshal([]byte(text), &got))
	require.NotNil(t, got.Changes, "no changes is [], not null")
	var changes []string
	for _, change := range got.Changes {
		changes = append(changes, change.Op+" "+change.Path)
	}
	assert.ElementsMatch(t, c.Want, changes)
	require.NotNil(t, got.Drift, "no drift is [], not null")
	var drift []string
	for _, change := range got.Drift {
		drift = append(drift, change.Path)
	}
	assert.ElementsMatch(t, c.Drift, drift)
	if c.Merged != nil {
		assert.Equal(t, c.Merged.String(), got.Merged.String())
	}
	if c.Effect != nil {
		assert.Equal(t, *c.Effect, got.Effect)
	}
	if c.Hidden != "" {
		assert.Equal(t, 1, strings.Count(text, c.Hidden), "only merged holds the secret")
		text, err = output(args...)
		require.NoError(t, err)
		assert.NotContains(t, text, c.Hidden)
	}
}

func TestAppliedIsAlsoPrevious(t *testing.T) {
	applied, config := file(t, []byte(`{"a":1,"b":1}`)), file(t, []byte(`{"a":1}`))
	text, err := output(config, applied, "-applied", applied)
	require.NoError(t, err)
	assert.Contains(t, text, "1 to remove")
	text, err = output("-applied", applied, "-previous", config, config, applied)
	require.NoError(t, err)
	assert.Equal(t, "No changes.\n", text)
}

func TestKeptDriftIsNamed(t *testing.T) {
	rules, config := file(t, []byte(`[{"path":"/a","effect":"replace","keep_drift":true}]`)), file(t, []byte(`{"a":1}`))
	text, err := output("-rules", rules, "-applied", config, config, file(t, []byte(`{"a":2}`)))
	require.NoError(t, err)
	assert.Equal(t, "No changes.\nDrift at /a is kept, since no update can undo it.\n", text)
}

func TestAnUnexplainedAnswerIsNamed(t *testing.T) {
	config, answer := file(t, []byte(`{"a":"bridge"}`)), file(t, []byte(`{"a":"user"}`))
	text, err := output("-rules", file(t, []byte(`[{"path":"","echo":true}]`)), "-applied", config, "-echo", answer, config, answer)
	require.NoError(t, err)
	assert.Contains(t, text, "Drift at /a is kept, since the server gave that answer")
}

func TestOpenNebulaTemplates(t *testing.T) {
	text, err := output("-platform", "opennebula", file(t, []byte("vcpu = 2\n")), file(t, []byte("<TEMPLATE><VCPU>2</VCPU><CPU>1</CPU></TEMPLATE>")))
	require.NoError(t, err)
	assert.Equal(t, "No changes.\n", text)
}

func TestLibvirtDomains(t *testing.T) {
	config := file(t, []byte("<domain type='qemu'><memory unit='GiB'>1</memory><vcpu>4</vcpu></domain>"))
	remote := file(t, []byte("<domain type='qemu'><name>a&amp;b</name><memory unit='KiB'>1048576</memory><vcpu>2</vcpu></domain>"))
	text, err := output("-json", "-platform", "libvirt", config, remote)
	require.NoError(t, err)
	var got struct {
		Changes   []struct{ Path string }
		MergedXML string `json:"merged_xml"`
	}
	require.NoError(t, json.Unmarshal([]byte(text), &got))
	assert.Equal(t, []struct{ Path string }{{"/vcpu/#text"}}, got.Changes)
	assert.Contains(t, got.MergedXML, "<name>a&amp;b</name>")

	merged := file(t, []byte(got.MergedXML))
	text, err = output("-platform", "libvirt", "-applied", config, "-echo", merged, config, merged)
	require.NoError(t, err)
	assert.Equal(t, "No changes.\n", text)

	_, err = output("-platform", "libvirt", file(t, []byte("<domain>\n<vcpu>\n</domain>")), remote)
	assert.ErrorContains(t, err, "line 3")
}

func TestEmptyFileWarns(t *testing.T) {
	var stderr strings.Builder
	empty := file(t, nil)
	require.Zero(t, run([]string{file(t, []byte(`{"a":1}`)), empty}, io.Discard, &stderr))
	assert.Equal(t, "warning: "+empty+" sets nothing\n", stderr.String())
}

func TestEchoWithoutItsRuleWarns(t *testing.T) {
	var stderr strings.Builder
	doc := file(t, []byte(`{"a":1}`))
	require.Zero(t, run([]string{"-applied", doc, "-echo", doc, doc, doc}, io.Discard, &stderr))
	assert.Contains(t, stderr.String(), `no rule has "echo": true`)
}

func TestErrors(t *testing.T) {
	good, bad := file(t, []byte("{}")), file(t, []byte("{\n,}"))
	for want, args := range map[string][]string{
		bad + ": line 2":       {good, bad},
		"give two files":       {good},
		"the sample is for":    {"-platform", "proxmox"},
		"no such file":         {good, good + ".missing"},
		"unknown platform":     {"-platform", "xen"},
		"has no <domain>":      {"-platform", "libvirt", good, good},
		"must be a JSON array": {"-rules", good},
		"unknown argument":     {"-yaml"},
		"limit of 64 MiB":      {good, "/dev/zero"},
	} {
		text, err := output(args...)
		assert.ErrorContains(t, err, want)
		assert.Empty(t, text)
	}
}
