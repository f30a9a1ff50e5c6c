package main

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/stretchr/testify/require"
)

func TestAccNodeInfo(t *testing.T) {
	t.Parallel()
	capabilities := virsh(t, "capabilities")
	first := func(pattern string) string {
		match := regexp.MustCompile(pattern).FindStringSubmatch(capabilities)
		require.NotNil(t, match, pattern)
		return match[1]
	}
	cellKiB := first(`<memory unit='KiB'>(\d+)<`)

	for _, kind := range []string{"example_node_info", "example_node_info_sdk"} {
		t.Run(kind, func(t *testing.T) {
			address := "data." + kind + ".host"
			resource.Test(t, resource.TestCase{ProtoV5ProviderFactories: providers, Steps: []resource.TestStep{{
				Config: libvirtProvider(t) + strings.ReplaceAll(`
					data "KIND" "host" {}
					locals { host = data.KIND.host }
					output "cell_kib" { value = tostring(local.host.topology[0].memory_bytes / 1024) }
					output "listed_cpus" { value = tostring(length(flatten(local.host.topology[*].cpus))) }
					output "has_sse2" { value = tostring(contains(local.host.features, "sse2")) }
					output "nehalem" { value = tostring(one([for m in local.host.models : m.usable if m.name == "Nehalem"])) }
					output "brand_is_null" { value = tostring(local.host.brand == null) }`, "KIND", kind),
				Check: resource.ComposeAggregateTestCheckFunc(
					resource.TestCheckResourceAttr(address, "id", first(`<uuid>(.*)</uuid>`)),
					resource.TestCheckResourceAttr(address, "name", strings.TrimSpace(virsh(t, "hostname"))),
					resource.TestCheckResourceAttr(address, "arch", first(`<arch>(.*)</arch>`)),
					resource.TestCheckResourceAttr(address, "model", first(`<model>(.*)</model>`)),
					resource.TestCheckResourceAttr(address, "logical_cpus", strconv.Itoa(strings.Count(capabilities, "socket_id="))),
					resource.TestCheckResourceAttr(address, "live_migration_transports.0", first(`<uri_transport>(.*)<`)),
					resource.TestCheckResourceAttr(address, "features_complete", "true"),
					resource.TestCheckResourceAttr(address, "hypervisor.0.type", "qemu"),
					resource.TestCheckOutput("cell_kib", cellKiB),
					resource.TestCheckOutput("listed_cpus", strconv.Itoa(strings.Count(capabilities, "socket_id="))),
					resource.TestCheckOutput("has_sse2", "true"),
					resource.TestCheckOutput("nehalem", "true"),
					resource.TestCheckOutput("brand_is_null", "true"),
				),
			}}})
		})
	}
}

func TestAccNodeInfoFeedsTheCPUBlock(t *testing.T) {
	eachDomainKind(t, func(g *guest) {
		g.beside = g.nested(`
			data "example_node_info" "host" {}
			resource "terraform_data" "downstream" { input = ` + g.address() + `.cpu[0].affinity }`)
		config := cpuBlock(`affinity = join(",", data.example_node_info.host.topology[0].cpus[*].id)`)
		g.create(config)
		g.has("cpuset='0")
		g.update(config + `title = "renamed"`)
	})
}
