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

// Laws are what every preset keeps, whatever the user and the server do:
//
//   - An edit that the platform would store differently is planned.
//   - Only an edit replaces a machine or is refused, whatever drifted.
//   - A plan that neither replaces nor is refused has a request, and a refused one has none.
//   - A request carries each change of its plan, or there is an error.
//   - What was just applied plans empty.
//   - Where the server decides everything, a Remote that equals Echo plans empty.
//   - Elsewhere the opposite switch, a smaller amount or an item too few stays in the plan.
//   - No secret is printed, whatever shape holds it.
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

// The laws, as the errors that report a breach.
var (
	errSwallowed = errors.New("an edit is not planned")
	errUnedited  = errors.New("what the user did not edit replaces the machine or is refused")
	errPromise   = errors.New("the plan and its request disagree on whether it can be applied")
	errDropped   = errors.New("the request does not carry a change")
	errDirty     = errors.New("what was just applied does not plan empty")
	errEcho      = errors.New("the echo does not explain a Remote that equals it")
	errLoss      = errors.New("the echo forgives a loss")
	errLeak      = errors.New("a secret is printed")
)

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

func (l Laws) check(t testing.TB, echoing computeattr.Rules, seed uint64) error {
	random := rand.New(rand.NewPCG(seed, 0))
	sample := l.Samples[seed%uint64(len(l.Samples))]
	life, created := newLife(t, l, sample, random), newLife(t, l, sample, random)
	return errors.Join(
		life.run(),
		l.checkEcho(t, echoing, random, life.config(), life.remote()),
		l.checkLoss(t, random, created.config(), created.remote()),
		l.checkShapes(t, random, life.config(), life.remote()),
		l.checkSecrets(t, random),
	)
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

// breach describes a plan that breaks a law.
func breach(law error, plan computeattr.Plan, format string, args ...any) error {
	in := plan.Input()
	return fmt.Errorf("%w: %s\nprevious %s\napplied  %s\necho     %s\nconfig   %s\nremote   %s\n%s",
		law, fmt.Sprintf(format, args...), in.Previous, in.Applied, in.Echo, in.Config, in.Remote, plan)
}
