package main

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/examples/provider/fakeproxmox"
)

const (
	vmid     = "100"
	nodePath = "/api2/json/nodes/" + fakeproxmox.Node
)

var historyCount = flag.Uint64("histories", 50, "how many seeded histories each Proxmox program runs")

// program brings a guest in line with a wish.
type program interface {
	// apply refreshes, plans, and applies unless the plan is empty.
	apply(w wish) (wasEmpty bool, err error)
}

// tally counts what the histories met, so that they cannot pass by doing nothing.
type tally map[string]int

func TestProxmoxHistories(t *testing.T) {
	for name, run := range map[string]func(*history, string){
		"the resource": func(h *history, url string) { h.run(newResourceProgram(h.t, url)) },
		// Such a program cannot see what is pending, so it keeps no promise but safety
		// for a user who puts off the power cycle that a plan asks for.
		"three calls": func(h *history, url string) {
			h.blind, h.prompt = true, h.random.IntN(2) == 0
			h.run(&threeCalls{t: h.t, call: proxmoxOf(&settings{proxmoxURL: url})})
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var node *fakeproxmox.Server
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { node.ServeHTTP(w, r) }))
			defer server.Close()
			met := tally{}
			for seed := range *historyCount {
				t.Run(fmt.Sprint("seed_", seed), func(t *testing.T) {
					node = fakeproxmox.New()
					node.CaseSensitiveTags = true
					h := &history{t: t, node: node, random: rand.New(rand.NewPCG(seed, 0)), met: met, seen: map[int]bool{}}
					t.Cleanup(func() {
						if met["histories"]++; t.Failed() {
							t.Log(strings.Join(h.log, "\n"))
						}
					})
					run(h, server.URL+nodePath)
				})
			}
			if t.Log(met); met["histories"] == 1 {
				return // one seed was asked for
			}
			for _, event := range []string{"move_disk", "resize", "revert", "delete", "injected failure", "refusal", "restart with changes pending"} {
				require.Positive(t, met[event], event)
			}
		})
	}
}

type history struct {
	t             *testing.T
	node          *fakeproxmox.Server
	random        *rand.Rand
	met           tally
	log           []string
	blind, prompt bool

	seen       map[int]bool      // the data of every volume so far
	identities map[string]string // what each disk, NIC and id was when it was first seen
	dropped    map[string]bool   // the keys that an apply may have been asked to remove
}

func (h *history) run(p program) {
	applied := newWish(h.random)
	_, err := p.apply(applied)
	require.NoError(h.t, err)
	h.countCalls()
	h.dropped = map[string]bool{}
	h.check()

	w := applied
	for range 8 {
		for range 1 + h.random.IntN(3) {
			w = w.edited(h.random)
		}
		h.meddle()
		if h.random.IntN(3) == 0 {
			h.node.Fail(h.random.IntN(9), h.random.IntN(2) == 0)
		}
		switch sent, err := h.apply(p, w); {
		case err == nil:
			applied = w
		case h.blind && sent: // it has no memory of a failed update, so its user sees that through
			w = h.converge(p, w)
			applied = w
		case !sent || h.random.IntN(2) == 0:
			w = applied
		}
		if h.prompt {
			w = h.converge(p, w)
			applied = w
		}
	}
	w = h.converge(p, w)
	if !h.blind || h.prompt {
		w.requireMet(h.t, h.guest())
	}
}

// converge does what a user would: it heeds the plan's advice on sizes, NUMA and the spare
// disk, power cycles the guest, and applies until nothing is left.
func (h *history) converge(p program, w wish) wish {
	for range 6 {
		h.restart()
		w.disks = maps.Clone(w.disks)
		for key, d := range w.disks {
			d.gib = max(d.gib, h.guest().Disks[key].Bytes>>30)
			w.disks[key] = d
		}
		if w.numaCPUs > max(w.cores, 1) {
			w.numaCPUs = 0
		}
		wasEmpty, err := h.applyOnce(p, w)
		if err != nil && twoApplies.MatchString(err.Error()) {
			without := w
			without.spareKey, without.numaCPUs = "", 0
			_, _ = h.applyOnce(p, without) // The next round sees what is left.
		}
		if wasEmpty && err == nil {
			return w
		}
	}
	require.True(h.t, h.blind && !h.prompt, "the plan never becomes empty")
	return w
}

func (h *history) apply(p program, w wish) (sent bool, err error) {
	before := h.met["calls that write"]
	_, err = h.applyOnce(p, w)
	if guest := h.guest(); h.blind {
		for _, key := range slices.Concat(diskKeys, spareKeys, nicKeys) {
			if partsOf(guest.Config[key])[0] != partsOf(guest.Next[key])[0] {
				h.restart() // nothing that it reads says which volume or address the guest has
				break
			}
		}
	}
	return h.met["calls that write"] > before, err
}

