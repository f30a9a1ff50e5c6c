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

	// HasComputed says that the adapter adds a computed attribute, through which it
	// plans the update of a [Review] that is pending.
	HasComputed bool
}

// These follow an attribute's name in the names of what goes with it. The record is a
// computed attribute on SDKv2, and a key of the private state on the Framework.
const (
	RecordSuffix  = "_all"
	SecretsSuffix = "_wo"
	VersionSuffix = "_wo_version"
)

// SecretsDescriptions documents the write-only argument and its version.
func SecretsDescriptions(name string) (argument, version string) {
	return "A JSON object of secrets that is merged over `" + name + "`, and never stored. It accepts ephemeral values.",
		"If this is set, a value in `" + name + SecretsSuffix + "` is sent again only when this changes. Use it for values that differ at every run."
}

// IsHidden reports whether Terraform must print none of the attribute. It can hide a
// string only as a whole, so one sensitive rule hides it, and so do rules not yet known.
func (a Attribute) IsHidden() bool {
	hasSecrets := slices.ContainsFunc(a.Rules.All(), func(r computeattr.Rule) bool { return r.Sensitive })
	return !a.Visible && (a.PerResource || hasSecrets)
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

// unsureMark ends the text of an attribute without HasComputed while its record is unsure
// of a write-only value, so that any configuration plans an update. No field can do that:
// Terraform updates only if an attribute differs, private state does not count, and a plain
// Framework attribute cannot add another to the provider's model. No one types this white space.
const unsureMark = "\t \t\n"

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
