package secrets

import (
	"cmp"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/internal/evidence"
)

// AddTo returns the plan of the plain attribute grown by this change, and the rules
// under which that plan was made. It writes the secrets into the plain plan's
// documents, as if they had been configured there, and plans again.
func (c Change) AddTo(rules computeattr.Rules, plain computeattr.Plan) (computeattr.Rules, computeattr.Plan, error) {
	if len(c.current)+len(c.dropped) == 0 {
		return rules, plain, nil
	}
	in := plain.Input()
	d := documents{config: c.edit(in.Config), previous: c.edit(in.Previous), applied: c.edit(in.Applied), remote: c.edit(in.Remote)}
	// If newer rules refuse the last configuration, its items are known by their positions.
	d.lists, _ = rules.Items(computeattr.Input{Config: in.Previous, Remote: in.Remote, Applied: in.Applied, Echo: in.Echo})
	for _, each := range c.current {
		d.add(each)
	}
	for _, s := range c.dropped {
		_, plainValue, isPlainNow := c.edit(in.Config).find(s.Place)
		hasOnlyMoved, err := c.matches(s, in.Config)
		d.previous.Fail(err)
		if hasOnlyMoved {
			d.putEarlier(s.Place, plainValue)
		} else if !isPlainNow || s.Digest != "" {
			d.putEarlier(s.Place, formerValue)
			d.places = append(d.places, s.Place)
		}
	}
	rules, err := withUnseen(rules, in.Remote, d.places)
	edited := func(each document) computeattr.Blob {
		blob, fault := each.Blob()
		err = cmp.Or(err, fault)
		return blob
	}
	in.Config, in.Previous, in.Applied, in.Remote = edited(d.config), edited(d.previous), edited(d.applied), edited(d.remote)
	if err != nil {
		return rules, computeattr.Plan{}, err
	}
	plan, err := rules.Plan(in)
	return rules, plan, err
}

// documents are those of a plan, while the secrets are written into them.
type documents struct {
	config, previous, applied, remote document

	lists  map[string][]computeattr.Item // which item of remote is which of previous
	places []place                       // where a secret has been written
}

// formerValue stands for a secret that was sent, and is not known any more. It goes
// only into the earlier configurations, never into a request.
const formerValue = "(former sensitive value)"

func (d *documents) putEarlier(at place, value any) {
	d.previous.put(at, value)
	d.applied.put(at, value)
}

func (d *documents) add(secret compared) {
	inRemote := secret.place.inRemote(d.previous, d.lists)
	if secret.status == unchanged && secret.now.Version != "" {
		// The value may differ at every run, and only a new version sends it.
		if _, shown, isShown := d.remote.find(inRemote); isShown && !isMask(shown) {
			secret.value = shown
		} else if !secret.place.isInList() { // A list goes whole, and needs a value.
			return
		}
	}
	d.config.put(secret.place, secret.value)
	d.places = append(d.places, secret.place)
	switch secret.status {
	case fresh:
	case changed:
		d.putEarlier(secret.place, formerValue)
	case unchanged:
		d.putEarlier(secret.place, secret.value)
		// Whatever the read shows there, the server has this value, unless it has lost the item.
		if _, _, hasItem := d.remote.find(inRemote.lastItem()); hasItem && inRemote.isInList() {
			d.remote.put(inRemote, secret.value)
		}
	}
}

func isMask(value computeattr.Value) bool {
	return evidence.Find("secret", value.Text()) == evidence.Mask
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
	return rules.Extend(unseen...)
}
