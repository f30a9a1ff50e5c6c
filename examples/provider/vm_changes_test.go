package main

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"
	"github.com/hashicorp/terraform-plugin-testing/plancheck"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/examples/provider/fakeforeman"
)

// change is an update whose plan and request both differ by just these lines.
func (s *story) change(attributes string, lines ...string) resource.TestStep {
	return s.step(apply{vmConfig: vmConfig{attributes: attributes}, plan: lines, sent: lines})
}

// clean is an empty plan, after first has run.
func (s *story) clean(attributes string, first func()) resource.TestStep {
	return s.step(apply{vmConfig: vmConfig{attributes: attributes}, first: first, action: plancheck.ResourceActionNoop})
}

func TestAccCreateThenEmptyPlan(t *testing.T) {
	const attributes = `{
		cpus = 2, start = "1", password = "hunter2", annotation = null
		volumes_attributes = [{ size_gb = 20 }]
		interfaces = [{ name = "eth0" }, { name = "eth1" }]
	}`
	eachStyle(t, allStyles, func(s *story) {
		create := s.create(attributes)
		create.Check = nil
		s.run(create, s.clean(attributes, func() {
			writes := s.server.TakeWrites()
			require.Len(s, writes, 1)
			assert.JSONEq(s, `{"cpus":2, "start":"1", "password":"hunter2",
				"volumes_attributes":[{"size_gb":20}], "interfaces":[{"name":"eth0"},{"name":"eth1"}]}`, writes[0].Attributes)
		}))
	})
}

func TestAccFormattingMakesNoDiff(t *testing.T) {
	eachStyle(t, allStyles, func(s *story) {
		s.run(s.create(`{ cpus = 2, annotation = "a" }`), s.step(apply{
			vmConfig: vmConfig{inside: "compute_attributes = <<END\n{\n  \"cpus\": 2.0,\n  \"annotation\": \"\\u0061\"\n}\nEND"},
			action:   plancheck.ResourceActionNoop,
		}))
	})
}

// The server resizes a disk only if the request carries its id.
func TestAccNestedChange(t *testing.T) {
	const disks = `{ volumes_attributes = [{ size_gb = 20 }, { size_gb = %d }] }`
	eachStyle(t, allStyles, func(s *story) {
		s.run(
			s.create(fmt.Sprintf(disks, 30)),
			s.change(fmt.Sprintf(disks, 50), "~ /volumes_attributes/1/size_gb 30 50"),
			s.clean(fmt.Sprintf(disks, 50), s.holds("/volumes_attributes/1/size_gb", "50")),
		)
	})
}

func TestAccZeroValues(t *testing.T) {
	eachStyle(t, allStyles, func(s *story) {
		s.run(
			s.create(`{ cpuHotAddEnabled = true, shares = 10, annotation = "a" }`),
			s.change(`{ cpuHotAddEnabled = false, shares = 0, annotation = "" }`,
				"~ /cpuHotAddEnabled true false", "~ /shares 10 0", `~ /annotation a ""`),
		)
	})
}

func TestAccKeyRemoved(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		s.run(
			s.create(`{ cpus = 2, annotation = "a", extra_config = { mine = "1" } }`),
			s.change(`{ cpus = 2 }`, "- /annotation a", "- /extra_config/mine 1"),
		)
	})
}

func TestAccAttributeRemoved(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		s.run(
			s.create(`{ annotation = "a" }`),
			s.change("", "- /annotation a"),
			s.change(`{ annotation = "b" }`, "+ /annotation b"),
		)
	})
}

func TestAccOneLineStyleCannotSeeARemoval(t *testing.T) {
	eachStyle(t, []string{oneLineStyle}, func(s *story) {
		s.run(s.create(`{ cpus = 2, annotation = "a" }`), s.clean(`{ cpus = 2 }`, nil), s.clean("", nil))
	})
}

func TestAccForget(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		s.run(
			s.create(`{ cpus = 2, cluster = "B", firmware = "efi" }`),
			s.step(apply{
				vmConfig: vmConfig{attributes: `{ cpus = 2 }`},
				plan:     []string{"- /cluster B", "- /firmware efi"},
				then:     s.holds("/cluster", "B"),
			}),
			s.clean(`{ cpus = 2 }`, s.setOutside("cluster", "C")),
		)
	})
}

func TestAccDrift(t *testing.T) {
	const attributes = `{ cpus = 2, annotation = "a" }`
	eachStyle(t, allStyles, func(s *story) {
		undone := []string{"~ /cpus 8 2", "+ /annotation a"}
		s.run(
			s.create(attributes),
			s.clean(attributes, s.setOutside("guest_id", "debian12")),
			s.step(apply{
				vmConfig: vmConfig{attributes: attributes},
				first:    s.outside(func(vm fakeforeman.Document) { vm["cpus"] = 8.0; delete(vm, "annotation") }),
				plan:     undone,
				sent:     undone,
				then:     s.holds("/guest_id", "debian12"),
			}),
		)
	})
}

func TestAccUnmanagedChangeBetweenPlanAndApplySurvives(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		s.run(s.create(`{ cpus = 2 }`), s.step(apply{
			vmConfig: vmConfig{attributes: `{ cpus = 4 }`},
			between:  s.setOutside("guest_id", "debian12"),
			plan:     []string{"~ /cpus 2 4"},
			sent:     []string{"~ /cpus 2 4"},
			then:     s.holds("/guest_id", "debian12"),
		}))
	})
}

