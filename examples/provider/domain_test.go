package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAccDomainModelResetPlansOnce(t *testing.T) {
	eachDomainKind(t, func(g *guest) {
		// After each step the test library checks that the plan is empty.
		step := func(model string, action plancheck.ResourceActionType, stored string) resource.TestStep {
			return resource.TestStep{
				Config:           g.hcl(cpuBlock(fmt.Sprintf("model = %q", model))),
				ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{plancheck.ExpectResourceAction(g.address(), action)}},
				Check:            func(*terraform.State) error { g.has(stored); return nil },
			}
		}
		resource.Test(g.T, resource.TestCase{ProtoV5ProviderFactories: providers, Steps: []resource.TestStep{
			step("Nehalem", plancheck.ResourceActionCreate, ">Nehalem</model>"),
			step("", plancheck.ResourceActionUpdate, ">qemu64</model>"),
			step("", plancheck.ResourceActionNoop, ">qemu64</model>"),
			step("host-model", plancheck.ResourceActionUpdate, "mode='host-model'"),
			step("", plancheck.ResourceActionUpdate, ">qemu64</model>"),
		}})
		assert.False(g, g.exists(), "destroy left the domain")
	})
}

func TestAccDomainEmptyBlock(t *testing.T) {
	eachDomainKind(t, func(g *guest) {
		g.create("cpu {}")
		g.edit(">qemu64<", ">Penryn<")
		g.settled("cpu {}")

		// The SDK's state cannot tell this reset from the empty block.
		g.update(cpuBlock(`model = ""`))
		g.has(">qemu64<")
		g.edit(">qemu64<", ">Penryn<")
		assert.Contains(g, g.update(cpuBlock(`model = ""`)), `model = "Penryn"`)
		g.has(">qemu64<")

		g.update("cpu {}")
		g.update("")
	})
}

func TestAccDomainRemovedFieldsAndBlock(t *testing.T) {
	eachDomainKind(t, func(g *guest) {
		g.create(cpuBlock(`model = "Nehalem"`, `features = { aes = "require", cx16 = "disable" }`, "sockets = 2", "cores = 1",
			"online = 1", "shares = 200", "limit = 0.7", `affinity = "0"`, `pins = { 0 = "0", 1 = "0" }`))
		g.has("name='aes'", "name='cx16'", "sockets='2'", "current='1'", "<shares>200<", "<global_quota>70000<", "cpuset='0' ", "vcpupin vcpu='1'")

		g.update(cpuBlock(`model = "Nehalem"`, `features = { aes = "require" }`, "sockets = 2", "cores = 1", "limit = 0.7", `pins = { 0 = "0" }`))
		g.has("name='aes'", "<vcpu placement='static'>2<", "<global_quota>70000<", "vcpupin vcpu='0'")
		g.lacks("name='cx16'", "<shares>", "vcpupin vcpu='1'")

		g.update("")
		g.has(">qemu64<", "<vcpu placement='static'>1<")
		g.lacks("<feature ", "sockets='2'", "<global_quota>", "<vcpupin ")
	})
}

func TestAccDomainZeroIsAValue(t *testing.T) {
	eachDomainKind(t, func(g *guest) {
		g.create(cpuBlock("vcpus = 1"))
		g.edit("</vcpu>", "</vcpu><cputune><global_quota>50000</global_quota></cputune>")
		g.settled(cpuBlock("vcpus = 1"))

		g.update(cpuBlock("vcpus = 1", "limit = 0"))
		g.lacks("<global_quota>")
	})
}

func TestAccDomainSpellingsMakeNoDiff(t *testing.T) {
	eachDomainKind(t, func(g *guest) {
		g.create(cpuBlock(`arch = "amd64"`, `model = "Conroe"`, `features = { sse4_1 = "require" }`, `affinity = "0,0-1,^1"`, `pins = { 0 = "0-0" }`))
		g.has("arch='x86_64'", "name='sse4.1'", "cpuset='0'>")
		respelled := cpuBlock(`arch = "x86_64"`, `model = "Conroe"`, `features = { "sse4.1" = "require" }`, `affinity = "0"`, `pins = { 0 = "0" }`)
		if g.kind == "example_domain_framework" { // It may not plan another key than the configured one.
			g.settled(strings.Replace(respelled, "sse4.1", "sse4_1", 1))
			before := g.xml()
			g.update(respelled)
			assert.Equal(g, before, g.xml())
		}
		g.settled(respelled)
	})
}

