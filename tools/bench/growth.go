package main

import (
	"errors"
	"fmt"
	"log"
	"strings"

	"github.com/computekit/computekit/computeattr"
	"github.com/computekit/computekit/cpu"
	"github.com/computekit/computekit/nodeinfo"
	"github.com/computekit/computekit/tools/bench/workload"
)

// scenario prepares a call for an input of size n.
type scenario struct {
	name    string
	size    int // the smallest; it is also run at 10 and 100 times that
	prepare func(n int) func() error
}

var scenarios = []scenario{
	{"keyed list, items", 2000, func(n int) func() error {
		c := workload.Keyed(n)
		return planning(`[{"path":"/volumes","keyed_by":["name"]}]`, string(c.Config), string(c.Config), string(c.Remote))
	}},
	{"keyed list, items all removed", 2000, func(n int) func() error {
		list := `{"v":[` + repeat(n, `{"n":%d}`) + `]}`
		return planning(`[{"path":"/v","keyed_by":["n"]}]`, list, `{"v":[]}`, list)
	}},
	{"unordered loose list, items", 2000, func(n int) func() error {
		return planning(`[{"path":"/v","unordered":true},{"path":"/**","loose":true}]`, "",
			`{"v":[`+repeat(n, `%d`)+`]}`, `{"v":[`+repeat(n, `"%d"`)+`]}`)
	}},
	{"unordered rounded amounts, items", 2000, func(n int) func() error {
		return planning(`[{"path":"/v","unordered":true},{"path":"/v/*","quantity":"binary","round_up":1048576}]`, "",
			`{"v":[`+repeat(n, `"1%d"`)+`]}`, `{"v":[`+repeat(n, `1%d`)+`]}`)
	}},
	{"folded keys, all changed", 2000, func(n int) func() error {
		config := "{" + repeat(n, `"key%d":1`) + "}"
		return planning(`[{"path":"/**","fold_keys":true}]`, config, config, "{"+repeat(n, `"KEY%d":2`)+"}")
	}},
	{"property string, parts", 2000, func(n int) func() error {
		return planning(`[{"path":"/p","embedded":"properties"}]`, "", `{"p":"`+repeat(n, "k%d=1")+`"}`, `{"p":"`+repeat(n, "k%d=2")+`"}`)
	}},
	{"four `**` rules, levels", 5, func(n int) func() error {
		nest := func(leaf string) string { return strings.Repeat(`{"x":1,"a":`, n) + leaf + strings.Repeat("}", n) }
		return planning(`[{"path":"/**/a/**/a/**/x","loose":true},{"path":"/**/a/**","effect":"replace"},
			{"path":"/**/**/w","write_only":true},{"path":"/**/s","sensitive":true}]`, nest("1"), nest("1"), nest("2"))
	}},
	{"added whole, levels", 5, func(n int) func() error {
		return planning(`[{"path":"/**/a/**","effect":"replace"},{"path":"/**/r","reset":""}]`, "", strings.Repeat(`{"a":`, n)+"1"+strings.Repeat("}", n), "")
	}},
	{"rules `/**/aN`, each with a key, built and used", 500, func(n int) func() error {
		rules, config := "["+repeat(n, `{"path":"/**/a%d","sensitive":true}`)+"]", "{"+repeat(n, `"a%d":{"x":1}`)+"}"
		return func() error { return planning(rules, "", config, "")() }
	}},
	{"ranked list under the echo, items", 500, func(n int) func() error {
		return living(n, `{"m":"%d"}`, `{"m":"0%d"}`, computeattr.Rule{Path: "/v", Indexed: true, Ranked: true})
	}},
	{"respelled and sorted list with no rule, items", 500, func(n int) func() error {
		return living(n, `{"mac":"AA:%[1]d","size":"%[1]dG","ssd":true}`, `{"id":"id-%[1]d","mac":"aa:%[1]d","size":"%[1]dGiB","ssd":1}`)
	}},
	{"rewritten and sorted list with no rule, items", 500, func(n int) func() error {
		return living(n, `{"network":"name-%[1]d","slot":%[1]d}`, `{"network":"id-%[1]d","slot":%[1]d}`)
	}},
	{"list of texts that are all rewritten, items", 500, func(n int) func() error { return living(n, `"name-%d"`, `"id-%d"`) }},
	{"keyed list whose keys are rewritten, items", 500, func(n int) func() error {
		return living(n, `{"name":"name-%[1]d","slot":%[1]d}`, `{"name":"id-%[1]d","slot":%[1]d}`, computeattr.Rule{Path: "/v", KeyedBy: []string{"name"}})
	}},
	{"`Editor`, keys set", 2000, func(n int) func() error {
		return func() error {
			var e computeattr.Editor
			for i := range n {
				e.Set(fmt.Sprint("/k", i), i)
			}
			_, err := e.Blob()
			return err
		}
	}},
	{"exponent, digits", 10000, func(n int) func() error {
		return planning("", "", `{"n":10e`+strings.Repeat("9", n)+"}", `{"n":1e1`+strings.Repeat("0", n)+"}")
	}},
	{"quantity `1e`n", 10000, func(n int) func() error {
		return planning(`[{"path":"/n","quantity":"kubernetes"}]`, "", fmt.Sprintf(`{"n":"1e%d"}`, n), `{"n":1}`)
	}},
	{"CPU list `0-`n", 20000000, func(n int) func() error {
		return func() error {
			_, err := cpu.ParseSet(fmt.Sprint("0-", n))
			return err
		}
	}},
	{"host read and checked, CPUs all pinned", 41, func(n int) func() error {
		document := []byte("<capabilities><host><cpu><arch>x86_64</arch></cpu><topology><cells><cell id='0'><cpus>" +
			repeat(n, "<cpu id='%[1]d' socket_id='0' core_id='%[1]d' siblings='%[1]d'/>") + "</cpus></cell></cells></topology></host></capabilities>")
		pins := map[int]cpu.Set{}
		for i := range n {
			pins[i] = cpu.MustParseSet(fmt.Sprint(i))
		}
		return func() error {
			info, err := nodeinfo.Parse(document)
			_ = info.Check(cpu.Spec{VCPUs: &n, Pins: pins})
			return err
		}
	}},
}

