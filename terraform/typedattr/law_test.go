package typedattr_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func randomConfig(r *rand.Rand) object {
	maybe := func(in object, name string, values ...any) {
		if i := r.IntN(len(values) + 1); i < len(values) {
			in[name] = values[i]
		}
	}
	config := object{"name": "web", "disk": []any{}, "nic": []any{}}
	maybe(config, "title", "one", "two")
	for _, i := range r.Perm(4)[:r.IntN(4)] {
		disk := object{"dev": fmt.Sprint("vd", i)}
		maybe(disk, "size", 10, 20)
		maybe(disk, "cache", "none", "unsafe")
		config["disk"] = append(config["disk"].([]any), disk)
	}
	for _, i := range r.Perm(3)[:r.IntN(3)] {
		nic := object{"net": fmt.Sprint("net", i)}
		maybe(nic, "mtu", 1500, 9000)
		config["nic"] = append(config["nic"].([]any), nic)
	}
	return clone(config)
}

// FuzzHistories: whatever the user edits and others add or change, one apply
// gives the machine the user's values and no former ones, keeps the items of
// others, gives each item its own computed values, and converges.
func FuzzHistories(f *testing.F) {
	for seed := range uint64(8) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, seed uint64) {
		r := rand.New(rand.NewPCG(seed, 0))
		w, theirs := newWorld(t, seed%2 == 0, []string{noRules, rules}[seed/2%2]), []string{}
		for step := range 6 {
			config := randomConfig(r)
			t.Log(string(marshal(w.api.vm)), string(marshal(config)))
			w.converge(string(marshal(config)))

			for list, key := range map[string]string{"disk": "dev", "nic": "net"} {
				want, got := map[any]string{}, map[any]string{}
				for _, item := range items(config, list) {
					want[item[key]] = fmt.Sprint(item["size"], item["cache"], item["mtu"])
				}
				for _, item := range items(w.api.vm, list) {
					got[item[key]] = fmt.Sprint(item["size"], item["cache"], item["mtu"])
				}
				maps.DeleteFunc(got, func(name any, _ string) bool { return slices.Contains(theirs, name.(string)) })
				require.Equal(t, want, got)
			}
			require.Equal(t, config["title"], w.api.vm["title"])
			require.Subset(t, w.api.column("disk", "dev"), theirs)
			for i, disk := range items(config, "disk") {
				require.Equal(t, fmt.Sprint("uid-", disk["dev"]), w.get(fmt.Sprint("/disk/", i, "/uid")))
			}

			switch disks := items(w.api.vm, "disk"); {
			case r.IntN(2) == 0:
				theirs = append(theirs, fmt.Sprint("hd", step))
				w.api.add("disk", true, object{"dev": theirs[len(theirs)-1], "size": 10})
			case len(disks) > len(theirs) && r.IntN(2) == 0:
				w.api.vm["disk"] = w.api.vm["disk"].([]any)[:len(disks)-1]
			case len(disks) > len(theirs) && disks[len(disks)-1]["size"] != nil:
				disks[len(disks)-1]["size"] = 30
			}
		}
	})
}
