package opennebulaattr_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/platformtest"
)

var histories = flag.Int("histories", 12, "how many seeded histories to run against the imitation")

// edits are merge patches of the configuration of the recording create-full.
var edits = strings.Split(`{"memory":8192}
{"memory":2048,"cpu":0.5}
{"vcpu":8,"topology":{"cores":4}}
{"vcpu":6}
{"topology":{"cores":null}}
{"cpu_model":{"model":""}}
{"cpu_model":{"model":"EPYC"}}
{"os":{"boot":"nic0,disk0"}}
{"os":{"boot":"disk2"}}
{"os":{"boot":null}}
{"os":{"kernel_cmd":"a \"b\" c\\"}}
{"disk":[{"image":"debian"},{"image":"data"}]}
{"disk":[{"image":"debian"},{"image":"data"}],"os":{"boot":"disk2,disk0"}}
{"disk":[{"image":"debian"}]}
{"nic":[{"network":"public"},{"network":"private"}],"context":{"a":"3"}}
{"nic":[{"network":"public"}],"context":{"a":"4"}}
{"graphics":null}
{"graphics":{"type":"spice","keymap":"de"}}
{"graphics":{"random_passwd":null}}
{"video":{"type":"vga","vram":2048}}
{"video":{"type":null}}
{"video":{"ats":"YES"}}
{"raw":{"type":null}}
{"raw":null}
{"features":{"acpi":"NO"}}
{"features":null}
{"role":"db"}
{"role":"cache\n"}
{"role":null}
{"context":{"role":"is-$ROLE","size":"$MEMORY"}}
{"context":{"role":null,"size":null}}
{"context":{"password":"$ROLE"}}
{"context":{"password":"s3cret-two"}}
{"context":{"files_ds":"$FILE[IMAGE_ID=3]"}}
{"context":{"files_ds":null}}
{"context":{"start_script":"echo \\$1 $NAME\n"}}
{"context":{"start_script":"rm -rf /srv/$f"}}
{"context":{"username":"u","zone":"a"}}
{"context":{"zone":null}}
{"context":{"username":null,"zone":null}}`, "\n")

// outsideEdits are what someone else appends with one.vm.updateconf.
var outsideEdits = []string{
	`CONTEXT=[FOREIGN="x"]`, `CONTEXT=[SET_HOSTNAME="other"]`, `FEATURES=[PAE="YES"]`, `CPU_MODEL=[MODEL="Nehalem"]`, `OS=[ROOT="sda1"]`,
}

// Whatever is not refused must go through, and leave the VM as the user wrote it.
func TestHistories(t *testing.T) {
	full, applies := loadRecording(t, "create-full"), 0
	for seed := range *histories {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		vm, p, accepted := loadVM(t, full.XML), provider{}, full.Config
		p.record(t, computeattr.Input{Config: accepted}, full.XML)
		for step := range 15 {
			if random.IntN(4) == 0 {
				require.NoError(t, vm.call(t, "one.vm.updateconf", outsideEdits[random.IntN(len(outsideEdits))], "1"))
				vm.waitWhile(vm.busy)
			}
			config := accepted
			for range 1 + random.IntN(2) {
				config = platformtest.Patch(t, config, "", json.RawMessage(edits[random.IntN(len(edits))]))
			}
			plan, before := p.plan(t, config, vm.info()), loadVM(t, vm.info())
			if plan.Effect() == computeattr.Refused {
				continue
			}
			where := fmt.Sprintf("seed %d, step %d, from\n%s to\n%s\n%s", seed, step, accepted, config, plan)
			require.NotEqual(t, computeattr.Replace, plan.Effect(), where)
			require.NoError(t, vm.send(t, plan), where)
			if plan.Effect() == computeattr.PowerCycle {
				vm.guestContext = maps.Clone(vm.template.first("CONTEXT"))
			}
			require.Equal(t, vm.template.first("CONTEXT"), vm.guestContext, where)
			checkVM(t, before, vm, accepted, config, plan.Drift(), where)

			p.record(t, plan.Input(), vm.info())
			require.Empty(t, platformtest.Changes(p.plan(t, config, vm.info())), where)
			accepted, applies = config, applies+1
		}
	}
	require.Greater(t, applies, *histories*8)
}

