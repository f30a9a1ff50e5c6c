package libvirtattr_test

import (
	"iter"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/libvirtattr"
)

func sampleNames(t testing.TB) []string {
	t.Helper()
	files, err := filepath.Glob("testdata/domains/*.sent.xml")
	require.NoError(t, err)
	require.GreaterOrEqual(t, len(files), 24)
	for i, file := range files {
		files[i] = strings.TrimSuffix(filepath.Base(file), ".sent.xml")
	}
	return files
}

func TestSamplesPlanEmpty(t *testing.T) {
	for _, name := range sampleNames(t) {
		sent, read := sample(t, name)
		for _, in := range []computeattr.Input{
			{Config: sent, Remote: read}, {Previous: sent, Config: sent, Remote: read}, {Previous: sent, Config: read, Remote: read},
		} {
			assert.Empty(t, planOf(t, in).Changes(), name)
		}
		outcome, err := libvirtattr.Rules().Outcome(computeattr.Input{Config: sent}, read)
		require.NoError(t, err)
		assert.Empty(t, slices.Concat(outcome.Adopted, outcome.Lost, outcome.Ignored), name)
		for _, echo := range []computeattr.Blob{outcome.Echo, read} {
			plan := planOf(t, computeattr.Input{Config: sent, Applied: sent, Echo: echo, Remote: read})
			assert.Empty(t, append(plan.Changes(), plan.Drift()...), name)
		}
		projected, err := libvirtattr.Rules().Project(sent, read)
		require.NoError(t, err)
		assert.Equal(t, sent.String(), projected.String(), name)
	}
}

// unkept are the values in the samples that libvirt takes and does not store.
var unkept = map[string]string{"disk-default-cache": "/devices/disk/0/driver/@cache", "nic-generated-name": "/devices/interface/0/target/@dev"}

func TestAnyChangedValueOfASampleIsAChange(t *testing.T) {
	sentValues, readValues := 0, 0
	for _, name := range sampleNames(t) {
		sent, read := sample(t, name)
		sentAt := map[string]int{}
		for pointer, text := range scalars(sent) {
			sentValues++
			edited := with(t, sent, pointer, another(pointer, text))
			assert.False(t, planOf(t, computeattr.Input{Config: edited, Remote: read}).IsEmpty(), "%s: %s", name, pointer)
			assert.False(t, planOf(t, computeattr.Input{Previous: sent, Config: edited, Remote: read}).IsEmpty(), "%s: %s", name, pointer)
			if pointer != unkept[name] {
				sentAt[withoutPositions(pointer)]++
			}
		}
		// libvirt sorts and adds items, so count: as many of a path's values
		// matter in the answer as were sent.
		for pointer, text := range scalars(read) {
			if path := withoutPositions(pointer); sentAt[path] > 0 {
				if !planOf(t, computeattr.Input{Config: sent, Remote: with(t, read, pointer, another(pointer, text))}).IsEmpty() {
					sentAt[path]--
					readValues++
				}
			}
		}
		if name == "vcpu-cpuset-list" {
			sentAt["/vcpu/@current"]-- // left out, since all are online
		}
		for path, unnoticed := range sentAt {
			assert.Zero(t, unnoticed, "%s: %s", name, path)
		}
	}
	t.Logf("changed %d values as sent and %d as read", sentValues, readValues)
}

var position = regexp.MustCompile(`/\d+`)

func withoutPositions(pointer string) string { return position.ReplaceAllString(pointer, "") }

// another returns a text that means something else.
func another(pointer, text string) string {
	if n, err := strconv.ParseInt(text, 0, 64); err == nil {
		return strconv.FormatInt(2*n+7, 10)
	}
	switch {
	case strings.HasSuffix(pointer, "@unit"):
		return "TiB"
	case strings.HasSuffix(pointer, "@cpuset") || strings.HasSuffix(pointer, "@cpus"):
		return "9"
	case len(text) > 30:
		return text[:len(text)-1] + "0"
	}
	return "x" + text
}

// scalars yields a document's attributes and texts by their pointers.
func scalars(document computeattr.Blob) iter.Seq2[string, string] {
	found := map[string]string{}
	var walk func(pointer string, value computeattr.Value)
	walk = func(pointer string, value computeattr.Value) {
		if value.Kind() == computeattr.String && !strings.Contains(pointer, "#order") {
			found[pointer] = value.Text()
		}
		for key, member := range value.Members() {
			walk(pointer+computeattr.Pointer(key), member)
		}
		for i, item := range value.Items() {
			walk(pointer+"/"+strconv.Itoa(i), item)
		}
	}
	root, _ := document.Get("")
	walk("", root)
	return maps.All(found)
}

func with(t testing.TB, document computeattr.Blob, pointer, text string) computeattr.Blob {
	t.Helper()
	edited, err := document.With(pointer, text)
	require.NoError(t, err)
	return edited
}

func planOf(t testing.TB, in computeattr.Input) computeattr.Plan {
	t.Helper()
	plan, err := libvirtattr.Rules().Plan(in)
	require.NoError(t, err)
	return plan
}

// sample returns a domain as it was sent, and as libvirt 9.0 returned it.
func sample(t testing.TB, name string) (sent, read computeattr.Blob) {
	t.Helper()
	load := func(suffix string) computeattr.Blob {
		data, err := os.ReadFile(filepath.Join("testdata", "domains", name+suffix))
		require.NoError(t, err)
		return parseXML(t, string(data))
	}
	return load(".sent.xml"), load(".read.xml")
}

func parseXML(t testing.TB, text string) computeattr.Blob {
	t.Helper()
	domain, err := libvirtattr.ParseXML([]byte(text))
	require.NoError(t, err)
	return domain
}
