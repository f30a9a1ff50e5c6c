package lifecycle

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/terraform/internal/secrets"
)

// Attribute keeps a document as the text of a string attribute, with a record
// beside it. Each adapter's Attribute documents the fields.
type Attribute struct {
	Name        string
	Rules       computeattr.Rules
	PerResource bool
	Visible     bool
	AllowEmpty  bool
	WriteOnly   bool
	Parse       func(text []byte) (computeattr.Blob, error)
	Rewrite     func(text []byte, to computeattr.Blob) ([]byte, error)
	Warn        func(computeattr.Plan) []string
	Join        Join
}

// State is what Terraform holds for one attribute. Null is "".
type State struct {
	Text   string // the attribute
	Record string // a computed attribute on SDKv2, and private state on the Framework
	IsNew  bool   // the machine is being created, so it has no record and needs none
}

// Config is what the user has configured. Null is "".
type Config struct {
	Text    string
	Secrets secrets.Argument
	// SecretsUnknown says that the write-only argument or its version is not known yet.
	SecretsUnknown bool
}

// RecordName is that of the attribute, or of the key in the private state, that holds the record.
func (a Attribute) RecordName() string { return a.Name + "_all" }

// SecretsName is that of the write-only argument.
func (a Attribute) SecretsName() string { return a.Name + "_wo" }

// VersionName is that of the write-only argument's version.
func (a Attribute) VersionName() string { return a.Name + "_wo_version" }

// SecretsDescription documents the write-only argument.
func (a Attribute) SecretsDescription() string {
	return "A JSON object of secrets that is merged over `" + a.Name + "`, and never stored. It accepts ephemeral values."
}

// VersionDescription documents the write-only argument's version.
func (a Attribute) VersionDescription() string {
	return "If this is set, a value in `" + a.SecretsName() + "` is sent again only when this changes. Use it for values that differ at every run."
}

// IsHidden reports whether Terraform must print none of the attribute. It can hide a
// string only as a whole, so one sensitive rule hides it, and so do rules not yet known.
func (a Attribute) IsHidden() bool {
	hasSecrets := slices.ContainsFunc(a.Rules.All(), func(r computeattr.Rule) bool { return r.Sensitive })
	return !a.Visible && (a.PerResource || hasSecrets)
}

// unsureMark ends the text while the record is unsure of a write-only value, so that
// any configuration plans an update. A field of the record would not do, because the
// Framework plans an update only if an attribute differs. No one types this white space.
const unsureMark = "\t \t\n"

// Validate checks what needs no remote document.
func (a Attribute) Validate(text string) []Diagnostic {
	_, err := a.parse(text)
	switch {
	case err == nil:
		return nil
	case a.Parse != nil:
		return []Diagnostic{{IsError: true, Summary: "Invalid document", Detail: err.Error()}}
	}
	return []Diagnostic{{IsError: true, Summary: "Invalid JSON object", Detail: err.Error()}}
}

func (a Attribute) parse(text string) (computeattr.Blob, error) {
	if a.Parse == nil || text == "" {
		return computeattr.Parse([]byte(text))
	}
	return a.Parse([]byte(text))
}

func (a Attribute) rewrite(text string, to computeattr.Blob) (string, error) {
	if a.Rewrite == nil {
		return storable(to.String()), nil
	}
	rewritten, err := a.Rewrite([]byte(text), to)
	return norm.NFC.String(string(rewritten)), err
}

// Same reports whether two values of the attribute differ in formatting at most.
// It does not ask the rules: two documents that ask for the same machine may
// still own different keys, and only an apply records that.
func (a Attribute) Same(prior, planned string) bool {
	if prior == planned || prior == "" || planned == "" || strings.HasSuffix(prior, unsureMark) {
		return prior == planned
	}
	before, errBefore := a.parse(prior)
	after, errAfter := a.parse(planned)
	return errBefore == nil && errAfter == nil && before.Equal(after)
}

// NeedsRules reports whether [Attribute.Review] has anything to judge.
func (a Attribute) NeedsRules(state State, config Config) bool {
	usesSecrets := config.Secrets.Text != "" || config.SecretsUnknown || len(peek(state.Record).Secrets.Sent) > 0
	return usesSecrets || !a.Same(state.Text, config.Text)
}

// Initial returns the document for the create call.
func (a Attribute) Initial(config Config) (computeattr.Blob, error) {
	o, err := a.open(State{IsNew: true}, config, computeattr.Blob{})
	if err != nil {
		return computeattr.Blob{}, err
	}
	return o.initial()
}

func (o opened) initial() (computeattr.Blob, error) {
	document, err := o.Secrets.Over(o.config)
	if err == nil {
		document, err = o.rules.Initial(document)
	}
	return document, o.Wrap(err)
}

