package whydiff_test

import (
	"fmt"
	"log"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/whydiff"
)

func ExampleExplain() {
	report, err := whydiff.Explain(whydiff.Input{
		Config: computeattr.MustParse(`{"cpus": 2, "memory": 8192, "machine": "q35"}`),
		Remote: computeattr.MustParse(`{"cpus": "2", "memory": 4096, "machine": "pc-q35-8.2", "id": 7}`),
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.GoText())
	// Output:
	// ~ /cpus: another type
	//     configured 2, read back "2"
	// * /machine: an alias
	//     configured "q35", read back "pc-q35-8.2"
	// ! /memory: a smaller amount, so a real change
	//     configured 8192, read back 4096
	//
	// These rules cure 1 of 3, as planning again has shown:
	//
	// 	computeattr.Rule{Path: "/cpus", Loose: true},
	//
	// The typed wrapper (typedattr) remembers how the server answered an apply, and so does an attribute
	// with the echo. They still plan your edits and later drift. If these values are that answer:
	//   /cpus, /machine: cured with no rule
}

func ExampleExplainAll() {
	report, err := whydiff.ExplainAll(
		whydiff.Input{Name: "web", Config: computeattr.MustParse(`{"size": "1Gi"}`), Remote: computeattr.MustParse(`{"size": "1024Mi"}`)},
		whydiff.Input{Name: "db", Config: computeattr.MustParse(`{"size": "8Gi"}`), Remote: computeattr.MustParse(`{"size": "4096Mi"}`)},
	)
	if err != nil {
		log.Fatal(err)
	}
	for _, d := range report.Differences {
		fmt.Printf("%s %s: %s\n", d.Name, d.Path, d.Cause)
	}
	fmt.Println(report.Rules[0].Path, report.Rules[0].Quantity)
	// Output:
	// db /size: a smaller amount, so a real change
	// web /size: unit
	// /size kubernetes
}
