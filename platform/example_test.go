package platform_test

import (
	"fmt"
	"log"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/platform"
)

func ExampleNamed() {
	chosen, err := platform.Named("opennebula")
	if err != nil {
		log.Fatal(err)
	}
	remote, err := chosen.Parse([]byte(`<TEMPLATE><VCPU>2</VCPU><MEMORY>512</MEMORY></TEMPLATE>`))
	if err != nil {
		log.Fatal(err)
	}
	plan, err := chosen.Rules.Plan(computeattr.Input{Config: computeattr.MustParse(`{"vcpu": 2}`), Remote: remote})
	fmt.Println(plan, err)
	// Output: No changes. <nil>
}
