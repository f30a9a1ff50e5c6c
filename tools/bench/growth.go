package main

import (
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/computekit/computekit/computeattr"
)

// scenario is a value that grows, as the user sends it and as the server stores it.
type scenario struct {
	name         string
	size         int // the smallest; it is also run at 10 and 100 times that
	rules        string
	sent, stored shape
}

// shape writes a JSON value that has one part for each number.
type shape func(numbers []int) string

func joined(frame, part string) shape {
	return func(numbers []int) string {
		var parts []string
		for _, n := range numbers {
			parts = append(parts, strings.ReplaceAll(part, "#", fmt.Sprint(n)))
		}
		return fmt.Sprintf(frame, strings.Join(parts, ","))
	}
}

func list(item string) shape { return joined("[%s]", item) }

func nested(opening, leaf, closing string) shape {
	return func(numbers []int) string {
		return strings.Repeat(opening, len(numbers)) + leaf + strings.Repeat(closing, len(numbers))
	}
}

var scenarios = []scenario{
	{"keyed list, items", 200, `{"path":"/v","keyed_by":["name"]}`, list(`{"name":"d#","size":#}`), list(`{"id":#,"name":"d#","size":#}`)},
	{"keyed list whose keys are rewritten, items", 200, `{"path":"/v","keyed_by":["name"]}`, list(`{"name":"name-#","slot":#}`), list(`{"name":"id-#","slot":#}`)},
	{"ranked list, items", 200, `{"path":"/v","indexed":true,"ranked":true}`, list(`{"m":"#"}`), list(`{"m":"0#"}`)},
	{"unordered loose list, items", 200, `{"path":"/v","unordered":true,"loose":true}`, list(`#`), list(`"#"`)},
	{"unordered rounded amounts, items", 200, `{"path":"/v","unordered":true},{"path":"/v/*","quantity":"binary","round_up":1048576}`, list(`"1#"`), list(`1#`)},
	{"respelled list with no rule, items", 200, "", list(`{"mac":"AA:#","size":"#G","ssd":true}`), list(`{"id":"id-#","mac":"aa:#","size":"#GiB","ssd":1}`)},
	{"rewritten list with no rule, items", 200, "", list(`{"network":"name-#","slot":#}`), list(`{"network":"id-#","slot":#}`)},
	{"list of texts that are all rewritten, items", 200, "", list(`"name-#"`), list(`"id-#"`)},
	{"folded keys, all changed", 200, `{"path":"/**","fold_keys":true}`, joined("{%s}", `"key#":2`), joined("{%s}", `"KEY#":1`)},
	{"property string, parts", 200, `{"path":"/v","embedded":"properties"}`, joined(`"%s"`, "k#=2"), joined(`"%s"`, "k#=1")},
	{
		"four `**` rules, levels", 5,
		`{"path":"/**/a/**/a/**/x","loose":true},{"path":"/**/a/**","effect":"replace"},{"path":"/**/**/w","write_only":true},{"path":"/**/r","reset":""}`,
		nested(`{"x":1,"a":`, "2", "}"), nested(`{"x":1,"a":`, "1", "}"),
	},
}

// life returns a call that does all that a provider does under the echo: a create
// that the server answers in reverse order, a refresh, and the plan, the request
// and the outcome of dropping half of the parts.
func (s scenario) life(n int) func() error {
	rules, err := computeattr.ParseRules([]byte("[" + s.rules + "]"))
	if err != nil {
		log.Fatal(err)
	}
	rules = rules.MustExtend(computeattr.Rule{Echo: true, KeepDrift: true})
	documents := func(n int) (sent, stored computeattr.Blob) {
		numbers := make([]int, n)
		for i := range numbers {
			numbers[i] = i
		}
		sent = computeattr.MustParse(`{"v":` + s.sent(numbers) + "}")
		slices.Reverse(numbers)
		return sent, computeattr.MustParse(`{"v":` + s.stored(numbers) + "}")
	}
	first, before := documents(n)
	second, after := documents(n / 2)
	return func() error {
		created, createErr := rules.Outcome(computeattr.Input{Config: first}, before)
		in := computeattr.Input{Config: first, Remote: before, Applied: created.Applied, Echo: created.Echo}
		state, refreshErr := rules.Refresh(in)
		in.Previous, in.Config = state, second
		plan, planErr := rules.Plan(in)
		_, _ = plan.Changes(), plan.Merged()
		_, updateErr := rules.Outcome(in, after)
		return errors.Join(createErr, refreshErr, planErr, updateErr)
	}
}

func printGrowth() {
	fmt.Println("| Input | n | At n | At 10 n | At 100 n |")
	fmt.Println("|---|--:|--:|--:|--:|")
	for _, s := range scenarios {
		fmt.Printf("| %s | %d |", s.name, s.size)
		for _, c := range measure(3, s.life(s.size), s.life(10*s.size), s.life(100*s.size)) {
			fmt.Printf(" %s, %.2f MB |", c, float64(c.AllocedBytesPerOp())/1e6)
		}
		fmt.Println()
	}
}
