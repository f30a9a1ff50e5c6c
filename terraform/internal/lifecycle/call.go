package lifecycle

import (
	"cmp"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/secrets"
)

// Call is one resource's attribute during one call from Terraform. An adapter fills it
// in, takes a step, and reports Found and Err. Without an Err, it then stores Record.
type Call struct {
	Attribute
	Join Join

	IsNew          bool   // the machine is being created, so it has no state and needs none
	Stored, Record string // the attribute and its record, in the state. Null is "".
	Planned        string
	IsUnknown      bool // Planned is not known yet
	Secrets        secrets.Argument

	Found []Diagnostic
	Err   error // the first, after which no step does anything

	// Each step begins with open, which sets these.
	lifecycle Lifecycle
	rules     computeattr.Rules // without what the write-only argument adds
	prior     Record
	config    computeattr.Blob
}

// Fail keeps an error, which may be nil, unless there has been one.
func (c *Call) Fail(err error) { c.Err = cmp.Or(c.Err, Wrap(c.Name, err)) }

// document returns a document, and keeps the error that came with it.
func (c *Call) document(document computeattr.Blob, err error) computeattr.Blob {
	c.Fail(err)
	return document
}

// IsSame reports whether the planned text differs from the stored one in formatting at most.
func (c *Call) IsSame() bool { return c.Same(c.Stored, c.Planned) }

// Initial returns the document for the create call.
func (c *Call) Initial() computeattr.Blob {
	if !c.open(computeattr.Blob{}) {
		return computeattr.Blob{}
	}
	change := c.lifecycle.Secrets
	return c.document(change.Rules.Initial(c.document(change.Over(c.config))))
}

// Review is [Lifecycle.Review]. For a new machine it only checks the configuration.
// For a PerResource attribute it calls choose, if there is anything to judge; configKnown
// says that all of the resource's arguments are known.
func (c *Call) Review(choose func() (computeattr.Rules, error), configKnown bool) (review Review) {
	if c.IsUnknown || c.Err != nil {
		return Review{IsPending: !c.IsNew}
	}
	stored, isHidden := Peek(c.Record), c.IsHidden()
	mustResend := c.HasComputed && len(stored.Unsure) > 0
	isEdited := !c.IsSame() || mustResend
	usesSecrets := c.Secrets.Text != "" || c.Secrets.IsUnknown || len(stored.Secrets.Sent) > 0
	if c.PerResource && (isEdited || usesSecrets) {
		var cause error
		if c.Rules, cause = choose(); cause != nil {
			c.Found, c.Err = WithoutRules(c.Name, cause, configKnown, c.IsNew)
			return Review{IsPending: !c.IsNew}
		}
	}
	c.PerResource = false
	switch l := &c.lifecycle; {
	case c.IsNew:
		initial := c.Initial()
		c.Found = l.Misspelt(initial, computeattr.Blob{})
		return Review{}
	case !c.open(computeattr.Blob{}), !isEdited && l.Secrets.IsEmpty():
	case !c.prior.KnowsOwned && c.Stored != "":
		c.Found = l.Warning("nothing will be removed from the machine",
			"Another version of the provider wrote this state, and it does not say which keys are yours. "+
				"Keys that the plan drops only leave the state. A plan with a refresh does not show them.")
	default:
		l.Hidden = isHidden || !l.Secrets.IsEmpty()
		if l.Planner, c.Err = secrets.ForStoredRead(l.Secrets.Rules, c.prior.lastRead()); c.Err == nil {
			review, c.Err = l.Review(c.prior, c.config)
			c.Found = review.Warnings
		}
	}
	if c.Warn != nil && !review.Plan.IsEmpty() && len(review.Replace) == 0 {
		for _, text := range c.Warn(review.Plan) {
			c.Found = append(c.Found, c.lifecycle.Warning(text, "")...)
		}
	}
	review.IsPending = mustResend || c.lifecycle.Secrets.IsPending()
	return review
}

// Update is [Lifecycle.Update]. Record becomes the one to keep if the update fails.
func (c *Call) Update(remote computeattr.Blob) (plan computeattr.Plan) {
	if c.open(remote) {
		var begun Record
		plan, begun, c.Err = c.lifecycle.Update(c.prior, c.config, remote)
		begun.Secrets = c.lifecycle.Secrets.Begun()
		c.store(begun, c.Stored, c.prior.Owned, c.prior.Applied)
	}
	return plan
}

// Applied is [Lifecycle.Applied]. The attribute itself must keep its planned value.
func (c *Call) Applied(after *computeattr.Blob) {
	read := *cmp.Or(after, &computeattr.Blob{})
	if !c.open(read) {
		return
	}
	next, change := c.prior, c.lifecycle.Secrets
	// Under ignore_changes, text that another design stored does not become the user's.
	if next.KnowsOwned || c.Planned == "" || !c.IsSame() {
		next.Owned = c.document(change.OutOf(next.Owned))
		next, c.Found = c.lifecycle.Applied(next, c.config, after)
	}
	var outcome computeattr.Outcome
	next.Secrets, outcome = change.Done(read)
	c.Found = append(c.Found, Lifecycle{Name: c.Name + SecretsSuffix}.outcomeWarnings(outcome)...)
	c.store(next, c.Planned, c.config)
}

