package platformtest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/computekit/computekit/computeattr"
)

// Request makes a platform's update request, which tests read as %+v prints it.
type Request func(computeattr.Plan) (any, error)

func (r Request) text(plan computeattr.Plan) (string, error) {
	request, err := r(plan)
	return fmt.Sprintf("%+v", request), err
}

// The laws, as the errors that report a breach.
var (
	errSwallowed = errors.New("an edit that the platform would store differently is not planned")
	errUnedited  = errors.New("what the user did not edit replaces the machine or is refused")
	errPromise   = errors.New("the plan and its request disagree on whether it can be applied")
	errDropped   = errors.New("the request does not carry a change")
	errDirty     = errors.New("what was just applied does not plan empty")
	errEcho      = errors.New("the server decides everything, yet a Remote that equals Echo does not plan empty")
	errLoss      = errors.New("the echo forgives the opposite switch, a smaller amount or an item too few")
	errLeak      = errors.New("a secret is printed")
)

// Laws holds a preset to the laws above, whatever the user and the server do.
type Laws struct {
	Rules   computeattr.Rules
	Request Request
	Samples []Sample
	// Secrets are documents in which the word SECRET marks what must stay hidden.
	Secrets []string
	// Wrappers are the pointers at which the API's answers hold a document.
	Wrappers []string
	// Keys are the members that identify list items, beyond those that a rule is keyed by.
	Keys []string
}

// seeds is how many inputs a plain go test tries.
const seeds = 40

// Fuzz checks the laws, on one history and some odd documents for each seed.
func (l Laws) Fuzz(f *testing.F) {
	require.NotEmpty(f, l.Samples)
	require.NotEmpty(f, l.Secrets)
	for seed := range uint64(seeds) {
		f.Add(seed)
	}
	echoing := l.echoing()
	f.Fuzz(func(t *testing.T, seed uint64) { require.NoError(t, l.check(t, echoing, seed)) })
}

func (l Laws) echoing() computeattr.Rules {
	return l.Rules.MustExtend(computeattr.Rule{Path: "/**", Echo: true, ServerDecides: true})
}

// trial checks the laws for one seed.
type trial struct {
	Laws
	t        testing.TB
	random   *rand.Rand
	breaches error
}

func (l Laws) check(t testing.TB, echoing computeattr.Rules, seed uint64) error {
	r := &trial{Laws: l, t: t, random: rand.New(rand.NewPCG(seed, 0))}
	sample := l.Samples[seed%uint64(len(l.Samples))]
	used, created := r.newLife(sample), r.newLife(sample)
	used.run()
	r.checkEcho(echoing, used.config(), used.remote())
	r.checkLoss(created.config(), created.remote())
	r.checkShapes(used.config(), used.remote())
	r.checkSecrets()
	return r.breaches
}

func (r *trial) breach(law error, plan computeattr.Plan, format string, args ...any) {
	r.breaches = errors.Join(r.breaches, fmt.Errorf("%w: %s\n%+v\n%s", law, fmt.Sprintf(format, args...), plan.Input(), plan))
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

func isGrave(change computeattr.Change) bool {
	return change.Effect == computeattr.Replace || change.Effect == computeattr.Refused
}

func mustPlan(t testing.TB, rules computeattr.Rules, in computeattr.Input) computeattr.Plan {
	plan, err := rules.Plan(in)
	require.NoError(t, err, "%+v", in)
	return plan
}
