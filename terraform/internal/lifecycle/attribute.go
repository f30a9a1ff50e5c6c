package lifecycle

import (
	"slices"
	"strings"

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
	Warn        func(computeattr.Plan) []string
	Join        Join
}

// State is what Terraform holds for one attribute. Null is "".
type State struct {
	Text   string // the attribute
	Record string // the companion attribute, or the private state
}

// Lifecycle returns the attribute's lifecycle. Terraform can hide a string only
// as a whole, so one sensitive rule hides it, and so do rules not yet known.
func (a Attribute) Lifecycle() Lifecycle {
	l := Lifecycle{Name: a.Name, Planner: a.Rules, Join: a.Join}
	l.Hidden = !a.Visible && (a.PerResource || slices.ContainsFunc(a.Rules.All(), func(r computeattr.Rule) bool { return r.Sensitive }))
	if a.AllowEmpty {
		l.Empty = EmptyIsValid
	}
	return l
}

// unsureMark ends the text while the record is unsure of a write-only value, so that
// any configuration plans an update. It is white space that no one types.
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

// open returns the record, which vouches only for its own text, and the
// configuration that planned stands for.
func (a Attribute) open(state State, planned string) (prior Record, config computeattr.Blob, err error) {
	prior, owned, err := open(state.Record)
	if prior.Vouched && string(owned) != digest(state.Text) {
		prior = Record{}
	} else if prior.Vouched && err == nil {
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

// ReviewNew checks the value of a machine that is yet to be made.
func (a Attribute) ReviewNew(planned string) ([]Diagnostic, error) {
	initial, err := a.Initial(planned)
	return a.Lifecycle().Misspelt(initial, computeattr.Blob{}), err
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
	review, err := a.Lifecycle().Review(prior, config)
	if a.Warn != nil && !review.Plan.IsEmpty() && len(review.Replace) == 0 {
		for _, text := range a.Warn(review.Plan) {
			review.Warnings = append(review.Warnings, a.Lifecycle().Warning(text, "")...)
		}
	}
	return review, err
}

// Update is [Lifecycle.Update].
func (a Attribute) Update(state State, planned string, remote computeattr.Blob) (computeattr.Plan, string, error) {
	prior, config, err := a.open(state, planned)
	if err != nil {
		return computeattr.Plan{}, "", err
	}
	plan, begun, err := a.Lifecycle().Update(prior, config, remote)
	return plan, begun.format(digest(state.Text)), err
}

// Applied returns the record for a value that was applied, and the read that
// followed, if any. The attribute itself must keep its planned value.
func (a Attribute) Applied(begun State, planned string, remote *computeattr.Blob) (string, []Diagnostic, error) {
	prior, config, err := a.open(begun, planned)
	if err != nil || !prior.Vouched && planned != "" && a.Same(begun.Text, planned) {
		return begun.Record, nil, err // Under ignore_changes, inherited text is not the user's.
	}
	if remote == nil {
		return a.Lifecycle().Claim(prior, config).format(digest(planned)), nil, nil
	}
	next, warnings := a.Lifecycle().Applied(prior, config, *remote)
	return next.format(digest(planned)), warnings, nil
}

// Refresh returns the state after a read. Text that no record vouches for is
// dropped, which leaves the resource as if it had just been imported.
func (a Attribute) Refresh(state State, remote computeattr.Blob) (State, []Diagnostic, error) {
	prior, _, err := a.open(state, state.Text)
	if err != nil {
		return state, nil, err
	}
	if inherited, err := a.parse(state.Text); !prior.Vouched && state.Text != "" && err == nil && inherited.IsEmpty() {
		prior.Vouched, state.Text = true, "" // The provider's earlier version saw no document either.
	}
	next, warnings := a.Lifecycle().Refresh(prior, remote)
	if !next.Vouched && state.Text != "" {
		return state, warnings, nil
	}
	next.Vouched = true
	text := strings.TrimSuffix(state.Text, unsureMark)
	if !prior.Vouched {
		text = ""
	}
	if unsure := len(next.Unsure) > 0; !next.Owned.Equal(prior.Owned) || unsure && text == "" {
		if text, err = a.rewrite(text, next.Owned); err != nil {
			return state, a.Lifecycle().Uncompared(err), nil
		}
	}
	if len(next.Unsure) > 0 {
		text += unsureMark
	}
	return State{text, next.format(digest(text))}, warnings, nil
}
