package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/hashicorp/terraform-plugin-testing/terraform"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func placedName(guest string) string { return fmt.Sprintf("placed-%d-%s", os.Getpid(), guest) }

// placedDomains is a configuration with a domain for each guest, whose first word is its name.
func placedDomains(t *testing.T, host string, running bool, guests ...string) string {
	var blocks, domains string
	for _, guest := range guests {
		name, arguments, _ := strings.Cut(guest, " ")
		blocks += fmt.Sprintf("guest {\nname = %q\n%s\n}\n", name, strings.ReplaceAll(arguments, "; ", "\n"))
		domains += fmt.Sprintf(`
			resource "example_domain_xml" %[1]q {
				running = %[2]t
				xml = "<domain type='qemu'><name>%[3]s</name><os><type>hvm</type></os>${data.example_placement.host.xml.%[1]s}</domain>"
			}`, name, running, placedName(name))
	}
	return libvirtProvider(t) + "\ndata \"example_placement\" \"host\" {\n" + host + "\n" + blocks + "}\n" + domains
}

func TestAccPlacementOfANewGuestChangesNoOtherDomain(t *testing.T) {
	t.Parallel()
	sample, err := filepath.Abs("../nodeinfo/sample/capabilities.xml")
	require.NoError(t, err)
	host := fmt.Sprintf("capabilities = file(%q)", sample)
	const (
		db    = "db vcpus = 8; memory_bytes = 4 * pow(2, 30); huge_page_bytes = pow(2, 30)"
		audio = "audio vcpus = 2; memory_bytes = pow(2, 30); no_siblings = true; near_cell = 1"
		wide  = "wide vcpus = 16; memory_bytes = pow(2, 31)"
	)
	resource.Test(t, resource.TestCase{ProtoV5ProviderFactories: providers, Steps: []resource.TestStep{
		{Config: placedDomains(t, host, false, db, audio)},
		{
			Config:      placedDomains(t, host, false, db, audio, "huge vcpus = 24; memory_bytes = pow(2, 30)"),
			ExpectError: regexp.MustCompile(`guest "huge" does not fit: needs 12 cores, and cell 0 has 3 free`),
		},
		{
			Config: placedDomains(t, host, false, db, audio, wide),
			ConfigPlanChecks: resource.ConfigPlanChecks{PreApply: []plancheck.PlanCheck{
				plancheck.ExpectResourceAction("example_domain_xml.db", plancheck.ResourceActionNoop),
				plancheck.ExpectResourceAction("example_domain_xml.audio", plancheck.ResourceActionNoop),
				plancheck.ExpectResourceAction("example_domain_xml.wide", plancheck.ResourceActionCreate),
			}},
			Check: func(*terraform.State) error {
				assert.Contains(t, virsh(t, "dumpxml", placedName("audio")), "<vcpupin vcpu='1' cpuset='9'/>")
				assert.Contains(t, virsh(t, "dumpxml", placedName("wide")), "<memnode cellid='1' mode='strict' nodeset='1'/>")
				return nil
			},
		},
		// A guest that shrinks from two cells to one loses its pins and cells, and plans clean.
		{
			Config: placedDomains(t, host, false, db, audio, "wide vcpus = 2; memory_bytes = pow(2, 30)"),
			Check: func(*terraform.State) error {
				assert.NotRegexp(t, "<cell |<memnode |vcpu='2'", virsh(t, "dumpxml", placedName("wide")))
				return nil
			},
		},
	}})
}

func TestAccPlacementOnThisMachineStarts(t *testing.T) {
	t.Parallel()
	resource.Test(t, resource.TestCase{ProtoV5ProviderFactories: providers, Steps: []resource.TestStep{{
		Config: placedDomains(t, `reserved_cpus = ""`, true, "own vcpus = 1; memory_bytes = pow(2, 26)"),
		Check: func(state *terraform.State) error {
			xml := state.RootModule().Resources["data.example_placement.host"].Primary.Attributes["xml.own"]
			pin := regexp.MustCompile(`<vcpupin vcpu="0" cpuset="(\d+)"`).FindStringSubmatch(xml)
			require.NotNil(t, pin, xml)
			assert.Regexp(t, `(?m)^\s*0\s+`+pin[1]+`\s*$`, virsh(t, "vcpupin", "--live", placedName("own")))
			return nil
		},
	}}})
}
