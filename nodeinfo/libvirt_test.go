//go:build libvirt

package nodeinfo_test

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
)

const (
	realMap    = "/usr/share/libvirt/cpu_map"
	testDriver = "test:///default"
)

func daemon(t *testing.T) string {
	socket := os.Getenv("COMPUTEKIT_LIBVIRT_SOCKET")
	require.NotEmpty(t, socket, "run these tests under scripts/with-libvirtd")
	return "qemu+unix:///session?socket=" + socket
}

// virsh returns ok false if libvirt refuses; a missing virsh fails the test.
func virsh(t *testing.T, uri, input string, args ...string) (output string, ok bool) {
	t.Helper()
	command := exec.Command("virsh", append([]string{"-q", "-c", uri}, args...)...)
	command.Env = append(os.Environ(), "LC_ALL=C")
	command.Stdin = strings.NewReader(input)
	data, err := command.CombinedOutput()
	if _, refused := errors.AsType[*exec.ExitError](err); !refused {
		require.NoError(t, err)
	}
	return string(data), err == nil
}

func mustVirsh(t *testing.T, uri string, args ...string) string {
	t.Helper()
	output, ok := virsh(t, uri, "", args...)
	require.True(t, ok, output)
	return output
}

func save(t *testing.T, path, content string) string {
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func matches(pattern, text string) []string {
	names := []string{}
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		names = append(names, match[1])
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func required(description string) []string {
	return matches(`policy='require' name='(.+?)'`, description)
}

func TestPublicHostsWithTheRealMap(t *testing.T) {
	cpuMap, compared := loadMap(t, realMap), 0
	for name, want := range expectedHosts(t) {
		info := parse(t, read(t, publicHosts, "files", name)).WithCPUMap(cpuMap)
		got := asJSON(t, info)
		full, expands := want["features_with_cpu_map"]
		delete(want, "features_with_cpu_map")
		switch {
		case expands:
			want["features"], want["features_complete"] = full, true
			compared++
		case info.Arch == "x86_64" && info.FeaturesComplete:
			// The host lists a flag that is newer than the libvirt that gave the right values.
			assert.Subset(t, got["features"], want["features"], name)
			delete(want, "features")
		}
		for key, value := range want {
			assert.Equal(t, value, got[key], "%s: %s", name, key)
		}
	}
	require.NotZero(t, compared)
	t.Logf("%d full feature sets compared", compared)
}

func TestBaselineAgreesWithVirsh(t *testing.T) {
	t.Run("own documents", func(t *testing.T) {
		documents := map[string]string{"x86.xml": string(read(t, "testdata/x86.xml")), "this host": mustVirsh(t, daemon(t), "capabilities")}
		for model, vendor := range map[string]string{
			"Nehalem": "Intel", "IvyBridge-IBRS": "Intel", "Skylake-Server": "Intel", "Icelake-Server": "Intel", "Snowridge": "Intel",
			"Opteron_G3": "AMD", "Opteron_G5": "AMD", "EPYC-Rome": "AMD",
		} {
			documents[model] = document("<model>" + model + "</model><vendor>" + vendor + "</vendor><feature name='invtsc'/>")
		}
		compareBaselines(t, documents)
	})
	t.Run("public documents", func(t *testing.T) {
		documents := map[string]string{}
		for name := range expectedHosts(t) {
			documents[name] = string(read(t, publicHosts, "files", name))
		}
		compareBaselines(t, documents)
	})
}

func compareBaselines(t *testing.T, documents map[string]string) {
	cpuMap, file := loadMap(t, realMap), filepath.Join(t.TempDir(), "hosts.xml")
	hosts := map[string]nodeinfo.Info{}
	for name, document := range documents {
		host := parse(t, document)
		output, ok := virsh(t, testDriver, "", "cpu-baseline", "--features", save(t, file, document))
		if !ok || host.Arch != "x86_64" {
			continue
		}
		hosts[name] = host.WithCPUMap(cpuMap)
		expanded, err := host.WithExpandedCPU([]byte(output))
		require.NoError(t, err, name)
		assert.Equal(t, expanded.Features, hosts[name].Features, name)
	}

	var shared, hidden, refused int
	names := slices.Sorted(maps.Keys(hosts))
	for n, first := range names {
		for _, second := range names[n+1:] {
			pair := first + " and " + second
			output, ok := virsh(t, testDriver, "", "cpu-baseline", "--features", save(t, file, documents[first]+documents[second]))
			common, err := nodeinfo.Baseline(hosts[first], hosts[second])
			if !ok {
				assert.Error(t, err, "%s: %s", pair, output)
				refused++
				continue
			}
			require.NoError(t, err, pair)
			assert.ElementsMatch(t, required(output), slices.Concat(common.Features, common.Unmigratable), pair)
			// The QEMU driver hides the flags that QEMU has no switch for.
			migratable := required(mustVirsh(t, daemon(t), "cpu-baseline", "--features", "--migratable", file))
			switchable := slices.DeleteFunc(slices.Clone(common.Features), func(flag string) bool { return flag == "osxsave" || flag == "ospke" })
			assert.Equal(t, migratable, switchable, pair)
			if len(switchable) < len(common.Features) {
				hidden++
			}
			shared++
		}
	}
	require.NotZero(t, shared)
	t.Logf("%d hosts: %d pairs with a baseline (the QEMU driver hides a flag in %d), %d that libvirt refuses", len(hosts), shared, hidden, refused)
}

// guestsToCompare has every model of the map, alone and without each flag that
// the host lacks, and every flag of the map under every policy.
func guestsToCompare(t *testing.T, host nodeinfo.Info) []cpu.Spec {
	files, err := filepath.Glob(realMap + "/x86_*.xml")
	require.NoError(t, err)
	var specs []cpu.Spec
	for _, file := range files {
		text := string(read(t, file))
		flags := matches(`<feature name=['"](.+?)['"]`, text)
		if filepath.Base(file) == "x86_features.xml" {
			for _, flag := range flags {
				for _, policy := range []cpu.Policy{cpu.Require, cpu.Forbid, cpu.Force, cpu.Optional, cpu.Disable} {
					specs = append(specs, cpu.Spec{Model: new("Conroe"), Features: map[string]cpu.Policy{flag: policy}})
				}
			}
			continue
		}
		for _, model := range matches(`(?m)^  <model name=['"](.+?)['"]`, text) {
			trimmed := map[string]cpu.Policy{}
			for _, flag := range flags {
				if !slices.Contains(host.Features, flag) {
					trimmed[flag] = cpu.Disable
				}
			}
			specs = append(specs, cpu.Spec{Model: &model}, cpu.Spec{Model: &model, Features: trimmed})
		}
	}
	return specs
}

func guestXML(spec cpu.Spec) string {
	text := "<cpu mode='custom' match='exact'><model>" + *spec.Model + "</model>"
	for _, flag := range slices.Sorted(maps.Keys(spec.Features)) {
		text += fmt.Sprintf("<feature policy='%s' name='%s'/>", spec.Features[flag], flag)
	}
	return text + "</cpu>"
}

func TestCheckAgreesWithLibvirt(t *testing.T) {
	uri := daemon(t)
	silicon := parse(t, mustVirsh(t, uri, "capabilities")).WithCPUMap(loadMap(t, realMap))
	require.Equal(t, "x86_64", silicon.Arch, "libvirt compares flags only on x86")
	for command, host := range map[string]nodeinfo.Info{
		"cpu-compare":            silicon,
		"hypervisor-cpu-compare": withDomcaps(t, silicon, mustVirsh(t, uri, "domcapabilities")),
	} {
		t.Run(command, func(t *testing.T) {
			specs, dir := guestsToCompare(t, host), t.TempDir()
			var script strings.Builder
			for n, spec := range specs {
				fmt.Fprintln(&script, command, save(t, fmt.Sprintf("%s/guest%d.xml", dir, n), guestXML(spec)))
			}
			output, _ := virsh(t, uri, script.String())
			refused := matches(`(guest\d+)\.xml is incompatible`, output)
			accepted := slices.Concat(matches(`superset of CPU described in .*(guest\d+)\.xml`, output), matches(`(guest\d+)\.xml is identical`, output))
			require.Equal(t, len(specs), len(refused)+len(accepted), "libvirt's answers; its errors: %v", matches(`error: (.*)`, output))

			tally := map[string]int{}
			for n, spec := range specs {
				tally[judge(t, host, spec, slices.Contains(refused, fmt.Sprint("guest", n)))]++
			}
			require.NotZero(t, tally["both accept"])
			require.NotZero(t, tally["both refuse"])
			t.Logf("%d guests: %v", len(specs), tally)
		})
	}
}

// judge fails the test unless Check and libvirt agree, or differ in a way that
// docs/nodeinfo.md explains.
func judge(t *testing.T, host nodeinfo.Info, spec cpu.Spec, libvirtRefuses bool) string {
	findings := host.Check(spec)
	var gravest nodeinfo.Finding
	if len(findings) > 0 {
		gravest = findings[0]
	}
	named := func(model nodeinfo.Model) bool { return model.Name == *spec.Model }
	namedAndUsable := func(model nodeinfo.Model) bool { return named(model) && model.Usable != nil && *model.Usable }
	unverified := libvirtRefuses && gravest.Severity == nodeinfo.SeverityUnverified
	switch refuses := gravest.Severity == nodeinfo.SeverityError; {
	case refuses && libvirtRefuses:
		return "both refuse"
	case len(findings) == 0 && !libvirtRefuses:
		return "both accept"
	case unverified && host.Hypervisor == nil:
		if gravest.Field == cpu.FieldFeatures {
			assert.Regexp(t, "'(arat|arch-capabilities|hypervisor|tsc-deadline|tsc_adjust|virt-ssbd|x2apic|kvm.+|hv-.+)'", guestXML(spec))
		}
		return "unverified: KVM may supply the flag"
	case unverified && gravest.Field == cpu.FieldModel && slices.ContainsFunc(host.Models, namedAndUsable):
		return "unverified: QEMU calls the model usable"
	case gravest.Code == nodeinfo.CodeModelUnknown && !slices.ContainsFunc(host.Models, named):
		return "QEMU lacks the model"
	}
	t.Errorf("%s: libvirt refuses: %t; Check: %v", guestXML(spec), libvirtRefuses, findings)
	return "differ"
}
