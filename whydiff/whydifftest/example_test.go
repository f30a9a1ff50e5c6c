package whydifftest_test

import (
	"fmt"
	"testing"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/whydiff/whydifftest"
)

var rules = computeattr.MustRules(computeattr.Rule{Path: "/cpus", Loose: true})

func TestRecordedAnswers(t *testing.T) {
	whydifftest.Pairs{Dir: "testdata", Rules: rules}.Check(t)
}

func ExamplePairs_Check() {
	t := &recorder{} // in a test, its *testing.T
	tooWide := rules.MustExtend(computeattr.Rule{Path: "/name", Ignore: true})
	whydifftest.Pairs{Dir: "testdata", Rules: tooWide}.Check(t)
	fmt.Print(t.failures)
	// Output: testdata/small.sent.json: a changed value would go unnoticed at /name, although the server reads it back: narrow the rule that covers it, or list the path in Unwatched
}
