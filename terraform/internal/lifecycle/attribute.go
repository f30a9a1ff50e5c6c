package lifecycle

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/secrets"
)

// Attribute is the [Call] of a document that is the text of a string attribute.
type Attribute struct {
	Call

	// Each adapter's Attribute documents these.
	Rules                computeattr.Rules
	PerResource, Visible bool
	Parse                func(text []byte) (computeattr.Blob, error)
	Rewrite              func(text []byte, to computeattr.Blob) ([]byte, error)
	OwnWarnings          func(computeattr.Plan) []string
	// HasComputed says that the adapter adds a computed attribute, through which it can plan an update.
	HasComputed bool

	Stored, Planned string // null is ""
	IsUnknown       bool   // Planned is not known yet
	Argument        secrets.Argument

	rules  computeattr.Rules // without what the write-only argument adds
	config computeattr.Blob
}

// These follow an attribute's name in the names of what goes with it.
const (
	RecordSuffix  = "_all"
	SecretsSuffix = "_wo"
	VersionSuffix = "_wo_version"
)

// These document the write-only argument and its version.
const (
	SecretsDescription = "A JSON object of secrets that is merged over the plain attribute, and never stored. It may be ephemeral."
	VersionDescription = "If this is set, a write-only value is sent again only when this changes."
)

// unsureMark ends the text of an attribute without HasComputed while its record is unsure
// of a write-only value, so that any configuration plans an update. No field can do that:
// Terraform updates only if an attribute differs, and a plain Framework attribute
// cannot add another to the provider's model. No one types this white space.
const unsureMark = "\t \t\n"

// IsHidden reports whether Terraform must print none of the attribute. It can hide a
// string only as a whole, so one sensitive rule hides it, and so do rules not yet known.
func (a *Attribute) IsHidden() bool {
	hasSecrets := slices.ContainsFunc(a.Rules.All(), func(r computeattr.Rule) bool { return r.Sensitive })
	return !a.Visible && (a.PerResource || hasSecrets)
}

// Validate checks what needs no remote document.
func (a *Attribute) Validate(text string) []Diagnostic {
	summary := "Invalid JSON object"
	if a.Parse != nil {
		summary = "Invalid document"
	}
	if _, err := a.parse(text); err != nil {
		return []Diagnostic{{IsError: true, Summary: summary, Detail: err.Error()}}
	}
	return nil
}

// Same reports whether two texts differ in formatting at most. It does not ask the rules: two
// documents that ask for the same machine may own different keys, and only an apply records that.
func (a *Attribute) Same(prior, planned string) bool {
	if prior == planned || prior == "" || planned == "" || strings.HasSuffix(prior, unsureMark) {
		return prior == planned
	}
	before, errBefore := a.parse(prior)
	after, errAfter := a.parse(planned)
	return errBefore == nil && errAfter == nil && before.Equal(after)
}

// IsEdited reports whether Planned differs from Stored in more than formatting.
func (a *Attribute) IsEdited() bool { return !a.Same(a.Stored, a.Planned) }

// Initial returns the document for the create call.
func (a *Attribute) Initial() computeattr.Blob {
	if !a.open(computeattr.Blob{}) {
		return computeattr.Blob{}
	}
	return a.Check(a.Secrets.Rules.Initial(a.Check(a.Secrets.Over(a.config))))
}

// Review is [Call.Review]. It calls choose for a PerResource attribute, if there is anything to
// judge. IsPending says that the attribute needs an update, or may, even if its text stays.
func (a *Attribute) Review(choose func() (computeattr.Rules, error)) (replaces, isPending bool) {
	isHidden := a.IsHidden()
	if a.IsUnknown || a.Err != nil || !a.chooseRules(choose) {
		return false, !a.IsNew
	}
	if a.IsNew {
		a.Note(a.Misspelt(a.Initial(), computeattr.Blob{})...)
		return false, false
	}
	if !a.open(computeattr.Blob{}) {
		return false, false
	}
	mustResend := a.HasComputed && len(a.Record.Unsure) > 0
	isPending = mustResend || a.Secrets.IsPending()
	if !a.IsEdited() && !mustResend && a.Secrets.IsEmpty() {
		return false, isPending
	}
	if !a.Record.KnowsOwned && a.Stored != "" {
		a.Warn("nothing will be removed from the machine", "This state does not say which keys are yours, "+
			"so those that the plan drops only leave the state. A plan with a refresh does not show them.")
		return false, isPending
	}
	rules, err := secrets.ForStoredRead(a.Secrets.Rules, a.Record.lastRead())
	a.Fail(err)
	a.Planner, a.Hidden = rules, isHidden || !a.Secrets.IsEmpty()
	plan, replace := a.Call.Review(a.config)
	if isUpdate := !plan.IsEmpty() && len(replace) == 0; isUpdate && a.OwnWarnings != nil {
		for _, text := range a.OwnWarnings(plan) {
			a.Warn(text, "")
		}
	}
	return len(replace) > 0, isPending
}

// chooseRules reports false if the plan must do without the rules.
func (a *Attribute) chooseRules(choose func() (computeattr.Rules, error)) bool {
	stored := Peek(a.RecordText)
	usesSecrets := a.Argument.Text != "" || a.Argument.IsUnknown || len(stored.Secrets.Sent) > 0
	mayChange := a.IsEdited() || usesSecrets || len(stored.Unsure) > 0
	var cause error
	if a.PerResource && mayChange {
		a.Rules, cause = choose()
	}
	a.PerResource = false
	return a.CanJudge(cause)
}

