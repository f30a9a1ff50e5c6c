package secrets

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
)

// formerValue stands for a secret that was sent, and is not known any more. It goes
// only into the earlier configurations, never into a request.
const formerValue = "(former sensitive value)"

// AddTo writes the secrets into the documents of the plain attribute's plan, as if they had
// been configured there, and plans again. It also returns the rules of the new plan.
func (c Change) AddTo(rules computeattr.Rules, plain computeattr.Plan) (computeattr.Rules, computeattr.Plan, error) {
	if len(c.current)+len(c.dropped) == 0 {
		return rules, plain, nil
	}
	in := plain.Input()
	config, previous, applied, remote := c.edit(in.Config), c.edit(in.Previous), c.edit(in.Applied), c.edit(in.Remote)
	putEarlier := func(at place, value any) {
		previous.put(at, value)
		applied.put(at, value)
	}
	// If newer rules refuse the last configuration, its items are known by their positions.
	lists, _ := rules.Items(computeattr.Input{Config: in.Previous, Remote: in.Remote, Applied: in.Applied, Echo: in.Echo})
	var written []place
	for _, s := range c.current {
		inRemote := previous.placeInRemote(s.place, lists)
		if s.status == unchanged && c.argument.Version != "" {
			// The value may differ at every run, and only a new version sends it.
			if _, shown, isShown := remote.find(inRemote); isShown && evidence.Find("secret", shown.Text()) != evidence.Mask {
				s.value = shown
			} else if !s.place.isInList() { // A list goes whole, and needs a value.
				continue
			}
		}
		config.put(s.place, s.value)
		written = append(written, s.place)
		switch s.status {
		case fresh:
		case changed:
			putEarlier(s.place, formerValue)
		case unchanged:
			putEarlier(s.place, s.value)
			// Whatever the read shows there, the server has this value, unless it has lost the item.
			if inRemote.isInList() && remote.has(inRemote.lastItem()) {
				remote.put(inRemote, s.value)
			}
		}
	}
	for _, s := range c.dropped {
		_, plainValue, isPlainNow := c.edit(in.Config).find(s.Place)
		if hasOnlyMoved := !s.Unsure && c.holds(in.Config, s); hasOnlyMoved {
			putEarlier(s.Place, plainValue)
		} else if !isPlainNow || s.Digest != "" {
			putEarlier(s.Place, formerValue)
			written = append(written, s.Place)
		}
	}
	rules, err := withUnseen(rules, in.Remote, written)
	edited := func(d document) computeattr.Blob {
		blob, fault := d.Blob()
		err = cmp.Or(err, fault)
		return blob
	}
	in.Config, in.Previous, in.Applied, in.Remote = edited(config), edited(previous), edited(applied), edited(remote)
	if err != nil {
		return rules, computeattr.Plan{}, err
	}
	plan, err := rules.Plan(in)
	return rules, plan, err
}

// placeInRemote returns a place with the positions that its items have in a read. The
// lists are those of [computeattr.Rules.Items] for this document.
func (d document) placeInRemote(at place, lists map[string][]computeattr.Item) place {
	moved := slices.Clone(at)
	for i, s := range at {
		list, _, _ := d.find(at[:i])
		for _, item := range lists[list] {
			if s.Position != nil && *s.Position == item.Config {
				moved[i].Position = &item.Remote
			}
		}
	}
	return moved
}

// withUnseen makes each place write-only at which the server shows nothing, so that
// it is compared with what was sent before.
func withUnseen(rules computeattr.Rules, remote computeattr.Blob, places []place) (computeattr.Rules, error) {
	var unseen []computeattr.Rule
	for _, at := range places {
		only, err := computeattr.NewRules(computeattr.Rule{Path: at.rulePath(), Sensitive: true})
		if err != nil {
			return rules, err
		}
		if len(sensitiveIn(only, remote)) == 0 {
			unseen = append(unseen, computeattr.Rule{Path: at.rulePath(), WriteOnly: true})
		}
	}
	return extend(rules, unseen)
}
