package lifecycle

import (
	"errors"
	"fmt"
)

// ErrNotChosen is the mistake of planning with rules that were never chosen.
var ErrNotChosen = errors.New("bug in the provider: the rules depend on the resource, so call With first")

// WithoutRules returns what a plan does when the provider could not choose the rules.
// While part of the configuration is unknown, that may be the cause, and
// Terraform plans again once it is known: until then nothing is judged.
func (l Lifecycle) WithoutRules(cause error, configKnown, creating bool) ([]Diagnostic, error) {
	switch {
	case configKnown:
		return nil, l.Wrap(fmt.Errorf("choosing the rules: %w", cause))
	case creating:
		return nil, nil
	}
	return l.Warning("the change is checked during the apply",
		"Its rules cannot be chosen yet: "+cause.Error()+". If it needs a new machine, Terraform stops before it touches this one."), nil
}
