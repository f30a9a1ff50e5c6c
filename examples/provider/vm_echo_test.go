package main

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/examples/provider/fakeforeman"
)

// testRules names the variable whose rules take the place of vmRules.
const testRules = "EXAMPLE_TEST_RULES"

func useTestRules() {
	if text := os.Getenv(testRules); text != "" {
		rules, err := computeattr.ParseRules([]byte(text))
		if err != nil {
			log.Fatal(err)
		}
		vmRules = rules
	}
}

// rewriting returns a terminal with only these rules, before a server that has
// more habits than usual. It expands $NAME in host, again at each rename, and $ZONE
// in zone, which it then never changes. It makes cpu follow vcpu, and names a
// network by its id.
func (s *story) rewriting(rules string) terminal {
	var zone any
	s.server.Rewrite(func(name string, vm fakeforeman.Document) {
		if host, _ := vm["host"].(string); host == "$NAME" || strings.HasPrefix(host, "vm-") {
			vm["host"] = "vm-" + name
		}
		if zone == nil && vm["zone"] == "$ZONE" {
			zone = "east"
		}
		if zone != nil {
			vm["zone"] = zone
		}
		if vm["vcpu"] != nil {
			vm["cpu"] = vm["vcpu"]
		}
		nics, _ := vm["interfaces"].([]any)
		for _, item := range nics {
			if nic := item.(fakeforeman.Document); nic["name"] == "lan" {
				nic["name"] = "net-7"
			}
		}
	})
	return s.terminal(testRules + "=[" + rules + "]")
}

func (t terminal) isClean(config vmConfig) {
	t.Helper()
	t.must(config, "plan", "-detailed-exitcode")
}

func (t terminal) isDirty(attributes string) {
	t.Helper()
	require.Contains(t, t.plan(attributes), "0 to add, 1 to change, 0 to destroy")
}

// converges applies once, and returns what that printed.
func (t terminal) converges(config vmConfig) string {
	t.Helper()
	out := t.must(config, "apply", "-auto-approve")
	t.isClean(config)
	return out
}

func TestAccEchoAloneConverges(t *testing.T) {
	const attributes = `{ host = "$NAME", start = "1", memory_mb = 1001, vcpu = %d, cpu = 0.5, interfaces = [{ name = "a" }, { name = "b" }] }`
	eachStyle(t, attributeStyles, func(s *story) {
		tf := s.rewriting("")
		assert.Regexp(s, "Warning: compute_attributes: the server holds .*/host.* otherwise", tf.converges(vmConfig{attributes: fmt.Sprintf(attributes, 2)}))

		tf.converges(vmConfig{attributes: fmt.Sprintf(attributes, 4)})
		s.holds("/cpu", "4")()
		tf.converges(vmConfig{name: "db", attributes: fmt.Sprintf(attributes, 4)})
		s.holds("/host", "vm-db")()
	})
}

func TestAccLossStaysInThePlan(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		s.server.Rewrite(func(_ string, vm fakeforeman.Document) { vm["cpus"] = 4.0 })
		tf := s.terminal()
		assert.Contains(s, tf.apply(`{ cpus = 16 }`), "Warning: compute_attributes: the server did not keep /cpus as configured")
		const stays = "1 to change.*the server did not keep /cpus as configured .* a smaller amount"
		assert.Regexp(s, stays, tf.apply(`{ cpus = 16 }`))
		assert.Regexp(s, stays, tf.plan(`{ cpus = 16 }`))
		tf.converges(vmConfig{attributes: `{ cpus = 4 }`})
	})
}

func TestAccUnexplainedValueWarnsAtEachPlan(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		tf := s.rewriting("")
		tf.apply(`{ zone = "$ZONE" }`)
		const warns = "No changes.*Warning: compute_attributes: the server holds /zone otherwise than configured.*server_decides"
		assert.Regexp(s, warns, tf.apply(`{ zone = "$ZONE" }`))
		assert.Regexp(s, warns, tf.plan(`{ zone = "$ZONE" }`))

		tf.env = append(tf.env, testRules+`=[{"path":"/zone","server_decides":true}]`)
		assert.NotContains(s, tf.plan(`{ zone = "$ZONE" }`), "Warning: compute_attributes")
	})
}

func TestAccRespellingThatAnUpdateAddsConverges(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		s.server.Rewrite(func(_ string, vm fakeforeman.Document) {
			vm["mac"] = strings.ToLower(fmt.Sprint(vm["mac"]))
			delete(vm, "description")
		})
		tf := s.terminal()
		tf.apply(`{ mac = "aa:bb" }`)
		const respelt = `{ mac = "AA:BB", description = "" }`
		assert.NotContains(s, tf.apply(respelt), "Warning: compute_attributes: ")
		again := tf.plan(respelt)
		assert.Contains(s, again, "No changes")
		assert.NotContains(s, again, "Warning: compute_attributes")
	})
}

func TestAccIgnoredEditStaysDirty(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		tf := s.rewriting("")
		tf.apply(`{ zone = "$ZONE" }`)
		assert.Contains(s, tf.apply(`{ zone = "west" }`), "the server ignored the change to /zone")
		tf.isDirty(`{ zone = "west" }`)
		tf.isClean(vmConfig{attributes: `{ zone = "$ZONE" }`})
	})
}