// checkVM compares each key of the sections that updateconf changes with what
// the user wrote, or else with what it was before.
func checkVM(t *testing.T, before, vm *oned, previous, config computeattr.Blob, drift []computeattr.Change, where string) {
	t.Helper()
	for _, name := range append(slices.Sorted(maps.Keys(readKeys)), "CONTEXT") {
		old, now := before.template.first(name), vm.template.first(name)
		if _, isKept := config.Get("/graphics"); name == "GRAPHICS" && !isKept {
			require.Nil(t, now, where)
			continue
		}
		keys := slices.AppendSeq(slices.Collect(maps.Keys(old)), maps.Keys(now))
		written, _ := config.Get("/" + strings.ToLower(name))
		for key := range written.Members() {
			keys = append(keys, strings.ToUpper(key))
		}
		for _, key := range keys {
			path := strings.ToLower("/" + name + "/" + key)
			value, isSet := config.Get(path)
			_, wasSet := previous.Get(path)
			isServers := ethKey.MatchString(key) || key == "PORT" || key == "PASSWD" || key == "PASSWORD" && value.Text() == "s3cret-one"
			want := old[key]
			switch {
			case isServers || slices.ContainsFunc(drift, func(c computeattr.Change) bool { return c.Path == path }):
				continue
			case isSet && name == "CONTEXT":
				var err error
				want, err = vm.expand(key, strings.TrimSpace(value.Text()))
				require.NoError(t, err, where)
			case isSet || wasSet:
				want = strings.NewReplacer("false", "NO", "yes", "YES").Replace(value.Text())
			}
			require.Equal(t, want, now[key], "%s at %s", path, where)
		}
	}
}

// The VM has its root disk from a stored template, so the user's configuration never names it.
func TestTheUsersDisksComeAndGoBesideTheTemplates(t *testing.T) {
	minimal := loadRecording(t, "create-minimal")
	vm, p := loadVM(t, minimal.XML), provider{}
	vm.template["DISK"] = []section{{"DISK_ID": "0", "IMAGE_ID": "5", "SIZE": "8"}}
	p.record(t, computeattr.Input{Config: minimal.Config}, vm.info())
	for _, step := range []struct{ disks, leaves, refusal string }{
		{disks: `[{"size":10}]`, leaves: "0:8 1:10"},
		{disks: `[{"size":10},{"size":20},{"size":40}]`, leaves: "0:8 1:10 2:20 3:40"},
		{disks: `[{"size":10},{"size":40}]`, leaves: "0:8 1:10 3:40"},
		{disks: `[{"size":50}]`, refusal: "no telling which item goes"},
		{disks: `[{"size":40},{"size":10}]`, refusal: "list them in that order"},
		{disks: `[{"size":40},{"size":50}]`, leaves: "0:8 1:40 3:50"},
		{disks: `null`, leaves: "0:8"},
	} {
		plan := p.plan(t, platformtest.Patch(t, minimal.Config, "/disk", json.RawMessage(step.disks)), vm.info())
		if step.refusal != "" {
			require.ErrorContains(t, plan.Refusal(), step.refusal, step.disks)
			continue
		}
		require.NoError(t, vm.send(t, plan), step.disks)
		var disks []string
		for _, disk := range vm.template["DISK"] {
			disks = append(disks, disk["DISK_ID"]+":"+disk["SIZE"])
		}
		require.Equal(t, step.leaves, strings.Join(disks, " "), step.disks)
		p.record(t, plan.Input(), vm.info())
		next := p.plan(t, plan.Input().Config, vm.info())
		require.Empty(t, append(next.Changes(), next.Drift()...), step.disks)
	}
}