// expected are the failures that no request could have avoided.
var expected = regexp.MustCompile(`injected failure|hotplug problem|disk '\w+' does not exist|cloud-init drive is already attached|cloudinit' already exists|shrinking disks`)

// twoApplies is in the refusals that a user gets around by first dropping the spare disk and the NUMA node.
var twoApplies = regexp.MustCompile(`shut it down first|detach it in one apply|the boot order has|drop the balloon`)

func (h *history) applyOnce(p program, w wish) (wasEmpty bool, err error) {
	config := w.config()
	for key := range h.identities {
		h.dropped[key] = h.dropped[key] || config[key] == ""
	}
	wasEmpty, err = p.apply(w)
	h.log = append(h.log, fmt.Sprintf("apply %v cores=%d online=%d: empty=%t, %v", config, w.cores, w.online, wasEmpty, err))
	wrote := h.countCalls()
	switch {
	case err == nil:
	case strings.Contains(err.Error(), "injected failure"):
		h.met["injected failure"]++
	case !wrote:
		h.met["refusal"]++
		require.Regexp(h.t, "cannot shrink|power cycle the guest first|in an apply of its own|could not start|"+twoApplies.String(), err.Error())
	default:
		h.met["server error"]++
		require.Regexp(h.t, expected, err.Error())
	}
	h.check()
	return wasEmpty, err
}

func (h *history) countCalls() (wrote bool) {
	for _, call := range h.node.TakeCalls() {
		if call.Method != http.MethodGet {
			wrote = true
			h.log = append(h.log, fmt.Sprint("    ", call.Path[strings.LastIndex(call.Path, "/")+1:], " ", call.Form))
			h.met["calls that write"]++
			for _, event := range []string{"move_disk", "resize", "revert", "delete"} {
				if strings.HasSuffix(call.Path, event) || call.Form.Has(event) {
					h.met[event]++
				}
			}
		}
	}
	return wrote
}

// meddle is what happens between applies.
func (h *history) meddle() {
	switch h.random.IntN(8) {
	case 0:
		h.restart()
	case 1:
		h.outside(http.MethodPost, "/status/stop", nil)
	case 2:
		h.outside(http.MethodPut, "/resize", url.Values{"disk": {pick(h.random, diskKeys...)}, "size": {"+1G"}})
	case 3:
		if h.guest().Next["numa0"] == "" { // otherwise it would be this that keeps the guest from starting
			h.outside(http.MethodPut, "/config", url.Values{"memory": {"8192"}})
		}
	}
}

func (h *history) restart() {
	if guest := h.guest(); !maps.Equal(guest.Config, guest.Next) {
		h.met["restart with changes pending"]++
	}
	h.outside(http.MethodPost, "/status/reboot", nil)
	require.True(h.t, h.guest().Running, "the guest cannot start")
}

func (h *history) outside(method, path string, form url.Values) {
	h.log = append(h.log, fmt.Sprint("outside ", path, " ", form))
	callNode(h.node, method, path, form)
	h.check()
}

func callNode(node *fakeproxmox.Server, method, path string, form url.Values) {
	node.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(method, nodePath+"/qemu/"+vmid+path+"?"+form.Encode(), nil))
	node.TakeCalls()
}

func (h *history) guest() fakeproxmox.Guest {
	guest, found := h.node.Guest(vmid)
	require.True(h.t, found)
	return guest
}

var uuid = regexp.MustCompile(`uuid=[^,]+`)

// check holds after every step: no data is lost, stale or attached twice, and each disk, address and
// id is what it was, unless the user dropped it and it is really gone.
func (h *history) check() {
	guest := h.guest()
	now := map[string]string{"the UUID": uuid.FindString(guest.Next["smbios1"]), "the generation": guest.Next["vmgenid"]}
	for _, key := range nicKeys {
		now[key] = macOf(cmp.Or(guest.Next[key], guest.Config[key])) // the running guest may still have it
	}
	for _, section := range []map[string]string{guest.Config, guest.Next} {
		require.LessOrEqual(h.t, strings.Count(fmt.Sprint(section), fakeproxmox.Spare), 1, "a volume is attached twice: %v", section)
	}
	for _, key := range diskKeys {
		if volume, found := guest.Disks[key]; found {
			require.False(h.t, volume.Stale, "%s would start on a stale copy: %v", key, guest)
			now[key], h.seen[volume.Data] = fmt.Sprint("data ", volume.Data), true
		} else if guest.Config[key] != "" {
			now[key] = h.identities[key] // the running guest still has it
		}
	}
	for key, was := range h.identities {
		if now[key] != "" || !h.dropped[key] || strings.HasPrefix(key, "the ") {
			require.Equal(h.t, was, now[key], key)
		} else {
			delete(h.dropped, key)
		}
	}
	maps.DeleteFunc(now, func(_, identity string) bool { return identity == "" })
	h.identities = now
	for data := range h.seen {
		require.True(h.t, h.node.Holds(data), "data %d is lost", data)
	}
	h.node.Work()
}
