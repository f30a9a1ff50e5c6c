package typedattr_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/internal/tftest"
)

var histories = flag.Int("histories", 100, "how many histories the twin tests play in all")

// history makes the random events of one seed, for a provider alone and its wrapped twin.
type history struct {
	*testing.T
	*rand.Rand
	wrapped *world
	alone   *world // nil where the server itself is the judge
	rules   string
	config  object
}

// eachHistory plays a fifth of the histories.
func eachHistory(t *testing.T, rules string, play func(h *history)) {
	t.Parallel()
	for seed := range uint64(*histories / 5) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			h := &history{T: t, Rand: rand.New(rand.NewPCG(seed, 20)), rules: rules, config: object{"name": "Web"}}
			h.wrapped = newSmallWorld(t, seed%2 == 0, rules)
			h.wrapped.api.takesPatches, h.wrapped.api.storesPartial = h.IntN(2) == 0, h.IntN(2) == 0
			for range 8 {
				h.edit()
			}
			play(h)
		})
	}
}

// newSmallWorld leaves out the attributes that no history uses, which saves the Framework time.
func newSmallWorld(t testing.TB, isSDK bool, rules string) *world {
	w := newWorld(t, isSDK, rules)
	for _, name := range []string{"extra", "ratio", "video", "mounts", "image"} {
		delete(w.vm.schema.Attributes, name)
	}
	w.wrap(rules)
	return w
}

func (h *history) both(do func(*world)) {
	if h.alone != nil {
		do(h.alone)
	}
	do(h.wrapped)
}

func (h *history) text() string { return string(marshal(prune(clone(h.config), false))) }

// choices has the values that a user writes. The server respells many of them.
var choices = map[string]map[string][]any{
	"": {
		"title": {"one", "two"}, "machine": {"q35", "pc-7"}, "password": {"hunter2", "hunter3"}, "on": {true}, "mode": {"manual"},
		"tags": {[]any{"x"}, []any{"x", "y"}}, "boot": {[]any{"hd", "net"}, []any{"net", "hd"}}, "labels": {object{"a": "b"}, object{"a": "c", "d": "e"}},
	},
	"cpu":   {"model": {"host", "kvm64"}, "cores": {2, 16}},
	"disk":  {"size": {10, 20}, "cache": {"none", "unsafe", "default"}},
	"nic":   {"mac": {"AA:01", "BB:02"}, "mtu": {1500, 9000}},
	"input": {"bus": {"usb", "virtio"}},
	"card":  {"mtu": {1500, 9000}, "firewall": {true}},
}

var keyOf = map[string]string{"cpu": "model", "disk": "dev", "nic": "net", "input": "type", "card": "net"}

func pick[T any](h *history, from ...T) T { return from[h.IntN(len(from))] }

// change sets, edits or removes a member of the document or of an item, or inserts, removes or swaps items.
func (h *history) change(document object, lists ...string) {
	name := pick(h, append(lists, "", "")...)
	list, _ := document[name].([]any)
	target := document
	switch move := h.IntN(5); {
	case name == "":
	case len(list) == 0 || move == 0 && len(list) < 4 && name != "cpu":
		key := fmt.Sprint(name[:1], h.IntN(6))
		if slices.ContainsFunc(items(document, name), func(item object) bool { return item[keyOf[name]] == key }) {
			return
		}
		target = object{keyOf[name]: key}
		document[name] = slices.Insert(list, h.IntN(len(list)+1), any(target))
	case move == 1:
		i := h.IntN(len(list))
		document[name] = slices.Delete(list, i, i+1)
		return
	case move == 2:
		i, j := h.IntN(len(list)), h.IntN(len(list))
		list[i], list[j] = list[j], list[i]
		return
	default:
		target = pick(h, list...).(object)
	}
	member := pick(h, slices.Sorted(maps.Keys(choices[name]))...)
	if target[member] = pick(h, choices[name][member]...); h.IntN(4) == 0 && member != keyOf[name] {
		delete(target, member)
	}
}

func (h *history) lists() []string {
	if h.rules == keys {
		return []string{"disk", "nic", "card", "card"}
	}
	return []string{"cpu", "disk", "disk", "nic", "input"}
}

func (h *history) edit() {
	if h.IntN(8) == 0 {
		h.config["memory"], h.config["unit"] = pick(h, 1, 2, 1024), pick(h, "MiB", "GiB")
	}
	h.change(h.config, h.lists()...)
}

// drift has somebody change both machines through the API.
func (h *history) drift() {
	vm := clone(h.wrapped.api.vm)
	h.change(vm, h.lists()...)
	h.Log("drift", string(marshal(vm)))
	h.both(func(w *world) {
		takesPatches := w.api.takesPatches
		w.api.takesPatches = false
		require.NoError(h, w.api.put(vm, vm, nil))
		w.api.takesPatches = takesPatches
	})
}

