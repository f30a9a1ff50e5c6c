package proxmoxattr

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform/internal/fault"
	"github.com/computekit/computekit/platform/internal/pve"
)

// round is the calls that can be made from one read of a guest.
type round struct {
	Request
	remote    computeattr.Blob
	takenBack []string
	boot      string        // the user's boot order, if they have one
	later     []pve.Setting // what Deferred names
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
		case slices.Contains(strings.Fields(originKeys), s.Key):
			return round{}, fault.At(s.Path, "a change needs a new guest")
		case s.Key == "force":
			return round{}, fault.At(s.Path, "in an update this would destroy each disk that is detached")
		}
	}
	return round{remote: in.Remote, boot: textOf(in.Config, "boot")}.with(settings)
}

// createRound sends even the values that are defaults: they override a backup's.
func createRound(config computeattr.Blob) (round, error) {
	checked, planErr := Rules().Plan(computeattr.Input{Config: config})
	initial, initialErr := Rules().Initial(config)
	everything, everythingErr := computeattr.Rules{}.Plan(computeattr.Input{Config: initial})
	settings, err := pve.Changed(everything, "")
	if err := cmp.Or(planErr, initialErr, everythingErr, err, checked.Refusal()); err != nil {
		return round{}, err
	}
	var disks []pve.Setting
	settings = slices.DeleteFunc(settings, func(s pve.Setting) bool {
		if _, isDisk := busOf(s.Key); isDisk && textOf(config, "archive") != "" {
			disks = append(disks, s) // a restore takes none
			return true
		}
		return s.After == ""
	})
	r, err := round{}.with(settings)
	for _, s := range disks {
		r.postpone(s)
	}
	return r, err
}

// with returns the round that sends the settings.
func (r round) with(settings []pve.Setting) (round, error) {
	r.Params = url.Values{}
	var deletes []string
	for _, s := range settings {
		b, isDisk := busOf(s.Key)
		switch {
		case s.After == "":
			deletes = append(deletes, s.Key)
		case isDisk:
			if err := r.sendDisk(b, s); err != nil {
				return round{}, &computeattr.Error{Path: s.Path, Err: err}
			}
		default:
			r.Params.Set(s.Key, s.After)
		}
	}
	if len(deletes) > 0 {
		r.Params.Set("delete", strings.Join(deletes, ","))
	}
	if r.Params.Has("revert") {
		r.Params.Set("revert", strings.Join(r.Params["revert"], ","))
	}
	if r.boot == "" {
		r.restoreBootOrder(deletes)
	} else if r.disturbsBootOrder(deletes) {
		r.postpone(pve.Setting{Key: "boot", After: cmp.Or(r.Params.Get("boot"), textOf(r.remote, "boot"), r.boot)})
	}
	return r, nil
}

// disturbsBootOrder knows that the server adds each CD that it is sent to the running
// guest's boot order, and takes out each device that goes, over whatever was pending.
func (r *round) disturbsBootOrder(deletes []string) bool {
	order := bootOrder(r.running("boot"))
	for key := range r.Params {
		if b, isDisk := busOf(key); isDisk && len(order) > 0 && !slices.Contains(order, key) {
			if sent := b.parse(r.Params.Get(key)); sent.isCD() && !cloudInit.MatchString(sent.volume) {
				return true
			}
		}
	}
	return r.isPending("boot") && slices.ContainsFunc(deletes, func(key string) bool { return slices.Contains(order, key) })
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
	return round{remote: remote, boot: r.boot}.with(settings)
}

func (r *round) isPending(key string) bool {
	_, pending := r.remote.Get(computeattr.Pointer(pve.Current, key))
	return pending
}

func (r *round) running(key string) string {
	if r.isPending(key) {
		return textOf(r.remote, pve.Current, key)
	}
	return textOf(r.remote, key)
}