// Review is [Lifecycle.Review]. For a new machine it only checks the configuration.
func (a Attribute) Review(state State, config Config) (Review, error) {
	o, err := a.open(state, config, computeattr.Blob{})
	// A value such as uuid() is unknown in every plan, so its version decides.
	secretsMayChange := config.SecretsUnknown && !o.prior.Secrets.IsAtVersion(config.Secrets.Version)
	secretsChange := secretsMayChange || !o.Secrets.IsEmpty()
	switch {
	case err != nil:
		return Review{}, err
	case state.IsNew:
		initial, err := o.initial()
		return Review{Warnings: o.Misspelt(initial, computeattr.Blob{})}, err
	case a.Same(state.Text, config.Text) && o.Secrets.IsEmpty():
		return Review{SecretsChange: secretsChange}, nil
	}
	var review Review
	if !o.prior.KnowsOwned && state.Text != "" {
		review.Warnings = o.Warning("nothing will be removed from the machine",
			"Another version of the provider wrote this state, and it does not say which keys are yours. "+
				"Keys that the plan drops only leave the state. A plan with a refresh does not show them.")
	} else if o.Planner, err = secrets.ForStoredRead(o.rules, o.prior.lastRead()); err == nil {
		review, err = o.Review(o.prior, o.config)
	}
	if a.Warn != nil && !review.Plan.IsEmpty() && len(review.Replace) == 0 {
		for _, text := range a.Warn(review.Plan) {
			review.Warnings = append(review.Warnings, o.Warning(text, "")...)
		}
	}
	review.SecretsChange = secretsChange
	return review, err
}

// Update is [Lifecycle.Update].
func (a Attribute) Update(state State, config Config, remote computeattr.Blob) (computeattr.Plan, string, error) {
	o, err := a.open(state, config, remote)
	if err != nil {
		return computeattr.Plan{}, "", err
	}
	plan, begun, err := o.Update(o.prior, o.config, remote)
	if err != nil {
		return plan, "", err
	}
	begun.Secrets = o.Secrets.Begun()
	record, err := o.store(begun, state.Text, o.prior.Owned, o.prior.Applied)
	return plan, record, err
}

// Applied returns the record for a configuration that was applied, and the read that
// followed, if any. The attribute itself must keep its planned value.
func (a Attribute) Applied(begun State, config Config, after *computeattr.Blob) (string, []Diagnostic, error) {
	read := *cmp.Or(after, &computeattr.Blob{})
	o, err := a.open(begun, config, read)
	if err != nil {
		return begun.Record, nil, err
	}
	// Under ignore_changes, text that another design stored does not become the user's.
	next, text := o.prior, begun.Text
	var warnings []Diagnostic
	if o.prior.KnowsOwned || config.Text == "" || !a.Same(begun.Text, config.Text) {
		if o.prior.Owned, err = o.Secrets.OutOf(o.prior.Owned); err != nil {
			return begun.Record, nil, Wrap(a.Name, err)
		}
		next, warnings = o.Applied(o.prior, o.config, after)
		text = config.Text
	}
	var ignored, kept []string
	if next.Secrets, ignored, kept, err = o.Secrets.Done(read); err != nil {
		return begun.Record, nil, Wrap(a.SecretsName(), err)
	}
	record, err := o.store(next, text, o.config)
	return record, append(warnings, Lifecycle{Name: a.SecretsName()}.outcomeWarnings(computeattr.Outcome{Ignored: ignored, Released: kept})...), err
}

// Refresh returns the state after a read. Text that the record does not know as
// the user's is dropped, which leaves the resource as if it had just been imported.
func (a Attribute) Refresh(state State, remote computeattr.Blob) (State, []Diagnostic, error) {
	o, err := a.open(state, Config{Text: state.Text, SecretsUnknown: true}, remote)
	if err != nil {
		return state, nil, err
	}
	prior, text := o.prior, strings.TrimSuffix(state.Text, unsureMark)
	if !prior.KnowsOwned {
		if inherited, err := a.parse(text); err == nil && inherited.IsEmpty() && text != "" {
			prior.KnowsOwned = true // The provider's earlier version saw no document either.
		} else if text != "" && o.isFailedRead(prior.Owned, remote) {
			return state, o.failedReadWarning(), nil
		}
		text = ""
	}
	next, warnings := o.Refresh(prior, remote)
	next.KnowsOwned = true
	// Drift may have put someone else's secret where the user's was.
	redactor := secrets.NewRedactor(o.rules, &next.Secrets, prior.Owned, prior.Applied)
	next.Owned = redactor.Config(next.Owned)
	markNeedsText := len(next.Unsure) > 0 && text == ""
	if !next.Owned.Equal(prior.Owned) || markNeedsText {
		if text, err = a.rewrite(text, next.Owned); err != nil {
			return state, o.Uncompared(err), nil
		}
	}
	if len(next.Unsure) > 0 {
		text += unsureMark
	}
	record, err := o.store(next, text, prior.Owned, prior.Applied)
	if err = cmp.Or(redactor.Err, err); err != nil {
		return state, nil, err
	}
	return State{Text: text, Record: record}, warnings, nil
}