// disturb makes the next event, and returns a function that ends it.
func (h *history) disturb() (isFailing bool, mend func()) {
	switch h.IntN(10) {
	case 0, 1, 2:
		h.drift()
	case 3:
		h.Log("import")
		h.both(func(w *world) { require.Empty(h, w.Import(w.api.at("/id")).Errors) })
	case 4:
		h.Log("failed read")
		h.both(func(w *world) { w.api.readFailure = errors.New("timeout") })
		isFailing = true
	case 5:
		middle := pick(h, "a", "d", "e", "n", "q", "z")
		h.Log("failed update, up to", middle)
		h.both(func(w *world) {
			w.api.failure, w.api.arrives = errors.New("out of memory"), func(name string) bool { return name < middle }
		})
		isFailing = true
	}
	return isFailing, func() { h.both(func(w *world) { w.api.failure, w.api.readFailure, w.api.arrives = nil, nil, nil }) }
}

// play calls round for each of a history's applies. A failure may make the user go back.
func (h *history) play(round func(isFailing bool)) {
	h.Log(h.text())
	round(false)
	for range 6 {
		before := clone(h.config)
		isFailing, mend := h.disturb()
		for range h.IntN(4) {
			h.edit()
		}
		h.Log(h.text())
		round(isFailing)
		if mend(); isFailing {
			h.config = pick(h, h.config, before)
			h.Log("again", h.text())
			round(false)
		}
	}
}

func TestTwinsAreIdenticalOnAServerThatRewritesNothing(t *testing.T) {
	eachHistory(t, noRules, func(h *history) {
		h.wrapped.api.isFaithful, h.alone = true, newSmallWorld(h.T, h.wrapped.isSDK, alone)
		*h.alone.api = *h.wrapped.api
		if h.IntN(2) == 0 {
			h.wrapped.wrap(alone)
		}
		h.play(func(bool) {
			if h.IntN(3) == 0 {
				h.wrapped.wrap(noRules)
			}
			var seen []string
			h.both(func(w *world) {
				p := w.plan(h.text())
				refreshed, outcome := string(w.Attributes), w.Apply(p)
				seen = append(seen, fmt.Sprintln(
					refreshed, "\n", w.warnings, p.Action, tftest.Scalars(p.Planned), "\n", outcome, string(w.Attributes), "\n",
					w.api.creates, w.api.updates, w.api.prior, w.api.request, w.api.vm,
				))
			})
			require.Equal(h, seen[0], seen[1])
		})
	})
}

// lacks returns what the user set and the machine does not have. It asks the server
// what it would make of the configuration, and so shares nothing with the wrapper.
func (h *history) lacks() (missing []string) {
	want, vm := clone(h.config), h.wrapped.api.vm
	(&api{}).respell(want)
	var compare func(path string, written, want, got object)
	compare = func(path string, written, want, got object) {
		for name := range written {
			if key, isList := keyOf[name]; isList {
				for _, item := range items(written, name) {
					find := func(in object) object {
						i := slices.IndexFunc(items(in, name), func(other object) bool { return other[key] == item[key] })
						return append([]object{nil}, items(in, name)...)[i+1]
					}
					compare(fmt.Sprint("/", name, "/", item[key]), item, find(want), find(got))
				}
			} else if fmt.Sprint(sorted(name, want[name])) != fmt.Sprint(sorted(name, got[name])) {
				missing = append(missing, path+"/"+name)
			}
		}
	}
	compare("", h.config, want, vm)
	return missing
}

func sorted(name string, v any) any {
	if tags, _ := v.([]any); name == "tags" {
		return slices.SortedFunc(slices.Values(tags), func(a, b any) int { return cmp.Compare(a.(string), b.(string)) })
	}
	return v
}

// round plans and applies the wrapped twin, and checks what holds on any server.
func (h *history) round(isFailing bool) {
	w := h.wrapped
	p := w.plan(h.text())
	if p.Action == "none" {
		// Nothing can tell that somebody has changed a value behind its mask.
		require.Subset(h, []string{"/password"}, h.lacks(), "the plan is empty")
	}
	outcome := w.Apply(p)
	h.Log(p.Action, p.Diff(), outcome, string(marshal(w.api.vm)))
	if !isFailing {
		require.Empty(h, outcome.Errors)
	}
	require.NotContains(h, w.record(), "hunter")
}

