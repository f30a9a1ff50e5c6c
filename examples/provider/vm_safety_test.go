package main

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/examples/provider/fakeforeman"
)

// existingVM makes host 1 without Terraform.
func (s *story) existingVM() {
	_, err := foreman{s.server.URL}.create(s.Context(), "web", computeattr.MustParse(`{"cpus":2,"firmware":"efi","annotation":"theirs"}`))
	require.NoError(s, err)
}

// adopt is the first apply after an import, with a replace path that matches.
// In an Attribute it stores the configuration and sends no attributes.
func (s *story) adopt(config vmConfig) resource.TestStep {
	if s.style == oneLineStyle {
		return s.step(apply{vmConfig: config, action: plancheck.ResourceActionNoop})
	}
	return s.step(apply{vmConfig: config, plan: []string{"+ /cpus 2", "+ /firmware efi"}})
}

func TestAccImportByCommand(t *testing.T) {
	eachStyle(t, allStyles, func(s *story) {
		config := vmConfig{attributes: `{ cpus = 2, firmware = "efi" }`}
		s.run(
			resource.TestStep{
				PreConfig: s.existingVM, Config: s.hcl(config),
				ResourceName: s.address(), ImportState: true, ImportStateId: "1", ImportStatePersist: true,
			},
			s.adopt(config),
			s.change(`{ cpus = 4, firmware = "efi" }`, "~ /cpus 2 4"),
		)
	})
}

func TestAccImportByBlock(t *testing.T) {
	eachStyle(t, allStyles, func(s *story) {
		adopt := s.adopt(vmConfig{attributes: `{ cpus = 2, firmware = "efi" }`, beside: fmt.Sprintf("import {\nto = %s\nid = \"1\"\n}", s.address())})
		adopt.PreConfig = s.existingVM
		s.run(adopt, s.change(`{ cpus = 4, firmware = "efi" }`, "~ /cpus 2 4"))
	})
}

func TestAccReplacePath(t *testing.T) {
	eachStyle(t, allStyles, func(s *story) {
		// Taking over the server's default is no change to the machine.
		owned := s.step(apply{vmConfig: vmConfig{attributes: `{ cpus = 2, firmware = "bios" }`}, plan: []string{"+ /firmware bios"}})
		if s.style == oneLineStyle {
			owned = s.clean(`{ cpus = 2, firmware = "bios" }`, nil)
		}
		s.run(s.create(`{ cpus = 2 }`), owned, s.step(apply{
			vmConfig: vmConfig{attributes: `{ cpus = 2, firmware = "efi" }`},
			first:    s.setOutside("annotation", "of the old machine"),
			action:   plancheck.ResourceActionReplace,
			then:     func() { s.holds("/firmware", "efi")(); s.holds("/annotation", "")() },
		}))
	})
}

func TestAccReplacePathDriftsBetweenPlanAndApply(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		config := vmConfig{attributes: `{ cpus = 4, firmware = "efi" }`}
		s.run(
			s.create(`{ cpus = 2, firmware = "efi" }`),
			s.step(apply{vmConfig: config, plan: []string{"~ /cpus 2 4"}, between: s.setOutside("firmware", "bios"), fails: "changing /firmware needs a new machine"}),
			s.step(apply{vmConfig: config, first: s.receivedNothing, action: plancheck.ResourceActionReplace}),
		)
	})
}

func (s *story) receivedNothing() { assert.Empty(s, s.server.TakeWrites()) }

// late is a configuration whose attribute is unknown until the apply.
func late(attributes string) vmConfig {
	return vmConfig{
		attributes: "terraform_data.late.output",
		beside:     fmt.Sprintf("resource \"terraform_data\" \"late\" {\ninput = %s\n}", attributes),
	}
}

func TestAccUnknownValue(t *testing.T) {
	eachStyle(t, allStyles, func(s *story) {
		replaced := late(`{ annotation = "b", firmware = "bios" }`)
		s.run(
			s.step(apply{vmConfig: late(`{ annotation = "a", firmware = "efi" }`), action: plancheck.ResourceActionCreate, then: s.holds("/annotation", "a")}),
			s.step(apply{vmConfig: late(`{ annotation = "b", firmware = "efi" }`), plan: []string{unknown}, sent: []string{"~ /annotation a b"}}),
			// An update was planned, so Terraform stops rather than destroy the machine.
			s.step(apply{vmConfig: replaced, plan: []string{unknown}, fails: "inconsistent final plan"}),
			s.step(apply{vmConfig: replaced, first: s.receivedNothing, action: plancheck.ResourceActionReplace, then: s.holds("/firmware", "bios")}),
		)
	})
}

