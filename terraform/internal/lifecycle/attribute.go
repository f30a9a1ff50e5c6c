package lifecycle

import (
	"slices"

	"golang.org/x/text/unicode/norm"

	"github.com/computekit/computekit/computeattr"
)

// Attribute keeps a document as the text of a string attribute, with a record
// beside it. Each adapter's Attribute documents the fields.
type Attribute struct {
	Name        string
	Rules       computeattr.Rules
	PerResource bool
	Visible     bool
	AllowEmpty  bool
	Parse       func(text []byte) (computeattr.Blob, error)
	Rewrite     func(text []byte, to computeattr.Blob) ([]byte, error)
}

// State is what Terraform holds for one attribute. Null is "".
type State struct {
	Text   string // the attribute
	Record string // the companion attribute, or the private state
}

// Lifecycle returns the attribute's lifecycle. Terraform can hide a string only
// as a whole, so one sensitive rule hides it, and so do rules not yet known.
func (a Attribute) Lifecycle() Lifecycle {
	l := Lifecycle{Name: a.Name, Planner: a.Rules}
	l.Hidden = !a.Visible && (a.PerResource || slices.ContainsFunc(a.Rules.All(), func(r computeattr.Rule) bool { return r.Sensitive }))
	if a.AllowEmpty {
		l.Empty = EmptyIsValid
	}
	return l
}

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
	if prior == planned || prior == "" || planned == "" {
		return prior == planned
	}
	before, errBefore := a.parse(prior)
	after, errAfter := a.parse(planned)
	return errBefore == nil && errAfter == nil && before.Equal(after)
}

// open returns the record, which vouches only for its own text, and the
// configuration that planned stands for.
func (a Attribute) open(state State, planned string) (prior Record, config computeattr.Blob, err error) {
	prior, owned, err := open(state.Record)
	if string(owned) != digest(state.Text) {
		prior = Record{}
	} else if err == nil {
		prior.Owned, err = a.parse(state.Text)
		err = damaged(err)
	}
	if config = prior.Owned; err == nil && !a.Same(state.Text, planned) {
		config, err = a.parse(planned)
	}
	return prior, config, a.Lifecycle().Wrap(err)
}

// Initial returns the document for the create call.
func (a Attribute) Initial(planned string) (computeattr.Blob, error) {
	config, err := a.parse(planned)
	if err == nil {
		config, err = a.Rules.Initial(config)
	}
	return config, a.Lifecycle().Wrap(err)
}

// Review is [Lifecycle.Review].
func (a Attribute) Review(state State, planned string) (Review, error) {
	prior, config, err := a.open(state, planned)
	switch {
	case err != nil || a.Same(state.Text, planned):
		return Review{}, err
	case !prior.Vouched && state.Text != "":
		return Review{Warnings: a.Lifecycle().Warning("nothing will be removed from the machine",
			"Another version of the provider wrote this state, and it does not say which keys are yours. "+
				"Keys that the plan drops only leave the state. A plan with a refresh does not show them.")}, nil
	}
	return a.Lifecycle().Review(prior, config)
}

// Plan returns what an update must do to a fresh read of the remote document.
func (a Attribute) Plan(state State, planned string, remote computeattr.Blob) (computeattr.Plan, error) {
	prior, config, err := a.open(state, planned)
	if err != nil {
		return computeattr.Plan{}, err
	}
	plan, _, err := a.Lifecycle().Update(prior, config, remote)
	return plan, err
}

// Claim returns the record for a value that is about to be applied.
func Claim(planned string) string { return Record{}.format(digest(planned)) }

// Applied returns the record for a value that was applied, and the read that
// followed. The attribute itself must keep its planned value.
func (a Attribute) Applied(planned string, remote computeattr.Blob) (string, []Diagnostic) {
	next, warnings := a.Lifecycle().Applied(Record{}, computeattr.Blob{}, remote)
	return next.format(digest(planned)), warnings
}

// Refresh returns the state after a read. Text that no record vouches for is
// dropped, which leaves the resource as if it had just been imported.
func (a Attribute) Refresh(state State, remote computeattr.Blob) (State, []Diagnostic, error) {
	prior, _, err := a.open(state, state.Text)
	if err != nil {
		return state, nil, err
	}
	next, warnings := a.Lifecycle().Refresh(prior, remote)
	switch {
	case !next.Vouched:
		return state, warnings, nil
	case !prior.Vouched:
		state.Text = ""
	case !next.Owned.Equal(prior.Owned):
		text, err := a.rewrite(state.Text, next.Owned)
		if err != nil {
			return state, a.Lifecycle().uncomparedWarning(err), nil
		}
		state.Text = text
	}
	state.Record = next.format(digest(state.Text))
	return state, warnings, nil
}
