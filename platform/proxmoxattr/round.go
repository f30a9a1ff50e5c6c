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
		case isOneOf(s.Key, sourceKeys+" vmid"):
			return round{}, preset.ErrorAt(s.Path, "a change needs a new guest")
		case s.Key == "force":
			return round{}, preset.ErrorAt(s.Path, "in an update this would destroy each disk that is detached")
		}
	}
	return round{config: configOf(in.Config), remote: configOf(in.Remote)}.with(settings)
}

// with returns the round that sends the settings.
func (r round) with(settings []pve.Setting) (round, error) {
	r.Params = url.Values{}
	for _, s := range settings {
		b, isDisk := busOf(s.Key)
		switch {
		case s.After == "":
			r.deletes = append(r.deletes, s.Key)
		case isDisk:
			if err := r.sendDisk(b, s); err != nil {
				return round{}, &computeattr.Error{Path: s.Path, Err: err}
			}
		case strings.HasPrefix(s.Key, "net") && s.Before == "":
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
	isAbove := func(balloon string) bool { return balloon != "" && pve.MemoryMiB(balloon) > pve.MemoryMiB(memory) }
	wouldFail := isAbove(r.remote.Text("balloon")) || isAbove(r.remote.Running("balloon"))
	switch {
	case memory == "" || r.Params.Has("balloon") || !wouldFail:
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
		if b, isDisk := busOf(s.Key); isDisk && s.Before == "" {
			s.After = b.overlay(held, s.After)
		}
		if s.Before = held; s.After != held {
			settings = append(settings, s)
		}
	}
	return round{config: r.config, remote: configOf(remote)}.with(settings)
}
