package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	tfresource "github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/tftest"
	"github.com/computekit/computekit/platform/libvirtattr"
	"github.com/computekit/computekit/platform/proxmoxattr"
	"github.com/computekit/computekit/terraform/typedattr"
)

// rewritten has, by what libvirtd does to it, each part that it does not return as written.
var rewritten = map[string]string{
	"MAC in lower case": `nic { mac = "52:54:00:AB:CD:EF" }`,
	"cache dropped": `disk {
		target = "sda"
		file = "/images/c.img"
		cache = "default"
	}`,
	"video RAM rounded": `video {
		model = "vga"
		vram = 9000
	}`,
	"pins sorted": `pin {
		vcpu = 1
		cpuset = "1"
	}
	pin {
		vcpu = 0
		cpuset = "0"
	}`,
	"disks sorted": `disk {
		target = "vdb"
		file = "/images/b.img"
		cache = "none"
	}
	disk {
		target = "vda"
		file = "/images/a.img"
	}`,
	"cells in KiB": `numa_cell {
		id = 0
		cpus = "0"
		memory = 96
		memory_unit = "MiB"
	}
	numa_cell {
		id = 1
		cpus = "1"
		memory = 32
		memory_unit = "MiB"
	}`,
}

const vncOnARunningGuest = `
	running = true
	graphics {
		port = -1
		listen = "127.0.0.1"
	}
`

func typedDomainBody() string {
	body := "memory = 128\nmemory_unit = \"MiB\"\nvcpus = 2\ncpu { model = \"qemu64\" }\n"
	for _, name := range slices.Sorted(maps.Keys(rewritten)) {
		body += rewritten[name] + "\n"
	}
	return body
}

// eachTypedDomain runs a test on both SDKs, with no rules and with rules.
func eachTypedDomain(t *testing.T, test func(g *guest, hasRules bool)) {
	t.Parallel()
	for _, kind := range []string{"sdk", "framework"} {
		for name, noRules := range map[string]string{"rules": "", "plain": "1"} {
			t.Run(kind+"-"+name, func(t *testing.T) {
				t.Parallel()
				g := &guest{T: t, tf: (&story{T: t}).terminal("EXAMPLE_NO_RULES=" + noRules), kind: "example_typed_" + kind}
				g.name = fmt.Sprintf("%s-%d", strings.ReplaceAll(t.Name(), "/", "-"), os.Getpid())
				t.Cleanup(func() { assert.NoError(t, libvirtd{libvirtSocket(t)}.remove(g.name)) })
				test(g, noRules == "")
			})
		}
	}
}

// changedValues returns the paths of the known values that a plan changes.
func (g *guest) changedValues(body string) (paths []string) {
	g.must(body, "plan", "-out=plan")
	var plan struct {
		ResourceChanges []struct {
			Change struct {
				Actions       []string
				Before, After any
			}
		} `json:"resource_changes"`
	}
	_, shown, _ := strings.Cut(g.must(body, "show", "-json", "plan"), "{")
	require.NoError(g, json.NewDecoder(strings.NewReader("{"+shown)).Decode(&plan))
	change := plan.ResourceChanges[0].Change
	require.Equal(g, []string{"update"}, change.Actions)
	var compare func(path string, before, after any)
	compare = func(path string, before, after any) {
		members, _ := before.(map[string]any)
		items, _ := before.([]any)
		switch after := after.(type) {
		case map[string]any: // It lacks the unknown values.
			for name, member := range after {
				compare(path+"/"+name, members[name], member)
			}
		case []any:
			require.Len(g, items, len(after), path)
			for i, item := range after {
				compare(fmt.Sprint(path, "/", i), items[i], item)
			}
		default:
			if before != after {
				paths = append(paths, path)
			}
		}
	}
	compare("", change.Before, change.After)
	return paths
}

func TestAccTypedDomainFailsWithoutTheWrapper(t *testing.T) {
	t.Parallel()
	parts := maps.Clone(rewritten)
	parts["VNC port chosen"] = vncOnARunningGuest
	for name, part := range parts {
		t.Run(name, func(t *testing.T) {
			g := &guest{T: t, kind: "example_typed_framework", name: fmt.Sprint("unwrapped-", strings.ReplaceAll(name, " ", "-"), os.Getpid())}
			// libvirtd returns all of this as it is, and the error names the part.
			body := "memory = 131072\nmemory_unit = \"KiB\"\nvcpus = 2\n" + part
			block, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(part), "running = true\n\t"), " ")
			tfresource.Test(t, tfresource.TestCase{
				ProtoV5ProviderFactories: map[string]func() (tfprotov5.ProviderServer, error){"example": newMux},
				Steps: []tfresource.TestStep{{
					Config:      g.hcl(body),
					ExpectError: regexp.MustCompile(`(?s)inconsistent result after apply.*\.` + block + `\[0\]\.(mac|cache|vram|vcpu|target|memory|port):\s+was`),
				}},
			})
		})
	}
}

