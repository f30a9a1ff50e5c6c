package whydiff_test

import (
	"fmt"
	"log"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/whydiff"
)

func ExampleExplain() {
	report, err := whydiff.Explain(whydiff.Input{
		Config: computeattr.MustParse(`{"cpus": 2, "memory": 8192, "boot": ["net", "disk"]}`),
		Remote: computeattr.MustParse(`{"cpus": "2", "memory": 4096, "boot": ["disk", "net"], "id": 7}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.GoText())
	// Output:
	// ~ /boot: order
	// ~ /cpus: another type
	//     configured 2, read back "2"
	// ! /memory: none found, so probably a real change
	//     configured 8192, read back 4096
	//
	// These rules cure 2 of 3, as planning again has shown:
	//
	// 	computeattr.Rule{Path: "/cpus", Loose: true},
	// 	computeattr.Rule{Path: "/boot", Unordered: true},
	//
	// What they give up:
	//   /boot: a change of order alone is not planned, which is wrong where order matters, as in a boot order
}