// Refresh brings Stored and Record up to a read. Text that the record does not know
// as the user's is dropped, which leaves the resource as if it had just been imported.
func (c *Call) Refresh(remote computeattr.Blob) {
	c.Planned, c.Secrets = c.Stored, secrets.Argument{IsUnknown: true} // A refresh has no configuration.
	if !c.open(remote) {
		return
	}
	l, prior, text := c.lifecycle, c.prior, strings.TrimSuffix(c.Stored, unsureMark)
	if !prior.KnowsOwned && text != "" {
		if inherited, err := c.parse(text); err == nil && inherited.IsEmpty() {
			prior.KnowsOwned = true // The provider's earlier version saw no document either.
		} else if l.isFailedRead(prior.Owned, remote) {
			c.Found = l.failedReadWarning()
			return
		}
		text = ""
	}
	next, warnings := l.Refresh(prior, remote)
	next.KnowsOwned = true
	// Drift may have put someone else's secret where the user's was.
	next.Owned = next.Secrets.Redactor(l.Secrets.Rules, prior.Owned, prior.Applied).Config(next.Owned)
	needsMark := len(next.Unsure) > 0 && !c.HasComputed
	if !next.Owned.Equal(prior.Owned) || needsMark && text == "" {
		var err error
		if text, err = c.rewrite(text, next.Owned); err != nil {
			c.Found = l.Uncompared(err)
			return
		}
	}
	if needsMark {
		text += unsureMark
	}
	c.Stored, c.Found = text, warnings
	c.store(next, text, prior.Owned, prior.Applied)
}

// open parses the texts, and reports whether all is well. From the state, and from the
// call's read if it has one, it puts back the sensitive values that store took out.
func (c *Call) open(read computeattr.Blob) bool {
	if c.PerResource {
		c.Fail(ErrNotChosen)
	}
	c.load()
	if c.config = c.prior.Owned; !c.IsSame() {
		c.config = c.document(c.parse(c.Planned))
	}
	var err error
	if c.rules = c.Rules.WithEcho(); c.prior.Imported {
		c.rules, err = c.rules.Extend(computeattr.Rule{Path: "/**", KeepDrift: true})
		c.Fail(err)
	}
	change, err := c.prior.Secrets.Compare(c.Secrets, c.rules, c.config)
	c.Err = cmp.Or(c.Err, Wrap(c.Name+SecretsSuffix, err))
	c.lifecycle = Lifecycle{Name: c.Name, Planner: change.Rules, Secrets: change, Join: c.Join}
	if c.AllowEmpty {
		c.lifecycle.Empty = EmptyIsValid
	}
	redactor := c.prior.Secrets.Redactor(change.Rules, c.prior.Owned, c.prior.Applied)
	c.prior.editReads(func(stored, config computeattr.Blob) computeattr.Blob { return redactor.Restore(stored, read, config) })
	return c.Err == nil
}

// load reads the record, which holds only for the text that it was stored with.
func (c *Call) load() {
	prior, owned, err := decode(c.Record)
	switch {
	case c.IsNew:
		prior, err = Record{}, nil
	case err != nil || !prior.KnowsOwned:
	case owned != digest(c.Stored):
		prior = Record{Imported: true, Secrets: prior.Secrets}
	default:
		prior.Owned, err = c.parse(c.Stored)
		err = damaged(err)
	}
	c.prior = prior
	c.Fail(err)
}

// store sets Record to one that goes with the attribute's text. Of the sensitive
// values it keeps only those that the configurations in inState have.
func (c *Call) store(r Record, text string, inState ...computeattr.Blob) {
	rules, err := r.Secrets.Rules(c.rules)
	if c.Fail(err); c.Err != nil {
		return
	}
	redactor := r.Secrets.Redactor(rules, inState...)
	r.editReads(redactor.Read)
	r.Applied, r.Attempted, r.Arrived = redactor.Config(r.Applied), redactor.Config(r.Attempted), redactor.Config(r.Arrived)
	c.Record = r.encode(digest(text))
}

// editReads replaces each document that came from the server. Edit is also given a
// configuration that has the paths which the user sets.
func (r *Record) editReads(edit func(read, config computeattr.Blob) computeattr.Blob) {
	config := r.Applied
	if config.IsEmpty() {
		config = r.Owned
	}
	r.Echo = edit(r.Echo, config)
	if r.Remote != nil {
		r.Remote = new(edit(*r.Remote, config))
	}
	if r.Before != nil {
		r.Before = new(edit(*r.Before, config))
	}
}