func TestAccDomainDrift(t *testing.T) {
	eachDomainKind(t, func(g *guest) {
		config := cpuBlock(`model = "Nehalem"`, `features = { aes = "require" }`)
		g.create(config)
		g.edit("</model>", "</model><feature policy='disable' name='cx16'/>")
		g.edit(">1</vcpu>", ">2</vcpu><cputune><shares>300</shares></cputune>")
		g.settled(config)

		g.edit(">Nehalem<", ">Penryn<")
		g.edit("<feature policy='require' name='aes'/>", "")
		assert.Contains(g, g.update(config), `model = "Penryn" -> "Nehalem"`)
		g.has(">Nehalem<", "name='aes'", "name='cx16'", ">2</vcpu>", "<shares>300<")

		virsh(g.T, "undefine", g.name)
		g.create(config)
	})
}

func TestAccDomainImport(t *testing.T) {
	config := cpuBlock(`arch = "amd64"`, `model = "Nehalem"`)
	existing := func(g *guest) string {
		g.define(`<domain type='qemu'><name>` + g.name + `</name><memory>131072</memory><os><type>hvm</type></os>
			<vcpu>2</vcpu><cputune><shares>300</shares></cputune><cpu><model>Nehalem</model></cpu></domain>`)
		return g.xml()
	}
	eachDomainKind(t, func(g *guest) {
		before := existing(g)
		g.must(config, "import", g.address(), g.name)
		g.settled("")
		assert.NotContains(g, g.update(config), "power cycle")
		require.Equal(g, before, g.xml())

		// That update recorded that the model is the user's.
		g.update(cpuBlock(`arch = "amd64"`))
		g.has(">qemu64<", ">2</vcpu>", "<shares>300<")

		g.must("", "destroy", "-auto-approve")
		before = existing(g)
		g.beside = fmt.Sprintf("import {\nto = %s\nid = %q\n}", g.address(), g.name)
		g.apply(config, "1 imported, 0 added, 1 changed, 0 destroyed")
		assert.Equal(g, before, g.xml())
	})
}

func TestAccDomainPowerCycleWarning(t *testing.T) {
	eachDomainKind(t, func(g *guest) {
		assert.NotContains(g, g.create(cpuBlock(`model = "Nehalem"`)), "Warning: cpu")
		assert.NotContains(g, g.must(cpuBlock(`model = "Nehalem"`, "shares = 200"), "plan"), "Warning: cpu")
		for _, body := range []string{cpuBlock(`model = "Penryn"`), cpuBlock(`model = ""`), ""} {
			assert.Contains(g, g.must(body, "plan"), "Warning: cpu: the change to /model takes effect after a power cycle", body)
		}
	})
}

func TestAccDomainUnknownValues(t *testing.T) {
	eachDomainKind(t, func(g *guest) {
		late := func(input string) { g.beside = "resource \"terraform_data\" \"late\" {\ninput = " + input + "\n}" }
		config := cpuBlock("sockets = 1", "cores = 1", "vcpus = 2", "threads = terraform_data.late.output.threads",
			"model = terraform_data.late.output.model", "limit = terraform_data.late.output.limit")
		late(`{ threads = 2, model = "Nehalem", limit = 1.5 }`)
		assert.Contains(g, g.create(config), "threads = (known after apply)")
		g.has("threads='2'", ">Nehalem<", "<global_quota>150000<")

		late(`{ threads = 2, model = "", limit = 0 }`)
		g.apply(config, "0 added, 2 changed, 0 destroyed")
		g.has("threads='2'", ">qemu64<")
		g.lacks("<global_quota>")

		late(`["Penryn"]`)
		g.apply("dynamic \"cpu\" {\nfor_each = terraform_data.late.output\ncontent {\nmodel = cpu.value\n}\n}", "0 added, 2 changed, 0 destroyed")
		g.has(">Penryn<", ">1</vcpu>")
	})
}

