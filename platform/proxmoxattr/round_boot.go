package proxmoxattr

import (
	"cmp"
	"slices"
	"strings"

	"github.com/computekit/computekit/platform/internal/pve"
)

func bootOrder(boot string) []string { return pve.Words(pve.Split(boot, "legacy").Get("order")) }

// keepBootOrder makes up for what the server does to the order when devices come and go.
func (r *round) keepBootOrder() {
	wanted := r.config.Text("boot")
	if wanted == "" {
		r.restoreBootOrder()
		return
	}
	boot := cmp.Or(r.Params.Get("boot"), r.remote.Text("boot"), wanted)
	// The server refuses an order with a device that is not there yet.
	isAwaited := func(key string) bool { return slices.Contains(r.Deferred, key) && !r.willHave(key) }
	isEarly := slices.ContainsFunc(bootOrder(boot), isAwaited)
	if isEarly {
		r.Params.Del("boot")
	}
	if isEarly || r.disturbsBootOrder() {
		r.postpone(pve.Setting{Key: "boot", After: boot})
	}
}

// willHave reports whether the config has a key after this round.
func (r *round) willHave(key string) bool {
	return r.Params.Has(key) || r.remote.Text(key) != "" && !slices.Contains(r.deletes, key)
}

// disturbsBootOrder knows that the server adds each CD that it is sent to the running
// guest's boot order, and takes out each device that goes, over whatever was pending.
func (r *round) disturbsBootOrder() bool {
	order := bootOrder(r.remote.Running("boot"))
	for key := range r.Params {
		if b, isDisk := busOf(key); isDisk && len(order) > 0 && !slices.Contains(order, key) {
			if sent := b.parse(r.Params.Get(key)); sent.isCD() && !cloudInit.MatchString(sent.volume) {
				return true
			}
		}
	}
	return r.remote.IsPending("boot") && slices.ContainsFunc(r.deletes, func(key string) bool { return slices.Contains(order, key) })
}

// restoreBootOrder gives its place back to each device that is sent again while its
// removal is pending.
func (r *round) restoreBootOrder() {
	order := bootOrder(r.remote.Running("boot"))
	isTakenBack := func(key string) bool { return r.Params.Has(key) && r.remote.Text(key) == "" }
	if slices.ContainsFunc(order, isTakenBack) {
		order = slices.DeleteFunc(order, func(key string) bool { return !r.willHave(key) })
		r.Params.Set("boot", "order="+strings.Join(order, ";"))
	}
}