func TestAccFailedUpdateThenRetry(t *testing.T) {
	eachStyle(t, allStyles, func(s *story) {
		// No read can show either change, so only the state remembers them.
		config, lines := vmConfig{attributes: `{ password = "second" }`}, []string{"~ /password first second"}
		retried := []string{"+ /password second"} // The one-line style's state forgets a secret that may have changed.
		if s.style != oneLineStyle {
			lines = append(lines, "- /annotation a")
			retried = lines
		}
		s.run(
			s.create(`{ password = "first", annotation = "a" }`),
			s.step(apply{vmConfig: config, first: func() { s.server.Inject(fakeforeman.Faults{FailUpdates: true}) }, plan: lines, fails: "500 Internal Server Error"}),
			s.step(apply{vmConfig: config, first: func() { s.server.Inject(fakeforeman.Faults{}) }, plan: retried, sent: lines}),
		)
	})
}

func TestAccEmptyRead(t *testing.T) {
	const before, after = `{ cpus = 2, firmware = "efi" }`, `{ cpus = 4, firmware = "efi" }`
	eachStyle(t, allStyles, func(s *story) {
		grown := []string{"~ /cpus 2 4"}
		steps := []resource.TestStep{s.create(before), s.clean(before, func() { s.server.Inject(fakeforeman.Faults{HypervisorAway: true}) })}
		if s.style != oneLineStyle {
			steps = append(steps, s.step(apply{vmConfig: vmConfig{attributes: after}, plan: grown, fails: "nothing to merge the update into"}))
		}
		s.run(append(steps, s.step(apply{
			vmConfig: vmConfig{attributes: after},
			first:    func() { s.receivedNothing(); s.server.Inject(fakeforeman.Faults{}) },
			plan:     grown,
			sent:     grown,
		}))...)
	})
}

// createAs makes the VM with an earlier version of the provider, in which the
// same resource type had another style. No state upgrader follows.
func (s *story) createAs(vm *schema.Resource, attributes string) resource.TestStep {
	step := s.create(attributes)
	step.ProtoV5ProviderFactories = map[string]func() (tfprotov5.ProviderServer, error){
		"example": func() (tfprotov5.ProviderServer, error) {
			earlier := newSDKProvider()
			earlier.ResourcesMap = map[string]*schema.Resource{s.style: vm}
			return earlier.GRPCProvider(), nil
		},
	}
	return step
}

func TestAccStateFromTheOneLineStyle(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		s.run(
			s.createAs(oneLineVM(), `{ cpus = 2, firmware = "efi", annotation = "a" }`),
			s.adopt(vmConfig{attributes: `{ cpus = 2, firmware = "efi" }`}),
			s.change(`{ firmware = "efi" }`, "- /cpus 2"),
		)
	})
}

// Without a refresh the plan shows the server's keys leaving the state, and the
// request must still hold them. An update under ignore_changes comes first: it
// must not make the whole document the user's.
func TestAccStateFromTheOneLineStyleWithoutRefresh(t *testing.T) {
	const attributes = `{ cpus = 4, firmware = "efi" }`
	eachStyle(t, attributeStyles, func(s *story) {
		s.noRefresh = true
		s.run(
			s.createAs(oneLineVM(), `{ cpus = 2, firmware = "efi", annotation = "a" }`),
			s.step(apply{vmConfig: vmConfig{name: "renamed", attributes: attributes, inside: "lifecycle { ignore_changes = [compute_attributes] }"}}),
			s.step(apply{
				vmConfig: vmConfig{name: "renamed", attributes: attributes},
				plan: []string{
					"~ /cpus 2 4", "- /annotation a", "- /boot_order/0 network", "- /boot_order/1 disk", "- /cluster Compute-A",
					"- /corespersocket 1", "- /cpuHotAddEnabled true", "- /extra_config/svga.present TRUE", "- /guest_id otherGuest64",
					"- /hardware_version vmx-19", "- /memory_mb 1024", "- /power_state poweredOn", "- /uuid 42000000-0000-4000-8000-000000000001",
				},
				sent: []string{"~ /cpus 2 4"},
			}),
		)
	})
}

func TestAccStateFromTheOtherAdapter(t *testing.T) {
	eachStyle(t, []string{frameworkStyle}, func(s *story) {
		s.run(
			s.createAs(sdkVM(), `{ cpus = 2, firmware = "efi", annotation = "a" }`),
			s.adopt(vmConfig{attributes: `{ cpus = 2, firmware = "efi" }`}),
		)
	})
}

func TestAccDeletedOutside(t *testing.T) {
	eachStyle(t, allStyles, func(s *story) {
		again := s.create(`{ cpus = 2 }`)
		again.PreConfig = func() { require.NoError(s, foreman{s.server.URL}.destroy(s.Context(), "1")) }
		s.run(s.create(`{ cpus = 2 }`), again)
	})
}