// Update is [Call.Update].
func (a *Attribute) Update(remote computeattr.Blob) (plan computeattr.Plan) {
	if a.open(remote) {
		plan = a.Call.Update(a.config, remote)
		a.Record.Secrets = a.Secrets.Begun()
		a.store(a.Stored, a.Record.Owned, a.Record.Applied)
	}
	return plan
}

// Applied is [Call.Applied]. The attribute itself must keep its planned value.
func (a *Attribute) Applied(after *computeattr.Blob) {
	read := *cmp.Or(after, &computeattr.Blob{})
	if !a.open(read) {
		return
	}
	// Under ignore_changes, text that other code stored does not become the user's.
	if a.Record.KnowsOwned || a.Planned == "" || a.IsEdited() {
		a.Record.Owned = a.Check(a.Secrets.OutOf(a.Record.Owned))
		a.Call.Applied(a.config, after)
	}
	record, outcome := a.Secrets.Done(read)
	argument := Call{Name: a.Name + SecretsSuffix}
	argument.warnOfOutcome(outcome)
	a.Note(argument.Found...)
	a.Record.Secrets = record
	a.store(a.Planned, a.config)
}

// Refresh brings Stored and the record up to a read. Text that the record does not know
// as the user's is dropped, which leaves the resource as if it had just been imported.
func (a *Attribute) Refresh(remote computeattr.Blob) {
	a.Planned, a.Argument = a.Stored, secrets.Argument{IsUnknown: true} // A refresh has no configuration.
	if !a.open(remote) {
		return
	}
	r, prior, text := &a.Record, a.Record, strings.TrimSuffix(a.Stored, unsureMark)
	if !prior.KnowsOwned && text != "" {
		if inherited, err := a.parse(text); err == nil && inherited.IsEmpty() {
			r.KnowsOwned = true // The provider's earlier version saw no document either.
		} else if a.isFailedRead(prior.Owned, remote) {
			a.warnOfFailedRead()
			return
		}
		text = ""
	}
	a.Call.Refresh(remote)
	r.KnowsOwned = true
	// Drift may have put someone else's secret where the user's was.
	r.Owned = r.Secrets.Redactor(a.Secrets.Rules, prior.Owned, prior.Applied).Config(r.Owned)
	needsMark := len(r.Unsure) > 0 && !a.HasComputed
	if !r.Owned.Equal(prior.Owned) || needsMark && text == "" {
		var err error
		if text, err = a.rewrite(text, r.Owned); a.Uncompared(err) {
			return
		}
	}
	if needsMark {
		text += unsureMark
	}
	a.Stored = text
	a.store(text, prior.Owned, prior.Applied)
}

func (a *Attribute) parse(text string) (computeattr.Blob, error) {
	if a.Parse == nil || text == "" {
		return computeattr.Parse([]byte(text))
	}
	return a.Parse([]byte(text))
}

func (a *Attribute) rewrite(text string, to computeattr.Blob) (string, error) {
	if a.Rewrite == nil {
		return storable(to.String()), nil
	}
	rewritten, err := a.Rewrite([]byte(text), to)
	return norm.NFC.String(string(rewritten)), err
}

// open begins each step, and reports whether all is well. From the state, and from the
// step's read if it has one, it puts back the sensitive values that store took out.
func (a *Attribute) open(read computeattr.Blob) bool {
	if a.PerResource {
		a.Fail(ErrNotChosen)
	}
	a.Record = a.load()
	r := &a.Record
	if a.config = r.Owned; a.IsEdited() {
		a.config = a.Check(a.parse(a.Planned))
	}
	var err error
	if a.rules = a.Rules.WithEcho(); r.Imported {
		a.rules, err = a.rules.Extend(computeattr.Rule{Path: "/**", KeepDrift: true})
		a.Fail(err)
	}
	a.Secrets, err = r.Secrets.Compare(a.Argument, a.rules, a.config)
	a.Err = cmp.Or(a.Err, Wrap(a.Name+SecretsSuffix, err))
	a.Planner, a.NeedsDocument = a.Secrets.Rules, true
	redactor := r.Secrets.Redactor(a.Secrets.Rules, r.Owned, r.Applied)
	r.editReads(func(stored, config computeattr.Blob) computeattr.Blob { return redactor.Restore(stored, read, config) })
	return a.Err == nil
}

// load reads the record, which holds only for the text that it was stored with.
func (a *Attribute) load() Record {
	r, owned, err := decode(a.RecordText)
	switch {
	case a.IsNew:
		a.Stored = "" // An Update that makes the machine anew sends all of the text.
		return Record{}
	case err != nil || !r.KnowsOwned:
	case owned != digest(a.Stored):
		return Record{Imported: true, Secrets: r.Secrets}
	default:
		r.Owned, err = a.parse(a.Stored)
		err = Damaged(err)
	}
	a.Fail(err)
	return r
}

// store sets RecordText to one that goes with the attribute's text. Of the sensitive
// values it keeps only those that the configurations in inState have.
func (a *Attribute) store(text string, inState ...computeattr.Blob) {
	r := a.Record
	rules, err := r.Secrets.Rules(a.rules)
	if a.Fail(err); a.Err != nil {
		return
	}
	redactor := r.Secrets.Redactor(rules, inState...)
	r.editReads(redactor.Read)
	r.Applied, r.Attempted, r.Arrived = redactor.Config(r.Applied), redactor.Config(r.Attempted), redactor.Config(r.Arrived)
	a.RecordText = r.encode(digest(text))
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