func TestAccTypedDomainShowsDriftAndTakesEdits(t *testing.T) {
	eachTypedDomain(t, func(g *guest, hasRules bool) {
		body := typedDomainBody()
		assert.NotContains(g, g.create(body), "Warning: example_typed")
		applied := g.xml()
		g.has("52:54:00:ab:cd:ef", "vram='16384'", "memory='98304'")

		// The two sets cover each value, and would show one that took its neighbour along.
		for _, drift := range [][][3]string{{
			{"/nic/0/mac", "ab:cd:ef", "ab:cd:00"},
			{"/disk/0/cache", "<driver name='qemu' type='raw'/>\n      <source file='/images/c.img'", "<driver name='qemu' type='raw' cache='unsafe'/><source file='/images/c.img'"},
			{"/disk/2/file", "a.img", "z.img"},
			{"/pin/0/cpuset", "vcpu='1' cpuset='1'", "vcpu='1' cpuset='0-1'"},
			{"/cpu/0/model", ">qemu64<", ">kvm64<"},
		}, {
			{"/video/0/vram", "vram='16384'", "vram='32768'"},
			{"/disk/1/cache", "cache='none'", "cache='writeback'"},
			{"/numa_cell/1/memory", "memory='32768' unit", "memory='65536' unit"},
			{"/memory", "<memory unit='KiB'>131072", "<memory unit='KiB'>163840"},
			{"/vcpus", ">2</vcpu>", ">3</vcpu>"},
			{"/numa_cell/0/cpus", "cpus='0'", "cpus='0,2'"},
		}} {
			xml, want := applied, []string{}
			for _, change := range drift {
				require.Contains(g, xml, change[1])
				xml, want = strings.Replace(xml, change[1], change[2], 1), append(want, change[0])
			}
			g.define(xml)
			got := slices.DeleteFunc(g.changedValues(body), func(path string) bool {
				return slices.Contains(want, strings.TrimSuffix(path, "_unit")) && strings.HasSuffix(path, "_unit") // An amount has its unit.
			})
			assert.ElementsMatch(g, want, got)
		}
		g.update(body)
		assert.Equal(g, applied, g.xml())

		g.edit("</devices>", "<disk type='file'><source file='/images/theirs.img'/><target dev='vdz'/></disk></devices>")
		edited := strings.NewReplacer(
			"AB:CD:EF", "AB:CD:AA", `"default"`, `"unsafe"`, `"none"`, `"default"`, "9000", "20000", `cpuset = "1"`, `cpuset = "1,0"`,
			"b.img", "d.img", "memory = 96", "memory = 224", "memory = 128", "memory = 256", "qemu64", "kvm64",
		).Replace(body)
		assert.Equal(g, hasRules, strings.Contains(g.update(edited), "after a power cycle"))
		g.has("ab:cd:aa", "cache='unsafe'", "vram='32768'", "vcpu='1' cpuset='0-1'", "d.img", "memory='229376'", ">262144</memory>", "kvm64")
		assert.Equal(g, hasRules, strings.Contains(g.xml(), "theirs.img"), "only keyed_by leaves the disks of others alone")
		g.lacks("cache='none'", "b.img")
	})
}

func TestAccTypedDomainThatRuns(t *testing.T) {
	eachTypedDomain(t, func(g *guest, hasRules bool) {
		body := "memory = 64\nmemory_unit = \"MiB\"\n" + rewritten["MAC in lower case"] + vncOnARunningGuest
		g.create(body)
		assert.Regexp(g, `type='vnc' port='59\d\d' autoport='yes'`, virsh(g.T, "dumpxml", g.name))

		if hasRules {
			run := virsh(g.T, "domid", g.name)
			require.NoError(g, os.Remove(g.tf.dir+"/terraform.tfstate"))
			g.must(body, "import", g.address(), g.name)
			g.update(body)
			assert.Equal(g, run, virsh(g.T, "domid", g.name), "the first apply after an import restarted the guest")
		}

		virsh(g.T, "destroy", g.name)
		assert.Contains(g, g.changedValues(body), "/running")
		g.update(strings.Replace(body, "64", "96", 1))
		assert.Contains(g, virsh(g.T, "domstate", g.name), "running")
		g.has("port='-1' autoport='yes'", ">98304</memory>")
	})
}

func TestAccTypedDomainIsNotRestartedWhereThatIsForbidden(t *testing.T) {
	t.Parallel()
	for _, kind := range []string{"sdk", "framework"} {
		t.Run(kind, func(t *testing.T) {
			g := &guest{T: t, tf: (&story{T: t}).terminal("EXAMPLE_NO_RESTARTS=1"), kind: "example_typed_" + kind, name: fmt.Sprint("forbid-typed-", kind, os.Getpid())}
			t.Cleanup(func() { assert.NoError(t, libvirtd{libvirtSocket(t)}.remove(g.name)) })
			const body = "memory = 64\nmemory_unit = \"MiB\"\nrunning = true\n"
			g.create(body)
			run := virsh(t, "domid", g.name)

			out, err := g.try(strings.Replace(body, "64", "96", 1), "apply", "-auto-approve")
			require.Error(t, err)
			assert.Contains(t, out, "the change to /memory is refused, and nothing was sent")
			assert.Equal(t, run, virsh(t, "domid", g.name))
			g.has(">65536</memory>")
			g.settled(body)
		})
	}
}

func TestAPresetDoesNotFitATypedSchema(t *testing.T) {
	for _, preset := range []computeattr.Rules{libvirtattr.Rules(), proxmoxattr.Rules()} {
		server, err := newMux()
		require.NoError(t, err)
		wrapped := typedattr.Protocol5(server, typedattr.Resources{"example_typed_sdk": preset})
		plan := tftest.New5(t, wrapped, "example_typed_sdk").Plan(`{"name": "web", "memory": 1}`)
		assert.Contains(t, plan.Errors, "does not fit a typed schema")
		assert.Equal(t, 1, strings.Count(plan.Errors+plan.Warnings, "\n"))
	}
}