// requireSettled checks the plan after an apply.
func (h *history) requireSettled() {
	p := h.wrapped.plan(h.text())
	if slices.Equal(p.Diff(), []string{"/machine: pc-q35-8 -> q35"}) && !strings.Contains(h.wrapped.record(), `"alias"`) {
		// The user has written an alias of what somebody else had set, and the server has never been
		// seen to resolve one. That must look like an ignored edit, so the user follows the warning.
		h.config["machine"] = "pc-q35-8"
		p = h.wrapped.plan(h.text())
	}
	require.Equal(h, "none", p.Action, "%q\n%s", p.Diff(), h.wrapped.record())
	require.Subset(h, []string{"/password"}, h.lacks())
}

func TestTwinsOnAServerThatRespells(t *testing.T) {
	eachHistory(t, noRules, func(h *history) {
		h.config["name"] = "web" // With no rule, a respelling of it after an import is a new machine, as it is alone.
		if h.IntN(3) == 0 {
			// The provider has done what it could alone. The Framework has failed, and stored the server's answer.
			h.wrapped.wrap(alone)
			h.wrapped.apply(h.text())
			h.wrapped.wrap(noRules)
		}
		h.play(func(isFailing bool) {
			if h.round(isFailing); isFailing {
				return
			}
			h.requireSettled()
			for list := range keyOf {
				require.Len(h, items(h.wrapped.api.vm, list), len(items(h.config, list)), "a removal was swallowed")
			}
		})
	})
}

func TestTwinsOnAServerThatLosesValues(t *testing.T) {
	eachHistory(t, noRules, func(h *history) {
		h.config["name"] = "web"
		h.wrapped.api.rewrite = func(vm object) {
			for _, cpu := range items(vm, "cpu") {
				if cpu["cores"] == json.Number("16") {
					cpu["cores"] = 4
				}
			}
			if vm["on"] == true && !h.wrapped.isSDK { // SDKv2 reads a switch that is left out as false too.
				vm["on"] = false
			}
			for _, list := range []string{"disk", "nic"} {
				all, _ := vm[list].([]any)
				vm[list] = slices.DeleteFunc(all, func(item any) bool { return strings.HasSuffix(item.(object)[keyOf[list]].(string), "5") })
			}
		}
		h.play(func(isFailing bool) {
			if h.round(isFailing); !isFailing {
				lacks := slices.DeleteFunc(h.lacks(), func(path string) bool { return path == "/password" })
				p := h.wrapped.plan(h.text())
				require.Equal(h, len(lacks) == 0, p.Action == "none", "%q %q\n%s", lacks, p.Diff(), h.wrapped.record())
			}
		})
	})
}

func TestTwinsOnAServerThatIgnoresUpdates(t *testing.T) {
	eachHistory(t, noRules, func(h *history) {
		w := h.wrapped
		h.config["name"] = "web"
		h.round(false)
		for range 4 {
			before := clone(h.config)
			for range 1 + h.IntN(3) {
				h.edit()
			}
			h.Log(h.text())
			w.api.arrives = func(string) bool { return false }
			for range 2 {
				h.round(false)
				if w.plan(h.text()).Action == "none" {
					require.Subset(h, []string{"/password"}, h.lacks())
					require.Empty(h, h.keeps(before), "a removal was swallowed")
				}
			}
			w.api.arrives = nil
			h.config["title"] = fmt.Sprint("step ", h.Uint32())
			h.round(false)
			h.requireSettled()
		}
	})
}

// keeps returns what an earlier configuration set, this one does not, and the machine still has.
func (h *history) keeps(earlier object) (kept []string) {
	byKey := func(document object) map[string]string {
		keyed := clone(document)
		for list, key := range keyOf {
			byName := object{}
			for _, item := range items(document, list) {
				byName[fmt.Sprint(item[key])] = item
			}
			keyed[list] = byName
		}
		return tftest.Flatten(keyed)
	}
	config, vm := byKey(h.config), byKey(h.wrapped.api.vm)
	for path := range byKey(earlier) {
		if config[path] == "" && vm[path] != "" && path != "/machine" && path != "/mode" { // These two have defaults.
			kept = append(kept, path)
		}
	}
	return kept
}

func TestTwinsWithKeys(t *testing.T) {
	eachHistory(t, keys, func(h *history) {
		w := h.wrapped
		h.config["name"] = "web"
		macs := func(document object) map[any]any {
			found := map[any]any{}
			for _, card := range items(document, "card") {
				found[card["net"]] = card["mac"]
			}
			return found
		}
		h.play(func(isFailing bool) {
			before, updates := macs(w.api.vm), w.api.updates
			h.round(isFailing)
			if w.api.updates > updates {
				for net, mac := range macs(w.api.request) {
					require.Equal(h, before[net], mac, "the address that was sent for %s", net)
				}
			}
			if !isFailing {
				h.requireSettled()
				for i, card := range items(h.config, "card") {
					require.Equal(h, macs(w.api.vm)[card["net"]], w.Get(fmt.Sprint("/card/", i, "/mac")))
				}
			}
		})
	})
}