func TestAccDriftIsNotAdopted(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		tf := s.rewriting("")
		tf.apply(`{ host = "$NAME" }`)

		// The user takes the drift over with no apply, and then it goes back.
		s.setOutside("host", "other")()
		tf.must(vmConfig{attributes: `{ host = "other" }`}, "apply", "-refresh-only", "-auto-approve")
		tf.isClean(vmConfig{attributes: `{ host = "other" }`})
		s.setOutside("host", "vm-web")()
		tf.isDirty(`{ host = "other" }`)

		// It comes between the plan of a rename and its apply.
		renamed := vmConfig{name: "db", attributes: `{ host = "$NAME" }`}
		tf.must(renamed, "plan", "-out=saved")
		s.setOutside("host", "other")()
		tf.must(renamed, "apply", "-auto-approve", "saved")
		s.holds("/host", "other")()
		assert.Contains(s, tf.must(renamed, "plan"), "1 to change")
	})
}

func TestAccEchoInLists(t *testing.T) {
	const attributes = `{ interfaces = [{ name = "lan", mtu = %q }], volumes_attributes = [{ size_gb = 20 }, { size_gb = 30 }], tags = ["a", "b", %q] }`
	eachStyle(t, attributeStyles, func(s *story) {
		tf := s.rewriting(`{"path":"/interfaces","keyed_by":["name"]},{"path":"/volumes_attributes","indexed":true}`)
		tf.converges(vmConfig{attributes: fmt.Sprintf(attributes, "1500", "c")})
		mac := s.held()["/interfaces/net-7/mac"]

		s.setOutside("tags", []any{"a", "x", "c"})()
		tf.converges(vmConfig{attributes: fmt.Sprintf(attributes, "9000", "d")})
		for path, want := range map[string]string{"/interfaces/net-7/mtu": "9000", "/interfaces/net-7/mac": mac, "/tags/1": "b", "/tags/2": "d"} {
			s.holds(path, want)()
		}

		s.outside(func(vm fakeforeman.Document) { delete(vm["volumes_attributes"].(fakeforeman.Document), "1") })()
		tf.converges(vmConfig{attributes: fmt.Sprintf(attributes, "9000", "d")})
		s.holds("/volumes_attributes/1/size_gb", "30")()
	})
}

// inheritReleased writes the state as it was before records held an echo.
func (t terminal) inheritReleased(text string) {
	record := fmt.Sprintf(`{"computekit":1,"owned":"%x","remote":%s}`, sha256.Sum256([]byte(text)), text)
	attributes := map[string]string{"id": "1", "name": "web", "compute_attributes": text}
	instance := map[string]any{"schema_version": 0, "attributes": attributes}
	if t.style == sdkStyle {
		attributes["compute_attributes_all"] = record
	} else {
		private, err := json.Marshal(map[string][]byte{"compute_attributes_all": []byte(record)})
		require.NoError(t, err)
		instance["private"] = private
	}
	state, err := json.Marshal(map[string]any{"version": 4, "serial": 1, "lineage": "old", "resources": []any{map[string]any{
		"mode": "managed", "type": t.style, "name": "vm", "provider": `provider["example.com/computekit/example"]`, "instances": []any{instance},
	}}})
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(t.dir, "terraform.tfstate"), state, 0o600))
}

func TestAccStateWithoutAnEcho(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		tf := s.rewriting("")
		_, err := foreman{s.server.URL}.create(s.Context(), "web", computeattr.MustParse(`{"host":"$NAME"}`))
		require.NoError(s, err)
		tf.inheritReleased(`{"host":"vm-web"}`)
		tf.isClean(vmConfig{attributes: `{ host = "vm-web" }`})
		assert.Contains(s, tf.converges(vmConfig{attributes: `{ host = "$NAME" }`}), "1 changed")
	})
}

func TestAccRefusedChangeAndKeptDrift(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		tf := s.rewriting(`{"path":"","keep_drift":true},{"path":"/firmware","effect":"replace"},
			{"path":"/annotation","effect":"refused","advice":"it is set on create only"}`)
		tf.apply(`{ firmware = "efi", annotation = "a" }`)
		s.setOutside("firmware", "bios")()
		assert.Regexp(s, "No changes.*/firmware changed outside Terraform", tf.plan(`{ firmware = "efi", annotation = "a" }`))

		edited := vmConfig{attributes: `{ firmware = "efi", annotation = "b" }`}
		s.server.TakeWrites()
		out, err := tf.try(edited, "apply", "-auto-approve")
		require.Error(s, err)
		assert.Regexp(s, "Warning: .*/annotation will be refused.*it is set on create only.*-replace.*Error: .*Nothing was sent", out)
		s.receivedNothing()

		assert.Contains(s, tf.must(edited, "apply", "-auto-approve", "-replace="+s.address()), "1 added, 0 changed, 1 destroyed")
		s.holds("/annotation", "b")()
		assert.Contains(s, tf.must(vmConfig{attributes: `{ annotation = "c" }`}, "destroy", "-auto-approve"), "1 destroyed")
	})
}

func TestAccHalfFailedUpdateIsUndone(t *testing.T) {
	eachStyle(t, attributeStyles, func(s *story) {
		tf := s.terminal()
		tf.apply(`{ password = "first" }`)
		s.server.Inject(fakeforeman.Faults{FailUpdates: true})
		_, err := tf.try(vmConfig{name: "renamed", attributes: `{ password = "second", annotation = "a" }`}, "apply", "-auto-approve")
		require.Error(s, err)
		s.server.Inject(fakeforeman.Faults{})
		s.outside(func(vm fakeforeman.Document) { vm["password"], vm["annotation"] = "second", "a" })() // It had arrived.

		assert.Contains(s, tf.converges(vmConfig{attributes: `{ password = "first" }`}), "an update failed, and may have changed /password")
		s.holds("/password", "first")()
		s.holds("/annotation", "")()
	})
}
