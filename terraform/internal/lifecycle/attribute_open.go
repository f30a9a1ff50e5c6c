package lifecycle

import (
	"cmp"
	"slices"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/secrets"
)

// opened is an attribute's state and configuration, read for one call.
type opened struct {
	Lifecycle
	// declared are the provider's rules, and rules are those with what the record
	// and the write-only argument add.
	declared, rules computeattr.Rules
	prior           Record
	config          computeattr.Blob
}

// open is given the read that the call has, if any. From it and from the state it
// puts back the sensitive values that [opened.store] took out of the record.
func (a Attribute) open(state State, config Config, read computeattr.Blob) (o opened, err error) {
	o.Lifecycle = Lifecycle{Name: a.Name, Join: a.Join}
	if a.AllowEmpty {
		o.Empty = EmptyIsValid
	}
	o.prior, err = a.load(state)
	if o.config = o.prior.Owned; err == nil && !a.Same(state.Text, config.Text) {
		o.config, err = a.parse(config.Text)
	}
	if err == nil {
		o.declared, err = withDefaults(a.Rules, o.prior)
	}
	if err != nil {
		return o, o.Wrap(err)
	}
	if err := o.compareSecrets(config); err != nil {
		return o, Wrap(a.SecretsName(), err)
	}
	o.Planner, o.Hidden = o.rules, a.IsHidden() || !o.Secrets.IsEmpty()

	redactor := secrets.NewRedactor(o.rules, &o.prior.Secrets, o.prior.Owned, o.prior.Applied)
	managed := o.prior.managed()
	o.prior.editReads(func(stored computeattr.Blob) computeattr.Blob { return redactor.Restore(stored, read, managed) })
	return o, o.Wrap(redactor.Err)
}

// load returns the record, which holds only for the text that it was stored with.
func (a Attribute) load(state State) (Record, error) {
	if state.IsNew {
		return Record{}, nil
	}
	prior, owned, err := decode(state.Record)
	switch {
	case err != nil || !prior.KnowsOwned:
		return prior, err
	case string(owned) != digest(state.Text):
		return Record{Imported: true, Secrets: prior.Secrets}, nil
	}
	prior.Owned, err = a.parse(state.Text)
	return prior, damaged(err)
}

func (o *opened) compareSecrets(config Config) (err error) {
	if config.SecretsUnknown {
		o.rules, err = o.prior.Secrets.Rules(o.declared)
		return err
	}
	values, err := config.Secrets.Parse(o.declared, o.config)
	if err == nil {
		o.Secrets, err = values.Compare(o.prior.Secrets)
	}
	if err == nil {
		o.rules, err = o.Secrets.Rules(o.declared)
	}
	return err
}

// withDefaults switches the echo on wherever no rule speaks of it. After an import
// it also keeps drift, whatever the rules say.
func withDefaults(rules computeattr.Rules, prior Record) (_ computeattr.Rules, err error) {
	if prior.Imported {
		rules, err = rules.Extend(computeattr.Rule{Path: "/**", KeepDrift: true})
	}
	if err != nil || rules.At("").Echo {
		return rules, err
	}
	if _, err := rules.Extend(); err != nil { // All would lose the error of a faulty Forbid.
		return rules, err
	}
	return computeattr.NewRules(slices.Insert(rules.All(), 0, computeattr.Rule{Echo: true})...)
}

// store returns the text of a record that goes with the attribute's text. Of the
// sensitive values it keeps only those that the configurations in inState have.
func (o opened) store(r Record, text string, inState ...computeattr.Blob) (string, error) {
	rules, err := r.Secrets.Rules(o.declared)
	redactor := secrets.NewRedactor(rules, &r.Secrets, inState...)
	managed := r.managed()
	r.editReads(func(read computeattr.Blob) computeattr.Blob { return redactor.Read(read, managed) })
	r.Applied, r.Attempted, r.Arrived = redactor.Config(r.Applied), redactor.Config(r.Attempted), redactor.Config(r.Arrived)
	return r.encode(digest(text)), o.Wrap(cmp.Or(err, redactor.Err))
}

// managed returns a configuration that has the paths which the user sets.
func (r Record) managed() computeattr.Blob {
	if r.Applied.IsEmpty() {
		return r.Owned
	}
	return r.Applied
}

// editReads replaces each document that came from the server.
func (r *Record) editReads(edit func(computeattr.Blob) computeattr.Blob) {
	r.Echo = edit(r.Echo)
	if r.Remote != nil {
		r.Remote = new(edit(*r.Remote))
	}
	if r.Before != nil {
		r.Before = new(edit(*r.Before))
	}
}