func TestAccKeyedList(t *testing.T) {
	const nics = `{ interfaces = [{ name = "eth0", network = %q }, { name = "eth1", network = "lan" }] }`
	eachStyle(t, allStyles, func(s *story) {
		steps := []resource.TestStep{
			s.create(fmt.Sprintf(nics, "lan")), // It comes back in reverse, with MAC addresses.
			s.clean(fmt.Sprintf(nics, "lan"), s.outside(func(vm fakeforeman.Document) {
				vm["interfaces"] = append(vm["interfaces"].([]any), fakeforeman.Document{"name": "mgmt", "mac": "00:50:56:ff:ff:ff"})
			})),
			s.change(fmt.Sprintf(nics, "dmz"), "~ /interfaces/eth0/network lan dmz"),
		}
		if s.style != oneLineStyle {
			removed := []string{"- /interfaces/eth1/name eth1", "- /interfaces/eth1/network lan"}
			steps = append(steps,
				// The user's own new order is stored, and sends nothing.
				s.step(apply{vmConfig: vmConfig{attributes: `{ interfaces = [{ name = "eth1", network = "lan" }, { name = "eth0", network = "dmz" }] }`}}),
				s.step(apply{
					vmConfig: vmConfig{attributes: `{ interfaces = [{ name = "eth0", network = "dmz" }] }`},
					plan:     removed,
					sent:     append(removed, "- /interfaces/eth1/mac 00:50:56:00:00:02"),
					then:     s.holds("/interfaces/mgmt/name", "mgmt"),
				}))
		}
		s.run(steps...)
	})
}

func TestAccIgnoreChanges(t *testing.T) {
	const ignore = "lifecycle { ignore_changes = [compute_attributes] }"
	eachStyle(t, allStyles, func(s *story) {
		s.run(
			s.create(`{ cpus = 2, annotation = "a" }`),
			s.step(apply{
				vmConfig: vmConfig{attributes: `{ cpus = 4, firmware = "efi" }`, inside: ignore},
				first:    s.setOutside("cpus", 8.0),
				action:   plancheck.ResourceActionNoop,
			}),
			s.step(apply{
				vmConfig: vmConfig{name: "renamed", attributes: `{ cpus = 4, firmware = "efi" }`, inside: ignore},
				between:  s.setOutside("cpus", 6.0),
				then:     s.holds("/cpus", "6"),
			}),
			s.step(apply{
				vmConfig: vmConfig{name: "renamed", attributes: `{ cpus = 4, annotation = "a" }`},
				plan:     []string{"~ /cpus 6 4"},
				sent:     []string{"~ /cpus 6 4"},
			}),
		)
	})
}

func TestAccSecretRotated(t *testing.T) {
	eachStyle(t, allStyles, func(s *story) {
		s.run(
			s.create(`{ cpus = 2, password = "first" }`),
			s.change(`{ cpus = 2, password = "second" }`, "~ /password first second"),
			s.change(`{ cpus = 4, password = "second" }`, "~ /cpus 2 4"), // The mask is not sent back.
		)
	})
}

func TestAccServerRoundsAValue(t *testing.T) {
	// A rule knows how memory is rounded. None knows about the disk, so its diff
	// stays, but as an update: a tainted VM would be replaced.
	const sizes = `{ memory_mb = 2047, volumes_attributes = [{ size_gb = %v }] }`
	eachStyle(t, allStyles, func(s *story) {
		cut := []string{"~ /volumes_attributes/0/size_gb 20 20.5"}
		rounded := vmConfig{attributes: fmt.Sprintf(sizes, 20.5)}
		s.run(
			s.step(apply{vmConfig: rounded, action: plancheck.ResourceActionCreate, dirty: true, then: s.holds("/memory_mb", "2048")}),
			s.step(apply{vmConfig: rounded, plan: cut, sent: cut, dirty: true}),
			s.change(fmt.Sprintf(sizes, 21), "~ /volumes_attributes/0/size_gb 20 21"),
		)
	})
}

// A resource that reads the attribute or its companion gets "inconsistent final
// plan" if an apply stores anything but what was planned.
func TestAccOtherResourcesMayDependOnIt(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		input := s.address() + ".compute_attributes"
		if s.style == sdkStyle {
			input = fmt.Sprintf("[%s, jsondecode(%[1]s_all).remote.guest_id]", input)
		}
		reader := func(name, attributes string) vmConfig {
			return vmConfig{name: name, attributes: attributes,
				beside: fmt.Sprintf("resource \"terraform_data\" \"reader\" {\ninput = [%s.name, %s]\n}", s.address(), input)}
		}
		grown := []string{"~ /cpus 2 4"}
		s.run(
			s.step(apply{vmConfig: reader("web", `{ cpus = 2 }`), action: plancheck.ResourceActionCreate}),
			s.step(apply{vmConfig: reader("web", `{ cpus = 4 }`), plan: grown, sent: grown}),
			s.step(apply{vmConfig: reader("renamed", `{ cpus = 4 }`), between: s.setOutside("guest_id", "debian12"), dirty: s.style == sdkStyle}),
		)
	})
}