func TestAccDomainIgnoreChanges(t *testing.T) {
	eachDomainKind(t, func(g *guest) {
		const ignore = "lifecycle {\nignore_changes = [cpu]\n}\n"
		g.create(cpuBlock("shares = 200") + ignore)
		g.edit(">qemu64<", ">Penryn<")
		g.edit("<shares>200<", "<shares>300<")
		g.settled(cpuBlock("shares = 400") + ignore)

		g.update(cpuBlock("shares = 400", "vcpus = 2") + ignore + `title = "renamed"`)
		g.has("renamed", ">Penryn<", "<shares>300<", ">1</vcpu>")

		g.update(cpuBlock("shares = 400"))
		g.has(">Penryn<", "<shares>400<")

		const ignoreOne = "lifecycle {\nignore_changes = [cpu[0].shares]\n}\n"
		g.edit("<shares>400<", "<shares>300<")
		g.update(cpuBlock("shares = 500", "vcpus = 2") + g.nested(ignoreOne))
		g.has(">Penryn<", "<shares>300<", ">2</vcpu>")
	})
}

func TestAccDomainIgnoreChangesToOneFlag(t *testing.T) {
	eachDomainKind(t, func(g *guest) {
		flags := func(policy string) string {
			return cpuBlock(`model = "Nehalem"`, fmt.Sprintf("features = { aes = %q, cx16 = %[1]q }", policy)) +
				g.nested("lifecycle {\nignore_changes = [cpu[0].features[\"cx16\"]]\n}\n")
		}
		g.create(flags("require"))
		g.update(flags("disable"))
		g.has("policy='disable' name='aes'", "policy='require' name='cx16'")
	})
}

func TestAccDomainRefusedAtPlanTime(t *testing.T) {
	eachDomainKind(t, func(g *guest) {
		for line, message := range map[string]string{
			`pins = { 0 = "9999" }`:    `Error: cpu.pins does not fit the host.* the host has no online CPU 9999, pinned for vCPU 0; choose from \d`,
			`affinity = "0,9998-9999"`: `Error: cpu.affinity does not fit the host.* the host has no online CPU 9998-9999; choose from \d`,
			`model = "Skylake-Server"`: `Error: cpu.model does not fit the host.*Skylake-Server`,
			"vcpus = 2\nonline = 3":    `Error: Invalid cpu.online.* 3 exceeds the maximum of 2`,
			"limit = 1/0":              `Error: .*(too large|64-bit floating point)`,
			"cores = 0":                `Error: Invalid cpu.cores.* the minimum is 1, not 0`,
		} {
			out, err := g.try(cpuBlock(line), "plan")
			assert.Error(g, err, line)
			assert.Regexp(g, message, out)
		}

		// A value that the plan could not know is checked before the domain is defined.
		g.beside = `resource "terraform_data" "late" { input = "9999" }`
		out, err := g.try(cpuBlock("affinity = terraform_data.late.output"), "apply", "-auto-approve")
		assert.Error(g, err)
		assert.Contains(g, out, "the host has no online CPU 9999")
		assert.False(g, g.exists())
	})
}

func TestAccDomainUnknownFeatureUnderAnotherSpelling(t *testing.T) {
	eachDomainKind(t, func(g *guest) {
		g.create(cpuBlock(`model = "Conroe"`, `features = { "sse4.1" = "require" }`))
		g.beside = "resource \"terraform_data\" \"late\" {\ninput = \"require\"\n}"
		g.apply(cpuBlock(`model = "Conroe"`, `features = { sse4_1 = terraform_data.late.output }`), "1 added")
		g.has("name='sse4.1'")
	})
}
