package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/examples/provider/fakeforeman"
)

func TestAccForbiddenChangeSendsNothing(t *testing.T) {
	const forbid = `forbid = ["power_cycle", "replace"]`
	eachStyle(t, attributeStyles, func(s *story) {
		tf := s.terminal()
		tf.must(vmConfig{attributes: `{ cpus = 2, firmware = "efi" }`, inside: forbid}, "apply", "-auto-approve")
		before := s.held()
		s.server.TakeWrites()
		for attributes, path := range map[string]string{`{ cpus = 4, firmware = "efi", annotation = "a" }`: "/cpus", `{ cpus = 2, firmware = "bios" }`: "/firmware"} {
			out, err := tf.try(vmConfig{attributes: attributes, inside: forbid}, "apply", "-auto-approve")
			require.Error(s, err)
			assert.Regexp(s, "0 to destroy.*Warning: compute_attributes: the change to "+path+" will be refused.*forbidden.*Error: .*Nothing was sent", out)
			s.receivedNothing()
			assert.Equal(s, before, s.held())
		}
		tf.must(vmConfig{attributes: `{ cpus = 4, firmware = "efi" }`, inside: `forbid = ["replace"]`}, "apply", "-auto-approve")
		s.holds("/cpus", "4")()
	})
}

func TestAccImportReplacesNothing(t *testing.T) {
	const kept = "Warning: compute_attributes: /firmware differs from the machine, and is left as it is.*-replace"
	eachStyle(t, attributeStyles, func(s *story) {
		tf, config := s.terminal(), vmConfig{attributes: `{ cpus = 4, firmware = "bios" }`}
		s.existingVM()
		tf.must(config, "import", s.address(), "1")
		assert.Regexp(s, "0 to destroy.*"+kept+".*0 added, 1 changed", tf.must(config, "apply", "-auto-approve"))
		for path, want := range map[string]string{"/cpus": "4", "/firmware": "efi", "/annotation": "theirs"} {
			s.holds(path, want)()
		}
		assert.Regexp(s, "No changes.*"+kept, tf.must(config, "plan"))
		tf.must(config, "apply", "-auto-approve", "-replace="+s.address())
		s.holds("/firmware", "bios")()
	})
}

// On libvirt a change of cpus needs a new machine, and on vSphere no update carries the annotation.
func TestAccImportedHostKeepsItsDrift(t *testing.T) {
	eachStyle(t, []string{"example_host"}, func(s *story) {
		tf := s.terminal()
		facts := func(change func(*fakeforeman.VM)) (found fakeforeman.Fields) {
			require.True(s, s.server.EditVM("web", func(vm *fakeforeman.VM) { change(vm); found = vm.Facts() }))
			return found
		}
		for i, host := range []struct {
			resource                   int
			first, next, drifted, path string
			edited                     fakeforeman.Fields
		}{
			{fakeforeman.Libvirt, `{ cpus = 2 }`, `{ cpus = 2 }`, "cpus", "/cpus", nil},
			{fakeforeman.VSphere, `{ cpus = 2, annotation = "a" }`, `{ cpus = 4, annotation = "a" }`, "annotation", "/annotation", fakeforeman.Fields{"cpus": "4"}},
		} {
			config := vmConfig{attributes: host.first, inside: fmt.Sprint("compute_resource_id = ", host.resource)}
			tf.must(config, "apply", "-auto-approve")
			require.NoError(s, os.Remove(filepath.Join(tf.dir, "terraform.tfstate")))
			want := facts(func(vm *fakeforeman.VM) { vm.Set(host.drifted, "8") })
			maps.Copy(want, host.edited)

			config.attributes = host.next
			tf.must(config, "import", s.address(), fmt.Sprint(i+1))
			assert.Regexp(s, host.path+" differs from the machine.*0 added, 1 changed, 0 destroyed", tf.must(config, "apply", "-auto-approve"))
			assert.Equal(s, want, facts(func(*fakeforeman.VM) {}))
			assert.Regexp(s, "No changes.*"+host.path+" differs from the machine", tf.must(config, "plan"))
			tf.must(config, "destroy", "-auto-approve")
		}
	})
}
