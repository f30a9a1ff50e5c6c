package computeattr_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

var historyRules = computeattr.MustRules(
	computeattr.Rule{Path: "/**", Loose: true},
	computeattr.Rule{Path: "/disks", KeyedBy: []string{"name"}},
	computeattr.Rule{Path: "/password", WriteOnly: true, Sensitive: true},
)

// machine is a document of the made-up API: Boot and each disk are flat objects.
type machine struct {
	Boot     object   `json:"boot,omitempty"`
	Disks    []object `json:"disks,omitempty"`
	Password string   `json:"password,omitempty"`
}

// flat names each value, so that the test can judge without the planner.
func (m machine) flat() map[string]string {
	values := map[string]string{}
	for key, value := range m.Boot {
		values["boot."+key] = fmt.Sprint(value)
	}
	for _, disk := range m.Disks {
		for key, value := range disk {
			values[fmt.Sprint(disk["name"], ".", key)] = fmt.Sprint(value)
		}
	}
	return values
}

type history struct {
	t              *testing.T
	random         *rand.Rand
	config, server machine
	state          computeattr.Blob
	owned          map[string]string // what the last apply set
	sentPassword   string
}

func (h *history) blob(m machine) computeattr.Blob {
	b, err := computeattr.From(m)
	require.NoError(h.t, err)
	return b
}

// read answers as a server does: numbers as strings, a mask, and disks in any order.
func (h *history) read() computeattr.Blob {
	answer := machine{Boot: object{}, Disks: slices.Clone(h.server.Disks), Password: "***"}
	for key, value := range h.server.Boot {
		answer.Boot[key] = fmt.Sprint(value)
	}
	h.random.Shuffle(len(answer.Disks), func(i, j int) { answer.Disks[i], answer.Disks[j] = answer.Disks[j], answer.Disks[i] })
	return h.blob(answer)
}

// edit makes one change, as the user does to Config and others do to the server.
func (h *history) edit(m *machine) {
	key, name := string(rune('a'+h.random.IntN(4))), fmt.Sprint("disk", h.random.IntN(4))
	disk := slices.IndexFunc(m.Disks, func(d object) bool { return d["name"] == name })
	switch action := h.random.IntN(7); {
	case action < 2:
		m.Boot[key] = h.random.IntN(3)
	case action == 2:
		delete(m.Boot, key)
	case disk < 0:
		m.Disks = append(m.Disks, object{"name": name})
	case action < 5:
		m.Disks[disk][key] = h.random.IntN(3)
	case action == 5:
		delete(m.Disks[disk], key)
	default:
		m.Disks = slices.Delete(m.Disks, disk, disk+1)
	}
}

func (h *history) refresh() {
	var err error
	h.state, err = historyRules.Project(h.state, h.read())
	require.NoError(h.t, err)
	// What was gone at a refresh is no longer the user's.
	present := h.server.flat()
	maps.DeleteFunc(h.owned, func(key, _ string) bool { return present[key] == "" })
}

func (h *history) plan() computeattr.Plan {
	plan, err := historyRules.Plan(computeattr.Input{Previous: h.state, Config: h.blob(h.config), Remote: h.read()})
	require.NoError(h.t, err)
	return plan
}

func (h *history) apply() {
	want, configured := h.server.flat(), h.config.flat()
	maps.DeleteFunc(want, func(key, _ string) bool {
		diskName := key[:len("disk0")] + ".name"
		return h.owned[key] != "" || h.owned[diskName] != "" && configured[diskName] == ""
	})
	maps.Copy(want, configured)

	plan := h.plan()
	unchanged := maps.Equal(want, h.server.flat()) && h.sentPassword == h.config.Password
	require.Equal(h.t, unchanged, plan.IsEmpty(), "%v", plan)
	h.server = machine{Boot: object{}}
	request := decode(h.t, plan.Merged().String()).(object)
	if boot, ok := request["boot"].(object); ok {
		h.server.Boot = boot
	}
	disks, _ := request["disks"].([]any)
	for _, disk := range disks {
		h.server.Disks = append(h.server.Disks, disk.(object))
	}
	h.sentPassword, _ = request["password"].(string)
	require.Equal(h.t, want, h.server.flat(), "an unmanaged field was touched, or a change was lost")
	require.Equal(h.t, h.config.Password, h.sentPassword)

	h.state, h.owned = h.blob(h.config), configured
	h.refresh()
	require.Empty(h.t, summary(h.plan()), "the plan after an apply")
}

func TestHistories(t *testing.T) {
	for seed := range uint64(150) {
		h := history{t: t, random: rand.New(rand.NewPCG(seed, 2)), config: machine{Boot: object{}}, server: machine{Boot: object{}}}
		for range 60 {
			switch h.random.IntN(9) {
			case 0, 1, 2:
				h.edit(&h.config)
			case 3, 4:
				h.edit(&h.server)
			case 5:
				h.config.Password = []string{"", "one", "two"}[h.random.IntN(3)]
			case 6:
				h.refresh()
			default:
				h.apply()
			}
		}
	}
}

// TestConcurrentUse is for the race detector: Rules, and a merged Blob, fill
// caches on first use.
func TestConcurrentUse(t *testing.T) {
	for seed := range uint64(100) {
		c, _ := newTrial(t, randomChoices(seed))
		want, err := computeattr.MustRules(c.rules.All()...).Plan(c.Input)
		if err != nil {
			continue
		}
		merged := want.Merged()
		var group sync.WaitGroup
		for range 4 {
			group.Go(func() {
				plan, err := c.rules.Plan(c.Input)
				assert.NoError(t, err)
				assert.Equal(t, want.String(), plan.String())
				_, err = c.rules.Project(c.Config, merged)
				assert.NoError(t, err)
			})
		}
		group.Wait()
	}
}
