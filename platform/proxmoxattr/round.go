package proxmoxattr

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/pve"
	"github.com/computekit/computekit/platform/preset"
)

// round is the calls that can be made from one read of a guest.
type round struct {
	Request
	config, remote pve.Config
	deletes        []string
	later          []pve.Setting // what Deferred names
	needsShutdown  string        // the path of a volume whose old key a running guest would keep
}

func updateRound(plan computeattr.Plan) (round, error) {
	in := plan.Input()
	if textOf(in.Config, "vmid") != "" && in.Remote.IsEmpty() && in.Previous.IsEmpty() {
		return createRound(in.Config)
	}
	settings, err := pve.Changed(plan, "")
	if err := cmp.Or(checkConfig(in.Remote), checkConfig(in.Config), err, plan.Refusal()); err != nil {
		return round{}, err
	}
	for _, s := range settings {
		switch {
		case pve.IsOneOf(s.Key, sourceKeys+" vmid"):
			return round{}, preset.ErrorAt(s.Path, "a change needs a new guest")
		case s.Key == "force":
			return round{}, preset.ErrorAt(s.Path, "in an update this would destroy each disk that is detached")
		}
	}
	return round{config: configOf(in.Config), remote: configOf(in.Remote)}.with(settings)
}

func (r round) with(settings []pve.Setting) (round, error) {
	r.Params = url.Values{}
	for _, s := range settings {
		switch {
		case s.After == "":
			r.deletes = append(r.deletes, s.Key)
		case isDiskKey(s.Key):
			if err := r.sendDisk(s); err != nil {
				return round{}, &computeattr.Error{Path: s.Path, Err: err}
			}
		case isNICKey(s.Key) && s.Before == "":
			r.Params.Set(s.Key, withAddressOf(r.remote.Running(s.Key), s.After)) // Its removal may be pending.
		default:
			r.Params.Set(s.Key, s.After)
		}
	}
	r.passBalloonCheck()
	r.keepBootOrder()
	if len(r.deletes) > 0 {
		r.Params.Set("delete", strings.Join(r.deletes, ","))
	}
	if r.Params.Has("revert") {
		r.Params.Set("revert", strings.Join(r.Params["revert"], ","))
	}
	return r, nil
}

// passBalloonCheck knows that the server compares new memory with the old balloon,
// unless the same call sets another. It overlooks a removal, and a pending 0.
func (r *round) passBalloonCheck() {
	memory := r.Params.Get("memory")
	switch {
	case memory == "" || r.Params.Has("balloon") || !r.remote.BalloonExceeds(memory):
	case slices.Contains(r.deletes, "balloon"):
		r.Params.Del("memory")
		r.postpone(pve.Setting{Key: "memory", After: memory})
	case r.remote.Text("balloon") == "0":
		r.Params.Set("balloon", "0")
	}
}

func (r *round) postpone(s pve.Setting) {
	r.Deferred, r.later = append(r.Deferred, s.Key), append(r.later, s)
}

// next returns the round for what was deferred, given a read from after this one.
func (r *round) next(remote computeattr.Blob) (round, error) {
	var settings []pve.Setting
	for _, s := range r.later {
		held := textOf(remote, s.Key)
		// A disk that was new to the plan may be there now, with parts that it must keep.
		b, wanted := busOf(s.Key), diskAt(s.Key, s.After)
		if isDiskKey(s.Key) && s.Before == "" && wanted.keeps(diskAt(s.Key, held)) {
			s.After = pve.Rewrite(b.expand(held), b.volumeKey(), func(p pve.Parts) pve.Parts { return p.Overlay(wanted.Parts) })
		}
		if s.Before = held; s.After != held {
			settings = append(settings, s)
		}
	}
	return round{config: r.config, remote: configOf(remote)}.with(settings)
}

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
		sent := diskAt(key, r.Params.Get(key))
		isCD := isDiskKey(key) && sent.isCD() && !sent.isCloudInit()
		if isCD && len(order) > 0 && !slices.Contains(order, key) {
			return true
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