func repeat(n int, format string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = fmt.Sprintf(format, i)
	}
	return strings.Join(items, ",")
}

// planning covers all that a provider does: parse, plan, merge and project.
func planning(rulesText, previous, config, remote string) func() error {
	rules, err := computeattr.ParseRules([]byte(rulesText))
	if err != nil {
		log.Fatal(err)
	}
	return func() error {
		in := computeattr.Input{Previous: computeattr.MustParse(previous), Config: computeattr.MustParse(config), Remote: computeattr.MustParse(remote)}
		plan, err := rules.Plan(in)
		if err != nil {
			return err
		}
		_, _ = plan.Changes(), plan.Merged()
		_, err = rules.Project(in.Config, in.Remote)
		return err
	}
}

// living covers a list's life under the echo: a create that the server answers in
// reverse order, a refresh, and the plan and the outcome of removing one item.
func living(n int, sentItem, storedItem string, more ...computeattr.Rule) func() error {
	rules := computeattr.MustRules(computeattr.Rule{Echo: true, KeepDrift: true}).MustExtend(more...)
	stored := make([]string, n)
	for i := range stored {
		stored[n-1-i] = fmt.Sprintf(storedItem, i)
	}
	list := func(items string) computeattr.Blob { return computeattr.MustParse(`{"v":[` + items + `]}`) }
	first, second := list(repeat(n, sentItem)), list(repeat(n-1, sentItem))
	before, after := list(strings.Join(stored, ",")), list(strings.Join(stored[1:], ","))
	return func() error {
		created, createErr := rules.Outcome(computeattr.Input{Config: first}, before)
		in := computeattr.Input{Config: first, Remote: before, Applied: created.Applied, Echo: created.Echo}
		state, refreshErr := rules.Refresh(in)
		in.Previous, in.Config = state, second
		_, planErr := rules.Plan(in)
		_, updateErr := rules.Outcome(in, after)
		return errors.Join(createErr, refreshErr, planErr, updateErr)
	}
}

func printGrowth() {
	fmt.Println("| Input | n | At n | At 10 n | At 100 n |")
	fmt.Println("|---|--:|--:|--:|--:|")
	var refusals []string
	for _, s := range scenarios {
		fmt.Printf("| %s | %d |", s.name, s.size)
		var err error
		for _, factor := range []int{1, 10, 100} {
			call := s.prepare(s.size * factor)
			c := measure(3, func() { err = call() })[0]
			if err != nil {
				fmt.Printf(" refused in %s |", c)
			} else {
				fmt.Printf(" %s, %.2f MB |", c, float64(c.bytes)/1e6)
			}
		}
		if fmt.Println(); err != nil {
			refusals = append(refusals, fmt.Sprintf("- %s: %v", s.name, err))
		}
	}
	fmt.Printf("\n%s\n", strings.Join(refusals, "\n"))
}
